package shuffle

import (
	"pimento/planner/plan"
	"pimento/sql/decimal"
	"pimento/sql/expr"
	"pimento/sql/types"
)

// scales bounds the digits that a numeric's values show after the point. In the zero value nothing is known.
type scales struct {
	isKnown     bool
	least, most int
}

func exactly(scale int) scales { return scales{scale <= maxDigits, max(scale, 0), max(scale, 0)} }

func ofModifier(mod int32) scales {
	if mod < 0 {
		return scales{}
	}
	_, scale := types.SplitNumericMod(mod)
	return exactly(scale)
}

func (a scales) or(b scales) scales {
	return scales{a.isKnown && b.isKnown, min(a.least, b.least), max(a.most, b.most)}
}

// noteScales records those of the columns that are defined in and under n.
func (t *translator) noteScales(n plan.Node) {
	for _, input := range n.Inputs() {
		t.noteScales(input)
	}
	switch n := n.(type) {
	case *plan.Scan:
		for i, at := range n.Positions {
			if t.columns.Type(n.Output[i]) == types.Numeric && at < len(n.Table.Columns) {
				t.scales[n.Output[i]] = ofModifier(n.Table.Columns[at].Mod)
			}
		}
	case *plan.Project:
		for i, e := range n.Exprs {
			t.scales[n.Output[i]] = t.scalesOf(e)
		}
	case *plan.Aggregate:
		for _, call := range n.Calls {
			if name := call.Func.Name; call.Func.Routine == 0 && (name == "sum" || name == "min" || name == "max") {
				t.scales[call.Output] = t.scalesOf(t.columns.Ref(call.Args[0]))
			}
		}
	}
}

func (t *translator) scalesOf(e *expr.Expr) scales {
	switch {
	case isInteger(e.Type), e.IsNullConst():
		return exactly(0)
	case e.Type != types.Numeric, e.IsRoutineCall():
		return scales{}
	}
	switch e.Op {
	case expr.OpColumn:
		return t.scales[e.Column]
	case expr.OpConst:
		if n := e.Value.Number(); n.Class == decimal.Finite {
			return exactly(n.Scale)
		}
	case expr.OpCast:
		if len(e.Args) == 1 {
			return t.scalesOf(e.Args[0])
		} else if e.Args[1].Op == expr.OpConst {
			return ofModifier(int32(e.Args[1].Value.Int()))
		}
	case expr.OpCall:
		return t.scalesOfCall(e)
	case expr.OpNullIf:
		return t.scalesOf(e.Args[0])
	case expr.OpCase, expr.OpCoalesce, expr.OpExtreme:
		s := t.scalesOf(e.Args[len(e.Args)-1])
		for i, arg := range e.Args[:len(e.Args)-1] {
			if e.Op != expr.OpCase || i%2 == 1 {
				s = s.or(t.scalesOf(arg))
			}
		}
		return s
	case expr.OpLet:
		t.scales[e.Column] = t.scalesOf(e.Args[0])
		return t.scalesOf(e.Args[1])
	}
	return scales{}
}

func (t *translator) scalesOfCall(e *expr.Expr) scales {
	switch e.Func.Name {
	case "numeric_uminus", "abs":
		return t.scalesOf(e.Args[0])
	case "numeric_add", "numeric_sub":
		a, b := t.scalesOf(e.Args[0]), t.scalesOf(e.Args[1])
		return scales{a.isKnown && b.isKnown, max(a.least, b.least), max(a.most, b.most)}
	case "numeric_mul":
		a, b := t.scalesOf(e.Args[0]), t.scalesOf(e.Args[1])
		return scales{a.isKnown && b.isKnown && a.most+b.most <= maxDigits, a.least + b.least, a.most + b.most}
	}
	return scales{}
}
