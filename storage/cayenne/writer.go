package cayenne

import (
	"context"

	"pimento/sql/vector"
	"pimento/storage/cayenne/codec"
	"pimento/storage/cayenne/load"
	"pimento/storage/cayenne/partition"
	"pimento/storage/cayenne/table"
)

// Writer takes one statement's changes to one table, from one goroutine at a time.
type Writer struct {
	// Lock, if set, is called by Finish before any check, and returns once nobody else holds what is claimed.
	Lock func(table.Claim) error

	txn *Txn
	ctx context.Context
	id  TableID
	// number counts the transaction's earlier writers.
	number int
	// view is what the statement's scans see.
	view    *table.Version
	deleted *table.Locator
	router  *partition.Router

	// Inserted rows gather in small until they prove too many for a buffer, and then go to loader.
	small      vector.Batch
	smallBytes int
	loader     *load.Loader
	window     vector.Batch
	closed     bool
	// adopted has the files that guests have written.
	adopted []load.Output
}

// OpenWriter starts one statement's changes to a table. ctx cancels its work.
func (t *Txn) OpenWriter(ctx context.Context, id TableID) (*Writer, error) {
	return t.OpenWriterOn(ctx, id, nil)
}

// OpenWriterOn is OpenWriter for a statement that scans view, which Table or LatestTable returned.
func (t *Txn) OpenWriterOn(ctx context.Context, id TableID, view *table.Version) (_ *Writer, err error) {
	if err := t.store.writable(); err != nil {
		return nil, err
	}
	if err := t.store.throttle(ctx, id); err != nil {
		return nil, err
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if view == nil {
		if view, err = t.view(id); err != nil {
			return nil, err
		}
	}
	w := &Writer{txn: t, ctx: ctx, id: id, view: view, number: t.opened}
	if t.opened++; t.writers == nil {
		t.writers = map[*Writer]bool{}
	}
	t.writers[w] = true
	return w, nil
}

// View returns the rows whose addresses Delete takes.
func (w *Writer) View() *table.Version { return w.view }

// Insert copies whole rows, in vectors of any shape.
func (w *Writer) Insert(rows *vector.Batch) error {
	if w.closed {
		return errEnded()
	}
	store := w.txn.store
	if w.loader == nil {
		w.smallBytes += codec.BatchBytes(rows)
		limits := store.options.limits
		if w.small.Rows+rows.Rows <= limits.smallRows && w.smallBytes <= limits.smallBytes || !fitsFiles(w.view) {
			w.small.Append(rows)
			return nil
		}
		w.loader = load.New(w.ctx, store.loadConfig(w.id, w.view.Schema))
		if err := w.load(&w.small); err != nil {
			return err
		}
		w.small = vector.Batch{}
	}
	return w.load(rows)
}

// fitsFiles is false for a table without columns, whose rows a file cannot count.
func fitsFiles(v *table.Version) bool { return len(v.Schema.Columns) > 0 }

func (w *Writer) load(rows *vector.Batch) error {
	rowBytes := load.RowBytes(rows)
	return w.route(rows, func(key string, batch *vector.Batch, selection []uint32) error {
		return w.txn.store.writeFailure(w.loader.Add(key, batch, selection, rowBytes))
	})
}

// route passes rows to add by partition, at most vector.BatchRows at a time.
func (w *Writer) route(rows *vector.Batch, add func(key string, batch *vector.Batch, selection []uint32) error) error {
	for from := 0; from < rows.Rows; from += vector.BatchRows {
		batch := rows
		if rows.Rows > vector.BatchRows {
			batch = &w.window
			batch.Slice(rows, from, min(from+vector.BatchRows, rows.Rows))
		}
		groups, err := w.group(batch)
		for i := 0; i < len(groups) && err == nil; i++ {
			err = add(groups[i].Key, batch, groups[i].Rows)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (w *Writer) group(batch *vector.Batch) ([]*partition.Group, error) {
	if w.view.Schema.PartitionBy == nil {
		return []*partition.Group{{Rows: vector.Identity(batch.Rows)}}, nil
	}
	if w.router == nil {
		w.router = partition.NewRouter(w.ctx, w.view.Schema)
	}
	return w.router.Route(batch)
}

// Delete takes addresses that a scan of the transaction's table returned.
func (w *Writer) Delete(rowIDs []int64) error {
	if w.deleted == nil {
		w.deleted = table.NewLocator(w.view)
	}
	for _, id := range rowIDs {
		if err := w.deleted.Add(table.Address(id)); err != nil {
			return err
		}
	}
	return nil
}

// Finish checks unique indexes (*DuplicateKeyError) against the latest commit
// and adds the changes to the transaction, or none if it fails. It fails with
// 40001 if a later commit changed one of the deleted rows.
func (w *Writer) Finish() error {
	t := w.txn
	t.mu.Lock()
	defer t.mu.Unlock()
	if w.closed {
		return errEnded()
	}
	delete(t.writers, w)
	defer w.abandon()
	added, err := w.added()
	if err != nil || added == nil && w.deleted == nil {
		return err
	}
	var deleted table.Deletions
	if w.deleted != nil {
		deleted = w.deleted.Deletions()
	}
	t.mu.Unlock()
	err = guard(func() error { return w.lock(deleted, added) })
	if t.mu.Lock(); err != nil {
		return err
	}
	change := t.change(w.id)
	if change.delta, err = change.delta.Deleting(deleted); err != nil {
		return err
	}
	change.touch(deleted.Partitions())
	latest, err := change.base(t.store.Latest(), w.id)
	if err == nil && latest.Schema != w.view.Schema {
		err = errRedefined()
	}
	if err == nil {
		latest, err = change.viewOf(latest)
	}
	if err == nil && added != nil {
		if err = w.check(added, latest); err == nil {
			change.delta, err = change.delta.Adding(added, t.newPrivateID)
			change.touch(added.PartitionKeys())
		}
	}
	if err != nil {
		return err
	}
	t.setChange(w.id, change)
	return nil
}

// added returns the inserted rows as a version of their own, or nil if there are none.
func (w *Writer) added() (*table.Version, error) {
	if w.loader == nil && w.small.Rows+len(w.adopted) == 0 {
		return nil, nil
	}
	e := table.Empty(w.view.Schema).Edit(w.txn.newPrivateID)
	for _, output := range w.adopted {
		e.Attach(table.FileSegment(output.Partition, output.File))
	}
	if w.loader != nil {
		outputs, err := w.loader.Finish()
		for _, output := range outputs {
			w.txn.staged = append(w.txn.staged, output.File)
			e.Attach(table.FileSegment(output.Partition, output.File))
		}
		return e.Version(), w.txn.store.writeFailure(err)
	}
	var selected vector.Batch
	err := w.route(&w.small, func(key string, batch *vector.Batch, selection []uint32) error {
		if len(selection) < batch.Rows {
			selected.Gather(batch, selection)
			batch = &selected
		}
		e.Append(key, batch)
		return nil
	})
	return e.Version(), err
}

// check reports why rows may not join those that exist.
func (w *Writer) check(added, existing *table.Version) error {
	partitions := existing.PartitionCount()
	for _, p := range added.Partitions {
		if existing.Partition(p.Key) == nil {
			partitions++
		}
	}
	if partitions > partition.Limit {
		return partition.ErrTooMany()
	}
	for i := range existing.Schema.Indexes {
		if definition := &existing.Schema.Indexes[i]; definition.Unique && !definition.Deferred {
			key, err := existing.FindDuplicate(w.ctx, definition, added)
			if err != nil {
				return err
			}
			if key != nil {
				return &DuplicateKeyError{Index: definition, Values: key}
			}
		}
	}
	return nil
}

func (w *Writer) abandon() {
	if w.closed = true; w.loader != nil {
		w.loader.Abort()
	}
}
