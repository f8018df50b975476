package optimize

import (
	"slices"

	"pimento/planner/plan"
	"pimento/sql/expr"
)

// lift rewrites n as conditions over a plan that reads no parameter, if it can.
// That plan has n's columns and those that the conditions read.
func (o *optimizer) lift(n plan.Node, params expr.ColumnSet) (plan.Node, []*expr.Expr, bool) {
	if !plan.Reads(n).Overlaps(params) {
		return n, nil, true
	}
	switch n := n.(type) {
	case *plan.Filter:
		input, on, ok := o.lift(n.Input, params)
		correlated, local := partition(conjuncts(n.Conditions), reads(params))
		return plan.Filtered(input, local), append(on, correlated...), ok
	case *plan.Sort:
		// An aggregate above may depend on the order.
		input, on, ok := o.lift(n.Input, params)
		return &plan.Sort{Input: input, Keys: n.Keys}, on, ok
	case *plan.Project:
		input, on, ok := o.lift(n.Input, params)
		if !ok || slices.ContainsFunc(n.Exprs, reads(params)) || len(on) > 0 && slices.ContainsFunc(n.Exprs, mayRefuseRow) {
			break
		}
		read, has := columnsOf(on, nil), plan.ColumnSet(n)
		extra := slices.DeleteFunc(slices.Clone(input.Columns()), func(id expr.ColumnID) bool { return !read.Has(id) || has.Has(id) })
		return &plan.Project{Input: input, Output: slices.Concat(n.Output, extra), Exprs: slices.Concat(n.Exprs, o.columns.Refs(extra))}, on, true
	case *plan.Aggregate:
		if len(n.Keys) > 0 {
			return o.liftThroughGroups(n, params)
		}
	case *plan.Window:
		return o.liftThroughWindow(n, params)
	case *plan.Join:
		return o.liftThroughJoin(n, params)
	}
	return nil, nil, false
}

// mayRefuseRow reports whether e can fail other than by overflow, and so must
// not meet the rows that a lifted condition kept from it.
func mayRefuseRow(e *expr.Expr) bool {
	return e.Any(func(n *expr.Expr) bool {
		return n.Op == expr.OpSubquery || n.Func != nil && !n.Func.Total && !slices.Contains([]string{"+", "-", "*"}, n.Func.Symbol)
	})
}

func (o *optimizer) liftThroughJoin(n *plan.Join, params expr.ColumnSet) (plan.Node, []*expr.Expr, bool) {
	left, leftOn, leftOK := o.lift(n.Left, params)
	right, rightOn, rightOK := o.lift(n.Right, params)
	correlated, local := partition(conjuncts(n.On), reads(params))
	// A condition can move above a join only from a side whose rows the join neither pads nor hides.
	if !leftOK || !rightOK || n.Kind.KeepsUnmatchedRight() || n.Kind != plan.InnerJoin && len(rightOn)+len(correlated) > 0 {
		return nil, nil, false
	}
	// A second match is an error only for the rows that the conditions keep.
	if n.Kind == plan.SingleJoin && len(leftOn) > 0 {
		return nil, nil, false
	}
	return &plan.Join{Kind: n.Kind, Left: left, Right: right, On: local, Mark: n.Mark}, slices.Concat(leftOn, rightOn, correlated), true
}

// liftThroughGroups needs each condition to equate something inner with
// something outer. Grouping by the inner sides too then keeps each outer row's rows apart.
func (o *optimizer) liftThroughGroups(n *plan.Aggregate, params expr.ColumnSet) (*plan.Aggregate, []*expr.Expr, bool) {
	input, on, ok := o.lift(n.Input, params)
	if !ok {
		return nil, nil, false
	}
	keys, rest := plan.SplitEqualities(on, params, plan.ColumnSet(input))
	if len(rest) > 0 || keys.NullsMatch {
		return nil, nil, false
	}
	project := &plan.Project{Input: input, Output: slices.Clone(input.Columns()), Exprs: o.columns.Refs(input.Columns())}
	grouped := &plan.Aggregate{Input: project, Keys: slices.Clone(n.Keys), Calls: n.Calls}
	for i, inner := range keys.Right {
		if inner.Op != expr.OpColumn {
			id := o.columns.New("key", inner.Type)
			project.Output, project.Exprs, inner = append(project.Output, id), append(project.Exprs, inner), o.columns.Ref(id)
		}
		if !slices.Contains(grouped.Keys, inner.Column) {
			grouped.Keys = append(grouped.Keys, inner.Column)
		}
		on[i] = keys.Conditions[i].WithArgs([]*expr.Expr{keys.Left[i], inner})
	}
	return grouped, on, true
}
