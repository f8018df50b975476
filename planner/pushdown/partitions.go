package pushdown

import (
	"slices"

	"pimento/planner/plan"
	"pimento/sql/expr"
	"pimento/sql/function"
	"pimento/sql/scan"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// PartitionFilters translates the conditions on the table's partition expression itself, such as year(day) = 2024.
func (t Translator) PartitionFilters(env *types.Env) (filters []scan.Filter, translated []*expr.Expr) {
	if t.partitionValue = partitionValue(t.Scan, env); t.partitionValue == nil {
		return nil, nil
	}
	for _, condition := range t.Scan.Filters {
		if t.Offer(condition, &filters) >= 0 {
			translated = append(translated, condition)
		}
	}
	return filters, translated
}

// partitionValue returns the partition expression as a scan's conditions would
// hold it, or nil if they cannot, or if it may mean something else there.
func partitionValue(n *plan.Scan, env *types.Env) *expr.Expr {
	key := n.Table.PartitionBy
	if key == nil || key.Volatility() != function.Immutable && env.Style != types.DefaultEnv().Style {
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
