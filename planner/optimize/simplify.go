package optimize

import (
	"slices"

	"pimento/planner/plan"
	"pimento/sql/expr"
	"pimento/sql/function"
)

// simplify folds constants and puts conditions into the forms that later rules recognise.
func simplify(o *optimizer, root plan.Node, _ func() expr.ColumnSet) plan.Node {
	return root.Map(func(input plan.Node) plan.Node { return simplify(o, input, nil) }, o.simplified)
}

func (o *optimizer) simplified(e *expr.Expr) *expr.Expr { return e.Rewrite(o.simplifyNode) }

// simplifyNode takes e's operands to be simplified already.
func (o *optimizer) simplifyNode(e *expr.Expr) *expr.Expr {
	if folded := o.fold(e); folded != nil {
		return folded
	}
	switch e.Op {
	case expr.OpNot:
		return negated(e.Args[0])
	case expr.OpAnd:
		return connected(expr.OpAnd, e.Args)
	case expr.OpOr:
		if e = connected(expr.OpOr, e.Args); e.Op == expr.OpOr {
			return factored(e)
		}
	case expr.OpCompare:
		if e.Args[0].Op == expr.OpConst {
			return expr.Compare(e.Comparison.Mirrored(), e.Args[1], e.Args[0])
		}
	case expr.OpIn:
		if len(e.Args) == 2 {
			return o.simplifyNode(expr.Compare(function.Equal, e.Args[0], e.Args[1]))
		}
	case expr.OpAny, expr.OpAll:
		if list := asList(e); list != nil && e.Op == expr.OpAny {
			return o.simplifyNode(list)
		} else if list != nil {
			return negated(o.simplifyNode(list))
		}
	case expr.OpCase:
		return withoutDeadArms(e)
	case expr.OpCall:
		return o.comparedAsOneType(e)
	}
	return e
}

// fold returns e's value as a constant, or nil. An error is left for the rows that meet it.
func (o *optimizer) fold(e *expr.Expr) *expr.Expr {
	if len(e.Args) == 0 && e.Op != expr.OpCall || e.Op == expr.OpSubquery || e.Func != nil && e.Func.Kernel == nil {
		return nil
	}
	if isStrict(e) && slices.ContainsFunc(e.Args, (*expr.Expr).IsNullConst) {
		return expr.Null(e.Type)
	}
	if slices.ContainsFunc(e.Args, func(arg *expr.Expr) bool { return arg.Op != expr.OpConst }) ||
		e.Volatility() != function.Immutable || e.IsRoutineCall() {
		return nil
	}
	value, err := expr.Evaluate(e, &expr.Scope{Env: o.Env})
	if err != nil {
		return nil
	}
	return expr.Const(e.Type, value.Clone())
}

// isStrict reports whether e is NULL whenever one of its operands is.
func isStrict(e *expr.Expr) bool {
	return e.Op == expr.OpCompare || e.Op == expr.OpNot || e.Op == expr.OpCast && e.Func == nil ||
		(e.Op == expr.OpCall || e.Op == expr.OpCast) && e.Func.Strict
}

// asList returns the IN that a membership test of a constant array amounts to, or nil.
func asList(e *expr.Expr) *expr.Expr {
	array := e.Args[1]
	if !e.IsMembership() || array.Op != expr.OpConst || array.IsNullConst() {
		return nil
	}
	args := e.Args[:1:1]
	for _, element := range array.Type.Elements(array.Value) {
		args = append(args, expr.Const(array.Type.Element, element))
	}
	if len(args) == 1 {
		return nil
	}
	return expr.Predicate(expr.OpIn, args...)
}

// negated returns NOT e with the negation pushed inwards.
func negated(e *expr.Expr) *expr.Expr {
	switch e.Op {
	case expr.OpNot:
		return e.Args[0]
	case expr.OpCompare:
		return expr.Compare(e.Comparison.Negated(), e.Args[0], e.Args[1])
	case expr.OpAnd:
		return expr.Or(e.MapArgs(negated).Args...)
	case expr.OpOr:
		return expr.And(e.MapArgs(negated).Args...)
	}
	return expr.Not(e)
}

// connected returns the flat AND or OR of terms, without constants that do not count.
func connected(op expr.Op, terms []*expr.Expr) *expr.Expr {
	decisive, neutral, connect := (*expr.Expr).IsFalse, (*expr.Expr).IsTrue, expr.And
	if op == expr.OpOr {
		decisive, neutral, connect = neutral, decisive, expr.Or
	}
	terms = expr.Predicate(op, terms...).Terms(op)
	if i := slices.IndexFunc(terms, decisive); i >= 0 {
		return terms[i]
	}
	return connect(slices.DeleteFunc(terms, neutral)...)
}

// maxFactoredTerms keeps the quadratic search for common terms small.
const maxFactoredTerms = 32

// factored moves the terms that all arms of an OR share out of it, and turns
// equalities on one column into IN.
func factored(or *expr.Expr) *expr.Expr {
	if in := asIn(or); in != nil {
		return in
	}
	common := or.Args[0].Terms(expr.OpAnd)
	if len(common) > maxFactoredTerms || or.IsVolatile() {
		return or
	}
	arms := make([][]*expr.Expr, len(or.Args))
	for i, arm := range or.Args {
		arms[i] = arm.Terms(expr.OpAnd)
		common = slices.DeleteFunc(common, func(e *expr.Expr) bool { return !slices.ContainsFunc(arms[i], e.Equal) })
	}
	if len(common) == 0 {
		return or
	}
	rest := make([]*expr.Expr, len(arms))
	for i, terms := range arms {
		rest[i] = expr.And(slices.DeleteFunc(terms, func(e *expr.Expr) bool { return slices.ContainsFunc(common, e.Equal) })...)
	}
	return connected(expr.OpAnd, append(common, connected(expr.OpOr, rest)))
}

func asIn(or *expr.Expr) *expr.Expr {
	var args []*expr.Expr
	for _, arm := range or.Args {
		if arm.Op != expr.OpIn && (arm.Op != expr.OpCompare || arm.Comparison != function.Equal) {
			return nil
		}
		if args == nil {
			args = append(args, arm.Args[0])
		}
		if !args[0].Equal(arm.Args[0]) || slices.ContainsFunc(arm.Args[1:], func(e *expr.Expr) bool {
			return e.Op != expr.OpConst && e.Op != expr.OpParam
		}) {
			return nil
		}
		args = append(args, arm.Args[1:]...)
	}
	if args[0].IsVolatile() {
		return nil
	}
	return expr.Predicate(expr.OpIn, args...)
}

func withoutDeadArms(e *expr.Expr) *expr.Expr {
	var live []*expr.Expr
	arms := e.Args
	for ; len(arms) > 1 && !arms[0].IsTrue(); arms = arms[2:] {
		if arms[0].Op != expr.OpConst {
			live = append(live, arms[0], arms[1])
		}
	}
	otherwise := arms[min(1, len(arms)-1)]
	if len(live) == 0 {
		return otherwise
	}
	return e.WithArgs(append(live, otherwise))
}
