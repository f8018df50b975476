package pushdown

import (
	"slices"

	"pimento/catalog/source"
	"pimento/planner/plan"
	"pimento/sql/expr"
	"pimento/sql/scan"
	"pimento/sql/types"
)

var summarizedAggregates = []string{"count", "sum", "min", "max"}

// Summarize returns the rows of an Aggregate, a Limit or a bounded Sort over one table of a source.Summarizer, or nil if that cannot
// give them. With isTrial, an operand that cannot be evaluated yet is taken to suit, and the result only says that the node may be pushed.
func (r *Remote) Summarize(n plan.Node, isTrial bool) *source.Table {
	if len(n.Inputs()) != 1 {
		return nil
	}
	leaf, positions := pickedFrom(n.Inputs()[0])
	if leaf == nil || leaf.Pushed != nil || !leaf.Table.IsRemote() || slices.Contains(leaf.Positions, scan.RowID) {
		return nil
	}
	contents, _ := r.View.Contents(leaf.Table) // its scan reports that
	table, ok := contents.(*source.Table)
	if !ok || leaf.Table.FallsBack() {
		return nil
	} else if _, ok := table.Source.(source.Summarizer); !ok {
		return nil
	}
	s := &summarizer{Remote: r, table: table, positions: positions, isTrial: isTrial}
	s.summary.Env = r.Env
	if !s.describe(n) || !s.filter(leaf) || s.isOdd {
		return nil
	}
	rows, _ := table.Summarize(r.Env.Context, &s.summary) // the plain scan reports that
	return rows
}

// pickedFrom returns the scan of which a node only picks columns, or nil, and the position in its table of each.
func pickedFrom(n plan.Node) (*plan.Scan, map[expr.ColumnID]int) {
	positions := map[expr.ColumnID]int{}
	switch n := n.(type) {
	case *plan.Scan:
		for i, id := range n.Output {
			positions[id] = n.Positions[i]
		}
		return n, positions
	case *plan.Project:
		leaf, below := pickedFrom(n.Input)
		for i, e := range n.Exprs {
			if e.Op == expr.OpCast && e.Type == types.Text && e.Collation == 0 && e.Args[0].Type == types.Varchar {
				e = e.Args[0]
			}
			if position, found := below[e.Column]; found && e.Op == expr.OpColumn {
				positions[n.Output[i]] = position
			}
		}
		return leaf, positions
	}
	return nil, nil
}

type summarizer struct {
	*Remote
	table     *source.Table
	positions map[expr.ColumnID]int
	isTrial   bool
	summary   source.Summary
	// isOdd is set once something has been met that a summary cannot hold.
	isOdd bool
}

func (s *summarizer) column(id expr.ColumnID) source.Column {
	position, found := s.positions[id]
	if s.isOdd = s.isOdd || !found; !found {
		return source.Column{}
	}
	return s.table.Columns[position]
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
		for _, bound := range n.Bounds {
			summary.Limit += s.count(bound)
		}
		for _, key := range n.Keys {
			summary.Order = append(summary.Order, source.Order{On: s.column(key.Column), Descending: key.Descending, NullsFirst: key.NullsFirst})
		}
		s.isOdd = s.isOdd || n.Bounds == nil
	default:
		return false
	}
	for _, id := range returned {
		summary.Columns = append(summary.Columns, s.column(id))
	}
	return !summary.IsGrouped || len(n.Columns()) > 0
}

func (s *summarizer) filter(leaf *plan.Scan) bool {
	var filters []scan.Filter
	for _, condition := range leaf.Filters {
		isOuter := slices.ContainsFunc(condition.Columns().List(), func(id expr.ColumnID) bool { return !slices.Contains(leaf.Output, id) })
		switch {
		case isOuter || condition.HasSubquery() || condition.IsVolatile():
			return false
		case s.isTrial && IsSimple(condition) && condition.Any(func(e *expr.Expr) bool { return e.Op == expr.OpParam }):
		case Translator{Scan: leaf, Evaluate: s.Evaluate}.Offer(condition, &filters) < 0:
			return false
		}
	}
	for _, filter := range filters {
		s.summary.Filters = append(s.summary.Filters, source.Filter{Filter: filter, On: s.table.Columns[filter.Column]})
	}
	return true
}
