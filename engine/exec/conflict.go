package exec

import (
	"slices"

	"pimento/catalog"
	"pimento/engine/exec/hashtable"
	"pimento/engine/indexkey"
	"pimento/planner/plan"
	"pimento/sql/expr"
	"pimento/sql/memory"
	"pimento/sql/pgerror"
	"pimento/sql/scan"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// Proposed rows are looked up this many at a time, since scattered keys touch
// every page of an index and every block of a column however few they are.
const (
	proposalRows  = 32 * vector.BatchRows
	proposalBytes = 16 << 20
)

// Holders is the rows that hold the keys of some proposed rows.
type Holders struct {
	Rows vector.Batch
	// Of gives, for each arbiter and each proposed row, its holder in Rows or vector.NoRow.
	Of [][]uint32
}

// keyState is what the statement has done with a key.
type keyState uint8

const (
	untouched keyState = iota
	undecided          // its holder waits for the conditions to be tested
	written            // a row that the statement wrote has it
	vacated            // an update gave its holder another key
)

// arbiter follows the keys of one unique index through a statement.
type arbiter struct {
	index  *catalog.Index
	key    *indexkey.Maker
	keys   *hashtable.Groups
	states []keyState
	// of numbers the key of each row of the current batch, or is vector.NoRow where it equals no other.
	of, updated []uint32
}

// number returns the number of each row's key, in dst.
func (a *arbiter) number(rows *vector.Batch, dst []uint32) ([]uint32, error) {
	keys, err := a.key.Of(rows)
	if err != nil {
		return nil, err
	}
	groups, added := a.keys.Add(keys)
	a.states, dst = append(a.states, make([]keyState, len(added))...), append(dst[:0], groups...)
	for _, v := range keys.Columns[a.index.EqualNulls():] {
		if v.NullCount() == 0 {
			continue
		}
		for row := range dst {
			if v.IsNull(row) {
				dst[row] = vector.NoRow
			}
		}
	}
	return dst, nil
}

func (a *arbiter) size() int { return a.keys.Size() + cap(a.states) }

func (a *arbiter) set(key uint32, state keyState) {
	if key != vector.NoRow {
		a.states[key] = state
	}
}

// resolver gives the outcome of taking an OnConflict's rows one after another,
// while it evaluates runs of rows that cannot affect each other together.
type resolver struct {
	run      *run
	node     *plan.OnConflict
	emit     push
	held     memory.Reservation
	arbiters []*arbiter
	// read is what to read of a holder: the columns that the update uses, then its address.
	read                []int
	condition           *expr.Program
	update, generate    *expr.List
	movesKeys, canSpill bool

	holders *Holders
	// The current run inserts some rows of the batch, and may update the holders of others.
	inserted, conflicting, holding, order []uint32
	proposed, existing, pairs, kept       vector.Batch
	values, out                           vector.Batch
}

func (r *run) onConflict(n *plan.OnConflict) (*stream, error) {
	s, err := r.stream(n.Input)
	if err != nil {
		return nil, err
	}
	return serialStream(n.Columns(), func(emit push) error {
		c := r.newResolver(n, emit)
		defer c.held.Release()
		if n.Table.InterceptsRows() {
			return r.ordered(s.pick(n.Proposed), c.proposeEach)
		}
		return c.resolveAll(func(add push) error { return r.ordered(s.pick(n.Proposed), add) }, 0)
	}), nil
}

func (r *run) newResolver(n *plan.OnConflict, emit push) *resolver {
	c := &resolver{run: r, node: n, emit: emit, held: r.memory.Reserve()}
	for _, index := range n.Arbiters {
		a := &arbiter{index: index, key: indexkey.New(r.Env, n.Table, index)}
		c.arbiters, c.movesKeys = append(c.arbiters, a), c.movesKeys || n.Update != nil && movesKey(n, index)
	}
	if n.Update != nil {
		var used expr.ColumnSet
		for _, e := range plan.Exprs(n) {
			e.AddColumns(&used)
		}
		columns := slices.Clone(n.Proposed)
		for position, id := range n.Existing {
			if used.Has(id) {
				c.read, columns = append(c.read, position), append(columns, id)
			}
		}
		columns, c.generate = append(columns, n.RowID), Regenerate(n.Table, r.Env)
		c.condition, c.update = expr.Compile(expr.And(n.Conditions...), r.scope(columns)), expr.CompileList(n.Update, r.scope(columns))
	}
	c.read = append(c.read, scan.RowID)
	c.forgetKeys()
	return c
}

// movesKey reports whether an update may give a row another key in an index.
func movesKey(n *plan.OnConflict, index *catalog.Index) bool {
	return slices.ContainsFunc(n.Table.StoredKey(index), func(key catalog.Column) bool {
		inputs := []expr.ColumnID{key.ID}
		if key.Generated != nil {
			inputs = key.Generated.Columns().List()
		}
		differsFrom := func(row []expr.ColumnID) bool {
			return slices.ContainsFunc(n.Table.Positions(inputs), func(at int) bool { return !copies(n, at, row) })
		}
		return differsFrom(n.Existing) && differsFrom(n.Proposed)
	})
}

// copies reports whether an update is sure to give a column the value that it has in a row.
func copies(n *plan.OnConflict, position int, row []expr.ColumnID) bool {
	generated := n.Table.Columns[position].Generated
	if generated == nil {
		return n.Update[position].Op == expr.OpColumn && n.Update[position].Column == row[position]
	}
	return !slices.ContainsFunc(n.Table.Positions(generated.Columns().List()), func(input int) bool { return !copies(n, input, row) })
}

// Regenerate returns what computes anew the generated columns of a table's whole rows.
func Regenerate(table *catalog.Table, env *types.Env) *expr.List {
	row := make([]*expr.Expr, len(table.Columns))
	for i, column := range table.Columns {
		if row[i] = column.Generated; row[i] == nil {
			row[i] = expr.Column(column.ID, column.Type)
		}
	}
	return expr.CompileList(row, &expr.Scope{Env: env, Columns: table.ColumnIDs()})
}

func (r *run) findHolders(n *plan.OnConflict, proposed *vector.Batch, columns []int) (*Holders, error) {
	if hasTriggers(n.Table) {
		current, err := r.triggered[n.Table.OID].Current()
		if err != nil {
			return nil, err
		}
		return r.FindHolders(n, current, proposed, columns)
	} else if r.writes != nil {
		return r.writes.FindHolders(n, proposed, columns)
	}
	contents, err := r.Catalog.Contents(n.Table)
	if err != nil {
		return nil, err
	}
	return r.FindHolders(n, contents, proposed, columns)
}

// ErrSecondUpsert is the error of an ON CONFLICT DO UPDATE that meets a row which its statement has written.
func ErrSecondUpsert() error {
	return pgerror.New(pgerror.CardinalityViolation, "ON CONFLICT DO UPDATE command cannot affect row a second time").
		WithHint("Ensure that no rows proposed for insertion within the same command have duplicate constrained values.")
}

func (c *resolver) resolve(proposed *vector.Batch) (err error) {
	if c.holders, err = c.run.findHolders(c.node, proposed, c.read); err != nil {
		return err
	}
	var batch vector.Batch
	return eachRange(0, proposed.Rows, func(from, to int) (err error) {
		batch.Slice(proposed, from, to)
		size := proposed.Size() + c.holders.Rows.Size()
		for _, a := range c.arbiters {
			if a.of, err = a.number(&batch, a.of); err != nil {
				return err
			}
			size += a.size()
		}
		if c.held.Record(size); !c.canSpill {
			err = c.held.Hold(size, "ON CONFLICT")
		}
		for row := 0; row < batch.Rows && err == nil; {
			if row, err = c.decide(from, row, batch.Rows); err == nil {
				err = c.act(&batch)
			}
		}
		return err
	})
}

// decide sorts a run of the batch's rows, which is at offset among the proposed ones. It returns the run's end.
func (c *resolver) decide(offset, row, end int) (int, error) {
	c.inserted, c.conflicting, c.holding = c.inserted[:0], c.conflicting[:0], c.holding[:0]
	for ; row < end; row++ {
		state, holder := c.conflict(offset, row)
		switch {
		case state == undecided:
			return row, nil
		case state != written && holder == vector.NoRow:
			c.inserted = append(c.inserted, uint32(row))
			c.setKeys(uint32(row), written)
		case c.update == nil:
		case state == written:
			return 0, ErrSecondUpsert()
		default:
			c.conflicting, c.holding = append(c.conflicting, uint32(row)), append(c.holding, holder)
			if c.setKeys(uint32(row), undecided); c.movesKeys { // any later row may propose the key that this one gets
				return row + 1, nil
			}
		}
	}
	return end, nil
}

// conflict returns the state and the holder of the first of a row's keys that is in use.
func (c *resolver) conflict(offset, row int) (keyState, uint32) {
	for i, a := range c.arbiters {
		if a.of[row] == vector.NoRow {
			continue
		}
		if state, holder := a.states[a.of[row]], c.holders.Of[i][offset+row]; state != vacated && (state != untouched || holder != vector.NoRow) {
			return state, holder
		}
	}
	return untouched, vector.NoRow
}

func (c *resolver) setKeys(row uint32, state keyState) {
	for _, a := range c.arbiters {
		a.set(a.of[row], state)
	}
}

// act emits the run's changes, in the order of its rows.
func (c *resolver) act(batch *vector.Batch) error {
	c.values.Reset()
	c.values.AppendRows(batch, c.inserted)
	addresses, err := c.updateHolders(batch)
	if err != nil || c.values.Rows == 0 {
		return err
	}
	var action, rowID vector.Vector
	actions, rowIDs := vector.Alloc[plan.Action](&action, vector.Int16, c.values.Rows), vector.Alloc[int64](&rowID, vector.Int64, c.values.Rows)
	c.order = vector.Resize(c.order, c.values.Rows)
	for i, u := 0, 0; i+u < c.values.Rows; {
		if u == len(addresses) || i < len(c.inserted) && c.inserted[i] < c.conflicting[u] {
			c.order[i+u], actions[i+u], rowIDs[i+u] = uint32(i), plan.Insert, 0
			i++
		} else {
			c.order[i+u], actions[i+u], rowIDs[i+u] = uint32(len(c.inserted)+u), plan.Update, addresses[u]
			u++
		}
	}
	c.out.Gather(&c.values, c.order)
	return c.emit(&vector.Batch{Columns: append(slices.Clip(c.out.Columns), &action, &rowID), Rows: c.out.Rows})
}

// updateHolders narrows conflicting to the rows whose conditions hold, adds
// their new rows to values, and returns the addresses of the old ones.
func (c *resolver) updateHolders(batch *vector.Batch) ([]int64, error) {
	if len(c.conflicting) == 0 {
		return nil, nil
	}
	c.proposed.Gather(batch, c.conflicting)
	c.existing.Gather(&c.holders.Rows, c.holding)
	c.pairs.Columns, c.pairs.Rows = append(append(c.pairs.Columns[:0], c.proposed.Columns...), c.existing.Columns...), c.proposed.Rows
	chosen, err := c.condition.Select(&c.pairs)
	for _, row := range c.conflicting {
		c.setKeys(row, untouched)
	}
	if err != nil || len(chosen) == 0 {
		return nil, err
	}
	c.kept.Gather(&c.pairs, chosen)
	updated, err := c.update.Eval(&c.kept)
	if err == nil {
		updated, err = c.generate.Eval(updated)
	}
	if err != nil {
		return nil, err
	}
	c.values.Append(updated)
	for i, at := range chosen {
		c.conflicting[i] = c.conflicting[at]
		c.setKeys(c.conflicting[i], written)
	}
	if c.movesKeys {
		c.setKeys(c.conflicting[0], vacated)
		for _, a := range c.arbiters {
			if a.updated, err = a.number(updated, a.updated); err != nil {
				return nil, err
			}
			a.set(a.updated[0], written)
		}
	}
	return vector.Values[int64](c.kept.Columns[len(c.kept.Columns)-1]), nil
}
