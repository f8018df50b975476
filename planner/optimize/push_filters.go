package optimize

import (
	"slices"

	"pimento/planner/plan"
	"pimento/sql/expr"
	"pimento/sql/function"
)

// pushFilters moves each condition as far towards the scans as it can go.
func pushFilters(o *optimizer, root plan.Node, _ func() expr.ColumnSet) plan.Node {
	return o.push(root, nil)
}

// push returns n under the conditions, which are in the order to test them.
func (o *optimizer) push(n plan.Node, conditions []*expr.Expr) plan.Node {
	o.stopIfCancelled()
	conditions = conjuncts(conditions)
	if slices.ContainsFunc(conditions, neverTrue) && plan.Volatility(n) != function.Volatile {
		return &plan.Values{Output: n.Columns()}
	}
	switch n := n.(type) {
	case *plan.Filter:
		return o.push(n.Input, slices.Concat(n.Conditions, conditions))
	case *plan.Scan:
		scan := *n
		costly, cheap := partition(conditions, runsPerRow)
		scan.Filters = slices.Concat(n.Filters, cheap, costly)
		return &scan
	}
	stuck, movable := partition(conditions, runsPerRow)
	n, rest := o.pushInto(n, movable)
	return plan.Filtered(n, append(rest, stuck...))
}

func neverTrue(e *expr.Expr) bool { return e.Op == expr.OpConst && !e.IsTrue() }

// runsPerRow reports whether e is volatile or runs a subquery for each row. Such a condition stays put.
func runsPerRow(e *expr.Expr) bool {
	return e.IsVolatile() || e.Any(func(n *expr.Expr) bool {
		q, ok := n.Subquery.(*plan.Subquery)
		return ok && q.IsCorrelated()
	})
}

// pushInto moves what it can of the conditions below n, and returns the rest.
func (o *optimizer) pushInto(n plan.Node, conditions []*expr.Expr) (_ plan.Node, rest []*expr.Expr) {
	var below []*expr.Expr
	switch n := n.(type) {
	case *plan.Join:
		return o.pushIntoJoin(n, conditions)
	case *plan.Project:
		var costly expr.ColumnSet
		for i, e := range n.Exprs {
			if isCostly(e) || e.Any(exceeds(maxCopiedNodes)) {
				costly.Add(n.Output[i])
			}
		}
		with := mapping(n.Output, n.Exprs)
		for _, e := range conditions {
			switch restated := e.Substitute(with); {
			case reads(costly)(e) || operations(restated) > max(operations(e), maxGrownOperations):
				rest = append(rest, e)
			case restated != e:
				below = append(below, o.simplified(restated))
			default:
				below = append(below, e)
			}
		}
	case *plan.Aggregate:
		if rest = conditions; len(n.Keys) > 0 {
			rest, below = partition(conditions, reads(expr.SetOf(n.Columns()[len(n.Keys):]...)))
		}
	case *plan.GroupingSets:
		below, rest = o.splitAtGroupingSets(n, conditions)
	case *plan.Window:
		return o.pushIntoWindow(n, conditions)
	case *plan.Expand:
		rest, below = partition(conditions, reads(expr.SetOf(n.Columns()[len(n.Input.Columns()):]...)))
	case *plan.Sort, *plan.LockRows:
		below = conditions
	case *plan.Union:
		union := *n
		union.Arms = make([]plan.Node, len(n.Arms))
		for i, arm := range n.Arms {
			union.Arms[i] = o.push(arm, substituteAll(conditions, mapping(n.Output, o.columns.Refs(n.Sources[i]))))
		}
		return &union, nil
	case *plan.With:
		with := *n
		with.Body = o.push(n.Body, conditions)
		with.Definition = o.push(n.Definition, o.wantedByReaders(&with))
		return &with, nil
	case *plan.Apply:
		apply := *n
		rest, below = partition(conditions, reads(plan.ColumnSet(n.Right)))
		apply.Left, apply.Right = o.push(n.Left, below), o.push(n.Right, nil)
		return &apply, rest
	default:
		rest = conditions
	}
	return mapInputs(n, func(input plan.Node) plan.Node { return o.push(input, below) }), rest
}

// These bound the expressions that are copied into a condition, and what it
// grows to, so that a stack of projections cannot multiply its size.
const (
	maxCopiedNodes     = 32
	maxGrownOperations = 128
)

// operations counts the nodes of e that have operands.
func operations(e *expr.Expr) int {
	count := min(len(e.Args), 1)
	for _, arg := range e.Args {
		count += operations(arg)
	}
	return count
}

// exceeds returns a match for Any that holds once it has been called more than limit times.
func exceeds(limit int) func(*expr.Expr) bool {
	return func(*expr.Expr) bool {
		limit--
		return limit < 0
	}
}
