package deparse

import (
	"strings"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/catalog/form"
	"pimento/sql/types"
)

// sqlJSON returns an SQL/JSON constructor or predicate, or nil if node is none.
func (d *deparser) sqlJSON(node *pg_query.Node, v *Value) *term {
	switch n := node.Node.(type) {
	case *pg_query.Node_JsonObjectConstructor:
		c := n.JsonObjectConstructor
		pairs := list(c.Exprs, ", ", func(pair *pg_query.Node) form.Form { return d.jsonPair(pair.GetJsonKeyValue()) })
		return newTerm(call, nil, "JSON_OBJECT(", pairs, objectOptions(c.AbsentOnNull, c.Unique), returning(c.Output, v), ")")
	case *pg_query.Node_JsonArrayConstructor:
		c := n.JsonArrayConstructor
		elements := list(c.Exprs, ", ", func(element *pg_query.Node) form.Form { return d.jsonValue(element.GetJsonValueExpr()) })
		return newTerm(call, nil, "JSON_ARRAY(", elements, arrayOptions(c.AbsentOnNull), returning(c.Output, v), ")")
	case *pg_query.Node_JsonArrayQueryConstructor:
		c := n.JsonArrayQueryConstructor
		return newTerm(call, nil, "JSON_ARRAY(", d.query(c.Query.GetSelectStmt(), outputs{}), jsonFormat(c.Format), returning(c.Output, v), ")")
	case *pg_query.Node_JsonObjectAgg:
		c := n.JsonObjectAgg
		return d.jsonAggregate(cat("JSON_OBJECTAGG(", d.jsonPair(c.Arg)), objectOptions(c.AbsentOnNull, c.Unique), c.Constructor, v)
	case *pg_query.Node_JsonArrayAgg:
		c := n.JsonArrayAgg
		return d.jsonAggregate(cat("JSON_ARRAYAGG(", d.jsonValue(c.Arg)), arrayOptions(c.AbsentOnNull), c.Constructor, v)
	case *pg_query.Node_JsonIsPredicate:
		c := n.JsonIsPredicate
		arg, kind := d.resolved(d.term(c.Expr), types.Text), strings.TrimPrefix(c.ItemType.String(), "JS_TYPE_")
		return infix(test, types.Bool, arg.operand(arg.form), " IS JSON", when(kind != "ANY", " "+kind), objectOptions(false, c.UniqueKeys))
	}
	return nil
}

func objectOptions(absentOnNull, unique bool) string {
	return when(absentOnNull, " ABSENT ON NULL") + when(unique, " WITH UNIQUE KEYS")
}

func arrayOptions(absentOnNull bool) string { return when(!absentOnNull, " NULL ON NULL") }

func jsonFormat(format *pg_query.JsonFormat) string {
	return when(format.GetFormatType() == pg_query.JsonFormatType_JS_FORMAT_JSON, " FORMAT JSON") +
		when(format.GetEncoding() == pg_query.JsonEncoding_JS_ENC_UTF8, " ENCODING UTF8")
}

// returning shows a format only where it is not the type's own.
func returning(output *pg_query.JsonOutput, v *Value) form.Form {
	return cat(" RETURNING ", typeName(v.Type, v.Mod), when(v.Type == types.JSONB, jsonFormat(output.GetReturning().GetFormat())))
}

func (d *deparser) jsonPair(n *pg_query.JsonKeyValue) form.Form {
	return cat(d.term(n.Key).form, " : ", d.jsonValue(n.Value))
}

func (d *deparser) jsonValue(n *pg_query.JsonValueExpr) form.Form {
	return cat(d.resolved(d.term(n.RawExpr), types.Text).form, jsonFormat(n.Format))
}

func (d *deparser) jsonAggregate(f form.Form, options string, n *pg_query.JsonAggConstructor, v *Value) *term {
	if len(n.AggOrder) > 0 {
		f = extend(f, " ORDER BY ", d.distinctKeys(n.AggOrder, d.ownKey))
	}
	return newTerm(call, nil, d.closeCall(extend(f, options, returning(n.Output, v)), n.AggFilter, n.Over))
}
