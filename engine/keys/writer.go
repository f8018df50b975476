package keys

import (
	"bytes"
	"cmp"
	"slices"

	"pimento/catalog"
	"pimento/engine/exec"
	"pimento/engine/txn"
	"pimento/sql/expr"
	"pimento/sql/scan"
	"pimento/sql/vector"
)

// writer is an exec.Replacer that notes events.
type writer struct {
	exec.Writer
	checker  *Checker
	contents scan.Table
	watches  []*watch
	// watched has the positions that any watch has.
	watched []int
	// adds is set once a row has been inserted or updated.
	adds bool
}

// watch fills an event from some columns.
type watch struct {
	*event
	positions []int
	// maxNulls is how many of the columns may be NULL in a key that matters.
	maxNulls int
	// leaves is the foreign key, if the keys are going from its parent.
	leaves *catalog.ForeignKey
	parent *catalog.Table
	// These say that a foreign key's check of such rows is switched off.
	skipsInserted, skipsUpdated bool
}

// Watch returns w, the writer of a statement that reads a table as contents,
// such that Finish also enforces the keys. For a table without any it is w itself.
func (c *Checker) Watch(w exec.Writer, table *catalog.Table, contents scan.Table) (exec.Writer, error) {
	return c.watch(w, table, contents, 0)
}

// watch leaves out the foreign keys to the ancestor below and to those above it.
func (c *Checker) watch(w exec.Writer, table *catalog.Table, contents scan.Table, below catalog.OID) (exec.Writer, error) {
	watches, err := c.watchesOf(table, below)
	if len(watches) == 0 {
		return w, err
	}
	watcher := &writer{Writer: w, checker: c, contents: contents, watches: watches}
	for _, watch := range watches {
		watch.table, watch.database = table.OID, table.Database
		watcher.watched = append(watcher.watched, watch.positions...)
	}
	slices.Sort(watcher.watched)
	watcher.watched = slices.Compact(watcher.watched)
	return watcher, nil
}

// watchesOf lists a table's watches in the order in which PostgreSQL fires their triggers.
func (c *Checker) watchesOf(table *catalog.Table, below catalog.OID) (watches []*watch, _ error) {
	mount, err := c.Txn.Mount(table.Database)
	if err != nil {
		return nil, err
	}
	add := func(kind eventKind, owner, constraint catalog.OID, deferral catalog.Deferral, columns []expr.ColumnID, maxNulls int) *watch {
		w := &watch{event: &event{kind: kind, owner: owner, constraint: constraint, deferral: deferral}, positions: table.Positions(columns), maxNulls: maxNulls}
		watches = append(watches, w)
		return w
	}
	addIndexes := func(primary bool) {
		for _, index := range table.Indexes {
			if index.Deferrable && index.Primary == primary && !table.IsPartitioned() && c.enforces(table, catalog.UniqueRechecked, index.Constraint) {
				add(entered, table.OID, index.Constraint, index.Deferral, index.Columns, when(index.NullsNotDistinct, len(index.Columns)))
			}
		}
	}
	addIndexes(true)
	first := len(watches)
	for _, parent := range referencedAs(mount.Catalog, table, below) {
		for _, child := range mount.Catalog.Referencing(parent.OID) {
			for _, key := range child.ForeignKeys {
				if key.Table == parent.OID && key.Parent == 0 { // the original acts for its partitions' copies
					for i, kind := range []eventKind{deleted, updated} {
						if !c.enforces(parent, catalog.ParentDeleted+catalog.KeyDuty(i), key.OID) {
							continue
						}
						action := actionOf(&key, kind)
						w := add(kind, child.OID, key.OID, when(action == catalog.NoAction, key.Deferral), columnsIn(table, parent, key.References), 0)
						w.leaves, w.parent, w.acts = &key, parent, action != catalog.NoAction && action != catalog.Restrict
					}
				}
			}
		}
	}
	slices.SortStableFunc(watches[first:], func(a, b *watch) int { return cmp.Compare(a.constraint, b.constraint) })
	for _, key := range table.ForeignKeys {
		if inserts, updates := c.enforces(table, catalog.ChildInserted, key.OID), c.enforces(table, catalog.ChildUpdated, key.OID); (inserts || updates) && !table.IsPartitioned() {
			w := add(referenced, table.OID, key.OID, key.Deferral, key.Columns, maxNulls(&key))
			w.skipsInserted, w.skipsUpdated = !inserts, !updates
		}
	}
	addIndexes(false)
	return watches, nil
}

// maxNulls is how many NULLs a reference may have and still be checked.
func maxNulls(key *catalog.ForeignKey) int { return when(key.MatchFull, len(key.Columns)-1) }

// when returns value or, unless the condition holds, the zero value.
func when[T any](condition bool, value T) (zero T) {
	if condition {
		return value
	}
	return zero
}

func (w *writer) Insert(rows *vector.Batch) error { return w.Replace(nil, rows) }

func (w *writer) Delete(rowIDs []int64) (err error) {
	var old *vector.Batch
	for _, watch := range w.watches {
		if watch.kind != deleted {
			continue
		}
		if old == nil {
			if old, err = w.fetch(rowIDs); err != nil {
				return err
			}
		}
		if err := w.note(watch, pick(old, watch.positions), nil); err != nil {
			return err
		}
	}
	w.checker.Pending.changes += int64(len(rowIDs))
	return w.Writer.Delete(rowIDs)
}

// Replace implements exec.Replacer.
func (w *writer) Replace(rowIDs []int64, rows *vector.Batch) (err error) {
	var old *vector.Batch
	replaced := slices.DeleteFunc(slices.Clone(rowIDs), func(id int64) bool { return id == 0 })
	if len(replaced) > 0 {
		if old, err = w.fetch(rowIDs); err != nil {
			return err
		}
	}
	if err := w.store(rowIDs, replaced, rows); err != nil {
		return err
	}
	w.adds = true
	for _, watch := range w.watches {
		if watch.kind == deleted || (watch.kind == updated || watch.skipsInserted) && old == nil {
			continue
		}
		keys, changed := pick(rows, watch.positions), []bool(nil)
		if old != nil {
			changed = differences(pick(old, watch.positions), keys)
		}
		if watch.kind == updated {
			keys.Columns = append(pick(old, watch.positions).Columns, keys.Columns...)
		} else {
			for row := range changed {
				changed[row] = changed[row] && !watch.skipsUpdated
				if rowIDs[row] == 0 {
					changed[row] = !watch.skipsInserted
				}
			}
		}
		if err := w.note(watch, keys, changed); err != nil {
			return err
		}
	}
	w.checker.Pending.changes += int64(rows.Rows)
	return nil
}

// store passes on a Replace. replaced has those of rowIDs that are not 0.
func (w *writer) store(rowIDs, replaced []int64, rows *vector.Batch) error {
	if len(replaced) == 0 {
		return w.Writer.Insert(rows)
	} else if replacer, ok := w.Writer.(exec.Replacer); ok {
		return replacer.Replace(rowIDs, rows)
	} else if err := w.Writer.Delete(replaced); err != nil {
		return err
	}
	return w.Writer.Insert(rows)
}

// fetch returns the watched columns of rows, at their positions in the table. They are NULL for the address 0.
func (w *writer) fetch(rowIDs []int64) (*vector.Batch, error) {
	fetched, err := w.contents.(scan.Indexed).Fetch(rowIDs, w.watched)
	if err != nil {
		return nil, err
	}
	rows := &vector.Batch{Columns: make([]*vector.Vector, w.watched[len(w.watched)-1]+1), Rows: fetched.Rows}
	for i, position := range w.watched {
		rows.Columns[position] = fetched.Columns[i]
	}
	return rows, nil
}

// differences reports for each row whether its values are not identical in a and b.
// Equal is not enough: a change from 1.0 to 1.00 cascades.
func differences(a, b *vector.Batch) []bool {
	differ := make([]bool, a.Rows)
	var scratch [2]vector.Vector
	for i := range a.Columns {
		x, y := a.Columns[i].Flat(&scratch[0]), b.Columns[i].Flat(&scratch[1])
		if x.Kind == y.Kind && x.Scale == y.Scale && !x.Kind.HasViews() && x.NullCount()+y.NullCount() == 0 && bytes.Equal(x.Raw(), y.Raw()) {
			continue
		}
		for row := range differ {
			differ[row] = differ[row] || !Identical(x.Get(row), y.Get(row))
		}
	}
	return differ
}

// Identical is Value.Identical, but takes one numeric in any of its forms.
func Identical(a, b vector.Value) bool {
	if a.Kind == b.Kind || !a.Kind.IsDecimal() || !b.Kind.IsDecimal() {
		return a.Identical(b)
	}
	x, y := vector.New(vector.Decimal64), vector.New(vector.Decimal64)
	x.PushNumber(a.Number())
	y.PushNumber(b.Number())
	return x.Get(0).Identical(y.Get(0))
}

// note adds the rows that matter to a watch's event. changed is nil if all did.
func (w *writer) note(watch *watch, rows *vector.Batch, changed []bool) error {
	nulls := nullCounts(leading(rows, len(watch.positions)))
	chosen := rowsWhere(rows.Rows, func(row int) bool { return int(nulls[row]) <= watch.maxNulls && (changed == nil || changed[row]) })
	if len(chosen) == 0 {
		return nil
	}
	var numbers vector.Vector
	slots := vector.Alloc[int64](&numbers, vector.Int64, len(chosen))
	for i, row := range chosen {
		slots[i] = w.checker.Pending.changes + int64(row)
	}
	return watch.push(w.checker, &vector.Batch{Columns: append(slices.Clip(gather(rows, chosen).Columns), &numbers), Rows: len(chosen)})
}

func (w *writer) Finish() error {
	if err := w.Writer.Finish(); err != nil {
		return err
	}
	var events []*event
	for _, watch := range w.watches {
		if watch.isEmpty() {
			continue
		}
		if err := w.lockLeaving(watch); err != nil {
			return err
		}
		events = append(events, watch.event)
	}
	return w.checker.fire(events)
}

// lockLeaving waits for new references to keys that have left their rows. The storage's
// lock lets them by if another row of the statement has taken the key.
func (w *writer) lockLeaving(watch *watch) error {
	if watch.leaves == nil || !w.adds {
		return nil
	}
	return watch.eachChunk(func(keys *vector.Batch) error {
		return w.checker.lockParents(watch.parent, watch.leaves, keys, txn.Update)
	})
}
