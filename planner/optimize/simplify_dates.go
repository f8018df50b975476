package optimize

import (
	"pimento/sql/expr"
	"pimento/sql/function"
	"pimento/sql/types"
)

// comparedAsOneType rewrites the comparison of a date or timestamp with a fixed
// value of another of those types as, or adds to it, a comparison in the
// varying side's own type, which a scan can prune by.
func (o *optimizer) comparedAsOneType(e *expr.Expr) *expr.Expr {
	comparison := comparisonOf(e.Func.Symbol)
	if comparison == 0 || len(e.Args) != 2 || !isInstant(e.Args[0].Type) || !isInstant(e.Args[1].Type) {
		return e
	}
	subject, operand := e.Args[0], e.Args[1]
	if subject.Columns().IsEmpty() {
		subject, operand, comparison = operand, subject, comparison.Mirrored()
	}
	if !operand.Columns().IsEmpty() || e.IsVolatile() || e.HasSubquery() {
		return e
	}
	converted := o.cast(operand, subject.Type)
	switch {
	case operand.Type == types.Date || subject.Type == types.Timestamptz:
		// The operator converts the operand in just this way, but a cast fails on what does not fit.
		if operand.Op == expr.OpConst && !o.evaluates(converted) {
			return e
		}
		return expr.Compare(comparison, subject, converted)
	case subject.Type != types.Date:
		return e
	case converted.Op == expr.OpConst && o.cast(converted, operand.Type).Equal(operand):
		return expr.Compare(comparison, subject, converted)
	case comparison == function.NotEqual:
		return e
	}
	return expr.And(expr.Compare(comparison|function.Equal, subject, converted), e)
}

func isInstant(t *types.Type) bool {
	return t == types.Date || t == types.Timestamp || t == types.Timestamptz
}

func comparisonOf(symbol string) function.Comparison {
	for _, c := range function.ComparisonSuffixes {
		if c.Comparison.String() == symbol {
			return c.Comparison
		}
	}
	return 0
}

func (o *optimizer) cast(e *expr.Expr, to *types.Type) *expr.Expr {
	return o.simplifyNode(&expr.Expr{Op: expr.OpCast, Type: to, Func: function.FindCast(e.Type, to).Func, Args: []*expr.Expr{e}})
}

func (o *optimizer) evaluates(e *expr.Expr) bool {
	_, err := expr.Evaluate(e, &expr.Scope{Env: o.Env})
	return err == nil
}
