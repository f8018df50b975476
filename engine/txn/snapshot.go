package txn

import (
	"fmt"
	"sync"

	"pimento/catalog"
	"pimento/engine/settings"
	"pimento/sql/pgerror"
	"pimento/sql/scan"
	"pimento/storage/cayenne"
	stored "pimento/storage/cayenne/table"
)

// exports holds the snapshots that open transactions have exported.
type exports struct {
	mu     sync.Mutex
	byName map[string]*export
	count  uint32
}

type export struct {
	// parts holds the snapshot of each store. They have no writes.
	parts        []*cayenne.Txn
	database     string
	serializable bool
}

// ExportSnapshot returns a name under which others can read the statement's snapshot until the transaction ends.
func (t *Txn) ExportSnapshot() string {
	e := &export{database: t.connection.Database, serializable: t.serializable}
	for store := range t.parts {
		e.parts = append(e.parts, t.part(store).Fork())
	}
	all := &t.manager.exports
	all.mu.Lock()
	defer all.mu.Unlock()
	if all.count++; all.byName == nil {
		all.byName = map[string]*export{}
	}
	name := fmt.Sprintf("%08X-%08X-%d", t.owner.ProcessID, all.count, len(t.exported)+1)
	all.byName[name], t.exported = e, append(t.exported, name)
	return name
}

func (t *Txn) endExports() {
	if len(t.exported) == 0 {
		return
	}
	all := &t.manager.exports
	all.mu.Lock()
	defer all.mu.Unlock()
	for _, name := range t.exported {
		for _, part := range all.byName[name].parts {
			part.Rollback()
		}
		delete(all.byName, name)
	}
}

// ImportSnapshot makes an exported snapshot that of a transaction which has run no query.
func (t *Txn) ImportSnapshot(name string, isolation settings.Isolation) error {
	refuse := func(message string) error { return pgerror.New(pgerror.FeatureNotSupported, "%s", message) }
	all := &t.manager.exports
	all.mu.Lock()
	defer all.mu.Unlock()
	e := all.byName[name]
	switch {
	case isolation != settings.RepeatableRead && isolation != settings.Serializable:
		return refuse("a snapshot-importing transaction must have isolation level SERIALIZABLE or REPEATABLE READ")
	case e == nil:
		return pgerror.New(pgerror.InvalidParameterValue, `invalid snapshot identifier: "%s"`, name)
	case isolation == settings.Serializable && !e.serializable:
		return refuse("a serializable transaction cannot import a snapshot from a non-serializable transaction")
	case e.database != t.connection.Database:
		return refuse("cannot import a snapshot from a different database")
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	for store, own := range t.parts {
		if own != nil {
			own.Rollback()
		}
		t.parts[store] = e.parts[store].Fork()
	}
	t.keepsSnapshot, t.serializable = true, isolation == settings.Serializable
	return nil
}

// HasWrites reports whether the transaction has changed anything.
func (t *Txn) HasWrites() bool {
	return t.written != noStore || t.scratch != noStore || t.remote != nil
}

// Follow returns the address that a row has in the statement's snapshot, given the
// one that it had in earlier contents of its table. It is not found if it has changed.
func (t *Txn) Follow(table *catalog.Table, earlier scan.Table, address int64) (_ int64, found bool, _ error) {
	contents, err := t.Contents(table)
	now, isStored := contents.(*stored.Version)
	if err != nil || !isStored {
		return 0, false, err
	}
	moved, found := now.Follow(earlier.(*stored.Version), stored.Address(address))
	return int64(moved), found, nil
}

// SoleNewRow returns the address of the row that a transaction has added between two contents of a table, if that is one row.
func SoleNewRow(earlier, later scan.Table) (address int64, isSole bool) {
	added, isSole := later.(*stored.Version).SoleNewRow(earlier.(*stored.Version))
	return int64(added), isSole
}
