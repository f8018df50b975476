package bind

import (
	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/catalog"
	"pimento/planner/bind/colname"
	"pimento/sql/collation"
	"pimento/sql/expr"
	"pimento/sql/pgerror"
	"pimento/sql/types"
)

// IndexKey binds an expression in an index's key. It names table's columns by their persistent IDs.
func IndexKey(env *types.Env, node *pg_query.Node, table *catalog.Table) (catalog.IndexExpr, error) {
	return storedKey(env, inIndexKey, node, table)
}

var inStatistics = &clause{name: "statistics expressions", standalone: "statistics expression"}

// StatisticsKey is IndexKey for CREATE STATISTICS.
func StatisticsKey(env *types.Env, node *pg_query.Node, table *catalog.Table) (catalog.IndexExpr, error) {
	return storedKey(env, inStatistics, node, table)
}

func storedKey(env *types.Env, place *clause, node *pg_query.Node, table *catalog.Table) (key catalog.IndexExpr, err error) {
	defer catch(&err)
	b := newTableBinder(env, table).takeNotes()
	v := b.exprIn(place, node)
	if isUntyped(v.Expr) {
		failAt(nowhere, pgerror.InvalidTableDefinition, `column "expr" has pseudo-type unknown`)
	}
	if place == inIndexKey {
		b.checkIndexable(v.Expr, "expression")
	}
	key = catalog.IndexExpr{Value: v.Expr, Form: b.formOf(node, v.Type), Name: colname.Of(node, b.scalarNames), Mod: v.mod}
	if key.Name == colname.Anonymous {
		key.Name = "expr"
	}
	if derived := b.collationOf(v.Expr).Collation; derived != nil && derived != collation.Default && isCollatable(v.Type) {
		key.Collation = derived.Name
	}
	key.IsCall = node.GetFuncCall() != nil && v.Op != expr.OpCast || node.GetCoalesceExpr() != nil || node.GetMinMaxExpr() != nil ||
		node.GetAExpr().GetKind() == pg_query.A_Expr_Kind_AEXPR_NULLIF
	return key, nil
}

// IndexPredicate is IndexKey for the WHERE of a partial index.
func IndexPredicate(env *types.Env, node *pg_query.Node, table *catalog.Table) (_ *catalog.IndexExpr, err error) {
	defer catch(&err)
	b := newTableBinder(env, table).takeNotes()
	condition := b.boolean(b.exprIn(inIndexFilter, node), "WHERE")
	b.checkIndexable(condition, "predicate")
	return &catalog.IndexExpr{Value: condition, Form: b.formOf(node, types.Bool)}, nil
}

func (b *binder) checkIndexable(e *expr.Expr, part string) {
	if !b.isImmutable(e) {
		failAt(nowhere, pgerror.InvalidObjectDefinition, "functions in index %s must be marked IMMUTABLE", part)
	}
}
