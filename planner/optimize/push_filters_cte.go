package optimize

import (
	"slices"

	"pimento/planner/plan"
	"pimento/sql/expr"
	"pimento/sql/function"
)

// maxFilteredReaders bounds the arms of the conditions that a WITH query takes over.
const maxFilteredReaders = 16

// wantedByReaders returns conditions on a WITH query's columns that hold in every row that some
// reader keeps. The readers still test their own. Filters must have been pushed through with's body.
func (o *optimizer) wantedByReaders(with *plan.With) (conditions []*expr.Expr) {
	var filters []*plan.Filter
	plan.Walk(with.Body, func(n plan.Node) {
		if filter, ok := n.(*plan.Filter); ok {
			if ref, ok := filter.Input.(*plan.CTERef); ok && ref.ID == with.ID {
				filters = append(filters, filter)
			}
		}
	})
	if len(filters) == 0 || len(filters) > maxFilteredReaders || len(filters) != len(cteRefs(with)) ||
		with.Materialized || plan.Volatility(with.Definition) == function.Volatile {
		return nil
	}
	arms := make([]*expr.Expr, len(filters))
	for i, filter := range filters {
		ref := filter.Input.(*plan.CTERef)
		// A condition may also read the parameters of a subquery that the reader is in.
		own := slices.DeleteFunc(conjuncts(filter.Conditions), func(e *expr.Expr) bool { return e.IsVolatile() || !e.Columns().Within(plan.ColumnSet(ref)) })
		arms[i] = expr.And(substituteAll(own, mapping(ref.Output, o.columns.Refs(ref.Source)))...)
	}
	// One condition for each column can go as far down as that column does.
	either := expr.Predicate(expr.OpOr, arms...)
	for _, id := range either.Columns().List() {
		others := either.Columns()
		others.Remove(id)
		if implied := impliedBy(either, expr.SetOf(id), others); implied != nil {
			conditions = append(conditions, o.simplified(implied))
		}
	}
	return conditions
}
