package txn

import (
	"sync"
	"time"

	"pimento/catalog"
	"pimento/engine/lock"
	"pimento/engine/settings"
	"pimento/sql/pgerror"
	"pimento/storage/cayenne"
)

// noStore is Txn.written before the first write.
const noStore = -1

// Txn is a transaction. Reading through it is safe for concurrent use, and all
// else belongs to its connection's goroutine.
type Txn struct {
	manager     *Manager
	owner       lock.Owner[target]
	lockTimeout time.Duration
	// keepsSnapshot and serializable are set by the first statement.
	keepsSnapshot, serializable bool
	written                     int

	mu sync.Mutex
	// parts has the transaction's part in each store, or nil until it is needed.
	parts []*cayenne.Txn
	// read holds the tables that a SERIALIZABLE transaction has read.
	read map[target]bool
}

// Begin starts a transaction for a connection. It must end with Commit or Rollback.
func (m *Manager) Begin(processID int32) *Txn {
	return &Txn{manager: m, owner: lock.Owner[target]{ProcessID: processID}, written: noStore, parts: make([]*cayenne.Txn, len(m.stores))}
}

// StartStatement takes the snapshot that the next statement reads.
func (t *Txn) StartStatement(isolation settings.Isolation, lockTimeout time.Duration) {
	t.lockTimeout = lockTimeout
	if t.keepsSnapshot {
		return
	}
	t.refresh()
	if isolation != settings.RepeatableRead && isolation != settings.Serializable {
		return
	}
	t.keepsSnapshot, t.serializable = true, isolation == settings.Serializable
	if t.serializable && len(t.parts) > 1 { // see every store at one point of the serial order
		t.manager.serial.Lock()
		defer t.manager.serial.Unlock()
	}
	for store := range t.parts {
		t.part(store)
	}
}

func (t *Txn) part(store int) *cayenne.Txn {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.parts[store] == nil {
		t.parts[store] = t.manager.stores[store].Begin()
	}
	return t.parts[store]
}

// refresh moves to the latest commits, and reports whether they changed a catalog.
func (t *Txn) refresh() (changed bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, part := range t.parts {
		if part != nil {
			before := catalogOf(part.Snapshot())
			part.Refresh()
			changed = changed || catalogOf(part.Snapshot()) != before
		}
	}
	return changed
}

func (t *Txn) catalog(store int) (*catalog.Catalog, error) {
	c, err := t.part(store).Catalog()
	if err != nil {
		return nil, err
	}
	return c.(*catalog.Catalog), nil
}

// Commit makes the transaction durable and visible. It ends it even if it fails.
func (t *Txn) Commit() error {
	defer t.Rollback()
	if t.written == noStore {
		return nil
	}
	part := t.part(t.written)
	if t.serializable && part.HasWrites() {
		t.manager.serial.Lock()
		defer t.manager.serial.Unlock()
		if err := t.checkReads(); err != nil {
			return err
		}
	}
	return part.Commit()
}

func (t *Txn) checkReads() error {
	for table := range t.read {
		id := cayenne.TableID(table.oid)
		if t.part(table.store).Snapshot().DataVersion(id) != t.manager.stores[table.store].Latest().DataVersion(id) {
			return pgerror.New(pgerror.SerializationFailure, "could not serialize access due to read/write dependencies among transactions").
				WithDetail("Another transaction changed a table that this one read.").
				WithHint("The transaction might succeed if retried.")
		}
	}
	return nil
}

// Rollback discards the transaction's writes and releases its locks. It does nothing once the transaction has ended.
func (t *Txn) Rollback() {
	for _, part := range t.parts {
		if part != nil {
			part.Rollback()
		}
	}
	t.manager.locks.Release(&t.owner)
}
