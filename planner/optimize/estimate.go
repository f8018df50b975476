package optimize

import (
	"pimento/catalog"
	"pimento/planner/plan"
	"pimento/sql/expr"
	"pimento/sql/scan"
)

// Guesses for what statistics do not cover.
const (
	guessedSeriesRows = 1000
	guessedRounds     = 10
	guessedDistinct   = 200
	// minUnmatchedShare keeps an anti join from being taken for empty.
	minUnmatchedShare = 0.1
)

// estimator guesses how many rows nodes return, taking columns to be independent.
type estimator struct {
	catalog catalog.View
	root    plan.Node
	// columns describes each column where it is defined, before any filter.
	// It is filled for a node's columns when the node's rows are estimated.
	columns map[expr.ColumnID]columnEstimate
	known   map[plan.Node]float64
	ctes    map[int]plan.Node
	err     error
}

type columnEstimate struct {
	scan.ColumnStatistics
	// rows is the size of the column's table.
	rows float64
}

func newEstimator(view catalog.View, root plan.Node) *estimator {
	return &estimator{catalog: view, root: root, columns: map[expr.ColumnID]columnEstimate{}, known: map[plan.Node]float64{}}
}

// rows is at least 1.
func (s *estimator) rows(n plan.Node) float64 {
	rows, ok := s.known[n]
	if !ok {
		rows = max(s.compute(n), 1)
		s.known[n] = rows
	}
	return rows
}

func (s *estimator) compute(n plan.Node) float64 {
	switch n := n.(type) {
	case *plan.Scan:
		return s.tableRows(n) * s.selectivity(expr.And(n.Filters...))
	case *plan.Maintained:
		s.known[n.Groups()] = s.rows(n.Otherwise)
		return s.rows(n.Otherwise)
	case *plan.GroupScan:
		return guessedDistinct
	case *plan.Values:
		return float64(len(n.Rows))
	case *plan.CTERef:
		rows := s.rows(s.definition(n.ID))
		s.inherit(n.Output, n.Source)
		return rows
	case *plan.Recursion:
		return s.rows(n.Seed) * guessedRounds
	case *plan.With:
		return s.rows(n.Body)
	case *plan.Filter:
		return s.rows(n.Input) * s.selectivity(expr.And(n.Conditions...))
	case *plan.Project:
		rows := s.rows(n.Input)
		for i, e := range n.Exprs {
			s.columns[n.Output[i]] = s.describe(e)
		}
		return rows
	case *plan.Expand:
		return s.rows(n.Input) * seriesRows(n.Calls[0])
	case *plan.Aggregate:
		rows, groups := s.rows(n.Input), 1.0
		for _, key := range n.Keys {
			groups *= s.distinct(s.columns[key], rows)
		}
		return min(rows, groups)
	case *plan.GroupingSets:
		return s.groupingSetRows(n)
	case *plan.Limit:
		rows := s.rows(n.Input)
		if n.Count != nil && n.Count.Op == expr.OpConst && !n.Count.Value.IsNull() {
			return min(rows, float64(n.Count.Value.Int()))
		}
		return rows
	case *plan.Join:
		return s.joinRows(n)
	case *plan.Apply:
		return s.rows(n.Left) * s.rows(n.Right)
	case *plan.Union:
		rows := 0.0
		for _, arm := range n.Arms {
			rows += s.rows(arm)
		}
		return rows
	}
	return s.rows(n.Inputs()[0])
}

func (s *estimator) tableRows(n *plan.Scan) float64 {
	contents, err := s.catalog.Contents(n.Table)
	if err != nil {
		s.err = err
		return 0
	}
	statistics := contents.Statistics()
	for i, position := range n.Positions {
		column := columnEstimate{rows: statistics.Rows}
		if position != scan.RowID && len(statistics.Columns) > 0 {
			column.ColumnStatistics = statistics.Columns[position]
		}
		s.columns[n.Output[i]] = column
	}
	return statistics.Rows
}

func (s *estimator) definition(id int) plan.Node {
	if s.ctes == nil {
		s.ctes = map[int]plan.Node{}
		plan.Walk(s.root, func(n plan.Node) {
			switch n := n.(type) {
			case *plan.With:
				s.ctes[n.ID] = n.Definition
			case *plan.Recursion:
				s.ctes[n.ID] = n.Seed
			}
		})
	}
	return s.ctes[id]
}

func (s *estimator) inherit(columns, from []expr.ColumnID) {
	for i, id := range columns {
		s.columns[id] = s.columns[from[i]]
	}
}

// describe takes a function of one column to have as many values as that column.
func (s *estimator) describe(e *expr.Expr) columnEstimate {
	if e = e.Unlabelled(); e.Op == expr.OpColumn {
		return s.columns[e.Column]
	}
	switch read := e.Columns().List(); len(read) {
	case 0:
		return columnEstimate{ColumnStatistics: scan.ColumnStatistics{Distinct: 1}}
	case 1:
		column := s.columns[read[0]]
		return columnEstimate{ColumnStatistics: scan.ColumnStatistics{Distinct: column.Distinct, Nulls: column.Nulls}, rows: column.rows}
	}
	return columnEstimate{}
}

// distinct returns how many values a column's domain has. An unknown one is taken for a key of its rows.
func (s *estimator) distinct(column columnEstimate, rows float64) float64 {
	if column.Distinct > 0 {
		return column.Distinct
	}
	return max(rows, column.rows)
}

func seriesRows(call *expr.Expr) float64 {
	if len(call.Args) == 2 && call.Args[0].Op == expr.OpConst && call.Args[1].Op == expr.OpConst {
		from, fromOK := magnitude(call.Args[0].Value)
		to, toOK := magnitude(call.Args[1].Value)
		if fromOK && toOK {
			return to - from + 1
		}
	}
	return guessedSeriesRows
}

func (s *estimator) joinRows(n *plan.Join) float64 {
	left, right := s.rows(n.Left), s.rows(n.Right)
	keys, rest := plan.SplitEqualities(n.On, plan.ColumnSet(n.Left), plan.ColumnSet(n.Right))
	domain := 1.0
	for i := range keys.Left {
		domain = max(domain, s.distinct(s.describe(keys.Left[i]), left), s.distinct(s.describe(keys.Right[i]), right))
	}
	pairs := left * right / domain * s.selectivity(expr.And(rest...))
	switch n.Kind {
	case plan.InnerJoin:
		return pairs
	case plan.LeftJoin:
		return max(pairs, left)
	case plan.RightJoin:
		return max(pairs, right)
	case plan.FullJoin:
		return max(pairs, left, right)
	case plan.SemiJoin:
		return min(pairs, left)
	case plan.RightSemiJoin:
		return min(pairs, right)
	case plan.AntiJoin:
		return max(left-pairs, left*minUnmatchedShare)
	case plan.RightAntiJoin:
		return max(right-pairs, right*minUnmatchedShare)
	}
	return left
}
