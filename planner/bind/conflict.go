package bind

import (
	"cmp"
	"slices"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/catalog"
	"pimento/catalog/system"
	"pimento/planner/implication"
	"pimento/planner/plan"
	"pimento/sql/collation"
	"pimento/sql/expr"
	"pimento/sql/function"
	"pimento/sql/lists"
	"pimento/sql/parse"
	"pimento/sql/pgerror"
	"pimento/sql/types"
	"pimento/sql/vector"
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
	if !target.table.IsRemoteTarget() {
		node.Arbiters = b.arbiters(target, n.Infer)
	}
	if updates {
		b.scope.visible = []*fromItem{target.shown(), excluded}
		node.Existing, node.Update = columnsOf(target.fields), b.updatedRow(target, n.TargetList)
		node.Conditions = b.conditions(inWhere, "WHERE", n.WhereClause)
		b.scope.visible = []*fromItem{target.shown()}
	}
	if target.table.IsRemoteTarget() {
		write.Conflict = b.remoteConflict(node, target, n.Infer)
		return
	} else if n.Infer != nil && len(node.Arbiters) == 0 {
		failAt(nowhere, pgerror.InvalidColumnReference, "there is no unique or exclusion constraint matching the ON CONFLICT specification")
	}
	if target.table.IsView() { // its trigger takes every row
		return
	}
	node.Values = lists.Map(target.fields, func(f field) expr.ColumnID { return b.newColumn(f.name, f.Type).Column })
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
	wanted := lists.Map(n.GetIndexElems(), func(element *pg_query.Node) inferredKey { return b.inferredKey(element.GetIndexElem(), n.Location) })
	known := expr.True
	if predicate := n.GetWhereClause(); predicate != nil {
		known = b.exprIn(inIndexFilter, predicate).Expr
	}
	columns := columnsOf(target.fields)
	prover := &implication.Prover{
		SameColumn: func(known, stored expr.ColumnID) bool { return columns[table.Position(stored)] == known },
		Constant: func(e *expr.Expr) (vector.Value, bool) {
			if e.Volatility() != function.Immutable || e.Any(func(n *expr.Expr) bool { return n.Op == expr.OpParam }) {
				return vector.Value{}, false
			}
			value, err := expr.Evaluate(e, &expr.Scope{Env: b.Env})
			return value.Clone(), err == nil
		},
	}
	for i := range table.Indexes {
		index := &table.Indexes[i]
		if index.Unique && !index.Incomplete && (n == nil || hasKeys(table, index, wanted, prover) && (index.Predicate == nil || prover.Implies(known, index.Predicate.Value))) {
			indexes = append(indexes, index)
		}
	}
	return indexes
}

// inferredKey is an item of a conflict target. Its collation and class are empty if any will do.
type inferredKey struct {
	value            *expr.Expr
	collation, class string
}

// hasKeys reports whether an index's key has each of the wanted items and nothing else.
func hasKeys(table *catalog.Table, index *catalog.Index, wanted []inferredKey, prover *implication.Prover) bool {
	found := make([]bool, len(wanted))
	for place := range index.Columns {
		column, order, isWanted := table.KeyColumn(index, place), index.OrderAt(place), false
		value := cmp.Or(column.Generated, expr.Column(column.ID, column.Type))
		for i, key := range wanted {
			if prover.Same(key.value, value) {
				isWanted = true
				found[i] = found[i] || (key.collation == "" || key.collation == cmp.Or(order.Collation, column.Collation, collation.Default.Name)) &&
					(key.class == "" || system.SameOperatorFamily(key.class, order.OperatorClass, column.Type))
			}
		}
		if !isWanted {
			return false
		}
	}
	return !slices.Contains(found, false)
}

func (b *binder) inferredKey(n *pg_query.IndexElem, at int32) inferredKey {
	switch {
	case n.Ordering != pg_query.SortByDir_SORTBY_DEFAULT:
		failAt(at, pgerror.InvalidColumnReference, "ASC/DESC is not allowed in ON CONFLICT clause")
	case n.NullsOrdering != pg_query.SortByNulls_SORTBY_NULLS_DEFAULT:
		failAt(at, pgerror.InvalidColumnReference, "NULLS FIRST/LAST is not allowed in ON CONFLICT clause")
	}
	node := n.Expr
	if node == nil {
		node = pg_query.MakeColumnRefNode([]*pg_query.Node{pg_query.MakeStrNode(n.Name)}, at)
	}
	key := inferredKey{value: b.exprIn(inIndexKey, node).Expr}
	if len(n.Collation) > 0 {
		key.collation = findCollation(n.Collation, types.Text, at).Name
	}
	if len(n.Opclass) > 0 {
		key.class = parse.LastName(n.Opclass)
		if _, err := system.OperatorClass("btree", key.class, key.value.Type); pgerror.Is(err, pgerror.UndefinedObject) {
			fail(pgerror.From(err))
		}
	}
	return key
}
