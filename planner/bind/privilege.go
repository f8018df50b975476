package bind

import (
	"pimento/catalog"
	"pimento/planner/plan"
	"pimento/sql/expr"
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
}

func (b *binder) need(table *catalog.Table, privilege catalog.Privilege, columns ...expr.ColumnID) {
	b.statement.Needs = append(b.statement.Needs, plan.Need{Table: table, Role: b.checkAs, Privilege: privilege, Columns: columns})
}

// needToRead notes that fields stand for a table's columns.
func (b *binder) needToRead(table *catalog.Table, fields []field, always bool) {
	b.reads = append(b.reads, tableRead{plan.Need{Table: table, Role: b.checkAs, Privilege: catalog.Select}, columnsOf(fields[:len(table.Columns)]), always})
}

// needToInsert notes the first count columns of an INSERT's list.
func (b *binder) needToInsert(c *insertColumns, count int) {
	b.need(c.table, catalog.Insert, mapSlice(c.positions[:count], func(position int) expr.ColumnID { return c.table.Columns[position].ID })...)
}

// finishNeeds adds the SELECT privileges.
func (b *binder) finishNeeds() {
	var used expr.ColumnSet
	for _, r := range b.references {
		r.use.AddColumns(&used)
	}
	for _, read := range b.reads {
		for i, id := range read.ids {
			if used.Has(id) {
				read.Columns = append(read.Columns, read.Table.Columns[i].ID)
			}
		}
		if read.always || len(read.Columns) > 0 {
			b.statement.Needs = append(b.statement.Needs, read.Need)
		}
	}
}
