package plan

import (
	"pimento/sql/expr"
	"pimento/sql/function"
	"pimento/sql/lists"
	"pimento/sql/types"
)

// Keys is the part of a join's condition that hashing can serve: Left[i] = Right[i].
type Keys struct {
	Left, Right []*expr.Expr
	// NullsMatch means that the conditions are IS NOT DISTINCT FROM.
	NullsMatch bool
	// Conditions holds what each pair came from.
	Conditions []*expr.Expr
}

// Types returns the type of each pair.
func (k Keys) Types() []*types.Type {
	return lists.MapOrNil(k.Left, func(e *expr.Expr) *types.Type { return e.Type })
}

// SplitEqualities separates the conditions that equate something of the left
// columns with something of the right ones from the rest.
func SplitEqualities(conditions []*expr.Expr, left, right expr.ColumnSet) (keys Keys, rest []*expr.Expr) {
	if keys, rest = splitBy(conditions, left, right, expr.OpCompare); len(keys.Left) == 0 {
		keys, rest = splitBy(conditions, left, right, expr.OpNotDistinct)
		keys.NullsMatch = len(keys.Left) > 0
	}
	return keys, rest
}

func splitBy(conditions []*expr.Expr, left, right expr.ColumnSet, op expr.Op) (keys Keys, rest []*expr.Expr) {
	only := func(e *expr.Expr, side, other expr.ColumnSet) bool {
		columns := e.Columns()
		return columns.Overlaps(side) && !columns.Overlaps(other)
	}
	for _, c := range conditions {
		if c.Op == op && (op == expr.OpNotDistinct || c.Comparison == function.Equal) && !c.IsVolatile() {
			a, b := c.Args[0], c.Args[1]
			if only(b, left, right) {
				a, b = b, a
			}
			if only(a, left, right) && only(b, right, left) {
				keys.Left, keys.Right, keys.Conditions = append(keys.Left, a), append(keys.Right, b), append(keys.Conditions, c)
				continue
			}
		}
		rest = append(rest, c)
	}
	return keys, rest
}
