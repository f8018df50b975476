// Package implication proves that one condition holds wherever another does.
// A proof that it does not find says nothing.
package implication

import (
	"slices"

	"pimento/sql/expr"
	"pimento/sql/function"
	"pimento/sql/vector"
)

// maxSteps bounds a proof, whose cases multiply with the nesting of AND and OR.
const maxSteps = 100_000

// Prover compares a known condition with a wanted one. They may name columns differently.
type Prover struct {
	// SameColumn reports whether a column of the known condition is one of the wanted.
	SameColumn func(known, wanted expr.ColumnID) bool
	// Constant returns an expression's value if that is the same for every row.
	// It is asked only about those that read no column.
	Constant func(*expr.Expr) (vector.Value, bool)

	steps int
	// standIns pairs the columns that the two sides define for themselves.
	standIns [][2]expr.ColumnID
}

// Same reports whether two expressions are sure to have the same value.
func (p *Prover) Same(known, wanted *expr.Expr) bool {
	known, wanted = known.Unlabelled(), wanted.Unlabelled()
	if b, ok := p.constant(wanted); ok {
		a, ok := p.constant(known)
		return ok && known.Type.OID == wanted.Type.OID && a.Identical(b)
	}
	switch {
	case known.Op != wanted.Op || known.Type.OID != wanted.Type.OID:
		return false
	case known.Op == expr.OpColumn:
		if i := slices.IndexFunc(p.standIns, func(pair [2]expr.ColumnID) bool { return pair[0] == known.Column || pair[1] == wanted.Column }); i >= 0 {
			return p.standIns[i] == [2]expr.ColumnID{known.Column, wanted.Column}
		}
		return p.SameColumn(known.Column, wanted.Column)
	case known.Op == expr.OpLet:
		p.standIns = append(p.standIns, [2]expr.ColumnID{known.Column, wanted.Column})
		defer func() { p.standIns = p.standIns[:len(p.standIns)-1] }()
	}
	return len(known.Args) > 0 && known.SameFunc(wanted) && known.Comparison == wanted.Comparison && slices.EqualFunc(known.Args, wanted.Args, p.Same)
}

func (p *Prover) constant(e *expr.Expr) (vector.Value, bool) {
	if e.Op == expr.OpConst {
		return e.Value, true
	} else if e.Any(func(n *expr.Expr) bool { return n.Op == expr.OpColumn || n.Op == expr.OpSubquery }) || e.IsVolatile() {
		return vector.Value{}, false
	}
	return p.Constant(e)
}

// Implies reports whether wanted is true for every row for which known is.
func (p *Prover) Implies(known, wanted *expr.Expr) bool {
	p.steps = 0
	return p.implies(known, wanted)
}

func (p *Prover) implies(known, wanted *expr.Expr) bool {
	if p.steps++; p.steps > maxSteps {
		return false
	} else if wanted.IsTrue() || p.Same(known, wanted) {
		return true
	}
	known, wanted = p.spelledOut(known), p.spelledOut(wanted)
	follows := func(term *expr.Expr) bool { return p.implies(known, term) }
	suffices := func(term *expr.Expr) bool { return p.implies(term, wanted) }
	switch {
	case wanted.Op == expr.OpAnd:
		return all(wanted.Args, follows)
	case known.Op == expr.OpOr:
		return all(known.Args, suffices)
	case wanted.Op == expr.OpOr || known.Op == expr.OpAnd:
		return wanted.Op == expr.OpOr && slices.ContainsFunc(wanted.Args, follows) || known.Op == expr.OpAnd && slices.ContainsFunc(known.Args, suffices)
	case p.Same(known, wanted):
		return true
	case wanted.Op == expr.OpNot && wanted.Args[0].Op == expr.OpIsNull:
		if known.Op == expr.OpNot && known.Args[0].Op == expr.OpIsNull {
			known = known.Args[0].Args[0]
		}
		return p.isNullWith(known, wanted.Args[0].Args[0])
	}
	return known.Op == expr.OpCompare && wanted.Op == expr.OpCompare && p.narrows(known, wanted)
}

func all(terms []*expr.Expr, holds func(*expr.Expr) bool) bool {
	return !slices.ContainsFunc(terms, func(term *expr.Expr) bool { return !holds(term) })
}

// spelledOut returns a condition without shorthand at its top, and with a comparison's constant on the right.
func (p *Prover) spelledOut(e *expr.Expr) *expr.Expr {
	switch e.Op {
	case expr.OpLet:
		return p.spelledOut(e.Args[1].Substitute(map[expr.ColumnID]*expr.Expr{e.Column: e.Args[0]}))
	case expr.OpIn:
		var arms []*expr.Expr
		for _, item := range e.Args[1:] {
			arms = append(arms, expr.Compare(function.Equal, e.Args[0], item))
		}
		return expr.Or(arms...)
	case expr.OpAny, expr.OpAll:
		return p.overElements(e)
	case expr.OpNot:
		switch inner := p.spelledOut(e.Args[0]); inner.Op {
		case expr.OpNot:
			return p.spelledOut(inner.Args[0])
		case expr.OpCompare:
			return expr.Compare(inner.Comparison.Negated(), inner.Args[0], inner.Args[1])
		case expr.OpAnd:
			return expr.Or(inner.MapArgs(expr.Not).Args...)
		case expr.OpOr:
			return expr.And(inner.MapArgs(expr.Not).Args...)
		default:
			return expr.Not(inner)
		}
	case expr.OpCompare:
		value, isConstant := p.constant(e.Args[1])
		if _, ok := p.constant(e.Args[0]); ok && !isConstant {
			return p.spelledOut(expr.Compare(e.Comparison.Mirrored(), e.Args[1], e.Args[0]))
		}
		if isConstant && e.Args[0].Type == e.Type && !value.IsNull() && (e.Comparison == function.Equal || e.Comparison == function.NotEqual) {
			if expr.Const(e.Type, value).IsTrue() == (e.Comparison == function.Equal) {
				return p.spelledOut(e.Args[0])
			}
			return p.spelledOut(expr.Not(e.Args[0]))
		}
	}
	return e
}

// overElements spells out a comparison with ANY or ALL of a constant array.
func (p *Prover) overElements(e *expr.Expr) *expr.Expr {
	array, ok := p.constant(e.Args[1])
	if !ok || array.IsNull() || e.Comparison == 0 || e.Args[1].Type.Element != e.Args[0].Type {
		return e
	}
	var terms []*expr.Expr
	for _, element := range e.Args[1].Type.Elements(array) {
		terms = append(terms, expr.Compare(e.Comparison, e.Args[0], expr.Const(e.Args[0].Type, element)))
	}
	if e.Op == expr.OpAny {
		return expr.Or(terms...)
	}
	return expr.And(terms...)
}

// isNullWith reports whether known is NULL whenever operand is.
func (p *Prover) isNullWith(known, operand *expr.Expr) bool {
	if known = known.Unlabelled(); operand.Type.IsRecord() { // a row IS NOT NULL only if its fields are not
		return false
	}
	isStrict := known.Op == expr.OpCompare || known.Op == expr.OpNot || (known.Op == expr.OpCall || known.Op == expr.OpCast) && known.Func != nil && known.Func.Strict
	return p.Same(known, operand) || isStrict && slices.ContainsFunc(known.Args, func(arg *expr.Expr) bool { return p.isNullWith(arg, operand) })
}

// narrows reports whether one comparison with a constant leaves only values that pass another.
func (p *Prover) narrows(known, wanted *expr.Expr) bool {
	a, aOK := p.constant(known.Args[1])
	b, bOK := p.constant(wanted.Args[1])
	t := wanted.Args[1].Type
	if !aOK || !bOK || a.IsNull() || b.IsNull() || known.Args[1].Type.OID != t.OID || !p.Same(known.Args[0], wanted.Args[0]) {
		return false
	}
	// possible is how a value that passes known may stand to wanted's constant.
	possible := known.Comparison
	if order := t.Compare(a, b); order != 0 {
		side, towards := function.Less, function.Greater
		if order > 0 {
			side, towards = towards, side
		}
		if known.Comparison&towards != 0 {
			return false
		}
		possible = side
	}
	return possible&^wanted.Comparison == 0
}
