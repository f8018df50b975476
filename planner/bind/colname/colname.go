// Package colname names an output column that has no alias, as PostgreSQL does. It reads only parse nodes.
package colname

import (
	"slices"
	"strings"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/sql/parse"
)

// Anonymous is the name of a column that nothing else names.
const Anonymous = "?column?"

// Subqueries has the name of each scalar subquery's column, which only binding finds.
type Subqueries map[*pg_query.SubLink]string

// Of returns the name for an expression that has been bound.
func Of(node *pg_query.Node, subqueries Subqueries) string {
	if name := ownName(node, subqueries); name != "" {
		return name
	}
	return fallbackName(node)
}

// ownName returns the name of the column or function that node shows, looking through casts and ELSE.
func ownName(node *pg_query.Node, subqueries Subqueries) string {
	switch n := node.GetNode().(type) {
	case *pg_query.Node_ColumnRef:
		fields := n.ColumnRef.Fields
		if last := len(fields) - 1; fields[last].GetAStar() != nil {
			fields = fields[:last]
		}
		return parse.LastName(fields)
	case *pg_query.Node_FuncCall:
		return parse.LastName(n.FuncCall.Funcname)
	case *pg_query.Node_TypeCast:
		return ownName(n.TypeCast.Arg, subqueries)
	case *pg_query.Node_CollateClause:
		return ownName(n.CollateClause.Arg, subqueries)
	case *pg_query.Node_CaseExpr:
		return ownName(n.CaseExpr.Defresult, subqueries)
	case *pg_query.Node_AIndirection:
		for _, step := range slices.Backward(n.AIndirection.Indirection) {
			if name := step.GetString_(); name != nil {
				return name.Sval
			}
		}
		return ownName(n.AIndirection.Arg, subqueries)
	case *pg_query.Node_AArrayExpr:
		return "array"
	case *pg_query.Node_RowExpr:
		return "row"
	case *pg_query.Node_GroupingFunc:
		return "grouping"
	case *pg_query.Node_CoalesceExpr:
		return "coalesce"
	case *pg_query.Node_SqlvalueFunction:
		// Each is called SVFOP_ and its keyword, with _N if it has a precision.
		return strings.ToLower(strings.TrimSuffix(strings.TrimPrefix(n.SqlvalueFunction.Op.String(), "SVFOP_"), "_N"))
	case *pg_query.Node_MinMaxExpr:
		if n.MinMaxExpr.Op == pg_query.MinMaxOp_IS_LEAST {
			return "least"
		}
		return "greatest"
	case *pg_query.Node_SubLink:
		switch n.SubLink.SubLinkType {
		case pg_query.SubLinkType_EXISTS_SUBLINK:
			return "exists"
		case pg_query.SubLinkType_ARRAY_SUBLINK:
			return "array"
		}
		return subqueries[n.SubLink]
	case *pg_query.Node_AExpr:
		if n.AExpr.Kind == pg_query.A_Expr_Kind_AEXPR_NULLIF {
			return "nullif"
		}
	case *pg_query.Node_JsonObjectConstructor:
		return "json_object"
	case *pg_query.Node_JsonArrayConstructor, *pg_query.Node_JsonArrayQueryConstructor:
		return "json_array"
	case *pg_query.Node_JsonObjectAgg:
		return "json_objectagg"
	case *pg_query.Node_JsonArrayAgg:
		return "json_arrayagg"
	}
	return ""
}

func fallbackName(node *pg_query.Node) string {
	switch n := node.Node.(type) {
	case *pg_query.Node_TypeCast:
		return parse.LastName(n.TypeCast.TypeName.Names)
	case *pg_query.Node_CollateClause:
		return fallbackName(n.CollateClause.Arg)
	case *pg_query.Node_AIndirection:
		return fallbackName(n.AIndirection.Arg)
	case *pg_query.Node_CaseExpr:
		return "case"
	}
	return Anonymous
}
