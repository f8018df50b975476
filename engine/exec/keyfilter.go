package exec

import (
	"pimento/engine/exec/hashtable"
	"pimento/planner/plan"
	"pimento/sql/expr"
	"pimento/sql/scan"
	"pimento/sql/vector"
)

// maxListedKeys is the largest build side whose keys a scan gets as a list, for indexes and partitions.
const maxListedKeys = 64

// keyFilter lets a scan drop rows that a join above it will not match.
type keyFilter struct {
	join *builtSide
	// columns are the scan's own for the join's keys.
	columns []expr.ColumnID
}

// publishKeyFilters hands the built keys to the scans on the left, which have not started yet.
func (s *builtSide) publishKeyFilters() {
	if s.keys.NullsMatch || len(s.keys.Left) == 0 {
		return
	}
	columns := make([]expr.ColumnID, len(s.keys.Left))
	for i, key := range s.keys.Left {
		if key = key.Unlabelled(); key.Op != expr.OpColumn {
			return
		}
		columns[i] = key.Column
	}
	s.run.mu.Lock()
	defer s.run.mu.Unlock()
	s.run.routeKeyFilter(s.node.Left, keyFilter{join: s, columns: columns})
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
	case *plan.Filter, *plan.Aggregate:
		r.routeKeyFilter(n.Inputs()[0], f)
	case *plan.Project:
		r.routeKeyFilter(n.Input, f.renamed(n.Output, sourceColumns(n)))
	case *plan.Union:
		for i, arm := range n.Arms {
			r.routeKeyFilter(arm, f.renamed(n.Output, n.Sources[i]))
		}
	case *plan.Join:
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
	return keyFilter{join: f.join, columns: columns}
}

// hint describes a single integer key to the table, so that it can skip what lies outside.
func (f keyFilter) hint(column int) (scan.Filter, bool) {
	j := f.join
	kind := j.keys.Left[0].Type.Kind
	if len(f.columns) > 1 || kind < vector.Int16 || kind > vector.Int64 {
		return scan.Filter{}, false
	}
	hint := scan.Filter{Column: column, Optional: true}
	if codes, few := j.table.DistinctCodes(maxListedKeys); few {
		hint.Kind = scan.In
		for _, code := range codes {
			value, _ := vector.IntValue(kind, code)
			hint.Values = append(hint.Values, value)
		}
		return hint, true
	}
	hint.Low, _ = vector.IntValue(kind, j.table.Keys.Min)
	hint.High, _ = vector.IntValue(kind, j.table.Keys.Max)
	return hint, true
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
