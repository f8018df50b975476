package cayenne

import (
	"slices"

	"pimento/storage/cayenne/datafile"
	"pimento/storage/cayenne/index"
)

// Commit makes the writes durable and then visible, and ends the transaction
// even if it fails. Without writes it does no I/O.
func (t *Txn) Commit() error {
	err := t.commit()
	if err == nil {
		t.store.finishUpkeep(t.gainedAggregates, t.keptAggregates)
	}
	return err
}

func (t *Txn) commit() error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.epoch == nil {
		return errEnded()
	}
	defer t.end()
	if len(t.records)+t.tables.Len()+len(t.bookmarks) == 0 {
		return nil
	}
	t.prepareUpkeep()
	committed := map[int64]bool{}
	var named map[string]bool
	err := t.store.commit(func(d *draft) error {
		err := t.apply(d)
		if len(t.staged) > 0 {
			for _, segment := range d.addedSegments() {
				committed[segment.ID] = true
			}
		}
		if len(t.indexing.runs) > 0 {
			named = d.objectNames()
		}
		return err
	})
	if err == nil {
		t.staged = slices.DeleteFunc(t.staged, func(f *datafile.File) bool { return committed[f.Segment] })
		t.indexing.runs = slices.DeleteFunc(t.indexing.runs, func(run *index.File) bool { return named[run.Object.Name] })
	}
	return err
}

// apply makes the transaction's changes to the latest snapshot.
func (t *Txn) apply(d *draft) (err error) {
	if t.Validate != nil {
		if err := t.Validate(&d.Snapshot); err != nil {
			return err
		}
	}
	if len(t.records) > 0 {
		unfolded := t.records
		if f := t.folding; f.records > 0 && f.sequence == d.catalogSequence { // no other commit has changed the catalog since
			d.catalog, unfolded = f.catalog, t.records[f.records:]
		}
		if d.catalog, err = t.store.options.Fold(d.catalog, unfolded); err != nil {
			return err
		}
		d.Records, d.catalogSequence = t.records, d.sequence
		if isTransient := t.store.options.IsTransient; isTransient != nil {
			d.Records = slices.DeleteFunc(slices.Clone(d.Records), func(r Record) bool { return isTransient(r.Key) })
		}
	}
	for id := range t.tables.All {
		change := t.change(id)
		if err := change.apply(d, id); err != nil {
			return err
		} else if change.upkeep != nil {
			t.keptAggregates = append(t.keptAggregates, id)
		}
	}
	if len(t.records) > 0 {
		t.gainedAggregates = t.store.defineAggregates(&d.Snapshot)
	}
	d.listAnnexedTables()
	t.recordBookmarks(d)
	// The files that it retires are about to be removed, so no crash may bring them back.
	d.Unsynced = t.Unsynced && len(d.Retired) == 0
	return nil
}

func (c *tableChange) apply(d *draft, id TableID) error {
	if old := d.table(id); old != nil && c.dropped {
		d.edit(id, old.Version).Clear()
		d.bufferBytes -= bufferBytes(old.Version)
		j := d.journalOf(old.Version)
		j.DroppedTables = append(j.DroppedTables, uint32(id))
		d.states.Delete(id)
	} else if old != nil && c.created != nil {
		return errTableExists(id)
	}
	if c.created != nil {
		j := d.journalOf(c.created)
		j.CreatedTables = append(j.CreatedTables, uint32(id))
	} else if c.dropped {
		return nil
	}
	base, err := c.base(&d.Snapshot, id)
	if err != nil {
		return err
	}
	if c.outdated {
		return errOutdated(id)
	}
	if c.altered != nil {
		return c.applyAltered(d, id)
	}
	e := d.edit(id, base)
	if err := c.delta.Apply(e); err != nil {
		return err
	}
	c.keepUp(d, e, base)
	d.put(&tableState{id, e.Version(), d.sequence})
	return nil
}

// Rollback ends the transaction and discards its writes and unfinished
// Writers. It does nothing if the transaction has ended.
func (t *Txn) Rollback() {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.epoch != nil {
		t.end()
	}
}

func (t *Txn) end() {
	if t.Ending != nil {
		t.Ending()
	}
	t.abandonWriters(0)
	discard(t.store, t.staged)
	discard(t.store, t.indexing.runs)
	t.releaseGates(0)
	t.store.unpin(t.epoch)
	t.epoch, t.staged, t.pending, t.indexing = nil, nil, pending{}, indexing{}
}
