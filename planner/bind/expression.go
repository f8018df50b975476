package bind

import (
	"math"
	"slices"
	"strings"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/planner/bind/colname"
	"pimento/sql/expr"
	"pimento/sql/function"
	"pimento/sql/lists"
	"pimento/sql/pgerror"
	"pimento/sql/types"
	"pimento/sql/vector"
)

func (b *binder) exprIn(c *clause, node *pg_query.Node) value {
	defer b.enter(c)()
	return b.expr(node)
}

func (b *binder) expr(node *pg_query.Node) value {
	return b.notes.value(node, b.asBase(b.exprByKind(node)))
}

func (b *binder) exprByKind(node *pg_query.Node) value {
	switch n := node.Node.(type) {
	case *pg_query.Node_ColumnRef:
		return b.columnOrVariable(n.ColumnRef)
	case *pg_query.Node_AConst:
		return computed(b.constant(n.AConst), n.AConst.Location)
	case *pg_query.Node_ParamRef:
		return b.param(n.ParamRef)
	case *pg_query.Node_AExpr:
		return b.operatorExpr(n.AExpr)
	case *pg_query.Node_BoolExpr:
		return b.boolExpr(n.BoolExpr)
	case *pg_query.Node_FuncCall:
		return b.functionCall(n.FuncCall)
	case *pg_query.Node_TypeCast:
		return b.typeCast(n.TypeCast)
	case *pg_query.Node_SubLink:
		return b.sublink(n.SubLink)
	case *pg_query.Node_CaseExpr:
		return b.caseExpr(n.CaseExpr)
	case *pg_query.Node_CoalesceExpr:
		return b.coalesce(n.CoalesceExpr)
	case *pg_query.Node_MinMaxExpr:
		return b.extreme(n.MinMaxExpr)
	case *pg_query.Node_NullTest:
		return b.nullTest(n.NullTest)
	case *pg_query.Node_BooleanTest:
		return b.booleanTest(n.BooleanTest)
	case *pg_query.Node_SqlvalueFunction:
		return b.valueFunction(n.SqlvalueFunction)
	case *pg_query.Node_CollateClause:
		return b.collate(n.CollateClause)
	case *pg_query.Node_SetToDefault:
		failAt(n.SetToDefault.Location, pgerror.SyntaxError, "DEFAULT is not allowed in this context")
	case *pg_query.Node_AIndirection:
		return b.indirection(b.expr(n.AIndirection.Arg), n.AIndirection.Indirection)
	case *pg_query.Node_AArrayExpr:
		return b.arrayExpr(n.AArrayExpr, nil, types.NoMod)
	case *pg_query.Node_RowExpr:
		return b.rowExpr(n.RowExpr)
	case *pg_query.Node_GroupingFunc:
		return b.groupingFunction(n.GroupingFunc)
	case *pg_query.Node_XmlExpr, *pg_query.Node_XmlSerialize:
		unsupported(nowhere, "XML")
	}
	// The grammar has no other expressions.
	return b.sqlJSON(node)
}

// exprList binds a list in which name.* stands for several values.
func (b *binder) exprList(nodes []*pg_query.Node, bind func(*pg_query.Node) value) []value {
	values := make([]value, 0, len(nodes))
	for _, node := range nodes {
		if fields, ok := b.starFields(node); ok {
			values = append(values, valuesOf(fields)...)
		} else {
			values = append(values, bind(node))
		}
	}
	return values
}

func int4(x int32) *expr.Expr { return expr.Const(types.Int4, vector.ValueOf(vector.Int32, x)) }

func boolConst(x bool) *expr.Expr {
	if x {
		return expr.True
	}
	return expr.False
}

func (b *binder) constant(n *pg_query.A_Const) *expr.Expr {
	switch v := n.Val.(type) {
	case *pg_query.A_Const_Ival:
		return int4(v.Ival.Ival)
	case *pg_query.A_Const_Fval:
		return b.number(v.Fval.Fval, n.Location)
	case *pg_query.A_Const_Boolval:
		return boolConst(v.Boolval.Boolval)
	case *pg_query.A_Const_Sval:
		return expr.Const(types.Unknown, vector.StringValue(v.Sval.Sval))
	case *pg_query.A_Const_Bsval:
		digits, err := types.Bit.Parse(nil, v.Bsval.Bsval, types.NoMod)
		if err != nil {
			fail(located(err, n.Location))
		}
		return expr.Const(types.Bit, digits)
	}
	return expr.Null(types.Unknown)
}

// number types a numeric literal that the lexer did not take for an int4.
func (b *binder) number(text string, at int32) *expr.Expr {
	if !strings.Contains(text, ".") {
		if v, err := types.Int8.Parse(b.Env, text, types.NoMod); err == nil {
			if x := v.Int(); x >= math.MinInt32 && x <= math.MaxInt32 {
				return int4(int32(x))
			}
			return expr.Const(types.Int8, v)
		}
	}
	return b.literal(text, types.Numeric, types.NoMod, at)
}

func (b *binder) boolExpr(n *pg_query.BoolExpr) value {
	construct, connect := "NOT", func(args ...*expr.Expr) *expr.Expr { return expr.Not(args[0]) }
	switch n.Boolop {
	case pg_query.BoolExprType_AND_EXPR:
		construct, connect = "AND", expr.And
	case pg_query.BoolExprType_OR_EXPR:
		construct, connect = "OR", expr.Or
	}
	at := n.Location
	args := lists.Map(n.Args, func(node *pg_query.Node) *expr.Expr {
		v := b.expr(node)
		at = leftmost(at, v.at)
		return b.boolean(v, construct)
	})
	return computed(connect(args...), at)
}

// negate returns NOT e in the form that keeps comparisons in sight.
func negate(e *expr.Expr) *expr.Expr {
	switch e.Op {
	case expr.OpCompare:
		return expr.Compare(e.Comparison.Negated(), e.Args[0], e.Args[1])
	case expr.OpAnd:
		return expr.Or(lists.Map(e.Args, negate)...)
	case expr.OpOr:
		return expr.And(lists.Map(e.Args, negate)...)
	}
	return expr.Not(e)
}

func notIf(negated bool, e *expr.Expr) *expr.Expr {
	if negated {
		return expr.Not(e)
	}
	return e
}

func (b *binder) nullTest(n *pg_query.NullTest) value {
	arg, negated := b.operand(n.Arg), n.Nulltesttype == pg_query.NullTestType_IS_NOT_NULL
	tests := lists.Map(arg.values, func(v value) *expr.Expr {
		if arg.isRow {
			return notIf(negated, expr.IsNull(b.anyType(v).Expr))
		}
		return b.isNull(v, negated)
	})
	return computed(expr.And(tests...), arg.at)
}

var booleanTests = map[pg_query.BoolTestType]struct {
	name string
	// truth is nil for UNKNOWN.
	truth   *expr.Expr
	negated bool
}{
	pg_query.BoolTestType_IS_TRUE:        {"IS TRUE", expr.True, false},
	pg_query.BoolTestType_IS_NOT_TRUE:    {"IS NOT TRUE", expr.True, true},
	pg_query.BoolTestType_IS_FALSE:       {"IS FALSE", expr.False, false},
	pg_query.BoolTestType_IS_NOT_FALSE:   {"IS NOT FALSE", expr.False, true},
	pg_query.BoolTestType_IS_UNKNOWN:     {"IS UNKNOWN", nil, false},
	pg_query.BoolTestType_IS_NOT_UNKNOWN: {"IS NOT UNKNOWN", nil, true},
}

func (b *binder) booleanTest(n *pg_query.BooleanTest) value {
	test, v := booleanTests[n.Booltesttype], b.expr(n.Arg)
	arg := b.boolean(v, test.name)
	if test.truth == nil {
		return computed(notIf(test.negated, expr.IsNull(arg)), v.at)
	}
	return computed(notIf(test.negated, expr.Predicate(expr.OpNotDistinct, arg, test.truth)), v.at)
}

func (b *binder) caseExpr(n *pg_query.CaseExpr) value {
	series := len(b.scope.series)
	var subject []value
	if n.Arg != nil {
		subject = []value{b.resolved(b.expr(n.Arg))}
	}
	// The ELSE result comes first when the type is chosen.
	results := make([]value, 1, len(n.Args)+1)
	var mod int32
	e := b.share(subject, func(subject []value) *expr.Expr {
		args := make([]*expr.Expr, 0, 2*len(n.Args)+1)
		for _, node := range n.Args {
			when := node.GetCaseWhen()
			condition := b.expr(when.Expr)
			if len(subject) > 0 {
				condition = b.operator("=", when.Location, subject[0], condition)
			}
			args, results = append(args, b.boolean(condition, "CASE/WHEN"), nil), append(results, b.expr(when.Result))
		}
		results[0] = computed(expr.Null(types.Unknown), nowhere)
		if n.Defresult != nil {
			results[0] = b.expr(n.Defresult)
		}
		t := commonType("CASE", results)
		results[0] = b.toCommon("CASE/ELSE", results[0], t)
		for i := 1; i < len(results); i++ {
			results[i] = b.toCommon("CASE/WHEN", results[i], t)
			args[2*i-1] = results[i].Expr
		}
		mod = commonMod(results)
		return expr.Case(append(args, results[0].Expr)...)
	})
	b.rejectSeries(series, "set-returning functions are not allowed in CASE")
	return value{Expr: e, mod: mod, domain: commonDomain(results), at: n.Location}
}

func (b *binder) coalesce(n *pg_query.CoalesceExpr) value {
	series := len(b.scope.series)
	v := b.choice(expr.OpCoalesce, "COALESCE", n.Args, n.Location)
	b.rejectSeries(series, "set-returning functions are not allowed in COALESCE")
	return v
}

func (b *binder) extreme(n *pg_query.MinMaxExpr) value {
	construct, comparison := "GREATEST", function.Greater
	if n.Op == pg_query.MinMaxOp_IS_LEAST {
		construct, comparison = "LEAST", function.Less
	}
	v := b.choice(expr.OpExtreme, construct, n.Args, n.Location)
	if v.Type.Unordered {
		failAt(nowhere, pgerror.UndefinedFunction, "could not identify a comparison function for type %s", v.Type)
	}
	v.Comparison = comparison
	v.Expr = b.collatedExtreme(v.Expr)
	return v
}

// choice binds a construct that returns one of its arguments.
func (b *binder) choice(op expr.Op, construct string, nodes []*pg_query.Node, at int32) value {
	args := lists.Map(nodes, b.expr)
	t, mod := b.unify(construct, args)
	return value{Expr: &expr.Expr{Op: op, Type: t, Args: exprsOf(args)}, mod: mod, domain: commonDomain(args), at: at}
}

// rejectSeries fails if the level has more than the given number of set-returning calls.
func (b *binder) rejectSeries(allowed int, message string) {
	if series := b.scope.series; len(series) > allowed {
		fail(pgerror.New(pgerror.FeatureNotSupported, "%s", message).
			WithHint("You might be able to move the set-returning function into a LATERAL FROM item.").At(series[len(series)-1]))
	}
}

// maxRepeatedNodes is the size of the largest operand that shorthand writes out more than once.
const maxRepeatedNodes = 24

// share calls body, which may use each of the values many times, with stand-ins
// for those that must be evaluated only once.
func (b *binder) share(values []value, body func([]value) *expr.Expr) *expr.Expr {
	standIns := slices.Clone(values)
	for i, v := range values {
		size := 0
		if v.Any(func(e *expr.Expr) bool {
			size++
			return size > maxRepeatedNodes || e.Op == expr.OpSubquery || e.Op == expr.OpLet || isSeries(e)
		}) || v.IsVolatile() {
			standIns[i].Expr = b.derivedColumn(colname.Anonymous, v.Type, v.Expr)
		}
	}
	e := body(standIns)
	for i, v := range slices.Backward(values) {
		if standIn := standIns[i].Expr; standIn != v.Expr {
			e = &expr.Expr{Op: expr.OpLet, Type: e.Type, Column: standIn.Column, Args: []*expr.Expr{v.Expr, e}}
		}
	}
	return e
}
