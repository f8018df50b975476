package shuffle

import (
	"slices"
	"strings"

	"pimento/sql/expr"
	"pimento/sql/function"
	"pimento/sql/types"
)

// takeApart is the allow-list of what Trino computes itself. Where PostgreSQL's arithmetic overflows, so does Trino's.
func (t *translator) takeApart(r *relation, e *expr.Expr, c Encoding) string {
	all := func(list []*expr.Expr, c Encoding) (texts []string) {
		for _, arg := range list {
			texts = append(texts, t.compute(r, arg, c))
		}
		return texts
	}
	between := func(operator string, c Encoding) string {
		return "(" + strings.Join(all(e.Args, c), " "+operator+" ") + ")"
	}
	switch e.Op {
	case expr.OpAnd:
		return between("AND", c)
	case expr.OpOr:
		return between("OR", c)
	case expr.OpNot:
		return "(NOT " + t.compute(r, e.Args[0], c) + ")"
	case expr.OpIsNull:
		return "(" + t.compute(r, e.Args[0], t.carrier(r, e.Args[0])) + " IS NULL)"
	case expr.OpCompare:
		return between(e.Comparison.String(), t.comparable(e.Args...))
	case expr.OpNotDistinct:
		return between("IS NOT DISTINCT FROM", t.comparable(e.Args...))
	case expr.OpIn:
		list := all(e.Args, t.comparable(e.Args...))
		return "(" + list[0] + " IN (" + strings.Join(list[1:], ", ") + "))"
	case expr.OpCase:
		text := "CASE"
		for pair := range slices.Chunk(e.Args[:len(e.Args)-1], 2) {
			text += " WHEN " + t.compute(r, pair[0], Encoding{}) + " THEN " + t.compute(r, pair[1], c)
		}
		if last := t.compute(r, e.Args[len(e.Args)-1], c); len(e.Args) > 1 {
			return text + " ELSE " + last + " END"
		}
	case expr.OpCoalesce:
		var arms []*expr.Expr
		for _, arg := range e.Args[:len(e.Args)-1] {
			arms = append(arms, expr.Not(expr.IsNull(arg)), arg)
		}
		return t.compute(r, expr.Case(append(arms, e.Args[len(e.Args)-1])...), c)
	case expr.OpNullIf:
		return t.compute(r, expr.Case(expr.Compare(function.Equal, e.Args[0], e.Args[1]), expr.Null(e.Type), e.Args[0]), c)
	case expr.OpLet:
		return t.compute(r, t.substitute(e.Args[1], map[expr.ColumnID]*expr.Expr{e.Column: e.Args[0]}), c)
	case expr.OpCast:
		return t.cast(r, e, c)
	case expr.OpCall:
		return t.arithmetic(r, e, c)
	}
	return t.fail()
}

func (t *translator) cast(r *relation, e *expr.Expr, c Encoding) string {
	arg := e.Args[0]
	switch s := t.scalesOf(arg); {
	case len(e.Args) > 1, e.IsRoutineCall():
	case e.Func == nil && (e.Type == arg.Type || plainTypes[e.Type] == types.Text && plainTypes[arg.Type] == types.Text):
		return t.compute(r, arg, c)
	case isInteger(arg.Type) && isInteger(e.Type):
		return "CAST(" + t.compute(r, arg, c) + " AS " + trinoTypes[e.Type] + ")"
	case isInteger(arg.Type) && c.Form == Digits:
		return digitsOfInteger(t.compute(r, arg, Encoding{}), c)
	case arg.Type == types.Numeric && s == exactly(0) && isInteger(e.Type):
		return "CAST(" + t.compute(r, arg, Encoding{Form: Digits}) + " AS " + trinoTypes[e.Type] + ")"
	}
	return t.fail()
}

func digitsOfInteger(integer string, c Encoding) string {
	return "(CAST(" + integer + " AS " + trinoTypes[types.Numeric] + ") * DECIMAL '1" + strings.Repeat("0", c.Shift) + "')"
}

func (t *translator) arithmetic(r *relation, e *expr.Expr, c Encoding) string {
	symbol, isExact := e.Func.Symbol, isInteger(e.Type) || c.Form == Digits || c.Form == Scale
	if !isExact || e.IsRoutineCall() || slices.ContainsFunc(e.ArgTypes(), func(arg *types.Type) bool { return arg != e.Type }) {
		return t.fail()
	}
	left, right := c, c
	switch {
	case len(e.Args) == 1 && symbol == "-" && c.Form == Scale:
		return t.compute(r, e.Args[0], c)
	case len(e.Args) == 1 && symbol == "-":
		return "(- " + t.compute(r, e.Args[0], c) + ")"
	case len(e.Args) != 2 || symbol != "+" && symbol != "-" && symbol != "*":
		return t.fail()
	case c.Form == Scale && symbol != "*":
		return "greatest(" + t.compute(r, e.Args[0], c) + ", " + t.compute(r, e.Args[1], c) + ")"
	case c.Form == Scale:
		symbol = "+"
	case c.Form == Digits && symbol == "*":
		right.Shift = t.scalesOf(e.Args[1]).most
		left.Shift -= right.Shift
	}
	return "(" + t.compute(r, e.Args[0], left) + " " + symbol + " " + t.compute(r, e.Args[1], right) + ")"
}
