package txn

import (
	"pimento/catalog"
	"pimento/catalog/partition"
	"pimento/engine/partitioned"
	"pimento/sql/scan"
	"pimento/storage/cayenne"
	stored "pimento/storage/cayenne/table"
)

// Interleave runs work in the middle of a write, whose rows so far the work must see. flush, which
// finishes the open writer, is called only if the work reads or writes a table or sets a savepoint.
func (t *Txn) Interleave(flush func(), work func() error) error {
	t.unflushed.Store(&flush)
	defer t.unflushed.Store(nil)
	return work()
}

func (t *Txn) flushInterleaved() {
	if t.unflushed.Load() == nil {
		return
	}
	if flush := t.unflushed.Swap(nil); flush != nil {
		(*flush)()
	}
}

// Writers returns how many writers the transaction has opened.
func (t *Txn) Writers() int { return t.writers }

// HasDeleted reports whether the transaction has updated or deleted one of the rows at addresses in contents.
func (t *Txn) HasDeleted(table *catalog.Table, contents scan.Table, addresses []int64) (bool, error) {
	if whole, ok := contents.(*partitioned.Table); ok {
		owners, err := whole.Owners(addresses)
		leaves, members := partition.Split(owners, addresses)
		for i, leaf := range leaves {
			own, err := whole.Of(leaf)
			if err != nil {
				return false, err
			}
			if gone, err := t.HasDeleted(leaf.Table, own, members[i]); gone || err != nil {
				return gone, err
			}
		}
		return false, err
	}
	rows, err := locate(contents.(*stored.Version), addresses)
	if err != nil {
		return false, err
	}
	return t.part(t.manager.storeOf(table.Database)).HasDeleted(cayenne.TableID(table.OID), rows)
}

func locate(version *stored.Version, addresses []int64) (stored.Deletions, error) {
	locator := stored.NewLocator(version)
	for _, address := range addresses {
		if err := locator.Add(stored.Address(address)); err != nil {
			return nil, err
		}
	}
	return locator.Deletions(), nil
}
