package cluster

import (
	"cmp"
	"slices"

	"pimento/catalog"
	"pimento/engine/exec"
	"pimento/planner/plan"
	"pimento/sql/expr"
	"pimento/sql/lists"
	"pimento/sql/pgerror"
	"pimento/sql/types"
)

type encoder struct {
	// tables are those of the program, in its order.
	tables []*catalog.Table
	err    error
}

// encode also returns the tables.
func encode(f *exec.Fragment) (*program, []*catalog.Table, error) {
	env, e := f.Env, &encoder{}
	p := &program{Root: e.node(f.Root), Zone: env.Zone.Name(), DateStyle: env.DateStyle, DateOrder: env.DateOrder, IntervalStyle: env.IntervalStyle,
		ExtraFloatDigits: env.ExtraFloatDigits, ByteaEscape: env.ByteaEscape, TransactionTime: env.TransactionTime, StatementTime: env.StatementTime,
		NoIndexes: f.NoIndexes, NoShortcuts: f.NoShortcuts, Types: make([]uint32, f.Columns.Len())}
	for i := range p.Types {
		if t := f.Columns.Type(expr.ColumnID(i + 1)); t != nil && catalog.IsBuiltIn(t) {
			p.Types[i] = t.OID
		}
	}
	for _, table := range e.tables {
		p.Tables = append(p.Tables, e.define(table, f.Root))
	}
	return p, e.tables, e.err
}

func (e *encoder) expr(x *expr.Expr) expression {
	data, err := catalog.MarshalExpr(x)
	e.err = cmp.Or(e.err, err)
	return data
}

func (e *encoder) table(t *catalog.Table) int {
	if !slices.Contains(e.tables, t) {
		e.tables = append(e.tables, t)
	}
	return slices.Index(e.tables, t)
}

func (e *encoder) node(n plan.Node) (out node) {
	exprs := plan.Exprs(n)
	switch n := n.(type) {
	case *plan.Scan:
		out = node{Kind: "scan", Table: e.table(n.Table), Columns: n.Output, Positions: n.Positions, Hidden: n.Hidden}
	case *plan.Values:
		out = node{Kind: "values", Columns: n.Output, Rows: len(n.Rows)}
	case *plan.Filter:
		out = node{Kind: "filter"}
	case *plan.Project:
		out = node{Kind: "project", Columns: n.Output}
	case *plan.Aggregate:
		out = node{Kind: "aggregate", Columns: n.Keys}
		for _, c := range n.Calls {
			out.Calls = append(out.Calls, call{c.Func.Name, lists.MapOrNil(c.Func.Args, func(t *types.Type) uint32 { return t.OID }), c.Args, c.Output, c.Filter, c.Distinct, c.Order})
		}
	case *plan.Sort:
		out = node{Kind: "sort", Order: n.Keys}
	case *plan.Limit:
		out, exprs = node{Kind: "limit", Columns: n.Ties}, []*expr.Expr{n.Count, n.Offset}
	case *plan.Join:
		out = node{Kind: "join", Join: uint8(n.Kind), Mark: n.Mark, ByPartition: n.ByPartition, LeftFirst: n.LeftFirst}
	case *plan.Write:
		out = node{Kind: "write", Table: e.table(n.Table), Columns: n.Values, Action: int16(n.Action), Repeats: uint8(n.Repeats), ActionColumn: n.ActionColumn, RowID: n.RowID}
	default:
		e.err = pgerror.Internal("an executor cannot run a %T", n)
	}
	out.Exprs, out.Inputs = lists.MapOrNil(exprs, e.expr), lists.MapOrNil(n.Inputs(), e.node)
	return out
}
