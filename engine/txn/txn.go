package txn

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"pimento/catalog"
	"pimento/engine/notify"
	"pimento/engine/settings"
	"pimento/sql/pgerror"
	"pimento/storage/cayenne"
)

// noStore is Txn.written before the first write.
const noStore = -1

// Txn is a transaction. Reading through it is safe for concurrent use, and all
// else belongs to its connection's goroutine.
type Txn struct {
	// Outbox has the transaction's notifications, which are undone with its work.
	Outbox notify.Pending
	// NewLabels has the OIDs of the enum labels that it has added. Those that a savepoint undoes name nothing.
	NewLabels []uint32

	manager *Manager
	*locker
	// connection is nil if the transaction belongs to none.
	connection *Connection
	// keepsSnapshot and serializable are set by the first statement.
	keepsSnapshot, serializable bool
	// written is the store whose metastore the transaction changes, and scratch the one with its temporary changes.
	written, scratch int
	ended, maintains bool
	// remote is nil unless it changes datasets.
	remote Remote

	// holdings has the row locks in each table, and contested is the table of the last request for some.
	holdings  holdings
	contested target
	hasTurn   bool
	// undo and beforeCommit hold what OnUndo and BeforeCommit took.
	undo         []func()
	beforeCommit []func(context.Context) error
	// sequences holds the definitions that the transaction has made or replaced.
	sequences []*catalog.Sequence
	// writers counts those that it has opened, and unflushed is what Interleave took.
	writers   int
	unflushed atomic.Pointer[func()]
	// exported names the snapshots that it has exported.
	exported []string

	mu sync.Mutex
	// parts has the transaction's part in each store, or nil until it is needed.
	parts []*cayenne.Txn
	// read holds the data version of each table that a SERIALIZABLE transaction has read.
	read map[target]uint64
}

// Begin starts a transaction that belongs to no connection. It must end with Commit or Rollback.
func (m *Manager) Begin(processID int32) *Txn { return m.begin(newLocker(processID)) }

// Begin starts the connection's one transaction. It must end with Commit or Rollback.
func (c *Connection) Begin() *Txn {
	t := c.manager.begin(c.locker)
	t.connection = c
	return t
}

func (m *Manager) begin(l *locker) *Txn {
	return &Txn{manager: m, locker: l, written: noStore, scratch: noStore, parts: make([]*cayenne.Txn, len(m.stores))}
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
	if err := t.commitWritten(); err != nil || t.apart() == noStore {
		return err
	}
	part := t.part(t.scratch) // it does no I/O and can meet no conflict
	part.Ending = t.unlockRows
	return part.Commit()
}

func (t *Txn) commitWritten() error {
	if t.remoteWrites() > 0 && t.written != noStore { // one statement has written to both
		return errTwoSystems()
	} else if t.remoteWrites() > 0 {
		return t.remote.Commit()
	} else if t.written == noStore {
		return nil
	}
	part := t.part(t.written)
	part.Ending = t.unlockRows
	if t.serializable && part.HasWrites() {
		part.Validate = t.checkReads
		if len(t.parts) > 1 { // a store orders only its own commits
			t.manager.serial.Lock()
			defer t.manager.serial.Unlock()
		}
	}
	return part.Commit()
}

// checkReads runs in the committer, which gives it the state that the commit would follow.
func (t *Txn) checkReads(before *cayenne.Snapshot) error {
	for table, seen := range t.read {
		current := before
		if table.store != t.written {
			current = t.manager.stores[table.store].Latest()
		}
		if current.DataVersion(cayenne.TableID(table.oid)) != seen {
			return pgerror.New(pgerror.SerializationFailure, "could not serialize access due to read/write dependencies among transactions").
				WithDetail("Another transaction changed a table that this one read.").
				WithHint("The transaction might succeed if retried.")
		}
	}
	return nil
}

// Rollback discards the transaction's writes and releases its locks. It does nothing once the transaction has ended.
func (t *Txn) Rollback() {
	if t.ended {
		return
	}
	t.ended = true
	t.returnRemoteTo(0)
	t.unlockRows()
	for _, part := range t.parts {
		if part != nil {
			part.Rollback()
		}
	}
	t.endExports()
	t.forgetCounters()
	t.manager.locks.ReleaseTo(&t.owner, 0)
}
