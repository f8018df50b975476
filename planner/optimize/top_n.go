package optimize

import (
	"slices"

	"pimento/planner/plan"
	"pimento/sql/expr"
)

// topN tells a sort how many of its rows a LIMIT can reach.
func topN(_ *optimizer, root plan.Node, _ func() expr.ColumnSet) plan.Node {
	return bottomUp(root, func(n plan.Node) plan.Node {
		limit, ok := n.(*plan.Limit)
		// Ties leave the count open, and the bounds are evaluated a second time.
		if !ok || limit.Count == nil || len(limit.Ties) > 0 || slices.ContainsFunc(plan.Exprs(limit), isCostly) {
			return n
		}
		return mapInputs(n, func(input plan.Node) plan.Node { return bounded(input, plan.Exprs(limit)) })
	})
}

func bounded(n plan.Node, bounds []*expr.Expr) plan.Node {
	switch n := n.(type) {
	case *plan.Project:
		return mapInputs(n, func(input plan.Node) plan.Node { return bounded(input, bounds) })
	case *plan.LockRows:
		if !n.Skips() {
			return &plan.LockRows{Input: bounded(n.Input, bounds), Marks: n.Marks}
		}
	case *plan.Sort:
		return &plan.Sort{Input: n.Input, Keys: n.Keys, Bounds: bounds}
	}
	return n
}
