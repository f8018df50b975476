package pushdown

import (
	"slices"

	"pimento/planner/plan"
	"pimento/sql/expr"
	"pimento/sql/function"
	"pimento/sql/scan"
	"pimento/sql/types"
	"pimento/sql/vector"
	"pimento/storage/cayenne/schema"
)

// PartitionFilters translates the conditions on the table's partition expression itself, such as year(day) = 2024.
func (t Translator) PartitionFilters(env *types.Env) (filters []scan.Filter, translated []*expr.Expr) {
	for i, part := range schema.PartitionParts(t.Scan.Table.PartitionBy) {
		if t.partitionValue = partitionValue(t.Scan, part, env); t.partitionValue == nil {
			continue
		}
		var own []scan.Filter // Offer joins the bounds that it finds in one list
		for _, condition := range t.Scan.Filters {
			if t.Offer(condition, &own) >= 0 {
				translated = append(translated, condition)
			}
		}
		for _, filter := range own {
			filter.Column = i
			filters = append(filters, filter)
		}
	}
	return filters, translated
}

// partitionValue returns a partition expression as a scan's conditions would
// hold it, or nil if they cannot, or if it may mean something else there.
func partitionValue(n *plan.Scan, key *expr.Expr, env *types.Env) *expr.Expr {
	if key.Volatility() != function.Immutable && env.Style != types.DefaultEnv().Style {
		return nil
	}
	column := key.Columns().List()[0]
	at := slices.Index(n.Positions, n.Table.Position(column))
	if at < 0 {
		return nil
	}
	return key.Rewrite(func(e *expr.Expr) *expr.Expr {
		if e.Op == expr.OpColumn && e.Column == column {
			return expr.Column(n.Output[at], e.Type)
		}
		if len(e.Args) > 0 && !slices.ContainsFunc(e.Args, func(arg *expr.Expr) bool { return arg.Op != expr.OpConst }) {
			if value, err := expr.Evaluate(e, &expr.Scope{Env: env}); err == nil {
				return expr.Const(e.Type, value.Clone())
			}
		}
		return e
	}).Unlabelled()
}

// isBool translates the condition that e, a boolean column, has a value.
func (t Translator) isBool(e *expr.Expr, value bool) (scan.Filter, bool) {
	column, ok := t.column(e)
	return scan.Filter{Column: column, Kind: scan.In, Values: []vector.Value{vector.BoolValue(value)}}, ok
}
