package bind

import (
	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/catalog"
	"pimento/catalog/partition"
	"pimento/planner/plan"
	"pimento/sql/expr"
	"pimento/sql/function"
	"pimento/sql/lists"
	"pimento/sql/pgerror"
	"pimento/sql/types"
)

var inBound = &clause{name: "partition bound", standalone: "partition bound"}

// KeyPart binds an expression in PARTITION BY RANGE, LIST or HASH. It names table's columns by their persistent IDs.
func KeyPart(env *types.Env, node *pg_query.Node, table *catalog.Table) (part catalog.KeyPart, err error) {
	defer catch(&err)
	b := newTableBinder(env, table).takeNotes()
	value := b.exprIn(inPartitionKey, node).Expr
	if value.Volatility() != function.Immutable {
		failAt(nowhere, pgerror.InvalidObjectDefinition, "functions in partition key expression must be marked IMMUTABLE")
	}
	if !isUntyped(value) {
		checkedPartitionKey(value)
	}
	isCall := node.GetFuncCall() != nil || node.GetCoalesceExpr() != nil || node.GetMinMaxExpr() != nil
	return catalog.KeyPart{Value: value.Unlabelled(), Form: b.formOf(node, value.Type), IsCall: isCall}, nil
}

// BoundValue binds a value in FOR VALUES, for a part of a key that column describes.
func BoundValue(env *types.Env, node *pg_query.Node, column *catalog.Column) (_ *expr.Expr, err error) {
	defer catch(&err)
	if reference := node.GetColumnRef(); reference != nil {
		failAt(reference.Location, pgerror.FeatureNotSupported, "cannot use column reference in partition bound expression")
	}
	b := newBinder(Config{Env: env})
	v := b.exprIn(inBound, node)
	declared, mod := column.Declared()
	converted, ok := b.coerce(v, declared, mod, function.Assignment)
	if !ok {
		failAt(v.at, pgerror.DatatypeMismatch, `specified value cannot be cast to type %s for column "%s"`, declared, column.Name)
	}
	return converted.Expr, nil
}

// ownRows applies ONLY. A partitioned table has no rows of its own.
func ownRows(node plan.Node, item *fromItem) plan.Node {
	if item.isOnly && item.table.IsPartitioned() {
		return plan.Filtered(node, []*expr.Expr{expr.False})
	}
	return node
}

// tableOID returns the OID of the table that holds an item's row.
func (b *binder) tableOID(item *fromItem, own *expr.Expr) *expr.Expr {
	if !item.table.IsPartitioned() {
		return own
	}
	contents, err := b.Catalog.Contents(item.table)
	if err != nil {
		fail(located(err, nowhere))
	}
	tree := contents.(interface{ Tree() *partition.Tree }).Tree()
	return expr.Call(tree.TableOID(), lists.Map(tree.KeyColumns, func(position int) *expr.Expr { return item.fields[position].Unlabelled() })...)
}
