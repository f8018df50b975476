package pushdown

import (
	"slices"

	"pimento/catalog/source"
	"pimento/sql/expr"
	"pimento/sql/function"
	"pimento/sql/scan"
	"pimento/sql/types"
)

// match is a condition that only a source.Matcher takes.
type match struct {
	kind     scan.FilterKind
	subject  *expr.Expr
	operands []*expr.Expr
}

// matchOf recognizes LIKE, NOT LIKE, <> and NOT IN, if the table takes them. It evaluates nothing.
func (t Translator) matchOf(e *expr.Expr) (match, bool) {
	if table, ok := t.Contents.(*source.Table); !ok {
		return match{}, false
	} else if _, ok := table.Source.(source.Matcher); !ok {
		return match{}, false
	}
	isNegated := e.Op == expr.OpNot
	if isNegated {
		e = e.Args[0]
	}
	switch {
	case e.Op == expr.OpIn && isNegated:
		return match{source.NotIn, e.Args[0], e.Args[1:]}, true
	case e.Op == expr.OpCompare && e.Comparison == function.NotEqual && !isNegated:
		if e.Args[1].Columns().Overlaps(expr.SetOf(t.Scan.Output...)) {
			return match{source.NotIn, e.Args[1], e.Args[:1]}, true
		}
		return match{source.NotIn, e.Args[0], e.Args[1:]}, true
	case e.Op == expr.OpCall && e.Func.Routine == 0 && (e.Func.Symbol == "~~" || e.Func.Symbol == "!~~") && e.Func.Args[0] == types.Text:
		if isNegated == (e.Func.Symbol == "~~") {
			return match{source.NotLike, e.Args[0], e.Args[1:]}, true
		}
		return match{source.Like, e.Args[0], e.Args[1:]}, true
	}
	return match{}, false
}

func (t Translator) match(m match) (scan.Filter, bool) {
	filter, ok := t.compare(m.subject, function.Equal, m.operands)
	if !ok {
		return filter, false
	}
	if slices.ContainsFunc(m.operands, func(operand *expr.Expr) bool {
		value, _ := t.Evaluate(operand) // compare has met any error
		return value.IsNull()
	}) {
		return scan.Filter{Column: filter.Column, Kind: scan.In}, true // the condition is never true
	}
	filter.Kind = m.kind
	return filter, true
}
