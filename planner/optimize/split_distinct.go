package optimize

import (
	"slices"

	"pimento/planner/plan"
	"pimento/sql/expr"
)

// splitDistinct computes aggregates that all take the same DISTINCT arguments
// in two steps, both of which workers can share: the distinct rows, then their aggregates.
func splitDistinct(_ *optimizer, root plan.Node, _ func() expr.ColumnSet) plan.Node {
	return bottomUp(root, func(n plan.Node) plan.Node {
		aggregate, ok := n.(*plan.Aggregate)
		if !ok || len(aggregate.Calls) == 0 {
			return n
		}
		args, calls := aggregate.Calls[0].Args, slices.Clone(aggregate.Calls)
		for i, call := range calls {
			if !call.Distinct || call.Filter != 0 || len(call.Order) > 0 || call.Func.OrderSensitive || !slices.Equal(call.Args, args) {
				return n
			}
			calls[i].Distinct = false
		}
		distinct := &plan.Aggregate{Input: aggregate.Input, Keys: expr.SetOf(slices.Concat(aggregate.Keys, args)...).List()}
		return &plan.Aggregate{Input: distinct, Keys: aggregate.Keys, Calls: calls}
	})
}
