package bind

import (
	"slices"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/catalog"
	remote "pimento/catalog/source"
	"pimento/planner/bind/colname"
	"pimento/planner/plan"
	"pimento/sql/expr"
	"pimento/sql/pgerror"
)

func (b *binder) update(n *pg_query.UpdateStmt) query {
	b.with(n.WithClause)
	target := b.target(n.Relation, plan.Update)
	input, rowID := b.targetRows(target, n.FromClause, n.WhereClause)
	target.returned = plan.Update
	returning := b.returningList(n.ReturningList)
	target.returned = 0
	b.scope.sharesRows = true
	row := b.updatedRow(target, n.TargetList)
	if len(b.scope.assignedRows) > 0 {
		shared := b.extend(input)
		for _, let := range b.scope.assignedRows {
			shared.output, shared.exprs = append(shared.output, let.column), append(shared.exprs, let.value)
		}
		input = shared.node()
	}
	write := b.write(b.extend(input), target, row)
	write.Action, write.RowID, write.Repeats = plan.Update, rowID.Column, repeatsWith(n.FromClause)
	return b.returning(write, target, returning)
}

func (b *binder) delete(n *pg_query.DeleteStmt) query {
	b.with(n.WithClause)
	target := b.target(n.Relation, plan.Delete)
	b.needOf(target, catalog.Delete)
	input, rowID := b.targetRows(target, n.UsingClause, n.WhereClause)
	write := &plan.Write{Input: input, Table: target.table, Action: plan.Delete, RowID: rowID.Column, Repeats: repeatsWith(n.UsingClause)}
	target.returned = plan.Delete
	return b.returning(write, target, b.returningList(n.ReturningList))
}

func repeatsWith(joined []*pg_query.Node) plan.Repeats {
	if len(joined) > 0 {
		return plan.SkipRepeats
	}
	return plan.NoRepeats
}

// target resolves the table that a statement changes. It is not visible yet. action is 0 for MERGE.
func (b *binder) target(n *pg_query.RangeVar, action plan.Action) *fromItem {
	var item *fromItem
	if table := b.table(n); table.IsView() && !leavesToTrigger(table, action) {
		item = b.targetThrough(b.pathThrough(table, action), n.Alias)
	} else {
		item = b.tableItem(b.chooseDataset(table, true), n.Alias)
		if item.isOnly = !n.Inh; item.stored != nil {
			item.widen()
		}
		b.needToReadTarget(item, item.fields)
	}
	if item.table.Sequence != nil {
		failAt(nowhere, pgerror.WrongObjectType, `cannot change sequence "%s"`, item.table.Name)
	} else if item.table.IsMaterialized() && action == 0 {
		fail(pgerror.New(pgerror.FeatureNotSupported, `cannot execute MERGE on relation "%s"`, item.table.Name).
			WithDetail("This operation is not supported for materialized views."))
	} else if item.table.IsMaterialized() {
		failAt(nowhere, pgerror.WrongObjectType, `cannot change materialized view "%s"`, item.table.Name)
	}
	if item.table.IsTransition {
		failAt(nowhere, pgerror.FeatureNotSupported, `relation "%s" cannot be the target of a modifying statement`, item.table.Name)
	}
	item.isTarget = true
	b.notes.target(item)
	b.statement.Writes = append(b.statement.Writes, item.table)
	return item
}

// scanTarget returns the target's rows, and the column of their addresses.
func (b *binder) scanTarget(target *fromItem) (plan.Node, *expr.Expr) {
	if target.table.IsView() {
		return b.viewTargetRows(target)
	}
	node := b.scan(target)
	return ownRows(node, target), b.address(target)
}

// targetRows is scanTarget, joined with a FROM list and filtered.
func (b *binder) targetRows(target *fromItem, from []*pg_query.Node, where *pg_query.Node) (plan.Node, *expr.Expr) {
	node, rowID := b.scanTarget(target)
	node, b.scope.visible = target.through.visibleRows(node), []*fromItem{target.shown()}
	restrictToLateral(b.scope.visible, true, true)
	if current := where.GetCurrentOfExpr(); current != nil {
		return b.from(b.currentOf(current, node, target, rowID), from), rowID
	}
	return b.where(b.from(node, from), where), rowID
}

// targetPosition resolves a column that is assigned to.
func targetPosition(table *catalog.Table, n *pg_query.ResTarget) int {
	position := slices.IndexFunc(table.Columns, func(c catalog.Column) bool { return c.Name == n.Name })
	if position < 0 {
		failAt(n.Location, pgerror.UndefinedColumn, `column "%s" of relation "%s" does not exist`, n.Name, table.Name)
	}
	return position
}

// updatedRow returns the whole row that a SET list makes.
func (b *binder) updatedRow(target *fromItem, list []*pg_query.Node) []*expr.Expr {
	defer b.enter(inUpdate)()
	table, list := target.assigned(list, plan.Update)
	values := make([]value, 0, len(list))
	for _, node := range list {
		source := node.GetResTarget().Val
		if multiple := source.GetMultiAssignRef(); multiple == nil {
			values = append(values, b.exprOrDefault(source))
		} else if multiple.Colno == 1 {
			values = append(values, b.multipleValues(multiple)...)
		}
	}
	row := exprsOf(valuesOf(target.fields))
	assigned, positions := make([]*pg_query.ResTarget, len(row)), make([]int, len(list))
	for i, node := range list {
		n := node.GetResTarget()
		position := targetPosition(table, n)
		column := &table.Columns[position]
		target.updated, positions[i] = append(target.updated, column.ID), position
		if b.needOf(target, catalog.Update, column.ID); len(n.Indirection) > 0 {
			b.needOf(target, catalog.Select, column.ID) // the rest of the value is read
		}
		if row[position] = b.replaceInColumn(column, row[position], n.Indirection, b.assignToPart(values[i], column, n)); clash(assigned[position], n) {
			failAt(nowhere, pgerror.SyntaxError, `multiple assignments to same column "%s"`, column.Name)
		}
		if assigned[position] = n; values[i].Expr != nil {
			checkUpdatable(column)
		}
	}
	target.noteMask(table, positions, values, remote.Given, remote.Untouched)
	return row
}

// clash reports whether two assignments to one column, of which the earlier may be nil, cannot both be made.
func clash(earlier, later *pg_query.ResTarget) bool {
	return earlier != nil && (len(earlier.Indirection) == 0 || len(later.Indirection) == 0)
}

// multipleValues binds the right side of SET (a, b) = ….
func (b *binder) multipleValues(n *pg_query.MultiAssignRef) (values []value) {
	checkCount := func(count int, at int32) {
		if count != int(n.Ncolumns) {
			failAt(at, pgerror.SyntaxError, "number of columns does not match number of values")
		}
	}
	if row := n.Source.GetRowExpr(); row != nil {
		values = b.exprList(row.Args, b.exprOrDefault)
		checkCount(len(values), row.Location)
		return values
	}
	link := n.Source.GetSubLink()
	if link.GetSubLinkType() != pg_query.SubLinkType_EXPR_SUBLINK {
		failAt(b.exprOrDefault(n.Source).at, pgerror.FeatureNotSupported,
			"source for a multiple-column UPDATE item must be a sub-SELECT or ROW() expression")
	}
	// Each column runs its own copy of the subquery, so all copies must agree.
	for i := range n.Ncolumns {
		q := b.closedQuery(link)
		checkCount(len(q.fields), link.Location)
		v := b.scalar(q, q.fields[i].value)
		if n.Ncolumns > 1 && v.IsVolatile() {
			return b.sharedRow(q)
		}
		values = append(values, v)
	}
	return values
}

// assignedRow is a record that an UPDATE computes once for each row, ahead of its new values.
type assignedRow struct {
	column expr.ColumnID
	value  *expr.Expr
}

// sharedRow returns the columns of a subquery that must run only once for all of them.
func (b *binder) sharedRow(q closedQuery) []value {
	at := q.source.link.Location
	if !b.scope.sharesRows {
		unsupported(at, "a volatile subquery as the source of a multiple-column assignment outside UPDATE")
	}
	q.query = b.materialize(q.node, []field{{value: b.rowOf(valuesOf(q.fields), at), name: colname.Anonymous}})
	row := b.scalar(q, q.fields[0].value)
	column := b.newColumn(colname.Anonymous, row.Type)
	b.scope.assignedRows = append(b.scope.assignedRows, assignedRow{column.Column, row.Expr})
	return valuesOf(b.fieldsOf(computed(column, at)))
}

// write finishes p with the new row, and returns a Write of it that lacks only its action.
func (b *binder) write(p *projection, target *fromItem, row []*expr.Expr) *plan.Write {
	write := &plan.Write{Table: target.table, Values: make([]expr.ColumnID, len(row))}
	for i, e := range row {
		if old := target.fields[i]; e != old.Expr {
			e = p.add(old.name, e)
		}
		write.Values[i] = e.Column
	}
	if target.mask != nil {
		write.Mask = p.add("mask", target.mask).Column
	}
	write.Input = b.generate(p, target.table, write.Values).node()
	return write
}

func (b *binder) returningList(list []*pg_query.Node) []field {
	fields := slices.DeleteFunc(b.targets(inReturning, list), func(f field) bool { return f.name == "" }) // see widen
	if len(list) > 0 && len(fields) == 0 {
		failAt(list[0].GetResTarget().Location, pgerror.SyntaxError, "RETURNING must have at least one column")
	}
	for i := range fields {
		fields[i].value = b.resolved(fields[i].value)
	}
	if b.notes != nil {
		b.notes.Returned = notedFields(fields)
	}
	return fields
}

// returning computes fields over a Write, with the target's columns standing for the new row.
func (b *binder) returning(write *plan.Write, target *fromItem, fields []field) query {
	describeToTriggers(write, target)
	node := b.checkOptions(write, target)
	if len(fields) == 0 {
		return query{node: node}
	}
	newRow := make(map[expr.ColumnID]*expr.Expr, len(write.Values))
	for i, id := range write.Values {
		newRow[target.fields[i].Column] = b.statement.Columns.Ref(id)
	}
	for i := range fields {
		fields[i].Expr = fields[i].Substitute(newRow)
	}
	return b.materialize(node, fields)
}
