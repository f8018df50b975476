package cayenne

import (
	"sync"

	"pimento/sql/pgerror"
	"pimento/sql/scan"
	"pimento/storage/cayenne/datafile"
	"pimento/storage/cayenne/schema"
	"pimento/storage/cayenne/table"
)

// Txn is a snapshot plus pending writes. Its methods are safe for concurrent use.
//
// It finds a conflicting delete by itself, but checks unique keys only as each
// Writer finishes. So the caller must hold what each Writer claims until the transaction ends.
type Txn struct {
	// Validate, if set, can refuse the commit. It sees every commit that goes before this one.
	Validate func(before *Snapshot) error
	// Ending, if set, is called once the outcome is visible, while the transaction's files still exist.
	Ending func()
	// Unsynced lets the commit return before it is durable. The store's next sync makes it so.
	Unsynced bool

	store *Store
	// epoch is pinned from Begin to the end, when it becomes nil.
	epoch *epoch

	mu       sync.Mutex
	snapshot *Snapshot
	pending
	folding   folding
	bookmarks []Record

	// writers are open, of all that have been opened, and staged lists every file that a writer finished.
	writers     map[*Writer]bool
	opened      int
	staged      []*datafile.File
	privateUsed int64
	indexing    indexing
	// The commit lists the tables to which it has added aggregates, and those whose aggregates it has changed.
	gainedAggregates, keptAggregates []TableID
}

// folding caches the catalog that a transaction's first records make of a committed one.
type folding struct {
	catalog any
	records int
	// sequence is the catalogSequence of the committed catalog.
	sequence uint64
}

// Begin starts a transaction at the latest snapshot. It is cheap and takes no
// lock. The transaction must end with Commit or Rollback.
func (s *Store) Begin() *Txn {
	snapshot := s.pin()
	return &Txn{store: s, epoch: snapshot.epoch, snapshot: snapshot}
}

// Fork starts another transaction at the same snapshot, without the pending writes.
func (t *Txn) Fork() *Txn {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.epoch.pins.Add(1)
	return &Txn{store: t.store, epoch: t.epoch, snapshot: t.snapshot}
}

// Snapshot returns the snapshot that the transaction reads.
func (t *Txn) Snapshot() *Snapshot {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.snapshot
}

// Refresh moves to the latest snapshot, keeping the pending writes.
func (t *Txn) Refresh() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.snapshot = t.store.Latest()
}

// Catalog returns the snapshot's catalog value with the transaction's own records folded in.
func (t *Txn) Catalog() (any, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	f := &t.folding
	if f.records == 0 || f.sequence != t.snapshot.catalogSequence {
		*f = folding{catalog: t.snapshot.catalog, sequence: t.snapshot.catalogSequence}
	}
	if f.records < len(t.records) {
		catalog, err := t.store.options.Fold(f.catalog, t.records[f.records:])
		if err != nil {
			return nil, err
		}
		f.catalog, f.records = catalog, len(t.records)
	}
	return f.catalog, nil
}

// Put sets a catalog record.
func (t *Txn) Put(key string, value []byte) { t.addRecord(key, append([]byte{}, value...)) }

// Delete removes a catalog record.
func (t *Txn) Delete(key string) { t.addRecord(key, nil) }

func (t *Txn) addRecord(key string, value []byte) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.records = append(t.records, Record{Key: key, Value: value})
}

func (t *Txn) setChange(id TableID, change tableChange) {
	if state := t.snapshot.table(id); state != nil && change.basis == nil {
		change.basis = state.Schema
	}
	t.put(id, &change)
}

// CreateTable adds an empty table. If it has a Site, that must have been through Attach.
func (t *Txn) CreateTable(id TableID, definition *schema.Table) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	change := t.change(id)
	if _, err := change.base(t.snapshot, id); err == nil {
		return errTableExists(id)
	} else if err := t.store.checkAttached(definition); err != nil {
		return err
	}
	t.setChange(id, tableChange{dropped: change.dropped, created: table.Empty(definition)})
	return nil
}

func errTableExists(id TableID) error { return pgerror.Internal("table %d exists already", id) }

// DropTable removes a table.
func (t *Txn) DropTable(id TableID) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	change := t.change(id)
	if _, err := change.base(t.snapshot, id); err != nil {
		return err
	}
	if change.created != nil && !change.dropped {
		t.put(id, nil)
	} else {
		t.setChange(id, tableChange{dropped: true})
	}
	return nil
}

// TruncateTable removes a table's rows.
func (t *Txn) TruncateTable(id TableID) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	change := t.change(id)
	if _, err := change.base(t.snapshot, id); err != nil {
		return err
	}
	change.delta, change.outdated, change.viewBase = table.Cleared(), false, nil
	t.setChange(id, change)
	return nil
}

// Table returns a table's rows, with the changes of every Writer that has
// finished. The result never changes, and is valid until the transaction ends.
func (t *Txn) Table(id TableID) (scan.Table, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	view, err := t.view(id)
	if err != nil {
		return nil, err
	}
	return view, nil
}

func (t *Txn) view(id TableID) (*table.Version, error) {
	if t.epoch == nil {
		return nil, errEnded()
	}
	kept := t.tables.Get(id)
	if kept == nil {
		return new(tableChange).base(t.snapshot, id)
	}
	change := *kept
	view, err := change.seen(t.snapshot, id)
	if err == nil && view != kept.view {
		t.put(id, &change)
	}
	return view, err
}

// Reader gives the rows of any table as they were when it was made.
type Reader func(TableID) (*table.Version, error)

// Reader returns what Table would now, for tables that the caller does not know yet.
func (t *Txn) Reader() Reader { return t.readerAt(t.Snapshot()) }

// LatestReader is the same for LatestTable.
func (t *Txn) LatestReader() Reader { return t.readerAt(t.store.Latest()) }

func (t *Txn) readerAt(snapshot *Snapshot) Reader {
	t.mu.Lock()
	defer t.mu.Unlock()
	writes := t.pending
	return func(id TableID) (*table.Version, error) {
		t.mu.Lock()
		defer t.mu.Unlock()
		if t.epoch == nil {
			return nil, errEnded()
		}
		change := writes.change(id)
		return change.seen(snapshot, id)
	}
}

// newPrivateID names a buffer of the transaction's own.
func (t *Txn) newPrivateID() int64 {
	t.privateUsed++
	return table.FirstPrivateID + t.privateUsed
}

// Mark is a point in a transaction's writes.
type Mark struct {
	pending
	gates, opened int
	folding       folding
}

// Mark returns the current point, for RollbackTo.
func (t *Txn) Mark() Mark {
	t.mu.Lock()
	defer t.mu.Unlock()
	return Mark{t.pending, len(t.indexing.held), t.opened, t.folding}
}

// RollbackTo undoes the writes since a mark, which stays usable, and abandons
// the Writers opened since. Later marks, and what Table has returned since, become invalid.
// The files of the undone writes stay until the end, as claims may refer to them.
func (t *Txn) RollbackTo(mark Mark) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.abandonWriters(mark.opened)
	t.pending, t.folding = mark.pending, mark.folding
	t.releaseGates(mark.gates)
}

func (t *Txn) abandonWriters(from int) {
	for w := range t.writers {
		if w.number >= from {
			w.abandon()
			delete(t.writers, w)
		}
	}
}

// HasWrites reports whether there is anything to commit.
func (t *Txn) HasWrites() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return len(t.records)+t.tables.Len() > 0
}
