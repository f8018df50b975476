package optimize

import (
	"slices"

	"pimento/planner/plan"
	"pimento/planner/pushdown"
	"pimento/sql/expr"
	"pimento/sql/pgerror"
	"pimento/sql/vector"
)

// pushToSources gives another system the largest parts of a plan that it can run, where that saves it sending rows.
func pushToSources(o *optimizer, root plan.Node, _ func() expr.ColumnSet) plan.Node {
	if !o.pushesToSources {
		return root
	}
	checker := &pushdown.Checker{View: o.Catalog, Columns: o.columns}
	stand := func(n plan.Node) plan.Node { return pushdown.Stand(n, o.columns, o.estimator.rows(n)) }
	summarizer := &pushdown.Remote{Checker: *checker, Env: o.Env, Evaluate: func(e *expr.Expr) (vector.Value, error) {
		if e.Any(func(e *expr.Expr) bool { return e.Op == expr.OpParam }) {
			return vector.Value{}, pgerror.Internal("a parameter has no value yet")
		}
		return expr.Evaluate(e, &expr.Scope{Env: o.Env})
	}}
	var push func(n plan.Node) plan.Node
	push = func(n plan.Node) plan.Node {
		if checker.Server(n) != "" && plan.Contains(n, dropsRows) {
			return stand(n)
		}
		// The source finds the first rows. They are sorted here again, so nothing depends on the order in which they come.
		if top, ok := n.(*plan.Sort); ok && top.Bounds != nil && len(top.Keys) > 0 && checker.Server(top.Input) != "" &&
			!slices.ContainsFunc(top.Keys, func(key plan.SortKey) bool { return !checker.Compares(key.Column) }) &&
			!slices.ContainsFunc(top.Bounds, func(e *expr.Expr) bool { return e.Op != expr.OpConst && e.Op != expr.OpParam }) {
			return &plan.Sort{Input: stand(top), Keys: top.Keys, Bounds: top.Bounds}
		}
		if summarizer.Summarize(n, true) == nil {
			return n.Map(push, plan.Same)
		} else if top, ok := n.(*plan.Sort); ok {
			return &plan.Sort{Input: stand(top), Keys: top.Keys, Bounds: top.Bounds}
		}
		return stand(n)
	}
	return push(root)
}

// dropsRows reports whether a node does more than a scan of a source could. Such a scan also gets the keys of the joins above it.
func dropsRows(n plan.Node) bool {
	switch n := n.(type) {
	case *plan.Project:
		return false
	case *plan.Scan:
		return slices.ContainsFunc(n.Filters, func(e *expr.Expr) bool { return !pushdown.IsSimple(e) })
	}
	return true
}
