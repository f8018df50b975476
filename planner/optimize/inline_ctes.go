package optimize

import (
	"pimento/planner/plan"
	"pimento/sql/expr"
	"pimento/sql/function"
)

// inlineCTEs puts a WITH query that is read once in the place where it is read.
// One that a subquery or a lateral join reads stays, so that it runs only once.
func inlineCTEs(o *optimizer, root plan.Node, _ func() expr.ColumnSet) plan.Node {
	return bottomUp(root, func(n plan.Node) plan.Node {
		with, ok := n.(*plan.With)
		if !ok || with.Materialized || plan.Volatility(with.Definition) == function.Volatile {
			return n
		}
		o.stopIfCancelled()
		switch len(cteRefs(with)) {
		case 0:
			return with.Body
		case 1:
			inlined := false
			if body := o.inline(with, with.Body, &inlined); inlined {
				return body
			}
		}
		return n
	})
}

func cteRefs(with *plan.With) []*plan.CTERef {
	var refs []*plan.CTERef
	plan.Walk(with.Body, func(n plan.Node) {
		if ref, ok := n.(*plan.CTERef); ok && ref.ID == with.ID {
			refs = append(refs, ref)
		}
	})
	return refs
}

func (o *optimizer) inline(with *plan.With, n plan.Node, inlined *bool) plan.Node {
	switch n := n.(type) {
	case *plan.CTERef:
		if n.ID == with.ID {
			*inlined = true
			return &plan.Project{Input: with.Definition, Output: n.Output, Exprs: o.columns.Refs(n.Source)}
		}
	case *plan.Apply:
		apply := *n
		apply.Left = o.inline(with, n.Left, inlined)
		return &apply
	}
	return mapInputs(n, func(input plan.Node) plan.Node { return o.inline(with, input, inlined) })
}
