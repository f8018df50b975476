package engine

import (
	"slices"

	"pimento/catalog"
	"pimento/engine/ddl"
	"pimento/planner/plan"
	"pimento/sql/expr"
	"pimento/sql/pgerror"
	"pimento/sql/vector"
)

// validityColumn is the one column of the system catalogs that a superuser may update. It is pg_constraint's.
const validityColumn = "convalidated"

// setsValidity reports whether a statement's one write is an allowed update of that column.
func (x *execution) setsValidity(statement *plan.Statement) bool {
	if len(statement.Writes) != 1 {
		return false
	}
	table := statement.Writes[0]
	if table.Namespace != catalog.PgCatalog.OID || table.Name != "pg_constraint" || !x.actor().Superuser {
		return false
	}
	return plan.Contains(statement.Root, func(n plan.Node) bool {
		write, ok := n.(*plan.Write)
		return ok && write.Action == plan.Update && slices.Equal(write.Assigned, []expr.ColumnID{table.Column(validityColumn).ID})
	})
}

// validityWriter turns such an update into changes to the constraints' definitions.
type validityWriter struct {
	*execution
	catalog *catalog.Table
	valid   map[catalog.OID]bool
}

func (w *validityWriter) Delete([]int64) error { return nil }

func (w *validityWriter) Insert(rows *vector.Batch) error {
	column := func(name string) *vector.Vector { return rows.Columns[w.catalog.Position(w.catalog.Column(name).ID)] }
	oids, flags := column("oid"), column(validityColumn)
	for row := range rows.Rows {
		valid := flags.Get(row)
		if valid.IsNull() {
			return pgerror.New(pgerror.NotNullViolation, `null value in column "%s" of relation "%s" violates not-null constraint`, validityColumn, w.catalog.Name)
		}
		w.valid[catalog.OID(oids.Get(row).Int())] = vector.As[bool](valid)
	}
	return nil
}

func (w *validityWriter) Finish() error {
	return w.runUtility(func(c *ddl.Context) error { return c.SetValidity(w.catalog.Database, w.valid) })
}
