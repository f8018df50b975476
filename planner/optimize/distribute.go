package optimize

import (
	"slices"

	"pimento/catalog"
	"pimento/planner/plan"
	"pimento/planner/pushdown"
	"pimento/sql/expr"
	"pimento/sql/scan"
)

const (
	// maxWholeRows bounds the tables without partitions that every executor reads for one join.
	maxWholeRows = 1 << 20
	// minStagedRows is the size from which a write other than a MERGE of like tables is worth files of its own.
	minStagedRows = 1 << 15
	// A scan of a table without partitions that may be a lookup of under minFoundRows stays where it is.
	minFoundRows = 1000
)

// spread says how a node's rows lie if executors run it. The zero value means that they cannot.
type spread struct {
	isPortable bool
	// distribution is empty if the node reads only tables without partitions, so that any executor has all its rows.
	distribution string
	// keys has the columns that each decide a row's partition.
	keys []expr.ColumnID
	// wholeRows counts the rows of the tables without partitions, and isLarge says that reading one is worth a request.
	wholeRows float64
	isLarge   bool
	// hasAddresses is set if it reads rows in order to change them.
	hasAddresses bool
}

// distribute gives the executors the largest parts of a plan that need no rows of each other's.
func distribute(o *optimizer, root plan.Node, needed func() expr.ColumnSet) plan.Node {
	if !o.Distributes || isCorrelated(root) {
		return root
	}
	d := &distributor{o, map[plan.Node]spread{}}
	if staged := d.staged(root); staged != nil && len(needed().List()) == 0 {
		return staged
	}
	return d.place(root)
}

// isCorrelated reports whether a subquery reads an outer row, and so would make a request for each.
func isCorrelated(root plan.Node) bool {
	var defined expr.ColumnSet
	var define func(plan.Node)
	define = func(n plan.Node) {
		switch defined.Add(n.Columns()...); n := n.(type) {
		case *plan.Scan:
			defined.Add(n.Output...)
		case *plan.Apply:
			defined.Add(n.Params...)
		}
		for _, input := range n.Inputs() {
			define(input)
		}
	}
	define(root)
	return slices.ContainsFunc(plan.Reads(root).List(), func(id expr.ColumnID) bool { return !defined.Has(id) })
}

type distributor struct {
	*optimizer
	spreads map[plan.Node]spread
}

func (d *distributor) isWorthGathering(n plan.Node) bool {
	s := d.spreadOf(n)
	return s.isPortable && !s.hasAddresses && (s.distribution != "" || s.isLarge)
}

// staged returns nil unless a statement is one write that executors can stage.
func (d *distributor) staged(root plan.Node) plan.Node {
	if project, ok := root.(*plan.Project); ok && len(project.Output) == 0 {
		root = project.Input
	}
	w, ok := root.(*plan.Write)
	if !ok || !pushdown.IsStageable(w.Table) || d.spreadOf(w.Input).distribution == "" {
		return nil
	} else if isLikeMerge := w.Arms != 0 && plan.Contains(w.Input, func(n plan.Node) bool {
		join, ok := n.(*plan.Join)
		return ok && d.spreadOf(join.Left).distribution != "" && d.spreadOf(join.Right).distribution != ""
	}); !isLikeMerge && d.estimator.rows(w.Input) < minStagedRows {
		return nil
	}
	return &plan.Gather{Input: w}
}

func (d *distributor) place(n plan.Node) plan.Node {
	if d.stopIfCancelled(); d.isWorthGathering(n) {
		return &plan.Gather{Input: n}
	}
	switch n := n.(type) {
	case *plan.Scan:
		return d.placeFiltered(n)
	case *plan.Aggregate:
		if split := d.splitAggregate(n); split != nil {
			return split
		}
	case *plan.Sort:
		if n.Bounds != nil && d.isWorthGathering(n.Input) && d.arePortable(n) {
			return &plan.Sort{Input: &plan.Gather{Input: n}, Keys: n.Keys, Bounds: n.Bounds}
		}
	case *plan.Limit:
		if n.Offset == nil && n.Ties == nil && d.isWorthGathering(n.Input) && d.arePortable(n) {
			return &plan.Limit{Input: &plan.Gather{Input: n}, Count: n.Count}
		}
	case *plan.Join:
		if n.ByPartition { // it opens its two scans itself, a partition at a time
			return n
		}
	case *plan.Apply:
		placed := *n
		placed.Left = d.place(n.Left)
		return &placed
	case *plan.Recursion, *plan.Maintained, *plan.LockRows:
		return n
	}
	return mapInputs(n, d.place)
}

// placeFiltered keeps at the scheduler those of a scan's filters that only it can test.
func (d *distributor) placeFiltered(n *plan.Scan) plan.Node {
	portable := *n
	var kept []*expr.Expr
	portable.Filters, kept = partition(n.Filters, pushdown.IsPortable)
	if portable.Hidden = 0; kept == nil || !d.isWorthGathering(&portable) {
		return n
	}
	return d.picked(plan.Filtered(&plan.Gather{Input: &portable}, kept), n.Columns())
}

func (d *distributor) arePortable(n plan.Node) bool {
	return !slices.ContainsFunc(plan.Exprs(n), func(e *expr.Expr) bool { return !pushdown.IsPortable(e) }) && d.areBuiltIn(n.Columns())
}

func (d *distributor) areBuiltIn(columns []expr.ColumnID) bool {
	return !slices.ContainsFunc(columns, func(id expr.ColumnID) bool { return !catalog.IsBuiltIn(d.columns.Type(id)) })
}

func (d *distributor) spreadOf(n plan.Node) spread {
	s, isKnown := d.spreads[n]
	if !isKnown {
		if s = d.computeSpread(n); !s.isPortable || !d.arePortable(n) {
			s = spread{}
		}
		output := n.Columns()
		s.keys = slices.DeleteFunc(slices.Clone(s.keys), func(id expr.ColumnID) bool { return !slices.Contains(output, id) })
		d.spreads[n] = s
	}
	return s
}

func (d *distributor) computeSpread(n plan.Node) spread {
	switch n := n.(type) {
	case *plan.Scan:
		return d.scanSpread(n)
	case *plan.Values:
		return spread{isPortable: true, wholeRows: float64(len(n.Rows))}
	case *plan.Filter:
		return d.spreadOf(n.Input)
	case *plan.Project:
		s := d.spreadOf(n.Input)
		for i, e := range n.Exprs {
			if e.Op == expr.OpColumn && slices.Contains(s.keys, e.Column) {
				s.keys = append(slices.Clip(s.keys), n.Output[i])
			}
		}
		return s
	case *plan.Aggregate:
		s := d.spreadOf(n.Input)
		isWithin := s.distribution == "" || slices.ContainsFunc(n.Keys, func(key expr.ColumnID) bool { return slices.Contains(s.keys, key) })
		s.isPortable = s.isPortable && isWithin && !slices.ContainsFunc(n.Calls, func(call plan.AggregateCall) bool { return !pushdown.IsPortableAggregate(call) })
		return s
	case *plan.Sort, *plan.Limit:
		if s := d.spreadOf(n.Inputs()[0]); s.distribution == "" && s.isLarge { // which no other executor joins, as each might keep other rows
			s.wholeRows += maxWholeRows
			return s
		}
	case *plan.Join:
		return joinSpread(n, d.spreadOf(n.Left), d.spreadOf(n.Right))
	}
	return spread{}
}

func (d *distributor) scanSpread(n *plan.Scan) spread {
	if !pushdown.IsShared(n.Table) || !d.areBuiltIn(n.Output) || slices.ContainsFunc(n.Positions, func(at int) bool { return at >= len(n.Table.Columns) }) {
		return spread{}
	}
	s := spread{isPortable: true, hasAddresses: slices.Contains(n.Positions, scan.RowID)}
	if n.Table.PartitionBy == nil {
		s.wholeRows = d.estimator.tableRows(n)
		s.isLarge = s.wholeRows >= pushdown.MinGatheredRows && (len(n.Table.Indexes) == 0 || d.estimator.rows(n) >= minFoundRows)
		return s
	}
	s.distribution, s.keys = n.Table.Distribution(), []expr.ColumnID{partitionColumn(n)}
	return s
}

func joinSpread(n *plan.Join, left, right spread) spread {
	s := spread{isPortable: left.isPortable && right.isPortable, distribution: max(left.distribution, right.distribution),
		wholeRows: left.wholeRows + right.wholeRows, isLarge: left.isLarge || right.isLarge, hasAddresses: left.hasAddresses || right.hasAddresses}
	// A side that every executor has whole must not return a row on its own account.
	switch {
	case s.distribution == "":
	case left.distribution == "":
		s.isPortable = s.isPortable && left.wholeRows <= maxWholeRows && !n.Kind.KeepsUnmatchedLeft() && n.Kind != plan.SemiJoin
	case right.distribution == "":
		s.isPortable = s.isPortable && right.wholeRows <= maxWholeRows && !n.Kind.KeepsUnmatchedRight() && n.Kind != plan.RightSemiJoin
	default:
		s.isPortable = s.isPortable && left.distribution == right.distribution && equatesKeys(n, left, right)
	}
	if !n.Kind.KeepsUnmatchedRight() {
		s.keys = left.keys
	}
	if !n.Kind.KeepsUnmatchedLeft() {
		s.keys = slices.Concat(s.keys, right.keys)
	}
	return s
}

func equatesKeys(n *plan.Join, left, right spread) bool {
	keys, _ := plan.SplitEqualities(n.On, plan.ColumnSet(n.Left), plan.ColumnSet(n.Right))
	isKey := func(e *expr.Expr, of spread) bool {
		return e.Unlabelled().Op == expr.OpColumn && slices.Contains(of.keys, e.Unlabelled().Column)
	}
	for i := range keys.Left {
		if isKey(keys.Left[i], left) && isKey(keys.Right[i], right) {
			return true
		}
	}
	return false
}
