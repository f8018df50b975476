package bind

import (
	"cmp"
	"slices"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/catalog"
	remote "pimento/catalog/source"
	"pimento/planner/plan"
	"pimento/sql/expr"
	"pimento/sql/lists"
	"pimento/sql/pgerror"
)

func (b *binder) insert(n *pg_query.InsertStmt) query {
	b.with(n.WithClause)
	target := b.target(n.Relation, plan.Insert)
	columns := newInsertColumns(target, n.Cols, n.Override)

	var input plan.Node
	var given []*expr.Expr
	switch source := n.SelectStmt.GetSelectStmt(); {
	case source == nil:
		input, given = oneRow(), b.assignRow(columns, nil)
	case isPlainValues(source):
		input, given = b.insertValues(columns, source.ValuesLists)
	default:
		q := b.untypedQuery(source)
		input, given = q.node, b.assignRow(columns, valuesOf(q.fields))
	}
	write := b.write(b.project(input), target, b.completeRow(columns, given))
	write.Action = plan.Insert
	b.scope.visible, target.isInserted = []*fromItem{target.shown()}, true
	if n.OnConflictClause != nil {
		if b.onConflict(write, target, n.OnConflictClause); write.ActionColumn != 0 {
			target.upsertAction = b.statement.Columns.Ref(write.ActionColumn)
		}
	}
	target.returned = plan.Insert
	return b.returning(write, target, b.returningList(n.ReturningList))
}

// isPlainValues reports whether each value goes straight to its column, with no common type between.
func isPlainValues(n *pg_query.SelectStmt) bool {
	return n.ValuesLists != nil && n.SortClause == nil && n.LimitCount == nil && n.LimitOffset == nil &&
		n.LockingClause == nil && n.WithClause == nil
}

// insertColumns is the column list of an INSERT.
type insertColumns struct {
	into *fromItem
	// table is into's, with the defaults of any views before it.
	table     *catalog.Table
	positions []int
	// written is nil if the statement has no list.
	written    []*pg_query.Node
	overriding pg_query.OverridingKind
	// explicit says which of the table's columns get a value other than DEFAULT in some row.
	explicit []bool
	// beyond, if set, is why a view takes no value past positions.
	beyond *pgerror.Error
}

func newInsertColumns(into *fromItem, list []*pg_query.Node, overriding pg_query.OverridingKind) *insertColumns {
	table, list := into.assigned(list, plan.Insert)
	c := &insertColumns{into: into, table: table, written: list, overriding: overriding, explicit: make([]bool, len(table.Columns))}
	for _, node := range list {
		n := node.GetResTarget()
		position := targetPosition(table, n)
		if i := slices.Index(c.positions, position); i >= 0 && clash(c.target(i), n) {
			failAt(n.Location, pgerror.DuplicateColumn, `column "%s" specified more than once`, n.Name)
		}
		c.positions = append(c.positions, position)
	}
	if len(list) == 0 && into.through != nil {
		c.positions, c.beyond = into.through.leadingPositions()
	} else if len(list) == 0 {
		for i := range table.Columns {
			c.positions = append(c.positions, i)
		}
	}
	return c
}

// target returns how the column of a value is written, or nil.
func (c *insertColumns) target(i int) *pg_query.ResTarget {
	if i >= len(c.written) {
		return nil
	}
	return c.written[i].GetResTarget()
}

// insertValues returns a VALUES list's rows, and the expression for each of its columns.
func (b *binder) insertValues(c *insertColumns, written []*pg_query.Node) (plan.Node, []*expr.Expr) {
	if len(written) == 1 {
		defer b.enter(inInsertRow)()
		return oneRow(), b.assignRow(c, b.exprList(written[0].GetList().Items, b.exprOrDefault))
	}
	defer b.enter(inValues)()
	node := &plan.Values{Rows: make([][]*expr.Expr, len(written))}
	for i, list := range written {
		row := b.exprList(list.GetList().Items, b.exprOrDefault)
		if i > 0 {
			checkRowLength(row, len(node.Rows[0]))
		}
		node.Rows[i] = lists.Map(b.assignRow(c, row), withoutAssignedModifier)
	}
	// A modifier is applied to the whole column, which is much faster than to each value.
	given := make([]*expr.Expr, len(node.Rows[0]))
	for i, e := range node.Rows[0] {
		column := &c.table.Columns[c.positions[i]]
		listed := b.newColumn(column.Name, e.Type)
		if node.Output = append(node.Output, listed.Column); c.explicit[c.positions[i]] && !c.ignores(column) {
			given[i] = b.assignToPart(computed(listed, nowhere), column, c.target(i))
			continue
		}
		// So is a default, and it must not be drawn twice.
		for _, row := range node.Rows {
			row[i] = expr.Null(e.Type)
		}
	}
	b.listMasks(c.into, node)
	return node, given
}

func withoutAssignedModifier(e *expr.Expr) *expr.Expr {
	if e.Op == expr.OpCast && len(e.Args) == 3 && e.Args[2].IsFalse() {
		return e.Args[0]
	}
	return e
}

// exprOrDefault binds DEFAULT as a value without an expression.
func (b *binder) exprOrDefault(node *pg_query.Node) value {
	if n := node.GetSetToDefault(); n != nil {
		return value{at: n.Location}
	}
	return b.expr(node)
}

// assignOrDefault converts what exprOrDefault returned for storing in a column.
func (b *binder) assignOrDefault(v value, column *catalog.Column) *expr.Expr {
	if v.Expr == nil {
		return b.defaultOf(column)
	}
	return b.assign(v, column, "expression")
}

func (b *binder) assignRow(c *insertColumns, row []value) []*expr.Expr {
	if len(row) > len(c.positions) && c.beyond != nil {
		fail(c.beyond)
	} else if len(row) > len(c.positions) {
		failAt(row[len(c.positions)].at, pgerror.SyntaxError, "INSERT has more expressions than target columns")
	}
	if len(row) < len(c.written) {
		failAt(c.written[len(row)].GetResTarget().Location, pgerror.SyntaxError, "INSERT has more target columns than expressions")
	}
	assigned := make([]*expr.Expr, len(row))
	for i, v := range row {
		assigned[i] = b.assignToPart(v, &c.table.Columns[c.positions[i]], c.target(i))
		c.explicit[c.positions[i]] = c.explicit[c.positions[i]] || v.Expr != nil
	}
	c.into.noteMask(c.table, c.positions, row, givenMark(c.overriding), remote.Defaulted)
	return assigned
}

// completeRow puts the given values in the table's order, with defaults for the rest and for nil.
func (b *binder) completeRow(c *insertColumns, given []*expr.Expr) []*expr.Expr {
	b.needToInsert(c, len(given))
	row := make([]*expr.Expr, len(c.table.Columns))
	for i, e := range given {
		position := c.positions[i]
		if steps := c.target(i).GetIndirection(); len(steps) > 0 {
			e = b.replaceInColumn(&c.table.Columns[position], cmp.Or(row[position], expr.Null(c.table.Columns[position].Type)), steps, e)
		}
		row[position] = e
	}
	for i, e := range row {
		if column := &c.table.Columns[i]; e == nil || c.ignores(column) {
			row[i] = b.defaultOf(column)
		} else if c.explicit[i] {
			c.checkInsertable(column)
		}
	}
	return row
}
