package bind

import (
	"cmp"
	"slices"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/planner/bind/colname"
	"pimento/planner/bind/overload"
	"pimento/planner/plan"
	"pimento/sql/expr"
	"pimento/sql/function"
	"pimento/sql/function/builtin/jsonfn"
	"pimento/sql/json"
	"pimento/sql/lists"
	"pimento/sql/pgerror"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// sqlJSON binds the SQL standard's JSON constructors and its predicate.
func (b *binder) sqlJSON(node *pg_query.Node) value {
	switch n := node.Node.(type) {
	case *pg_query.Node_JsonObjectConstructor:
		c := n.JsonObjectConstructor
		var args []value
		for _, pair := range c.Exprs {
			args = append(args, b.jsonPair(pair.GetJsonKeyValue())...)
		}
		return b.jsonConstructor(jsonfn.Container{Kind: json.Object, SkipNulls: c.AbsentOnNull, UniqueKeys: c.Unique}, args, c.Output, c.Location)
	case *pg_query.Node_JsonArrayConstructor:
		c := n.JsonArrayConstructor
		args := lists.Map(c.Exprs, func(element *pg_query.Node) value { return b.jsonValue(element.GetJsonValueExpr()) })
		return b.jsonConstructor(jsonfn.Container{Kind: json.Array, SkipNulls: c.AbsentOnNull}, args, c.Output, c.Location)
	case *pg_query.Node_JsonObjectAgg:
		c, series := n.JsonObjectAgg, len(b.scope.series)
		return b.jsonAggregate(jsonfn.Container{Kind: json.Object, SkipNulls: c.AbsentOnNull, UniqueKeys: c.Unique}, b.jsonPair(c.Arg), c.Constructor, series)
	case *pg_query.Node_JsonArrayAgg:
		c, series := n.JsonArrayAgg, len(b.scope.series)
		return b.jsonAggregate(jsonfn.Container{Kind: json.Array, SkipNulls: c.AbsentOnNull}, []value{b.jsonValue(c.Arg)}, c.Constructor, series)
	case *pg_query.Node_JsonArrayQueryConstructor:
		return b.jsonArrayOfQuery(n.JsonArrayQueryConstructor)
	}
	return b.isJSON(node.GetJsonIsPredicate())
}

func (b *binder) jsonPair(n *pg_query.JsonKeyValue) []value {
	return []value{b.resolved(b.expr(n.Key)), b.jsonValue(n.Value)}
}

func (b *binder) jsonValue(n *pg_query.JsonValueExpr) value {
	return b.formatted(b.resolved(b.expr(n.RawExpr)), n.Format)
}

func hasEncoding(format *pg_query.JsonFormat) bool {
	return format.GetEncoding() > pg_query.JsonEncoding_JS_ENC_DEFAULT
}

func checkEncoding(format *pg_query.JsonFormat) {
	if format.GetEncoding() > pg_query.JsonEncoding_JS_ENC_UTF8 {
		fail(pgerror.New(pgerror.FeatureNotSupported, "unsupported JSON encoding").WithHint("Only UTF8 JSON encoding is supported.").At(format.Location))
	}
}

// formatted reads a string as JSON if it comes with FORMAT JSON.
func (b *binder) formatted(v value, format *pg_query.JsonFormat) value {
	switch {
	case format.GetFormatType() <= pg_query.JsonFormatType_JS_FORMAT_DEFAULT:
		return v
	case hasEncoding(format) && v.Type != types.Bytea:
		failAt(format.Location, pgerror.DatatypeMismatch, "JSON ENCODING clause is only allowed for bytea input type")
	case v.Type == types.JSON || v.Type == types.JSONB:
		return v
	case v.Type == types.Bytea:
		checkEncoding(format)
		v = b.recoded("convert_from", v)
	case v.Type.Category != types.CategoryString:
		failAt(format.Location, pgerror.DatatypeMismatch, "cannot use non-string types with explicit FORMAT JSON clause")
	}
	return b.cast(v, types.JSON)
}

// recoded converts between text and bytea in UTF-8.
func (b *binder) recoded(name string, v value) value {
	encoding := computed(expr.Const(types.Name, vector.StringValue("UTF8")), nowhere)
	return b.call(function.Find(name, v.Type, types.Name), []value{v, encoding}, v.at)
}

// jsonOutput returns the format in which a constructor builds, and what turns that into its RETURNING type.
func (b *binder) jsonOutput(output *pg_query.JsonOutput, args []value) (*types.Type, func(value) value) {
	t, mod, format := types.JSON, types.NoMod, output.GetReturning().GetFormat()
	switch name := output.GetTypeName(); {
	case name.GetSetof():
		failAt(nowhere, pgerror.FeatureNotSupported, "returning SETOF types is not supported in SQL/JSON functions")
	case name != nil:
		t, mod = b.typeName(name)
	case slices.Contains(typesOf(args), types.JSONB):
		t = types.JSONB
	}
	if t.Category == types.CategoryPseudo {
		failAt(nowhere, pgerror.FeatureNotSupported, "returning pseudo-types is not supported in SQL/JSON functions")
	} else if hasEncoding(format) && t != types.Bytea {
		failAt(format.Location, pgerror.FeatureNotSupported, "cannot set JSON encoding for non-bytea output types")
	}
	checkEncoding(format)
	built := types.JSON
	if t == types.JSONB && format.GetFormatType() != pg_query.JsonFormatType_JS_FORMAT_JSON {
		built = t
	}
	return built, func(v value) value {
		if t == types.Bytea {
			return b.recoded("convert_to", b.cast(v, types.Text))
		}
		return b.explicitCast(v, t, mod, nowhere)
	}
}

func (b *binder) jsonConstructor(c jsonfn.Container, args []value, output *pg_query.JsonOutput, at int32) value {
	var convert func(value) value
	c.Format, convert = b.jsonOutput(output, args)
	return convert(b.call(c.Constructor(len(args)), args, at))
}

// jsonAggregate takes how many set-returning calls the level had before args.
func (b *binder) jsonAggregate(c jsonfn.Container, args []value, n *pg_query.JsonAggConstructor, series int) value {
	var convert func(value) value
	c.Format, convert = b.jsonOutput(n.Output, args)
	filter := expr.And(b.conditions(inFilter, "FILTER", n.AggFilter)...)
	call := b.call(function.Named(c.AggregateName())[0], args, n.Location)
	syntax := &pg_query.FuncCall{AggOrder: n.AggOrder, AggFilter: n.AggFilter, Over: n.Over, Location: n.Location}
	if n.Over != nil {
		return convert(b.windowCall(syntax, call, filter, series))
	}
	return convert(b.aggregateCall(syntax, args, call.Expr, filter, series))
}

// jsonArrayOfQuery binds JSON_ARRAY(SELECT …) as a scalar subquery that aggregates the rows.
func (b *binder) jsonArrayOfQuery(n *pg_query.JsonArrayQueryConstructor) value {
	q := b.closedQuery(&pg_query.SubLink{SubLinkType: pg_query.SubLinkType_EXPR_SUBLINK, Subselect: n.Query, Location: n.Location})
	if len(q.fields) != 1 {
		failAt(n.Location, pgerror.SyntaxError, "subquery must return only one column")
	}
	element := b.formatted(q.fields[0].value, n.Format)
	format, convert := b.jsonOutput(n.Output, []value{element})
	rows := b.materialize(q.node, []field{{value: element, name: colname.Anonymous}})
	name := jsonfn.Container{Format: format, Kind: json.Array, SkipNulls: n.AbsentOnNull}.AggregateName()
	array := computed(b.newColumn(name, format), n.Location)
	q.query = query{fields: []field{{value: array, name: name}}, node: &plan.Aggregate{Input: rows.node,
		Calls: []plan.AggregateCall{{Output: array.Column, Func: function.Named(name)[0], Args: columnsOf(rows.fields)}}}}
	return convert(b.scalar(q, array))
}

var jsonItemTypes = map[pg_query.JsonValueType]string{
	pg_query.JsonValueType_JS_TYPE_ANY: "value", pg_query.JsonValueType_JS_TYPE_SCALAR: "scalar",
	pg_query.JsonValueType_JS_TYPE_ARRAY: "array", pg_query.JsonValueType_JS_TYPE_OBJECT: "object",
}

func (b *binder) isJSON(n *pg_query.JsonIsPredicate) value {
	v := b.resolved(b.expr(n.Expr))
	switch {
	case v.Type == types.Bytea:
		v = b.recoded("convert_from", v)
	case v.Type.Category == types.CategoryString:
		v = b.cast(v, types.Text)
	case v.Type != types.JSON && v.Type != types.JSONB:
		failAt(nowhere, pgerror.DatatypeMismatch, "cannot use type %s in IS JSON predicate", v.Type)
	}
	wanted := expr.Const(types.Text, vector.StringValue(jsonItemTypes[n.ItemType]))
	return computed(expr.Call(jsonfn.IsJSON, v.Expr, wanted, boolConst(n.UniqueKeys)), v.at)
}

// withJSONKeys calls a function whose last arguments are subscripts of jsonb, each text or an integer.
func (b *binder) withJSONKeys(def *function.Def, subscripts []*pg_query.A_Indices, args ...*expr.Expr) *expr.Expr {
	for _, s := range subscripts {
		if s.IsSlice {
			at := int32(nowhere)
			if bound := cmp.Or(s.Uidx, s.Lidx); bound != nil {
				at = b.expr(bound).at
			}
			failAt(at, pgerror.DatatypeMismatch, "jsonb subscript does not support slices")
		}
		key := b.expr(s.Uidx)
		switch {
		case overload.CanCast(key.Type, types.Text, function.Implicit):
			args = append(args, b.cast(key, types.Text).Expr)
		case overload.CanCast(key.Type, types.Int4, function.Implicit):
			args = append(args, b.cast(key, types.Int4).Expr)
		default:
			fail(pgerror.New(pgerror.DatatypeMismatch, "subscript type %s is not supported", key.Type).
				WithHint("jsonb subscript must be coercible to either integer or text.").At(key.at))
		}
	}
	return expr.Call(def, args...)
}
