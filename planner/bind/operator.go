package bind

import (
	"slices"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/catalog/system"
	"pimento/planner/bind/overload"
	"pimento/sql/expr"
	"pimento/sql/function"
	"pimento/sql/lists"
	"pimento/sql/pgerror"
	"pimento/sql/types"
)

func (b *binder) operatorExpr(n *pg_query.A_Expr) value {
	b.checkSchema(n.Name, n.Location)
	symbol, at := operatorName(n.Name, n.Location), n.Location
	if n.Lexpr == nil {
		return b.operator(symbol, at, b.expr(n.Rexpr))
	}
	switch n.Kind {
	case pg_query.A_Expr_Kind_AEXPR_OP_ANY, pg_query.A_Expr_Kind_AEXPR_OP_ALL:
		return b.quantified(n, symbol)
	case pg_query.A_Expr_Kind_AEXPR_DISTINCT, pg_query.A_Expr_Kind_AEXPR_NOT_DISTINCT:
		return b.distinctTest(n)
	case pg_query.A_Expr_Kind_AEXPR_NULLIF:
		return b.nullIf(n)
	case pg_query.A_Expr_Kind_AEXPR_IN:
		return b.inList(n, symbol)
	case pg_query.A_Expr_Kind_AEXPR_BETWEEN, pg_query.A_Expr_Kind_AEXPR_NOT_BETWEEN,
		pg_query.A_Expr_Kind_AEXPR_BETWEEN_SYM, pg_query.A_Expr_Kind_AEXPR_NOT_BETWEEN_SYM:
		return b.between(n)
	}
	if n.Lexpr.GetRowExpr() == nil {
		if len(n.Name) > 1 { // with pg_catalog, which leaves out the operators of extensions
			symbol = dotted(n.Name[len(n.Name)-2:])
		}
		return b.operator(symbol, at, b.expr(n.Lexpr), b.expr(n.Rexpr))
	}
	if link := n.Rexpr.GetSubLink(); link.GetSubLinkType() == pg_query.SubLinkType_EXPR_SUBLINK {
		return b.compareWithSubquery(symbol, n.Lexpr, link, at)
	}
	if n.Rexpr.GetRowExpr() == nil {
		return b.operator(symbol, at, b.expr(n.Lexpr), b.expr(n.Rexpr))
	}
	left := b.operand(n.Lexpr)
	return computed(b.compare(symbol, at, left, b.operand(n.Rexpr)), left.at)
}

func operatorName(name []*pg_query.Node, at int32) string {
	symbol, isBuiltin := builtinName(name, at)
	if !isBuiltin {
		return dotted(name[len(name)-2:])
	}
	return symbol
}

// operator applies a prefix or an infix operator.
func (b *binder) operator(symbol string, at int32, args ...value) value {
	return b.call(b.findOperator(symbol, at, args...), args, leftmost(at, args[0].at))
}

func (b *binder) findOperator(symbol string, at int32, args ...value) *function.Def {
	def, ambiguous := b.chooseOperator(symbol, at, typesOf(args))
	if def != nil {
		return def
	}
	signature := symbol + " " + args[len(args)-1].Type.SQLName
	hint := "No operator matches the given name and argument type. You might need to add an explicit type cast."
	if len(args) == 2 {
		signature = args[0].Type.SQLName + " " + signature
		hint = "No operator matches the given name and argument types. You might need to add explicit type casts."
	}
	if ambiguous {
		fail(pgerror.New(pgerror.AmbiguousFunction, "operator is not unique: %s", signature).
			WithHint("Could not choose a best candidate operator. You might need to add explicit type casts.").At(at))
	}
	if system.PostgresHasOperator(symbol, typesOf(args)) {
		unsupported(at, "operator %s", signature)
	}
	fail(pgerror.New(pgerror.UndefinedFunction, "operator does not exist: %s", signature).WithHint("%s", hint).At(at))
	return nil
}

// operand is a side of a comparison: one value, or a row constructor's.
type operand struct {
	values []value
	isRow  bool
	at     int32
}

func (b *binder) operand(node *pg_query.Node) operand {
	if row := node.GetRowExpr(); row != nil {
		return operand{values: b.exprList(row.Args, b.expr), isRow: true, at: row.Location}
	}
	v := b.expr(node)
	return operand{values: []value{v}, at: v.at}
}

func (b *binder) shareOperand(o operand, body func(operand) *expr.Expr) *expr.Expr {
	return b.share(o.values, func(values []value) *expr.Expr { return body(operand{values: values, isRow: o.isRow, at: o.at}) })
}

// alike returns the sides of a comparison, as single values unless both are row constructors.
func (b *binder) alike(left, right operand, at int32) (_, _ []value) {
	if left.isRow != right.isRow {
		return []value{b.single(left)}, []value{b.single(right)}
	}
	if len(left.values) != len(right.values) {
		failAt(at, pgerror.SyntaxError, "unequal number of entries in row expressions")
	}
	return left.values, right.values
}

func (b *binder) compare(symbol string, at int32, left, right operand) *expr.Expr {
	l, r := b.alike(left, right, at)
	return b.compareRows(symbol, at, l, r)
}

// compareRows spells out the comparison of two rows of one length.
func (b *binder) compareRows(symbol string, at int32, left, right []value) *expr.Expr {
	if len(left) == 0 {
		failAt(at, pgerror.FeatureNotSupported, "cannot compare rows of zero length")
	}
	pair := func(symbol string, l, r value) *expr.Expr {
		v := b.operator(symbol, at, l, r)
		if v.Type != types.Bool {
			failAt(at, pgerror.DatatypeMismatch, "row comparison operator must yield type boolean, not type %s", v.Type)
		}
		return v.Expr
	}
	if len(left) > 1 && slices.Contains([]string{"<", "<=", ">", ">="}, symbol) {
		return b.share([]value{left[0], right[0]}, func(first []value) *expr.Expr {
			decided, tied := pair(symbol[:1], first[0], first[1]), pair("=", first[0], first[1])
			return expr.Or(decided, expr.And(tied, b.compareRows(symbol, at, left[1:], right[1:])))
		})
	}
	terms := make([]*expr.Expr, len(left))
	for i := range left {
		terms[i] = pair(symbol, left[i], right[i])
	}
	if symbol == "<>" {
		return expr.Or(terms...)
	}
	if symbol != "=" && len(terms) > 1 {
		fail(pgerror.New(pgerror.FeatureNotSupported, "could not determine interpretation of row comparison operator %s", symbol).
			WithHint("Row comparison operators must be associated with btree operator families.").At(at))
	}
	return expr.And(terms...)
}

func (b *binder) between(n *pg_query.A_Expr) value {
	bounds, subject := n.Rexpr.GetList().Items, b.operand(n.Lexpr)
	from, to, all, either := ">=", "<=", expr.And, expr.Or
	if n.Kind == pg_query.A_Expr_Kind_AEXPR_NOT_BETWEEN || n.Kind == pg_query.A_Expr_Kind_AEXPR_NOT_BETWEEN_SYM {
		from, to, all, either = "<", ">", expr.Or, expr.And
	}
	e := b.shareOperand(subject, func(subject operand) *expr.Expr {
		within := func(low, high operand) *expr.Expr {
			return all(b.compare(from, n.Location, subject, low), b.compare(to, n.Location, subject, high))
		}
		low, high := b.operand(bounds[0]), b.operand(bounds[1])
		if n.Kind == pg_query.A_Expr_Kind_AEXPR_BETWEEN || n.Kind == pg_query.A_Expr_Kind_AEXPR_NOT_BETWEEN {
			return within(low, high)
		}
		return b.shareOperand(low, func(low operand) *expr.Expr {
			return b.shareOperand(high, func(high operand) *expr.Expr { return either(within(low, high), within(high, low)) })
		})
	})
	return computed(e, subject.at)
}

func (b *binder) distinctTest(n *pg_query.A_Expr) value {
	left, right := b.operand(n.Lexpr), b.operand(n.Rexpr)
	var terms []*expr.Expr
	switch {
	case n.Rexpr.GetAConst().GetIsnull():
		terms = append(terms, expr.IsNull(b.anyType(b.single(left)).Expr))
	case n.Lexpr.GetAConst().GetIsnull():
		terms = append(terms, expr.IsNull(b.anyType(b.single(right)).Expr))
	default:
		l, r := b.alike(left, right, n.Location)
		for i := range l {
			terms = append(terms, b.notDistinct([]value{l[i], r[i]}, n.Location))
		}
	}
	return computed(notIf(n.Kind == pg_query.A_Expr_Kind_AEXPR_DISTINCT, expr.And(terms...)), left.at)
}

func (b *binder) notDistinct(pair []value, at int32) *expr.Expr {
	def, args := b.arguments(b.findOperator("=", at, pair...), pair)
	if def.Comparison != 0 {
		return expr.Predicate(expr.OpNotDistinct, exprsOf(args)...)
	}
	return b.share(args, func(args []value) *expr.Expr {
		return expr.Predicate(expr.OpCoalesce, b.call(def, args, at).Expr, expr.And(expr.IsNull(args[0].Expr), expr.IsNull(args[1].Expr)))
	})
}

func (b *binder) nullIf(n *pg_query.A_Expr) value {
	pair := []value{b.expr(n.Lexpr), b.expr(n.Rexpr)}
	def := b.findOperator("=", n.Location, pair...)
	pair = b.declaredArguments(def, pair)
	v := value{mod: pair[0].mod, at: n.Location}
	if def.Comparison != 0 {
		v.Expr = &expr.Expr{Op: expr.OpNullIf, Type: pair[0].Type, Args: exprsOf(pair)}
	} else {
		v.Expr = b.share(pair[:1], func(first []value) *expr.Expr {
			return expr.Case(b.call(def, []value{first[0], pair[1]}, n.Location).Expr, expr.Null(first[0].Type), first[0].Expr)
		})
	}
	if len(b.scope.series) > 0 && hasSeries(v.Expr) {
		failAt(n.Location, pgerror.DatatypeMismatch, "NULLIF must not return a set")
	}
	return v
}

// inList binds IN, whose symbol is =, and NOT IN, whose symbol is <>. As in
// PostgreSQL, the items that read no column of this level take a common type if
// they have one, and the others are compared one by one.
func (b *binder) inList(n *pg_query.A_Expr, symbol string) value {
	left, items := b.operand(n.Lexpr), lists.Map(n.Rexpr.GetList().Items, b.operand)
	readsRow := func(item operand) bool {
		return left.isRow || item.isRow ||
			b.findUse(item.values[0].Expr, func(info columnInfo) bool { return info.depth == b.scope.depth }) != nil
	}
	fixed := slices.Clone(left.values)
	var others []operand
	for _, item := range items {
		if readsRow(item) {
			others = append(others, item)
		} else {
			fixed = append(fixed, item.values[0])
		}
	}
	var list []value
	if t := overload.SharedType(typesOf(fixed)); t != nil && !left.isRow && len(fixed) > 2 {
		list = lists.Map(fixed[1:], func(v value) value { return b.toCommon("IN", v, t) })
	} else {
		others = items
	}
	isAll := symbol == "<>"
	if len(others) == 0 {
		return computed(b.compareWithList(symbol, isAll, n.Location, left.values[0], list), left.at)
	}
	compareEach := func(left operand) *expr.Expr {
		var terms []*expr.Expr
		if list != nil {
			terms = append(terms, b.compareWithList(symbol, isAll, n.Location, left.values[0], list))
		}
		for _, item := range others {
			terms = append(terms, b.compare(symbol, n.Location, left, item))
		}
		return quantify(isAll, terms)
	}
	return computed(b.shareOperand(left, compareEach), left.at)
}

func quantify(isAll bool, terms []*expr.Expr) *expr.Expr {
	if isAll {
		return expr.And(terms...)
	}
	return expr.Or(terms...)
}

// compareWithList is left op ANY, or ALL, of a list of values that have one type.
func (b *binder) compareWithList(symbol string, isAll bool, at int32, left value, list []value) *expr.Expr {
	def := b.findOperator(symbol, at, left, list[0])
	if def.Result != types.Bool {
		failAt(at, pgerror.WrongObjectType, "op ANY/ALL (array) requires operator to yield boolean")
	}
	actual, first := b.arguments(def, []value{left, list[0]})
	if actual.Comparison == function.Equal && !isAll || actual.Comparison == function.NotEqual && isAll {
		declared := b.declaredArguments(def, []value{left, list[0]})[1]
		args := append(make([]*expr.Expr, 0, len(list)+1), first[0].Expr)
		for _, item := range list {
			item = b.cast(b.cast(item, declared.Type), first[1].Type)
			args = append(args, item.Expr)
		}
		return notIf(isAll, expr.Predicate(expr.OpIn, args...))
	}
	return b.share([]value{left}, func(left []value) *expr.Expr {
		return quantify(isAll, lists.Map(list, func(item value) *expr.Expr { return b.call(def, []value{left[0], item}, at).Expr }))
	})
}
