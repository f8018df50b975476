package exec

import (
	"slices"

	"pimento/engine/exec/hashtable"
	"pimento/engine/exec/rowsort"
	"pimento/engine/exec/spill"
	"pimento/planner/plan"
	"pimento/sql/expr"
	"pimento/sql/function"
	"pimento/sql/types"
	"pimento/sql/vector"
	"pimento/sql/vector/selection"
)

// feeder adds input rows to a grouping.
type feeder struct {
	grouping *grouping
	keysAt   []int
	keys     vector.Batch
	calls    []*callFeeder
	// partitions is nil if the rows cannot be divided. overflow is set once no more groups may be added.
	partitions func() *spill.Partitions
	overflow   *spill.Writer
	// allowed is how far the states of the groups that stay may still grow unchecked.
	allowed int
	// rows counts those that have been grouped.
	rows          int
	hasher        hashtable.Hasher
	known, others []uint32
	kept          vector.Batch
}

// callFeeder passes the rows that one aggregate call takes to its states.
type callFeeder struct {
	states function.Aggregate
	strict bool
	// at locates the call's arguments and then its ORDER BY columns.
	at     []int
	args   int
	filter int
	// pass is the call's, and passAt locates the rows'.
	pass   int32
	passAt int
	// distinct drops the rows whose group and arguments have been seen.
	distinct *deduplicator
	// pending holds the rows of an ordered call, with their group as the last column.
	pending *vector.Batch
	order   []rowsort.Key

	picked, kept, keyed, sorted vector.Batch
	flat                        []vector.Vector
	rows, groups                []uint32
	groupColumn                 vector.Vector
}

func (g *grouping) newFeeder(columns []expr.ColumnID) *feeder {
	f := &feeder{grouping: g, keysAt: positionsOf(g.node.Keys, columns)}
	for i, call := range g.node.Calls {
		order := call.Order
		if len(order) == 0 && call.Distinct && call.Func.OrderSensitive {
			// PostgreSQL finds the distinct values by sorting, and people rely on that order.
			for _, arg := range call.Args {
				order = append(order, plan.SortKey{Column: arg})
			}
		}
		read := slices.Clone(call.Args)
		for _, key := range order {
			read = append(read, key.Column)
		}
		c := &callFeeder{states: g.states[i], strict: call.Func.Strict, at: positionsOf(read, columns), args: len(call.Args),
			filter: -1, pass: int32(call.Pass), passAt: slices.Index(columns, passColumn), flat: make([]vector.Vector, len(call.Args))}
		if call.Filter != 0 {
			c.filter = slices.Index(columns, call.Filter)
		}
		if call.Distinct {
			c.distinct = g.run.newDeduplicator(append(g.run.columns.Types(read), types.Int4), 0, c.takeKeyed)
		}
		if len(order) > 0 {
			c.pending, c.order = &vector.Batch{}, g.run.sortKeys(order, read)
		}
		f.calls = append(f.calls, c)
	}
	return f
}

func (f *feeder) push(batch *vector.Batch) error {
	if f.grouping.scattered != nil {
		return f.scatter(batch)
	}
	var groups []uint32
	switch keys := pickColumns(&f.keys, batch, f.keysAt); {
	case f.overflow != nil:
		var err error
		if batch, groups, err = f.spillNewGroups(batch, keys); err != nil || batch.Rows == 0 {
			return err
		}
	case f.grouping.groups != nil:
		groups = f.grouping.groupsOf(keys)
	}
	for _, call := range f.calls {
		if err := call.push(batch, groups); err != nil {
			return err
		}
	}
	size := f.size()
	if f.overflow == nil && f.partitions != nil && f.grouping.held.ShouldSpill(size) {
		f.overflow, f.allowed = f.partitions().NewWriter(), 2*size
	} else if f.rows += batch.Rows; f.shouldScatter() {
		f.grouping.scattered = &scatter{keyTypes: f.grouping.run.columns.Types(f.grouping.node.Keys), keysAt: f.keysAt}
	}
	if size <= f.allowed {
		f.grouping.held.Record(size)
		return nil
	}
	return f.grouping.held.Hold(size, "the state of an aggregate")
}

func (f *feeder) size() int {
	size := f.grouping.size()
	for _, c := range f.calls {
		if c.pending != nil {
			size += c.pending.Size()
		}
	}
	return size
}

// spillNewGroups returns the rows whose group is in memory, and their groups.
func (f *feeder) spillNewGroups(batch, keys *vector.Batch) (*vector.Batch, []uint32, error) {
	g := f.grouping
	groups := g.groups.Find(keys)
	f.known, f.others = f.known[:0], f.others[:0]
	for row, group := range groups {
		if group == vector.NoRow {
			f.others = append(f.others, uint32(row))
		} else {
			groups[len(f.known)], f.known = group, append(f.known, uint32(row))
		}
	}
	f.kept.Gather(batch, f.known)
	hashes := f.hasher.Hash(g.run.columns.Types(g.node.Keys), keys.Columns, keys.Rows)
	return &f.kept, groups[:len(f.known)], f.overflow.Write(batch, f.others, hashes)
}

func (c *callFeeder) push(batch *vector.Batch, groups []uint32) error {
	values := pickColumns(&c.picked, batch, c.at)
	if rows := c.rowsTaken(batch, values); len(rows) == 0 {
		return nil
	} else if len(rows) < batch.Rows {
		c.kept.Gather(values, rows)
		if values = &c.kept; groups != nil {
			c.groups = vector.Resize(c.groups, len(rows))
			for i, row := range rows {
				c.groups[i] = groups[row]
			}
			groups = c.groups
		}
	}
	switch {
	case c.distinct != nil:
		return c.distinct.push(c.withGroups(values, groups))
	case c.pending != nil:
		return c.takeKeyed(c.withGroups(values, groups))
	}
	return c.update(values, groups)
}

func (c *callFeeder) takeKeyed(keyed *vector.Batch) error {
	if c.pending != nil {
		c.pending.Append(keyed)
		return nil
	}
	return c.updateKeyed(keyed)
}

// rowsTaken applies FILTER, and leaves out the NULLs that a strict aggregate skips.
func (c *callFeeder) rowsTaken(batch, values *vector.Batch) []uint32 {
	rows := vector.Identity(batch.Rows)
	keep := func(wanted func(row int) bool) {
		kept := vector.Resize(c.rows, batch.Rows)[:0]
		for _, row := range rows {
			if wanted(int(row)) {
				kept = append(kept, row)
			}
		}
		rows, c.rows = kept, kept
	}
	if c.pass != 0 {
		if passes := batch.Columns[c.passAt]; !passes.IsConstant() {
			keep(func(row int) bool { return slot[int32](passes, row) == c.pass })
		} else if slot[int32](passes, 0) != c.pass {
			return nil
		}
	}
	for _, arg := range values.Columns[:c.args] {
		switch {
		case !c.strict || arg.Valid == nil:
		case len(rows) == batch.Rows && !arg.IsConstant():
			c.rows = arg.Valid.Select(batch.Rows, c.rows)
			rows = c.rows
		default:
			keep(func(row int) bool { return !arg.IsNull(row) })
		}
	}
	if c.filter < 0 {
		return rows
	}
	filter := batch.Columns[c.filter]
	if !filter.IsFlat() || filter.Valid != nil || len(rows) < batch.Rows {
		keep(func(row int) bool { return !filter.IsNull(row) && slot[bool](filter, row) })
		return rows
	}
	c.rows = vector.Resize(c.rows, batch.Rows)
	return selection.Where(vector.Values[uint8](filter), 1, rows, c.rows)
}

// withGroups returns values with each row's group as one more column.
func (c *callFeeder) withGroups(values *vector.Batch, groups []uint32) *vector.Batch {
	if groups == nil {
		clear(vector.Alloc[uint32](&c.groupColumn, vector.Int32, values.Rows))
	} else {
		vector.Borrow(&c.groupColumn, vector.Int32, groups)
	}
	c.keyed.Columns, c.keyed.Rows = append(append(c.keyed.Columns[:0], values.Columns...), &c.groupColumn), values.Rows
	return &c.keyed
}

func (c *callFeeder) updateKeyed(keyed *vector.Batch) error {
	return c.update(keyed, vector.Values[uint32](keyed.Columns[len(c.at)]))
}

func (c *callFeeder) update(values *vector.Batch, groups []uint32) error {
	// picked is this feeder's own list, so its vectors can be swapped for flat ones.
	args := c.picked.Columns[:c.args]
	for i := range args {
		args[i] = values.Columns[i].Flat(&c.flat[i])
	}
	return c.states.Update(groups, args, values.Rows)
}

// finish writes the last overflow, and feeds the ordered calls their rows.
func (f *feeder) finish() error {
	if s := f.grouping.scattered; s != nil {
		s.closeChunk()
	} else if f.overflow != nil {
		if err := f.overflow.Flush(); err != nil {
			return err
		}
	}
	for _, c := range f.calls {
		if c.distinct != nil {
			if err := c.distinct.finish(); err != nil {
				return err
			}
		}
		if c.pending == nil || c.pending.Rows == 0 {
			continue
		}
		order, err := f.grouping.run.order(c.order, c.pending)
		if err != nil {
			return err
		}
		err = eachRange(0, len(order), func(from, to int) error {
			c.sorted.Gather(c.pending, order[from:to])
			return c.updateKeyed(&c.sorted)
		})
		if err != nil {
			return err
		}
	}
	return nil
}
