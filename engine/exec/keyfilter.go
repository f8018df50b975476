package exec

import (
	"slices"

	"pimento/engine/exec/hashtable"
	"pimento/planner/plan"
	"pimento/planner/pushdown"
	"pimento/sql/expr"
	"pimento/sql/scan"
	"pimento/sql/vector"
)

// maxListedKeys is the largest build side whose keys a scan gets as a list, for indexes and partitions.
const maxListedKeys = 1024

// maxRoutedJoins is how many joins a key filter passes on its way down, which bounds the work on a long chain.
const maxRoutedJoins = 16

// keyFilter lets a scan drop rows that a join above it will not match.
type keyFilter struct {
	join *builtSide
	// columns are the scan's own for the join's keys.
	columns     []expr.ColumnID
	joinsPassed int
}

// publishKeyFilters hands the built keys to the scans on the left, which have not started yet.
func (s *builtSide) publishKeyFilters() (err error) {
	if s.keys.NullsMatch || len(s.keys.Left) == 0 {
		return nil
	}
	columns := make([]expr.ColumnID, len(s.keys.Left))
	for i, key := range s.keys.Left {
		// An integer has one code whatever its width, unless it is packed with other keys.
		if key = key.Unlabelled(); len(columns) == 1 && pushdown.WidensInteger(key) {
			key = key.Args[0]
		}
		if key.Op != expr.OpColumn {
			return nil
		}
		columns[i] = key.Column
	}
	if s.listed, err = s.listKeys(); err != nil {
		return err
	}
	s.run.mu.Lock()
	defer s.run.mu.Unlock()
	s.run.routeKeyFilter(s.node.Left, keyFilter{join: s, columns: columns})
	return nil
}

// routeKeyFilter follows the columns down to their scan. Below an outer join,
// dropping a row may leave its partner padded with NULLs, which match no key either.
func (r *run) routeKeyFilter(n plan.Node, f keyFilter) {
	if !expr.SetOf(f.columns...).Within(plan.ColumnSet(n)) {
		return
	}
	switch n := n.(type) {
	case *plan.Scan:
		if r.keyFilters == nil {
			r.keyFilters = map[*plan.Scan][]keyFilter{}
		}
		r.keyFilters[n] = append(r.keyFilters[n], f)
	case *plan.Filter, *plan.Aggregate, *plan.Gather:
		r.routeKeyFilter(n.Inputs()[0], f)
	case *plan.Window:
		if expr.SetOf(f.columns...).Within(expr.SetOf(plan.KeyColumns(n.PartitionKeys())...)) {
			r.routeKeyFilter(n.Input, f)
		}
	case *plan.Project:
		r.routeKeyFilter(n.Input, f.renamed(n.Output, sourceColumns(n)))
	case *plan.Union:
		for i, arm := range n.Arms {
			r.routeKeyFilter(arm, f.renamed(n.Output, n.Sources[i]))
		}
	case *plan.Join:
		if f.joinsPassed++; f.joinsPassed > maxRoutedJoins {
			return
		}
		left, right := f, f
		if !n.Kind.KeepsUnmatchedLeft() && !n.Kind.KeepsUnmatchedRight() {
			lefts, rights := equatedColumns(n)
			left, right = f.renamed(rights, lefts), f.renamed(lefts, rights)
		}
		r.routeKeyFilter(n.Left, left)
		if n.Kind != plan.SingleJoin {
			r.routeKeyFilter(n.Right, right)
		}
	}
}

// sourceColumns returns the input column that each output is, or 0 where it is computed.
func sourceColumns(n *plan.Project) []expr.ColumnID {
	sources := make([]expr.ColumnID, len(n.Exprs))
	for i, e := range n.Exprs {
		if e = e.Unlabelled(); e.Op == expr.OpColumn {
			sources[i] = e.Column
		}
	}
	return sources
}

func equatedColumns(n *plan.Join) (lefts, rights []expr.ColumnID) {
	keys, _ := plan.SplitEqualities(n.On, plan.ColumnSet(n.Left), plan.ColumnSet(n.Right))
	for i, left := range keys.Left {
		if right := keys.Right[i]; left.Op == expr.OpColumn && right.Op == expr.OpColumn {
			lefts, rights = append(lefts, left.Column), append(rights, right.Column)
		}
	}
	return lefts, rights
}

func (f keyFilter) renamed(from, to []expr.ColumnID) keyFilter {
	columns := make([]expr.ColumnID, len(f.columns))
	for i, position := range positionsOf(f.columns, from) {
		if columns[i] = f.columns[i]; position >= 0 {
			columns[i] = to[position]
		}
	}
	f.columns = columns
	return f
}

// hints describes the keys to the table, so that it can use an index or skip what lies outside.
func (f keyFilter) hints(n *plan.Scan) (hints []scan.Filter) {
	side := f.join
	for key, id := range f.columns {
		position := n.Positions[slices.Index(n.Output, id)]
		if position == scan.RowID {
			continue
		}
		hint, t := scan.Filter{Column: position, Optional: true}, n.Table.Columns[position].Type
		switch {
		case side.listed != nil:
			hint.Kind, hint.Values = scan.In, side.listed[key]
			if t.Kind != side.keys.Left[key].Type.Kind {
				hint.Values = narrowed(hint.Values, t.Kind)
			}
		case len(f.columns) == 1 && t.Kind >= vector.Int16 && t.Kind <= vector.Int64:
			// A bound that does not fit the column says nothing.
			if low, fits := vector.IntValue(t.Kind, side.table.Keys.Min); fits {
				hint.Low = low
			}
			if high, fits := vector.IntValue(t.Kind, side.table.Keys.Max); fits {
				hint.High = high
			}
		default:
			continue
		}
		hints = append(hints, hint)
	}
	return hints
}

// narrowed returns those of some integers that fit a kind, in that kind.
func narrowed(values []vector.Value, kind vector.Kind) (fitting []vector.Value) {
	for _, value := range values {
		if value, fits := vector.IntValue(kind, value.Int()); fits {
			fitting = append(fitting, value)
		}
	}
	return fitting
}

// listKeys returns the distinct values of each key of a small build side, or nil.
func (s *builtSide) listKeys() ([][]vector.Value, error) {
	if s.rows.Rows > maxListedKeys {
		return nil, nil
	}
	var keys *vector.Batch
	if coder := s.newCoder(); coder.Exact() {
		keys = coder.Decode(s.table.Codes())
	} else {
		// The residual checks these keys, so their columns have been kept.
		var err error
		if keys, err = s.run.newEvaluator(s.keys.Right, s.rightKept).Eval(s.rows); err != nil {
			return nil, err
		}
	}
	listed := make([][]vector.Value, len(keys.Columns))
	for key, column := range keys.Columns {
		for row := range keys.Rows {
			if !column.IsNull(row) {
				listed[key] = append(listed[key], column.Get(row))
			}
		}
		listed[key] = pushdown.SortedDistinct(s.keys.Right[key].Type, listed[key])
	}
	return listed, nil
}

// keyTester is one worker's instance of a keyFilter.
type keyTester struct {
	set   *hashtable.KeySet
	coder *hashtable.Coder
	at    []int
	keys  vector.Batch
	rows  []uint32
}

func (t *keyTester) Select(batch *vector.Batch) ([]uint32, error) {
	t.rows = vector.Resize(t.rows, batch.Rows)
	return t.set.Select(t.coder.Codes(pickColumns(&t.keys, batch, t.at).Columns, batch.Rows), t.rows), nil
}
