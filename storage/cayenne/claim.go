package cayenne

import (
	"slices"

	"pimento/storage/cayenne/datafile"
	"pimento/storage/cayenne/table"
)

// Version returns a table's committed rows, or nil if there is no such table.
// Only a transaction that began no later than the snapshot may read them.
func (s *Snapshot) Version(id TableID) *table.Version {
	if t := s.table(id); t != nil {
		return t.Version
	}
	return nil
}

// LatestTable is Table at the latest commit, whatever the transaction's snapshot.
func (t *Txn) LatestTable(id TableID) (*table.Version, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	change := t.change(id)
	return change.over(t.store.Latest(), id)
}

// CheckCurrent fails with table.ErrConflict if a commit has changed one of some rows that the transaction saw.
func (t *Txn) CheckCurrent(id TableID, rows table.Deletions) (err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	change := t.change(id)
	base, err := change.base(t.store.Latest(), id)
	if err != nil {
		return err
	}
	return change.delta.CheckCurrent(base, rows)
}

// lock passes the writer's claim to Lock, if that is set.
func (w *Writer) lock(deleted table.Deletions, added *table.Version) error {
	if w.Lock == nil {
		return nil
	}
	claim, err := w.view.Claim(deleted, table.Update, added)
	if err != nil || claim.IsEmpty() {
		return err
	}
	return w.Lock(claim)
}

// HasDeleted reports whether the transaction itself has deleted one of some rows that it saw.
func (t *Txn) HasDeleted(id TableID, rows table.Deletions) (bool, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	change := t.change(id)
	committed, err := change.base(t.store.Latest(), id)
	if err != nil {
		return false, err
	}
	own, err := change.viewOf(committed)
	if err != nil {
		return false, err
	}
	for segment, positions := range rows {
		lacks := func(v *table.Version) bool { return v.Edit(nil).Delete(segment, positions) != nil }
		if lacks(own) && (t.hasMade(segment.ID) || !lacks(committed)) {
			return true, nil
		}
	}
	return false, nil
}

// hasMade reports whether a segment is one of the transaction's own buffers or files.
func (t *Txn) hasMade(segment int64) bool {
	return segment >= table.FirstPrivateID || slices.ContainsFunc(t.staged, func(f *datafile.File) bool { return f.Segment == segment })
}
