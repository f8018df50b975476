package cluster

import (
	"slices"

	"pimento/catalog"
	"pimento/engine/txn"
	"pimento/planner/plan"
	"pimento/sql/expr"
	"pimento/sql/lists"
	"pimento/sql/scan"
	"pimento/sql/types"
	"pimento/storage/cayenne/schema"
)

// definition is what an executor needs of a table's.
type definition struct {
	Columns     []column
	Indexes     []schema.Index
	PartitionBy expression
	ClusterBy   []expr.ColumnID
	// Checks are given only for a table that is written. Read has the columns that the plan reads.
	Checks []expression
	Read   []expr.ColumnID
}

type column struct {
	ID      expr.ColumnID
	Name    string
	Type    uint32
	Mod     int32
	NotNull bool
	Missing expression
}

func (e *encoder) define(t *catalog.Table, root plan.Node) definition {
	d := definition{PartitionBy: e.expr(t.PartitionBy), ClusterBy: t.ClusterBy}
	for _, c := range t.Columns {
		if catalog.IsBuiltIn(c.Type) {
			d.Columns = append(d.Columns, column{c.ID, c.Name, c.Type.OID, c.Mod, c.NotNull, e.expr(c.Missing)})
		} else { // it only keeps the place of one that the plan does not read
			d.Columns = append(d.Columns, column{ID: c.ID, Type: types.Bytea.OID})
		}
	}
	for _, x := range txn.SchemaOf(t).Indexes {
		if !slices.ContainsFunc(x.Columns, func(id expr.ColumnID) bool { return t.Position(id) < 0 }) {
			d.Indexes = append(d.Indexes, x)
		}
	}
	if w, ok := root.(*plan.Write); ok && w.Table == t {
		d.Checks = lists.MapOrNil(t.Checks, func(c catalog.Check) expression { return e.expr(c.Condition) })
	}
	for _, s := range plan.Scans(root) {
		for _, at := range s.Positions {
			if s.Table == t && at != scan.RowID && !slices.Contains(d.Read, t.Columns[at].ID) {
				d.Read = append(d.Read, t.Columns[at].ID)
			}
		}
	}
	return d
}

func (d *decoder) table(def definition) *catalog.Table {
	t := &catalog.Table{PartitionBy: d.expr(def.PartitionBy), ClusterBy: def.ClusterBy}
	for _, c := range def.Columns {
		t.Columns = append(t.Columns, catalog.Column{ID: c.ID, Name: c.Name, Type: types.ByOID(c.Type), Mod: c.Mod, NotNull: c.NotNull, Missing: d.expr(c.Missing)})
	}
	t.Checks = lists.MapOrNil(def.Checks, func(condition expression) catalog.Check { return catalog.Check{Condition: d.expr(condition)} })
	return t
}

// stored returns the table as storage knows it.
func (def *definition) stored(t *catalog.Table) *schema.Table {
	s := txn.SchemaOf(t)
	s.Indexes = def.Indexes
	return s
}
