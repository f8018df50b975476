package pushdown

import (
	"slices"

	"pimento/catalog"
	"pimento/catalog/source"
	"pimento/planner/plan"
	"pimento/sql/expr"
	"pimento/sql/function"
	"pimento/sql/scan"
	"pimento/sql/types"
)

// The allow-lists. Every PostgreSQL since version 12 gives these the meaning that they have here, given the
// collation "C". ILIKE, lower and upper are absent, as that collation knows only ASCII's letters.
var (
	numberTypes   = []*types.Type{types.Int2, types.Int4, types.Int8, types.Float4, types.Float8, types.Numeric}
	textTypes     = []*types.Type{types.Text, types.Varchar, types.Bpchar}
	computedTypes = slices.Concat(numberTypes, textTypes,
		[]*types.Type{types.Bool, types.Date, types.Time, types.Timestamp, types.Timestamptz, types.Interval, types.UUID, types.Bytea})
	allowedOperators  = []string{"+", "-", "*", "/", "%", "||", "~~", "!~~"}
	allowedFunctions  = []string{"abs", "ceil", "floor", "round", "length", "substr", "substring", "date_trunc", "date_part"}
	allowedAggregates = []string{"count", "sum", "avg", "min", "max", "bool_and", "bool_or"}
)

func isComputed(t *types.Type) bool { return slices.Contains(computedTypes, t) }

// sqlTable returns a table's source if that takes queries, or nil.
func sqlTable(view catalog.View, table *catalog.Table) (*source.Table, string) {
	if !table.IsRemote() {
		return nil, ""
	}
	contents, _ := view.Contents(table) // its scan reports that
	if remote, ok := contents.(*source.Table); ok {
		if server, ok := remote.Source.(source.SQL); ok && server.Server() != "" {
			return remote, server.Server()
		}
	}
	return nil, ""
}

// Checker finds the parts of a plan that one other system can run whole.
type Checker struct {
	View    catalog.View
	Columns *plan.Columns
	servers map[plan.Node]string
}

// Server names the system that can run all of n, or is empty if none can.
func (c *Checker) Server(n plan.Node) string {
	server, known := c.servers[n]
	if !known {
		if server = c.check(n); c.servers == nil {
			c.servers = map[plan.Node]string{}
		}
		c.servers[n] = server
	}
	return server
}

func (c *Checker) check(n plan.Node) (server string) {
	var visible expr.ColumnSet
	if leaf, ok := n.(*plan.Scan); ok && leaf.Pushed == nil && !slices.Contains(leaf.Positions, scan.RowID) {
		_, server = sqlTable(c.View, leaf.Table)
		visible = expr.SetOf(leaf.Output...)
	}
	for i, input := range n.Inputs() {
		other := c.Server(input)
		if other == "" || i > 0 && other != server {
			return ""
		}
		server = other
		for _, id := range input.Columns() {
			visible.Add(id)
		}
	}
	if server == "" || !c.allows(n, visible) || slices.ContainsFunc(plan.Exprs(n), func(e *expr.Expr) bool { return !isAllowed(e, visible) }) {
		return ""
	}
	return server
}

// Compares reports whether the other system can order and group by a column.
func (c *Checker) Compares(id expr.ColumnID) bool { return isComputed(c.Columns.Type(id)) }

func (c *Checker) allows(n plan.Node, visible expr.ColumnSet) bool {
	isOdd := func(id expr.ColumnID) bool { return !visible.Has(id) || !c.Compares(id) }
	switch n := n.(type) {
	case *plan.Scan, *plan.Filter, *plan.Project:
		return true
	case *plan.Limit:
		return n.Ties == nil
	case *plan.Aggregate:
		return !slices.ContainsFunc(n.Keys, isOdd) && !slices.ContainsFunc(n.Calls, func(call plan.AggregateCall) bool {
			return call.Func.Routine != 0 || !slices.Contains(allowedAggregates, call.Func.Name) || call.Order != nil ||
				slices.ContainsFunc(call.Args, isOdd) || call.Filter != 0 && isOdd(call.Filter)
		})
	case *plan.Join:
		left, right := plan.ColumnSet(n.Left), plan.ColumnSet(n.Right)
		isKey := func(e *expr.Expr) bool {
			if e.Op != expr.OpCompare || e.Comparison != function.Equal {
				return false
			}
			a, b := e.Args[0].Columns(), e.Args[1].Columns()
			return a.Overlaps(left) != a.Overlaps(right) && b.Overlaps(left) != b.Overlaps(right) && a.Overlaps(left) != b.Overlaps(left)
		}
		// Without a key, a join may send far more rows than its sides have.
		return n.Kind <= plan.RightAntiJoin && slices.ContainsFunc(n.On, isKey)
	}
	return false
}

func isAllowed(e *expr.Expr, visible expr.ColumnSet) bool {
	switch e.Op {
	case expr.OpColumn:
		return visible.Has(e.Column)
	case expr.OpIsNull:
		return isAllowed(e.Args[0], visible) && !e.Args[0].Type.IsRecord()
	case expr.OpConst, expr.OpParam, expr.OpCompare, expr.OpNotDistinct, expr.OpAnd, expr.OpOr, expr.OpNot, expr.OpIn, expr.OpCase, expr.OpCoalesce, expr.OpNullIf:
	case expr.OpCast:
		from := e.Args[0].Type
		isAmong := func(list []*types.Type) bool { return slices.Contains(list, from) && slices.Contains(list, e.Type) }
		if len(e.Args) > 1 || e.Collation != 0 || !isAmong(numberTypes) && (!isAmong(textTypes) || e.Type != types.Text) && !isAmong([]*types.Type{types.Date, types.Timestamp}) {
			return false
		}
	case expr.OpCall:
		f := e.Func
		if f.Routine != 0 || f.Volatility != function.Immutable || !slices.Equal(f.Args, e.ArgTypes()) ||
			!slices.Contains(allowedOperators, f.Symbol) && !slices.Contains(allowedFunctions, f.Name) ||
			slices.Contains(f.Args, types.Timestamptz) && f.Symbol == "" || f.Name == "substring" && f.Args[1] == types.Text {
			return false
		}
	default:
		return false
	}
	return isComputed(e.Type) && !slices.ContainsFunc(e.Args, func(arg *expr.Expr) bool { return !isComputed(arg.Type) || !isAllowed(arg, visible) })
}

// IsSimple reports whether a condition has the shape of a scan's own filters, which need no query to reach a source.
func IsSimple(condition *expr.Expr) bool {
	isOperand := func(e *expr.Expr) bool { return e.Unlabelled().Op == expr.OpColumn || len(e.Columns().List()) == 0 }
	switch condition.Op {
	case expr.OpColumn, expr.OpIsNull:
		return true
	case expr.OpNot:
		return condition.Args[0].Op == expr.OpIsNull || condition.Args[0].Op == expr.OpColumn
	case expr.OpCompare, expr.OpIn:
		return condition.Comparison != function.NotEqual && len(condition.Columns().List()) == 1 &&
			!slices.ContainsFunc(condition.Args, func(e *expr.Expr) bool { return !isOperand(e) })
	}
	return false
}
