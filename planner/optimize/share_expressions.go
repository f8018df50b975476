package optimize

import (
	"slices"

	"pimento/planner/plan"
	"pimento/sql/expr"
)

// These keep the quadratic search for repeats small.
const (
	maxSharedCandidates = 256
	maxSharedNodes      = 256
)

// shareExpressions computes a call that a projection repeats once, in a projection below it.
func shareExpressions(o *optimizer, root plan.Node, _ func() expr.ColumnSet) plan.Node {
	return bottomUp(root, func(n plan.Node) plan.Node {
		project, ok := n.(*plan.Project)
		if !ok {
			return n
		}
		repeated := repeatedCalls(project.Exprs)
		if len(repeated) == 0 {
			return n
		}
		shared := &plan.Project{Input: project.Input}
		for _, e := range repeated {
			shared.Output, shared.Exprs = append(shared.Output, o.columns.New("shared", e.Type)), append(shared.Exprs, e)
		}
		var replace func(*expr.Expr) *expr.Expr
		replace = func(e *expr.Expr) *expr.Expr {
			if i := slices.IndexFunc(repeated, e.Equal); i >= 0 {
				return o.columns.Ref(shared.Output[i])
			}
			return e.MapArgs(replace)
		}
		top := project.Map(func(plan.Node) plan.Node { return shared }, replace).(*plan.Project)
		passed := keep(project.Input.Columns(), project.Input.Columns(), columnsOf(top.Exprs, nil))
		shared.Output, shared.Exprs = append(shared.Output, passed...), append(shared.Exprs, o.columns.Refs(passed)...)
		return top
	})
}

// repeatedCalls returns the largest calls that every row evaluates more than once.
func repeatedCalls(list []*expr.Expr) (repeated []*expr.Expr) {
	var seen []*expr.Expr
	var visit func(e *expr.Expr)
	visit = func(e *expr.Expr) {
		if e.Op != expr.OpCall && e.Op != expr.OpCast && e.Op != expr.OpCompare || len(seen) == maxSharedCandidates {
			return
		}
		if e.Func != nil && !e.Any(exceeds(maxSharedNodes)) && slices.ContainsFunc(seen, e.Equal) {
			if !slices.ContainsFunc(repeated, e.Equal) && !isCostly(e) && !e.Columns().IsEmpty() {
				repeated = append(repeated, e)
			}
			return
		}
		seen = append(seen, e)
		for _, arg := range e.Args {
			visit(arg)
		}
	}
	for _, e := range list {
		visit(e)
	}
	return repeated
}
