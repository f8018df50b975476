package catalog

import (
	"pimento/sql/expr"
	"pimento/sql/scan"
	"pimento/sql/types"
)

// OID identifies an object for as long as it exists, across renames and restarts.
type OID uint32

// Name is an object's name as a statement gives it. Database and Schema may be empty.
type Name struct{ Database, Schema, Object string }

// Table is a table's definition. It is immutable: DDL makes a new one.
type Table struct {
	// Namespace is the OID of Schema.
	OID, Namespace         OID
	Database, Schema, Name string
	// Columns holds the live columns in order. Scans and writes name them by position here.
	Columns []Column
	Indexes []Index
	// PartitionBy is nil if the table is not partitioned.
	PartitionBy *expr.Expr
	ClusterBy   []expr.ColumnID
}

// Column is a column's definition.
type Column struct {
	// ID is the column's number, from 1. It is never reused in its table.
	ID      expr.ColumnID
	Name    string
	Type    *types.Type
	Mod     int32
	NotNull bool
	// Default is nil or has the column's type and modifier.
	Default *expr.Expr
}

// Index is an index's definition.
type Index struct {
	OID             OID
	Name            string
	Columns         []expr.ColumnID
	Unique, Primary bool
}

// Position returns the place in Columns of the column with the given ID, or -1.
func (t *Table) Position(id expr.ColumnID) int {
	for i := range t.Columns {
		if t.Columns[i].ID == id {
			return i
		}
	}
	return -1
}

// PrimaryKey returns the table's primary key, or nil.
func (t *Table) PrimaryKey() *Index {
	for i := range t.Indexes {
		if t.Indexes[i].Primary {
			return &t.Indexes[i]
		}
	}
	return nil
}

// View is the catalog as one statement sees it.
type View interface {
	// Table resolves a name by the connection's database and search path. It
	// fails with PostgreSQL's error if there is no such table.
	Table(name Name) (*Table, error)
	// Contents returns a table's rows as of the start of the statement,
	// including its transaction's earlier writes.
	Contents(table *Table) (scan.Table, error)
}
