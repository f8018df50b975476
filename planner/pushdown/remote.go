package pushdown

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"pimento/catalog"
	"pimento/catalog/source"
	"pimento/planner/plan"
	"pimento/sql/expr"
	"pimento/sql/lists"
	"pimento/sql/pgerror"
	"pimento/sql/scan"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// Remote turns the Pushed part of a scan into another system's query. Like a Translator, it runs at execution.
//
// Each node becomes a subquery of its own, so no condition or limit can change its place. The other system's planner flattens them.
type Remote struct {
	Checker
	Env      *types.Env
	Evaluate func(*expr.Expr) (vector.Value, error)

	anchor *source.Table
	// names has the SQL for the columns that are not a subquery's.
	names map[expr.ColumnID]string
	err   error
}

// CanRun reports whether one system can still run a Pushed node, which its operands or a reload of its datasets may have changed.
func (r *Remote) CanRun(pushed plan.Node) bool {
	return r.isQuery(pushed) || r.Summarize(pushed, false) != nil
}

func (r *Remote) isQuery(pushed plan.Node) bool {
	if top, ok := pushed.(*plan.Sort); ok {
		pushed = top.Input
	}
	return r.Server(pushed) != ""
}

func errReloaded() error {
	return pgerror.New(pgerror.SerializationFailure, "a dataset has been reloaded").WithHint("The statement might succeed if retried.")
}

// Table returns the rows of a Pushed node.
func (r *Remote) Table(ctx context.Context, pushed plan.Node) (scan.Table, error) {
	if !r.isQuery(pushed) {
		if rows := r.Summarize(pushed, false); rows != nil {
			return rows, nil
		}
		return nil, errReloaded()
	}
	sql := r.query(ctx, pushed)
	if r.err != nil {
		return nil, r.err
	}
	var columns []source.Column
	for _, id := range pushed.Columns() {
		columns = append(columns, source.Column{Name: name(id), Type: r.Columns.Type(id), Mod: types.NoMod})
	}
	return r.anchor.Of(sql, columns), nil
}

func name(id expr.ColumnID) string { return fmt.Sprint("c", id) }

func names(ids []expr.ColumnID) string { return lists.Join(ids, ", ", name) }

// query returns a SELECT of n.Columns(), in their order and under their names.
func (r *Remote) query(ctx context.Context, n plan.Node) string {
	from := func(input plan.Node, alias string) string { return "(" + r.query(ctx, input) + ") " + alias }
	all := "SELECT " + names(n.Columns()) + " FROM "
	switch n := n.(type) {
	case *plan.Scan:
		return all + r.scan(ctx, n)
	case *plan.Filter:
		return all + from(n.Input, "t") + r.where(n.Conditions)
	case *plan.Project:
		input, list := from(n.Input, "t"), make([]string, len(n.Exprs))
		for i, e := range n.Exprs {
			if list[i] = r.expr(e); !n.Passes(i) {
				list[i] += " AS " + name(n.Output[i])
			}
		}
		return "SELECT " + strings.Join(list, ", ") + " FROM " + input
	case *plan.Aggregate:
		list, groups := make([]string, 0, len(n.Keys)+len(n.Calls)), ""
		if len(n.Keys) > 0 {
			list, groups = append(list, names(n.Keys)), " GROUP BY "+names(n.Keys)
		} else if len(n.Calls) == 0 { // with calls it is needless, and would keep the query from running in parallel
			groups = " GROUP BY ()"
		}
		for _, call := range n.Calls {
			list = append(list, aggregate(call))
		}
		return "SELECT " + strings.Join(list, ", ") + " FROM " + from(n.Input, "t") + groups
	case *plan.Limit:
		sql := all + from(n.Input, "t")
		if n.Count != nil {
			sql += " LIMIT " + r.expr(n.Count)
		}
		if n.Offset != nil {
			sql += " OFFSET " + r.expr(n.Offset)
		}
		return sql
	case *plan.Sort:
		return all + from(n.Input, "t") + " ORDER BY " + lists.Join(n.Keys, ", ", sortKey) + r.bound(n.Bounds)
	case *plan.Join:
		left, right := from(n.Left, "l"), from(n.Right, "r")
		on := lists.Join(n.On, " AND ", r.expr)
		switch exists := map[plan.JoinKind]string{plan.SemiJoin: "EXISTS", plan.AntiJoin: "NOT EXISTS", plan.RightSemiJoin: "EXISTS", plan.RightAntiJoin: "NOT EXISTS"}[n.Kind]; {
		case exists == "":
			return all + left + " " + [...]string{"JOIN", "LEFT JOIN", "RIGHT JOIN", "FULL JOIN"}[n.Kind] + " " + right + " ON " + on
		case n.Kind >= plan.RightSemiJoin:
			left, right = right, left
			fallthrough
		default:
			return all + left + " WHERE " + exists + " (SELECT FROM " + right + " WHERE " + on + ")"
		}
	}
	r.fail(pgerror.Internal("cannot push down a %T", n))
	return ""
}

func (r *Remote) fail(err error) {
	if r.err == nil {
		r.err = err
	}
}

// scan returns an item of FROM and its WHERE. The source gets the filters that it can take itself, as those can use its indexes.
func (r *Remote) scan(ctx context.Context, n *plan.Scan) string {
	table, _ := sqlTable(r.View, n.Table)
	if table == nil {
		r.fail(errReloaded())
		return ""
	} else if r.anchor == nil {
		r.anchor = table
	}
	request := &source.Request{Env: r.Env}
	for _, position := range n.Positions {
		request.Columns = append(request.Columns, table.Columns[position])
	}
	var filters []scan.Filter
	offered := make([]int, len(n.Filters))
	for i, condition := range n.Filters {
		offered[i] = Translator{Scan: n, Evaluate: r.Evaluate}.Offer(condition, &filters)
	}
	for _, filter := range filters {
		request.Filters = append(request.Filters, source.Filter{Filter: filter, On: table.Columns[filter.Column]})
	}
	planned, err := table.Source.Plan(ctx, request)
	if err != nil {
		r.fail(cmp.Or(context.Cause(ctx), table.Explain(err)))
		return ""
	}
	sql, exact := planned.Text, planned.Exact
	var rest []*expr.Expr
	for i, at := range offered {
		if at < 0 || at >= len(exact) || !exact[at] {
			rest = append(rest, n.Filters[i])
		}
	}
	if len(n.Output) == 0 {
		return "(" + sql + ") t" + r.where(rest)
	}
	item := "(" + sql + ") t(" + names(n.Output) + ")"
	if slices.ContainsFunc(n.Output, func(id expr.ColumnID) bool { return slices.Contains(textTypes, r.Columns.Type(id)) }) {
		item = "(SELECT " + lists.Join(n.Output, ", ", func(id expr.ColumnID) string {
			if t := r.Columns.Type(id); slices.Contains(textTypes, t) {
				return collated(name(id), t) + " AS " + name(id)
			}
			return name(id)
		}) + " FROM " + item + ") t"
	}
	return item + r.where(rest)
}

// collated gives text the order that it has here, which all that is computed from it then has.
func collated(sql string, t *types.Type) string {
	if slices.Contains(textTypes, t) {
		return "(" + sql + ` COLLATE "C")`
	}
	return sql
}

func (r *Remote) where(conditions []*expr.Expr) string {
	if len(conditions) == 0 {
		return ""
	}
	return " WHERE " + lists.Join(conditions, " AND ", r.expr)
}

func aggregate(call plan.AggregateCall) string {
	args := "*"
	if call.Distinct {
		args = "DISTINCT " + names(call.Args)
	} else if len(call.Args) > 0 {
		args = names(call.Args)
	}
	sql := "pg_catalog." + call.Func.Name + "(" + args + ")"
	if call.Filter != 0 {
		sql += " FILTER (WHERE " + name(call.Filter) + ")"
	}
	return sql + " AS " + name(call.Output)
}

func sortKey(key plan.SortKey) string {
	return name(key.Column) + source.Order{Descending: key.Descending, NullsFirst: key.NullsFirst}.Direction()
}

// bound returns the LIMIT of a Sort. A count that is NULL or invalid sets none, and is left to the Limit above.
func (r *Remote) bound(bounds []*expr.Expr) string {
	var total int64
	for _, e := range bounds {
		v, err := r.Evaluate(e)
		if err != nil || v.IsNull() || v.Int() < 0 || v.Int() > math.MaxInt64-total {
			return ""
		}
		total += v.Int()
	}
	return fmt.Sprint(" LIMIT ", total)
}

func (r *Remote) expr(e *expr.Expr) string {
	args := func(from int, separator string) string { return lists.Join(e.Args[from:], separator, r.expr) }
	switch e.Op {
	case expr.OpColumn:
		return cmp.Or(r.names[e.Column], name(e.Column))
	case expr.OpConst, expr.OpParam:
		v, err := r.Evaluate(e)
		if err != nil {
			r.fail(err)
		}
		if r.err != nil || v.IsNull() {
			return collated("NULL::pg_catalog."+e.Type.Name, e.Type)
		}
		return collated("("+r.anchor.Source.(source.SQL).Literal(e.Type, v)+")", e.Type)
	case expr.OpCast:
		return r.expr(e.Args[0]) + "::pg_catalog." + e.Type.Name
	case expr.OpCompare:
		return "(" + args(0, " "+e.Comparison.String()+" ") + ")"
	case expr.OpNotDistinct:
		return "(" + args(0, " IS NOT DISTINCT FROM ") + ")"
	case expr.OpAnd:
		return "(" + args(0, " AND ") + ")"
	case expr.OpOr:
		return "(" + args(0, " OR ") + ")"
	case expr.OpNot:
		return "(NOT " + args(0, "") + ")"
	case expr.OpIsNull:
		return "(" + args(0, "") + " IS NULL)"
	case expr.OpIn:
		return "(" + r.expr(e.Args[0]) + " IN (" + args(1, ", ") + "))"
	case expr.OpCoalesce:
		return "COALESCE(" + args(0, ", ") + ")"
	case expr.OpNullIf:
		return "NULLIF(" + args(0, ", ") + ")"
	case expr.OpCase:
		sql, last := "CASE", len(e.Args)-1
		for i := 0; i < last; i += 2 {
			sql += " WHEN " + r.expr(e.Args[i]) + " THEN " + r.expr(e.Args[i+1])
		}
		return "(" + sql + " ELSE " + r.expr(e.Args[last]) + " END)"
	}
	switch symbol := e.Func.Symbol; {
	case !slices.Contains(allowedOperators, symbol):
		return "pg_catalog." + e.Func.Name + "(" + args(0, ", ") + ")"
	case len(e.Args) == 1:
		return "(" + symbol + " " + args(0, "") + ")"
	default:
		return "(" + args(0, " "+symbol+" ") + ")"
	}
}

// Stand returns the scan that stands for a part of a plan which another system runs. It is named after the tables in that.
func Stand(pushed plan.Node, columns *plan.Columns, rows float64) *plan.Scan {
	table := &catalog.Table{Remote: estimate(rows)}
	var read []string
	plan.Walk(pushed, func(n plan.Node) {
		if leaf, ok := n.(*plan.Scan); ok && !slices.Contains(read, leaf.Table.Name) {
			table.Database, table.Schema, read = leaf.Table.Database, leaf.Table.Schema, append(read, leaf.Table.Name)
		}
	})
	table.Name = strings.Join(read, ", ")
	n := &plan.Scan{Table: table, Output: pushed.Columns(), Pushed: pushed}
	for i, id := range n.Output {
		table.Columns = append(table.Columns, catalog.Column{ID: expr.ColumnID(i + 1), Name: name(id), Type: columns.Type(id), Mod: types.NoMod})
		n.Positions = append(n.Positions, i)
	}
	return n
}

// estimate is all that the planner needs of a pushed query's contents.
type estimate float64

func (e estimate) Statistics() *scan.Statistics { return &scan.Statistics{Rows: float64(e)} }

func (estimate) Scan(context.Context, scan.Request) (scan.Scan, error) {
	return nil, pgerror.Internal("a pushed query is read as a table")
}
