// Package schema is what storage knows of a table's definition.
package schema

import (
	"time"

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
	// Transient keeps the table out of the metastore, so it costs no sync and is gone after a restart.
	Transient bool
	// InMemory keeps the files of a Transient table in memory.
	InMemory bool
	// Site is fixed when the table is created.
	Site Site
	// TargetFileBytes is the size at which a file is closed, or 0 for the store's.
	TargetFileBytes int64
	// Tier applies if the Site has a cold one.
	Tier Tier
}

// Tier says when a table's files move to its cold tier.
type Tier struct {
	// They move once those that have not take more than WarmMaxBytes, which is checked at each Interval.
	WarmMaxBytes int64
	Interval     time.Duration
	// FileBytes is the size at which a cold file is closed.
	FileBytes int64
}

// Site is where a table that is not Transient is kept. The zero value is with the store's other tables.
type Site struct {
	// Files is the directory or the URL of its files, and MetadataDir the directory of the metastore that records them.
	Files, MetadataDir string
	// Cold is the URL of its cold tier.
	Cold string
	// Metastore names the engine of that metastore, or is "" for SQLite.
	Metastore string
}

// Column is a column's definition. Stored data names it by ID, which a table never uses twice.
type Column struct {
	ID      expr.ColumnID
	Name    string
	Type    *types.Type
	Mod     int32
	NotNull bool
	// Missing is the value in the rows that were written before the column was
	// added. It is of the column's type, and fixed while such rows may exist.
	Missing vector.Value
}

// Index is an index's definition. Stored data names it by ID, which a table
// never uses for other columns or another EqualNulls.
type Index struct {
	ID      uint32
	Name    string
	Columns []expr.ColumnID
	Unique  bool
	// EqualNulls is in how many leading columns of a unique index NULLs equal each other.
	EqualNulls int
	// Deferred leaves it to the caller to check the rows that it writes to a unique index.
	Deferred bool
}

// Position returns the place in Columns of the column with the given ID, or -1.
func (t *Table) Position(id expr.ColumnID) int {
	// IDs count up from 1, so the place is no later than that, unless the table is a projection.
	for i := min(int(id), len(t.Columns)) - 1; i >= 0 && t.Columns[i].ID >= id; i-- {
		if t.Columns[i].ID == id {
			return i
		}
	}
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

// HasIndex reports whether the table has an index with the given ID.
func (t *Table) HasIndex(id uint32) bool {
	return slices.ContainsFunc(t.Indexes, func(x Index) bool { return x.ID == id })
}

// Project returns a table of the given columns alone.
func (t *Table) Project(ids []expr.ColumnID) *Table {
	projected := &Table{}
	for _, id := range ids {
		projected.Columns = append(projected.Columns, t.Columns[t.Position(id)])
	}
	return projected
}
