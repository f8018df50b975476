package optimize

import (
	"slices"

	"pimento/planner/plan"
	"pimento/sql/expr"
)

// maxInlinedCalls bounds the growth of a plan whose functions call others.
const maxInlinedCalls = 1000

// inlineRoutines replaces each call of a function whose body is one expression by that, which runs on vectors.
func inlineRoutines(o *optimizer, root plan.Node, _ func() expr.ColumnSet) plan.Node {
	if o.Inline == nil {
		return root
	}
	var inNode func(plan.Node) plan.Node
	inNode = func(n plan.Node) plan.Node {
		return n.Map(inNode, func(e *expr.Expr) *expr.Expr { return o.inlined(e, nil) })
	}
	return inNode(root)
}

// inlined leaves the calls of the routines that are open, which are recursive.
func (o *optimizer) inlined(e *expr.Expr, open []uint32) *expr.Expr {
	return e.Rewrite(func(call *expr.Expr) *expr.Expr {
		if !call.IsRoutineCall() || slices.Contains(open, call.Func.Routine) || o.inlinedCalls == maxInlinedCalls {
			return call
		}
		body := o.Inline(call, o.columns)
		if body == nil {
			return call
		}
		o.inlinedCalls++
		return o.inlined(body, append(slices.Clip(open), call.Func.Routine))
	})
}

func callsRoutines(root plan.Node) (found bool) {
	plan.Walk(root, func(n plan.Node) {
		if aggregate, ok := n.(*plan.Aggregate); ok {
			found = found || slices.ContainsFunc(aggregate.Calls, func(c plan.AggregateCall) bool { return c.Func.Routine != 0 })
		} else if window, ok := n.(*plan.Window); ok {
			found = found || slices.ContainsFunc(window.Calls, func(c plan.WindowCall) bool { return c.Func.Routine != 0 })
		}
		found = found || slices.ContainsFunc(plan.Exprs(n), func(e *expr.Expr) bool { return e.Any((*expr.Expr).IsRoutineCall) })
	})
	return found
}
