package optimize

import (
	"slices"

	"pimento/planner/plan"
	"pimento/sql/expr"
)

func (o *optimizer) pushIntoJoin(n *plan.Join, above []*expr.Expr) (_ plan.Node, rest []*expr.Expr) {
	left, right := plan.ColumnSet(n.Left), plan.ColumnSet(n.Right)
	join := plan.Join{Kind: tightened(n.Kind, above, left, right), On: conjuncts(n.On), Mark: n.Mark}
	if join.Kind == plan.InnerJoin {
		join.On, above = append(join.On, above...), nil
	}
	if n.Mark != 0 {
		right.Add(n.Mark)
	}
	// A WHERE condition may enter a side that is never padded with NULLs, and
	// an ON condition one whose unmatched rows are not returned.
	keepsLeft, keepsRight := join.Kind.KeepsUnmatchedLeft(), join.Kind.KeepsUnmatchedRight()
	var toLeft, toRight []*expr.Expr
	if !keepsRight {
		above, toLeft = partition(above, reads(right))
	}
	if join.Kind == plan.RightJoin {
		above, toRight = partition(above, reads(left))
	}
	if !keepsLeft {
		toLeft = append(takeSide(&join.On, left, right), toLeft...)
	}
	if !keepsRight {
		toRight = append(takeSide(&join.On, right, left), toRight...)
	}
	keys, _ := plan.SplitEqualities(join.On, left, right)
	fromLeft, fromRight := carriedOver(toLeft, keys.Left, keys.Right), carriedOver(toRight, keys.Right, keys.Left)
	if !keepsLeft {
		toLeft = appendNew(toLeft, fromRight)
	}
	if !keepsRight {
		toRight = appendNew(toRight, fromLeft)
	}
	join.Left, join.Right = o.push(n.Left, toLeft), o.push(n.Right, toRight)
	return &join, above
}

// takeSide removes from on the conditions that one side can test alone, and
// returns them with what the remaining ones imply about that side.
func takeSide(on *[]*expr.Expr, side, other expr.ColumnSet) []*expr.Expr {
	var taken []*expr.Expr
	*on, taken = partition(*on, func(e *expr.Expr) bool { return runsPerRow(e) || e.Columns().Overlaps(other) })
	for _, e := range *on {
		if implied := impliedBy(e, side, other); implied != nil {
			taken = append(taken, implied)
		}
	}
	return taken
}

// impliedBy finds a condition on one side in an OR that spans both: from
// (a1 AND b1) OR (a2 AND b2) follows a1 OR a2.
func impliedBy(or *expr.Expr, side, other expr.ColumnSet) *expr.Expr {
	if or.Op != expr.OpOr {
		return nil
	}
	arms := make([]*expr.Expr, len(or.Args))
	for i, arm := range or.Args {
		terms := slices.DeleteFunc(arm.Terms(expr.OpAnd), func(e *expr.Expr) bool {
			return e.CanFail() || reads(other)(e) || !reads(side)(e)
		})
		if len(terms) == 0 {
			return nil
		}
		arms[i] = expr.And(terms...)
	}
	if len(arms) == 1 {
		return arms[0]
	}
	return factored(expr.Or(arms...))
}

// carriedOver restates comparisons of one side's join keys with constants for the other side's.
func carriedOver(conditions, from, to []*expr.Expr) []*expr.Expr {
	var carried []*expr.Expr
	for _, e := range conditions {
		if e.Op != expr.OpCompare && e.Op != expr.OpIn ||
			slices.ContainsFunc(e.Args[1:], func(arg *expr.Expr) bool { return isCostly(arg) || !arg.Columns().IsEmpty() }) {
			continue
		}
		if i := slices.IndexFunc(from, e.Args[0].Equal); i >= 0 && !isCostly(to[i]) {
			carried = append(carried, e.WithArgs(slices.Concat(to[i:i+1], e.Args[1:])))
		}
	}
	return carried
}

func appendNew(list, more []*expr.Expr) []*expr.Expr {
	for _, e := range more {
		if !slices.ContainsFunc(list, e.Equal) {
			list = append(list, e)
		}
	}
	return list
}

// tightened returns an outer join's kind without the padding that the conditions above it reject.
func tightened(kind plan.JoinKind, above []*expr.Expr, left, right expr.ColumnSet) plan.JoinKind {
	if kind != plan.LeftJoin && kind != plan.RightJoin && kind != plan.FullJoin {
		return kind
	}
	all := expr.And(above...)
	keepsLeft := kind.KeepsUnmatchedLeft() && !rejectsNulls(all, right)
	keepsRight := kind.KeepsUnmatchedRight() && !rejectsNulls(all, left)
	switch {
	case keepsLeft && keepsRight:
		return plan.FullJoin
	case keepsLeft:
		return plan.LeftJoin
	case keepsRight:
		return plan.RightJoin
	}
	return plan.InnerJoin
}

// rejectsNulls reports whether e cannot be true when all of the columns are NULL.
func rejectsNulls(e *expr.Expr, columns expr.ColumnSet) bool {
	rejects := func(term *expr.Expr) bool { return rejectsNulls(term, columns) }
	switch {
	case e.Op == expr.OpAnd:
		return slices.ContainsFunc(e.Args, rejects)
	case e.Op == expr.OpOr:
		return !slices.ContainsFunc(e.Args, func(term *expr.Expr) bool { return !rejects(term) })
	case e.Op == expr.OpNot && e.Args[0].Op == expr.OpIsNull:
		return becomesNull(e.Args[0].Args[0], columns)
	}
	return becomesNull(e, columns)
}

func becomesNull(e *expr.Expr, columns expr.ColumnSet) bool {
	switch e.Op {
	case expr.OpColumn:
		return columns.Has(e.Column)
	case expr.OpIn:
		return becomesNull(e.Args[0], columns)
	}
	return isStrict(e) && slices.ContainsFunc(e.Args, func(arg *expr.Expr) bool { return becomesNull(arg, columns) })
}
