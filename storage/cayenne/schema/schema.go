// Package schema is what storage knows of a table's definition.
package schema

import (
	"slices"

	"pimento/sql/expr"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// Table is a table's definition. It is immutable.
type Table struct {
	// Columns are in the order in which scans and writes give them.
	Columns []Column
	Indexes []Index
	// PartitionBy is nil or an expression over column IDs. It is evaluated
	// with default settings, in UTC.
	PartitionBy *expr.Expr
	ClusterBy   []expr.ColumnID
}

// Column is a column's definition. Stored data names it by ID.
type Column struct {
	ID      expr.ColumnID
	Name    string
	Type    *types.Type
	Mod     int32
	NotNull bool
}

// Index is an index's definition. Stored data names it by ID.
type Index struct {
	ID      uint32
	Name    string
	Columns []expr.ColumnID
	Unique  bool
}

// Position returns the place in Columns of the column with the given ID, or -1.
func (t *Table) Position(id expr.ColumnID) int {
	return slices.IndexFunc(t.Columns, func(c Column) bool { return c.ID == id })
}

// Kinds returns the layout of each column's vectors.
func (t *Table) Kinds() []vector.Kind {
	kinds := make([]vector.Kind, len(t.Columns))
	for i := range t.Columns {
		kinds[i] = t.Columns[i].Type.Kind
	}
	return kinds
}
