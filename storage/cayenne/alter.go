package cayenne

import (
	"context"
	"maps"
	"slices"

	"pimento/sql/types"
	"pimento/storage/cayenne/datafile"
	"pimento/storage/cayenne/index"
	"pimento/storage/cayenne/schema"
	"pimento/storage/cayenne/table"
)

// alteration is a transaction's new definition of a committed table.
type alteration struct {
	definition *schema.Table
	// runs has what segments lack of the new indexes. It is nil if no index has come or gone.
	runs map[table.RunID]table.Run
	// last caches of for lastInput.
	last, lastInput *table.Version
}

// of returns a committed version under the new definition. a may be nil.
func (a *alteration) of(committed *table.Version) *table.Version {
	if a == nil {
		return committed
	}
	if a.lastInput != committed {
		e := committed.Edit(nil)
		a.edit(e)
		a.last, a.lastInput = e.Version(), committed
	}
	return a.last
}

func (a *alteration) edit(e *table.Editor) (dropped []*index.File) {
	if e.Redefine(a.definition); a.runs == nil {
		return nil
	}
	return e.Reindex(a.runs)
}

// indexing is what a transaction must let go of after changing indexes.
type indexing struct {
	held []TableID
	// runs lists the run files that are garbage unless the commit names them. Savepoints do not shorten it.
	runs []*index.File
}

// AlterTable gives a table a new definition, in which columns and indexes are
// known by their IDs, and a dropped one never returns. It does all or nothing, and no Writer of the table may be open.
//
// Adding, dropping and renaming columns touches no file: older rows read as
// Column.Missing. A new index is built here, and a unique one fails with
// *DuplicateKeyError. If a column changes its type, other than between text and
// varchar, the rows are of no more use: the caller must TruncateTable, just
// before or after, and write them again from a Table that it took earlier.
//
// The caller keeps other writers out of the table until the transaction ends.
// Of two that overlap nonetheless, the later to commit fails with 40001.
func (t *Txn) AlterTable(ctx context.Context, id TableID, definition *schema.Table) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.epoch == nil {
		return errEnded()
	}
	change := t.change(id)
	seen, err := change.base(t.snapshot, id)
	if err != nil {
		return err
	}
	a := &alteration{definition: definition}
	if change.altered != nil {
		a.runs = change.altered.runs
	}
	reindexed := !slices.EqualFunc(seen.Schema.Indexes, definition.Indexes, func(a, b schema.Index) bool { return a.ID == b.ID })
	if reindexed && !slices.Contains(t.indexing.held, id) {
		t.store.gates.hold(id)
		t.indexing.held = append(t.indexing.held, id)
	}
	before, err := change.over(t.store.Latest(), id)
	if err != nil {
		return err
	}
	if before.Schema != seen.Schema {
		return errRedefined()
	}
	if changesType(before.Schema, definition) {
		if change.outdated = before.LiveRows() > 0; !change.outdated {
			change.delta = table.Cleared()
		}
	}
	if reindexed && !change.outdated {
		if a.runs, err = t.buildRuns(ctx, before, definition, a.runs); err != nil {
			return t.store.writeFailure(err)
		}
	}
	change.delta = change.delta.Editing(func(e *table.Editor) { t.indexing.runs = append(t.indexing.runs, a.edit(e)...) })
	if change.viewBase = nil; change.created != nil {
		change.created = table.Empty(definition)
	} else {
		change.altered = a
	}
	if err := change.checkNewKeys(ctx, t.store.Latest(), id, before.Schema); err != nil {
		return err
	}
	t.setChange(id, change)
	return nil
}

// over returns the table as it would be if the change were committed on a snapshot.
func (c tableChange) over(snapshot *Snapshot, id TableID) (*table.Version, error) {
	base, err := c.base(snapshot, id)
	if err != nil {
		return nil, err
	}
	return c.viewOf(base)
}

func changesType(before, after *schema.Table) bool {
	isText := func(t *types.Type) bool { return t == types.Text || t == types.Varchar }
	return slices.ContainsFunc(before.Columns, func(old schema.Column) bool {
		at := after.Position(old.ID)
		return at >= 0 && after.Columns[at].Type.OID != old.Type.OID && (!isText(old.Type) || !isText(after.Columns[at].Type))
	})
}

// buildRuns returns a copy of known with the runs that the segments of v lack of a definition's indexes.
func (t *Txn) buildRuns(ctx context.Context, v *table.Version, definition *schema.Table, known map[table.RunID]table.Run) (map[table.RunID]table.Run, error) {
	runs := map[table.RunID]table.Run{}
	maps.Copy(runs, known)
	var written *datafile.File
	for s := range v.Segments {
		for i := range definition.Indexes {
			x := &definition.Indexes[i]
			if s.HasIndex(x.ID) {
				continue
			}
			run, err := t.store.buildRun(ctx, s, definition, x)
			if err != nil {
				return nil, err
			}
			if runs[table.RunID{Segment: s.Identity, Index: x.ID}] = run; run.File != nil {
				t.indexing.runs, written = append(t.indexing.runs, run.File), s.File
			}
		}
	}
	if written != nil {
		return runs, written.Store.SyncNames(written.Dir())
	}
	return runs, nil
}

func (s *Store) buildRun(ctx context.Context, segment *table.Segment, definition *schema.Table, x *schema.Index) (run table.Run, err error) {
	if run.Rows = segment.Rows(); segment.File == nil {
		err = segment.EachRun(ctx, definition, x, func(part *index.Run) error {
			run.Memory = append(run.Memory, part)
			return nil
		})
		return run, err
	}
	config := s.loadConfig(TableID(segment.File.Table), definition)
	builder := datafile.RunBuilder{File: segment.File, MaxBytes: 2 * config.PileBytes, NewPlace: config.NewPlace}
	defer builder.Close()
	if err = segment.EachRun(ctx, definition, x, builder.Add); err == nil {
		run.File, err = builder.Finish(x.ID)
	}
	return run, err
}

// checkNewKeys looks for duplicates in the unique indexes that an earlier definition lacks.
func (c *tableChange) checkNewKeys(ctx context.Context, latest *Snapshot, id TableID, earlier *schema.Table) error {
	v, err := c.over(latest, id)
	if err != nil || c.outdated {
		return err
	}
	for i := range v.Schema.Indexes {
		x := &v.Schema.Indexes[i]
		if !x.Unique || slices.ContainsFunc(earlier.Indexes, func(old schema.Index) bool { return old.ID == x.ID && old.Unique }) {
			continue
		}
		if !v.FullyIndexed() {
			return table.ErrConflict()
		}
		key, err := table.Empty(v.Schema).FindDuplicate(ctx, x, v)
		if key != nil {
			err = &DuplicateKeyError{Index: x, Values: key}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *tableChange) applyAltered(d *draft, id TableID) error {
	e := d.edit(id, d.table(id).Version)
	for _, run := range c.altered.edit(e) {
		d.Retired = append(d.Retired, run)
	}
	if err := c.delta.Apply(e); err != nil {
		return err
	}
	c.keepUp(d, e, c.altered.of(d.table(id).Version))
	v := e.Version()
	if c.altered.runs != nil && !v.FullyIndexed() {
		return table.ErrConflict() // another transaction has added rows since the index was built
	}
	d.put(&tableState{id, v, d.sequence})
	return nil
}

// releaseGates lets rewrites go on in all but the first kept of the held tables.
func (t *Txn) releaseGates(kept int) {
	for _, id := range t.indexing.held[kept:] {
		t.store.gates.release(id)
		t.store.review(id)
	}
	t.indexing.held = t.indexing.held[:kept]
}
