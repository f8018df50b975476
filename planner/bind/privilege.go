package bind

import (
	"slices"

	"pimento/catalog"
	"pimento/planner/plan"
	"pimento/sql/expr"
	"pimento/sql/lists"
)

// privileges collects what a statement needs. Which columns it reads is known only at the end.
type privileges struct {
	// checkAs is the owner of the view that is being bound, or 0.
	checkAs catalog.OID
	reads   []tableRead
}

// tableRead is a FROM item whose columns need SELECT if they are used.
type tableRead struct {
	plan.Need
	// ids has the statement's ID of each of the table's columns.
	ids []expr.ColumnID
	// always is set unless the item is a target, which needs no SELECT if nothing reads it.
	always bool
	// since is how many references came before the item. A view shares its columns with what it reads.
	since int
}

func (b *binder) need(table *catalog.Table, privilege catalog.Privilege, columns ...expr.ColumnID) {
	b.statement.Needs = append(b.statement.Needs, plan.Need{Table: table, Role: b.checkAs, Privilege: privilege, Columns: columns})
}

// needToRead notes that fields stand for a table's columns.
func (b *binder) needToRead(table *catalog.Table, fields []field, always bool) {
	b.reads = append(b.reads, tableRead{plan.Need{Table: table, Role: b.checkAs, Privilege: catalog.Select}, columnsOf(fields[:len(table.Columns)]), always, len(b.references)})
}

// needToReadTarget is needToRead for a row of a statement's target. Behind views, only the last of them reads it.
func (b *binder) needToReadTarget(target *fromItem, fields []field) {
	b.needToRead(target.table, fields, false)
	if p := target.through; p != nil {
		b.reads[len(b.reads)-1].Role = p.views[len(p.views)-1].CheckedRole()
	}
}

// needOf is need for some columns of a statement's target. The user needs the privilege
// on the view that the statement names, and each view's owner on what that selects from.
func (b *binder) needOf(target *fromItem, privilege catalog.Privilege, columns ...expr.ColumnID) {
	table, first := target.table, len(b.statement.Needs)
	for _, column := range columns {
		b.notes.need(catalog.RelationClass, table.OID, column)
	}
	if p := target.through; p != nil {
		for _, view := range slices.Backward(p.views) {
			b.statement.Needs = append(b.statement.Needs, plan.Need{Table: table, Role: view.CheckedRole(), Privilege: privilege, Columns: columns})
			table, columns = view, slices.DeleteFunc(view.ColumnIDs(), func(id expr.ColumnID) bool {
				return !slices.Contains(columns, view.View.BaseColumns[view.Position(id)])
			})
		}
	}
	b.need(table, privilege, columns...)
	slices.Reverse(b.statement.Needs[first:]) // an error must not name what is behind a view that the user cannot use
}

// needToInsert notes the first count columns of an INSERT's list.
func (b *binder) needToInsert(c *insertColumns, count int) {
	b.needOf(c.into, catalog.Insert, lists.Map(c.positions[:count], func(position int) expr.ColumnID { return c.table.Columns[position].ID })...)
}

// finishNeeds adds the SELECT privileges.
func (b *binder) finishNeeds() {
	var used expr.ColumnSet
	references := b.references
	for at := len(b.reads) - 1; at >= 0; at-- {
		read := &b.reads[at]
		for _, r := range references[read.since:] {
			r.use.AddColumns(&used)
		}
		references = references[:read.since]
		for i, id := range read.ids {
			if used.Has(id) {
				read.Columns = append(read.Columns, read.Table.Columns[i].ID)
			}
		}
	}
	for _, read := range b.reads {
		if read.always || len(read.Columns) > 0 {
			b.statement.Needs = append(b.statement.Needs, read.Need)
		}
	}
}
