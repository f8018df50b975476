package bind

import (
	"slices"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/sql/parse"
)

// anonymous is the name of a column that nothing else names.
const anonymous = "?column?"

// columnName returns the name of an output column that has no alias. node is bound already.
func (b *binder) columnName(node *pg_query.Node) string {
	if name := b.ownName(node); name != "" {
		return name
	}
	return fallbackName(node)
}

// ownName returns the name of the column or function that node shows, looking through casts and ELSE.
func (b *binder) ownName(node *pg_query.Node) string {
	switch n := node.GetNode().(type) {
	case *pg_query.Node_ColumnRef:
		if isStar(n.ColumnRef) {
			return parse.LastName(n.ColumnRef.Fields[:len(n.ColumnRef.Fields)-1])
		}
		return parse.LastName(n.ColumnRef.Fields)
	case *pg_query.Node_FuncCall:
		return parse.LastName(n.FuncCall.Funcname)
	case *pg_query.Node_TypeCast:
		return b.ownName(n.TypeCast.Arg)
	case *pg_query.Node_CollateClause:
		return b.ownName(n.CollateClause.Arg)
	case *pg_query.Node_CaseExpr:
		return b.ownName(n.CaseExpr.Defresult)
	case *pg_query.Node_AIndirection:
		for _, step := range slices.Backward(n.AIndirection.Indirection) {
			if name := step.GetString_(); name != nil {
				return name.Sval
			}
		}
		return b.ownName(n.AIndirection.Arg)
	case *pg_query.Node_AArrayExpr:
		return "array"
	case *pg_query.Node_RowExpr:
		return "row"
	case *pg_query.Node_GroupingFunc:
		return "grouping"
	case *pg_query.Node_CoalesceExpr:
		return "coalesce"
	case *pg_query.Node_SqlvalueFunction:
		return valueFunctions[n.SqlvalueFunction.Op].keyword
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
		return b.scalarNames[n.SubLink]
	case *pg_query.Node_AExpr:
		if n.AExpr.Kind == pg_query.A_Expr_Kind_AEXPR_NULLIF {
			return "nullif"
		}
	}
	return sqlJSONName(node)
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
	return anonymous
}
