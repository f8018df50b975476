package bind

import (
	"cmp"
	"slices"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/catalog"
	"pimento/planner/plan"
	"pimento/sql/collation"
	"pimento/sql/expr"
	"pimento/sql/pgerror"
	"pimento/sql/types"
)

// onConflict puts an OnConflict between an INSERT's rows and its Write.
func (b *binder) onConflict(write *plan.Write, target *fromItem, n *pg_query.OnConflictClause) {
	node := &plan.OnConflict{Input: write.Input, Table: target.table, Proposed: write.Values}
	updates := n.Action == pg_query.OnConflictAction_ONCONFLICT_UPDATE
	if updates && n.Infer == nil {
		fail(pgerror.New(pgerror.SyntaxError, "ON CONFLICT DO UPDATE requires inference specification or constraint name").
			WithHint("For example, ON CONFLICT (column_name).").At(n.Location))
	}
	var excluded *fromItem
	if updates {
		fields := slices.Clone(target.fields)
		for i := range fields {
			fields[i].Expr = b.declareCollation(b.statement.Columns.Ref(node.Proposed[i]), target.table.Columns[i].Collation)
		}
		b.needToReadTarget(target, fields)
		excluded = b.addItem(&fromItem{name: "excluded", fields: b.shownRow(target, fields), table: target.shown().table,
			aliased: true, isJoin: target.through != nil}, nil, "table")
	}
	node.Arbiters = b.arbiters(target, n.Infer)
	if updates {
		b.scope.visible = []*fromItem{target.shown(), excluded}
		node.Existing, node.Update = columnsOf(target.fields), b.updatedRow(target, n.TargetList)
		node.Conditions = b.conditions(inWhere, "WHERE", n.WhereClause)
		b.scope.visible = []*fromItem{target.shown()}
	}
	if n.Infer != nil && len(node.Arbiters) == 0 {
		failAt(nowhere, pgerror.InvalidColumnReference, "there is no unique or exclusion constraint matching the ON CONFLICT specification")
	}
	node.Values = mapSlice(target.fields, func(f field) expr.ColumnID { return b.newColumn(f.name, f.Type).Column })
	node.Action, node.RowID = b.newColumn("action", types.Int2).Column, b.newColumn("rowid", types.Int8).Column
	write.Input, write.Values, write.ActionColumn, write.RowID = node, node.Values, node.Action, node.RowID
}

// arbiters returns the unique indexes that a conflict target names. Without a target that is all of them.
func (b *binder) arbiters(target *fromItem, n *pg_query.InferClause) (indexes []*catalog.Index) {
	table := target.table
	if name := n.GetConname(); name != "" {
		if !table.HasConstraint(name) {
			failAt(nowhere, pgerror.UndefinedObject, `constraint "%s" for table "%s" does not exist`, name, table.Name)
		}
		if index := table.Index(name); index != nil && index.IsConstraint() {
			b.needOf(target, catalog.Select, index.Columns...)
			return []*catalog.Index{index}
		}
		failAt(nowhere, pgerror.WrongObjectType, "constraint in ON CONFLICT clause has no associated index")
	}
	named := expr.SetOf(mapSlice(n.GetIndexElems(), func(element *pg_query.Node) expr.ColumnID {
		return b.inferredColumn(target, element.GetIndexElem(), n.Location)
	})...)
	if predicate := n.GetWhereClause(); predicate != nil {
		b.exprIn(inIndexFilter, predicate) // an index of every row suits any predicate
	}
	for i := range table.Indexes {
		index := &table.Indexes[i]
		if key := expr.SetOf(index.Columns...); index.Unique && (n == nil || key.Within(named) && named.Within(key) && hasCollations(table, index, n)) {
			indexes = append(indexes, index)
		}
	}
	return indexes
}

// hasCollations reports whether an index has each collation that a conflict target names.
func hasCollations(table *catalog.Table, index *catalog.Index, n *pg_query.InferClause) bool {
	return !slices.ContainsFunc(n.IndexElems, func(node *pg_query.Node) bool {
		element := node.GetIndexElem()
		column := table.Column(element.Name)
		if len(element.Collation) == 0 {
			return false
		} else if column == nil {
			unsupported(n.Location, "a collation on an expression in ON CONFLICT")
		}
		own := cmp.Or(column.Collation, collation.Default.Name)
		if len(index.Order) > 0 {
			own = cmp.Or(index.Order[slices.Index(index.Columns, column.ID)].Collation, own)
		}
		return findCollation(element.Collation, column.Type, n.Location).Name != own
	})
}

// inferredColumn returns the ID of the table's column that an item of a conflict target is, or 0, which no index has.
func (b *binder) inferredColumn(target *fromItem, n *pg_query.IndexElem, at int32) expr.ColumnID {
	switch {
	case n.Ordering != pg_query.SortByDir_SORTBY_DEFAULT:
		failAt(at, pgerror.InvalidColumnReference, "ASC/DESC is not allowed in ON CONFLICT clause")
	case n.NullsOrdering != pg_query.SortByNulls_SORTBY_NULLS_DEFAULT:
		failAt(at, pgerror.InvalidColumnReference, "NULLS FIRST/LAST is not allowed in ON CONFLICT clause")
	case len(n.Opclass) > 0:
		unsupported(at, "an operator class in ON CONFLICT")
	}
	node := n.Expr
	if node == nil {
		node = pg_query.MakeColumnRefNode([]*pg_query.Node{pg_query.MakeStrNode(n.Name)}, at)
	}
	v := b.exprIn(inIndexKey, node)
	if i := slices.Index(columnsOf(target.fields), v.Column); v.Op == expr.OpColumn && i >= 0 {
		return target.table.Columns[i].ID
	}
	return 0
}
