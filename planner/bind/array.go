package bind

import (
	"strings"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/catalog"
	"pimento/planner/bind/overload"
	"pimento/planner/plan"
	"pimento/sql/expr"
	"pimento/sql/function"
	"pimento/sql/function/nested"
	"pimento/sql/lists"
	"pimento/sql/pgerror"
	"pimento/sql/types"
)

// callAs returns a call of a function whose result type the caller decides.
func callAs(t *types.Type, def *function.Def, args ...*expr.Expr) *expr.Expr {
	return &expr.Expr{Op: expr.OpCall, Type: t, Func: def, Args: args}
}

// arrayOf returns the type of ARRAY[…] of t, which for an array is its own.
func arrayOf(t *types.Type, at int32) *types.Type {
	if t.IsPlainArray() {
		return t
	}
	array, err := overload.ArrayOf(t)
	if err != nil {
		fail(err.At(at))
	}
	return array
}

// arrayExpr binds ARRAY[…]. If it is cast to an array type, that is wanted, and its elements are cast one by one.
func (b *binder) arrayExpr(n *pg_query.A_ArrayExpr, wanted *types.Type, mod int32) value {
	stacked := false
	items := lists.Map(n.Elements, func(node *pg_query.Node) (item value) {
		if inner := node.GetAArrayExpr(); inner != nil {
			item = b.arrayExpr(inner, wanted, mod)
		} else {
			item = b.expr(node)
		}
		stacked = stacked || item.Type.IsPlainArray()
		return item
	})
	if stacked { // a domain over an array is an element like any other
		if d := commonDomain(items); catalog.DomainOf(d) != nil && (wanted == nil || wanted == d.Array) {
			return computed(callAs(d.Array, nested.Array, exprsOf(items)...), n.Location)
		}
	}
	switch {
	case wanted != nil:
		t := wanted
		if !stacked {
			t = wanted.Element
		}
		items = lists.Map(items, func(item value) value { return b.explicitCast(item, t, mod, item.at) })
	case len(items) == 0:
		fail(pgerror.New(pgerror.IndeterminateDatatype, "cannot determine type of empty array").
			WithHint("Explicitly cast to the desired type, for example ARRAY[]::integer[].").At(n.Location))
	default:
		var t *types.Type
		t, mod = b.unify("ARRAY", items)
		wanted = arrayOf(t, n.Location)
	}
	def := nested.Array
	if stacked {
		def = nested.Stack
	}
	v := value{Expr: callAs(wanted, def, exprsOf(items)...), mod: mod, at: n.Location}
	if len(items) > 0 && !stacked && commonDomain(items) != nil {
		v.domain = commonDomain(items).Array
	}
	return v
}

func (b *binder) arraySubquery(n *pg_query.SubLink) value {
	q := b.closedQuery(n)
	if len(q.fields) != 1 {
		failAt(n.Location, pgerror.SyntaxError, "subquery must return only one column")
	}
	output := q.fields[0]
	return value{Expr: b.subquery(q, &plan.Subquery{Kind: plan.Array, Output: output.Column}, arrayOf(output.Type, nowhere)), mod: output.mod, at: n.Location}
}

// quantified binds op ANY and op ALL over an array.
func (b *binder) quantified(n *pg_query.A_Expr, symbol string) value {
	return b.overArray(symbol, n.Kind == pg_query.A_Expr_Kind_AEXPR_OP_ALL, n.Location, b.expr(n.Lexpr), b.expr(n.Rexpr))
}

func (b *binder) overArray(symbol string, isAll bool, at int32, left, array value) value {
	if array.Func == nested.Array && len(array.Args) > 0 && !hasSeries(array.Expr) {
		list := lists.Map(array.Args, func(e *expr.Expr) value { return computed(e, array.at) })
		return computed(b.compareWithList(symbol, isAll, at, left, list), left.at)
	}
	element := computed(expr.Null(types.Unknown), array.at)
	if array.Type.Element != nil {
		element.Expr = expr.Null(array.Type.Element)
	} else if array.Type != types.Unknown {
		failAt(at, pgerror.WrongObjectType, "op ANY/ALL (array) requires array on right side")
	}
	if c := b.collationOf(left.Expr, array.Expr).Collation; c != nil && (c.Linguistic && symbol[0] != '=' && symbol != "<>" && !strings.Contains(symbol, "~") || c.OnlyASCII && strings.HasSuffix(symbol, "~*")) {
		unsupported(at, `%s over an array value under collation "%s"`, symbol, c.Name)
	}
	def := b.findOperator(symbol, at, left, element)
	if def.Result != types.Bool {
		failAt(at, pgerror.WrongObjectType, "op ANY/ALL (array) requires operator to yield boolean")
	}
	// An untyped array takes the type that the chosen operator declares, and only then that of the one which does its work.
	for {
		pair := b.declaredArguments(def, []value{left, element})
		if left, element = pair[0], pair[1]; element.Type != array.Type.Element {
			t, err := overload.ArrayOf(element.Type)
			if err != nil {
				fail(err.At(at))
			}
			array = b.cast(array, t)
		}
		if def.Via == nil {
			break
		}
		def = def.Via
	}
	e := &expr.Expr{Op: expr.OpAny, Type: types.Bool, Comparison: def.Comparison, Args: []*expr.Expr{left.Expr, array.Expr}}
	if isAll {
		e.Op = expr.OpAll
	}
	if def.Comparison == 0 {
		e.Func = def
	}
	return computed(e, left.at)
}

// spreadCall binds f(…, VARIADIC array).
func (b *binder) spreadCall(n *pg_query.FuncCall, defs []*function.Def, args []value, names []string) value {
	last := len(args) - 1
	var standIns []*function.Def
	for _, def := range defs {
		if def.Spread() != nil && len(def.Args) == len(args) {
			standIn := &function.Def{Args: append(def.Args[:last:last], def.Args[last]), Result: def.Result, Via: def}
			if array := def.Args[last].Array; array != nil {
				standIn.Args[last] = array
			}
			standIns = append(standIns, standIn)
		}
	}
	chosen := chooseFunction(n, standIns, typesOf(args), names)
	rejectAggregateSyntax(n)
	if args = b.declaredArguments(chosen, args); args[last].Type.Element == nil {
		failAt(args[last].at, pgerror.DatatypeMismatch, "VARIADIC argument must be an array")
	}
	return computed(callAs(resultType(chosen, args), chosen.Via.Spread(), exprsOf(args)...), n.Location)
}
