package cluster

import (
	"cmp"
	"context"
	"fmt"
	"sync/atomic"

	"pimento/catalog"
	"pimento/planner/plan"
	"pimento/sql/datetime"
	"pimento/sql/expr"
	"pimento/sql/function"
	"pimento/sql/lists"
	"pimento/sql/types"
)

type decoder struct {
	tables []*catalog.Table
	err    error
}

func (p *program) env(ctx context.Context) (*types.Env, error) {
	zone, err := datetime.LoadZone(p.Zone)
	return &types.Env{Style: datetime.Style{Zone: zone, DateStyle: p.DateStyle, DateOrder: p.DateOrder, IntervalStyle: p.IntervalStyle}, Context: ctx,
		ExtraFloatDigits: p.ExtraFloatDigits, ByteaEscape: p.ByteaEscape, TransactionTime: p.TransactionTime, StatementTime: p.StatementTime, Unrepeatable: new(atomic.Bool)}, err
}

// statement also returns the tables.
func (p *program) statement() (*plan.Statement, []*catalog.Table, error) {
	d, s := &decoder{}, &plan.Statement{Columns: &plan.Columns{}, Command: "SELECT", ReturnsRows: true}
	for _, oid := range p.Types {
		s.Columns.New("", types.ByOID(oid))
	}
	d.tables = lists.MapOrNil(p.Tables, d.table)
	if s.Root = d.node(p.Root); d.err != nil {
		return nil, nil, d.err
	} else if w, ok := s.Root.(*plan.Write); ok {
		s.Command, s.ReturnsRows, s.Writes = "MERGE", false, []*catalog.Table{w.Table}
		return s, d.tables, nil
	}
	s.Fields = lists.MapOrNil(s.Root.Columns(), func(id expr.ColumnID) plan.Field { return plan.Field{Column: id, Type: s.Columns.Type(id)} })
	return s, d.tables, nil
}

func (d *decoder) expr(data expression) *expr.Expr {
	e, err := catalog.UnmarshalExpr(data)
	d.err = cmp.Or(d.err, err)
	return e
}

func (d *decoder) node(n node) plan.Node {
	inputs, exprs := lists.MapOrNil(n.Inputs, d.node), lists.MapOrNil(n.Exprs, d.expr)
	switch n.Kind {
	case "scan":
		return &plan.Scan{Table: d.tables[n.Table], Output: n.Columns, Positions: n.Positions, Hidden: n.Hidden, Filters: exprs}
	case "values":
		values, width := &plan.Values{Output: n.Columns}, len(n.Columns)
		for row := range n.Rows {
			values.Rows = append(values.Rows, exprs[row*width:][:width])
		}
		return values
	case "filter":
		return &plan.Filter{Input: inputs[0], Conditions: exprs}
	case "project":
		return &plan.Project{Input: inputs[0], Output: n.Columns, Exprs: exprs}
	case "aggregate":
		return &plan.Aggregate{Input: inputs[0], Keys: n.Columns, Calls: lists.MapOrNil(n.Calls, d.call)}
	case "sort":
		return &plan.Sort{Input: inputs[0], Keys: n.Order, Bounds: exprs}
	case "limit":
		return &plan.Limit{Input: inputs[0], Count: exprs[0], Offset: exprs[1], Ties: n.Columns}
	case "join":
		return &plan.Join{Kind: plan.JoinKind(n.Join), Left: inputs[0], Right: inputs[1], On: exprs, Mark: n.Mark, ByPartition: n.ByPartition, LeftFirst: n.LeftFirst}
	case "write":
		return &plan.Write{Input: inputs[0], Table: d.tables[n.Table], Values: n.Columns, Action: plan.Action(n.Action), Repeats: plan.Repeats(n.Repeats),
			ActionColumn: n.ActionColumn, RowID: n.RowID}
	}
	d.err = fmt.Errorf("the step %q is unknown", n.Kind)
	return nil
}

func (d *decoder) call(c call) plan.AggregateCall {
	f := function.Find(c.Function, lists.MapOrNil(c.Signature, types.ByOID)...)
	if f == nil {
		d.err = fmt.Errorf("the aggregate %s is unknown", c.Function)
	}
	return plan.AggregateCall{Output: c.Output, Func: f, Args: c.Args, Distinct: c.Distinct, Filter: c.Filter, Order: c.Order}
}
