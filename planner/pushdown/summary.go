package pushdown

import (
	"slices"

	"pimento/catalog/source"
	"pimento/planner/plan"
	"pimento/sql/expr"
	"pimento/sql/function"
	"pimento/sql/scan"
	"pimento/sql/types"
)

var summarizedAggregates = []string{"count", "sum", "min", "max"}

// Summarize returns the rows of an inner join of a source.Summarizer's tables, or of an Aggregate, a Limit or a bounded Sort over one or such a join. It returns
// nil if the source cannot give them. With isTrial, an operand that cannot be evaluated yet is taken to suit, and the result only says that the node may be pushed.
func (r *Remote) Summarize(n plan.Node, isTrial bool) *source.Table {
	input := n
	switch n.(type) {
	case *plan.Aggregate, *plan.Limit, *plan.Sort:
		input = n.Inputs()[0]
	case *plan.Join:
	default:
		return nil
	}
	s := &summarizer{Remote: r, isTrial: isTrial}
	if s.summary.Env, s.summary.Limit = r.Env, source.NoLimit; !s.read(input) || !s.describe(n) || s.isOdd {
		return nil
	}
	rows, _ := s.table.Summarize(r.Env.Context, &s.summary) // the plain scan reports that
	return rows
}

type summarizer struct {
	*Remote
	isTrial bool
	// table is the first that is read, and columns has those of the plan that are a table's own.
	table   *source.Table
	columns map[expr.ColumnID]source.Column
	summary source.Summary
	// isOdd is set once something has been met that a summary cannot hold.
	isOdd bool
}

// read takes in the tables under a node that only joins them and picks their columns.
func (s *summarizer) read(n plan.Node) bool {
	switch n := n.(type) {
	case *plan.Scan:
		return s.readTable(n)
	case *plan.Project:
		if !s.read(n.Input) {
			return false
		}
		for i, e := range n.Exprs {
			if e.Op == expr.OpCast && e.Type == types.Text && e.Collation == 0 && e.Args[0].Type == types.Varchar {
				e = e.Args[0]
			}
			if column, found := s.columns[e.Column]; found && e.Op == expr.OpColumn {
				s.columns[n.Output[i]] = column
			}
		}
		return true
	case *plan.Join:
		return n.Kind == plan.InnerJoin && len(n.On) > 0 && s.read(n.Left) && s.read(n.Right) && !slices.ContainsFunc(n.On, func(e *expr.Expr) bool { return !s.equate(e) })
	}
	return false
}

var integerTypes = []*types.Type{types.Int2, types.Int4, types.Int8}

// equate takes in an equality of two columns, which a cast may widen.
func (s *summarizer) equate(e *expr.Expr) bool {
	if e.Op != expr.OpCompare || e.Comparison != function.Equal {
		return false
	}
	var pair [2]source.Column
	for i, side := range e.Args {
		if side.Op == expr.OpCast {
			if from := slices.Index(integerTypes, side.Args[0].Type); from >= 0 && from < slices.Index(integerTypes, side.Type) {
				side = side.Args[0]
			}
		}
		if side.Op != expr.OpColumn {
			return false
		}
		pair[i] = s.column(side.Column)
	}
	s.summary.Equal = append(s.summary.Equal, pair)
	return true
}

func (s *summarizer) readTable(leaf *plan.Scan) bool {
	if leaf.Pushed != nil || !leaf.Table.IsRemote() || leaf.Table.FallsBack() || slices.Contains(leaf.Positions, scan.RowID) {
		return false
	}
	contents, _ := s.View.Contents(leaf.Table) // its scan reports that
	table, ok := contents.(*source.Table)
	if !ok {
		return false
	} else if _, ok := table.Source.(source.Summarizer); !ok {
		return false
	}
	columns := slices.Clone(table.Columns)
	if s.table == nil {
		s.table, s.columns = table, map[expr.ColumnID]source.Column{}
	} else {
		for i := range columns {
			columns[i].Name = source.JoinedName(len(s.summary.Joined), columns[i].Name)
		}
		s.summary.Joined = append(s.summary.Joined, table.Source)
	}
	for i, id := range leaf.Output {
		s.columns[id] = columns[leaf.Positions[i]]
	}
	return s.filter(leaf, table, columns)
}

func (s *summarizer) column(id expr.ColumnID) source.Column {
	column, found := s.columns[id]
	s.isOdd = s.isOdd || !found
	return column
}

// count evaluates a bound. One that is NULL or invalid is left to the executor.
func (s *summarizer) count(e *expr.Expr) int64 {
	const largest = 1 << 60 // so that a sum cannot overflow
	if e.Op == expr.OpParam && s.isTrial {
		return 1
	} else if e.Op == expr.OpParam || e.Op == expr.OpConst {
		if v, err := s.Evaluate(e); err == nil && !v.IsNull() && v.Int() >= 0 && v.Int() < largest {
			return v.Int()
		}
	}
	s.isOdd = true
	return 0
}

func (s *summarizer) describe(n plan.Node) bool {
	returned, summary := n.Columns(), &s.summary
	switch n := n.(type) {
	case *plan.Aggregate:
		returned, summary.IsGrouped = n.Keys, true
		for _, call := range n.Calls {
			if call.Func.Routine != 0 || !slices.Contains(summarizedAggregates, call.Func.Name) || call.Filter != 0 || call.Order != nil {
				return false
			}
			own := source.Call{Func: call.Func.Name, Distinct: call.Distinct, Type: s.Columns.Type(call.Output)}
			if len(call.Args) > 0 {
				own.On = new(s.column(call.Args[0]))
			}
			summary.Calls = append(summary.Calls, own)
		}
	case *plan.Limit:
		if n.Count == nil || n.Ties != nil {
			return false
		} else if summary.Limit = s.count(n.Count); n.Offset != nil {
			summary.Offset = s.count(n.Offset)
		}
	case *plan.Sort:
		summary.Limit = 0
		for _, bound := range n.Bounds {
			summary.Limit += s.count(bound)
		}
		for _, key := range n.Keys {
			summary.Order = append(summary.Order, source.Order{On: s.column(key.Column), Descending: key.Descending, NullsFirst: key.NullsFirst})
		}
		s.isOdd = s.isOdd || n.Bounds == nil
	}
	for _, id := range returned {
		summary.Columns = append(summary.Columns, s.column(id))
	}
	return !summary.IsGrouped || len(n.Columns()) > 0
}

func (s *summarizer) filter(leaf *plan.Scan, table *source.Table, columns []source.Column) bool {
	var filters []scan.Filter
	translator := Translator{Scan: leaf, Evaluate: s.Evaluate, Contents: table}
	for _, condition := range leaf.Filters {
		_, isMatch := translator.matchOf(condition)
		isOuter := slices.ContainsFunc(condition.Columns().List(), func(id expr.ColumnID) bool { return !slices.Contains(leaf.Output, id) })
		switch {
		case isOuter || condition.HasSubquery() || condition.IsVolatile():
			return false
		case s.isTrial && (isMatch || IsSimple(condition)) && condition.Any(func(e *expr.Expr) bool { return e.Op == expr.OpParam }):
		case translator.Offer(condition, &filters) < 0:
			return false
		}
	}
	for _, filter := range filters {
		s.summary.Filters = append(s.summary.Filters, source.Filter{Filter: filter, On: columns[filter.Column]})
	}
	return true
}
