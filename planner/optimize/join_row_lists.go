package optimize

import (
	"slices"

	"pimento/planner/plan"
	"pimento/sql/expr"
)

// minJoinedRows is the length of a list from which hashing it beats testing each of its rows.
const minJoinedRows = 32

// joinRowLists turns a long (a, b) IN ((1, 2), …), which the binder writes as
// an OR of ANDs, into a semi join with the list.
func joinRowLists(o *optimizer, root plan.Node, _ func() expr.ColumnSet) plan.Node {
	return bottomUp(root, func(n plan.Node) plan.Node {
		filter, ok := n.(*plan.Filter)
		if !ok {
			return n
		}
		lists, others := partition(conjuncts(filter.Conditions), isRowList)
		if len(lists) == 0 {
			return n
		}
		n = filter.Input
		for _, list := range lists {
			n = o.semiJoinWithList(n, list)
		}
		return plan.Filtered(n, others)
	})
}

// isRowList reports whether every arm of an OR equates the same expressions with fixed values.
func isRowList(or *expr.Expr) bool {
	if or.Op != expr.OpOr || len(or.Args) < minJoinedRows || isCostly(or) {
		return false
	}
	first := or.Args[0].Terms(expr.OpAnd)
	return !slices.ContainsFunc(or.Args, func(arm *expr.Expr) bool {
		return !slices.EqualFunc(arm.Terms(expr.OpAnd), first, func(term, model *expr.Expr) bool {
			return isEquality(term) && isEquality(model) && term.Args[0].Equal(model.Args[0]) && term.Args[1].Columns().IsEmpty()
		})
	})
}

func (o *optimizer) semiJoinWithList(input plan.Node, list *expr.Expr) plan.Node {
	values := &plan.Values{}
	join := &plan.Join{Kind: plan.SemiJoin, Left: input, Right: values}
	for _, term := range list.Args[0].Terms(expr.OpAnd) {
		id := o.columns.New("item", term.Args[1].Type)
		values.Output, join.On = append(values.Output, id), append(join.On, term.WithArgs([]*expr.Expr{term.Args[0], o.columns.Ref(id)}))
	}
	for _, arm := range list.Args {
		var row []*expr.Expr
		for _, term := range arm.Terms(expr.OpAnd) {
			row = append(row, term.Args[1])
		}
		values.Rows = append(values.Rows, row)
	}
	return join
}
