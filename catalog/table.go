package catalog

import (
	"slices"

	"pimento/catalog/form"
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
	Ownership
	Comment string
	// System is set on a relation of pg_catalog or information_schema.
	System *SystemInfo
	// Columns holds the live columns in order. Scans and writes name them by position here.
	Columns []Column
	// LastColumn is the greatest ID that a column has had, dropped ones included.
	LastColumn expr.ColumnID
	// LastHidden is the same for the hidden columns of indexes, or 0.
	LastHidden expr.ColumnID
	Indexes    []Index
	// Checks are in the order of their names, in which they are tried.
	Checks      []Check
	ForeignKeys []ForeignKey
	// Triggers are in the order of their names, in which they fire.
	Triggers []Trigger
	// TriggersBelow has the bits of every row trigger that a partition has had of its own.
	TriggersBelow TriggerType
	// KeyFiring has those of the table's internal triggers that are not FiresOnOrigin, by OID. It is replaced, never edited.
	KeyFiring map[OID]Firing
	// PartitionBy is Cayenne's PARTITION BY (expr), which keeps the table's own files apart, or nil.
	PartitionBy *expr.Expr
	ClusterBy   []expr.ColumnID
	// PartitionForm shows PartitionBy.
	PartitionForm form.Form
	// ReplicaIdentity is a hint in pg_class's letters, or empty for the default.
	ReplicaIdentity string
	// PartitionKey is set if the table's rows are in other tables, its partitions, and Bound if it is one.
	PartitionKey *PartitionKey
	Bound        *Bound
	// Unlogged is only a hint: such a table is as durable as any.
	Unlogged bool
	OnCommit OnCommit
	// Parameters are the name=value pairs of the storage parameters, which are hints.
	Parameters []string
	// IsTransition is set if the table is only how a trigger's function sees the rows that a statement changed.
	IsTransition bool
	// Sequence is set if the table is only how a query sees a sequence.
	Sequence *Sequence
	// MembersOf is set if the table is only the Members of a type.
	MembersOf *Type
	// Dataset is set if a spicepod declares the relation. It is replaced, never edited.
	Dataset *DatasetState
	// Remote is set if the table is only how a refresh sees its source.
	Remote scan.Table
	// View is set if the table is a view.
	View *ViewDefinition
	// Aggregates are maintained on the table's rows or, for a materialized view, on those of the table that it reads. The list is replaced, never edited.
	Aggregates []MaintainedAggregate
}

// Column is a column's definition.
type Column struct {
	// ID is the column's number, from 1. It is never reused in its table.
	ID      expr.ColumnID
	Name    string
	Type    *types.Type
	Mod     int32
	NotNull bool
	// Domain is set if the column is declared with a domain or an array of one. Type and Mod are then those of its values.
	Domain *types.Type
	// Collation is a name, or empty for the default one.
	Collation string
	Comment   string
	// Default is nil or has the column's type and modifier. An identity column's is NextValue of its sequence.
	Default *expr.Expr
	// Missing is nil, or the constant that rows older than the column have in it.
	Missing *expr.Expr
	// Generated is nil, or computes the column from others of its row.
	Generated *expr.Expr
	// Form shows Default or Generated, if the column has one.
	Form     form.Form
	Identity Identity
	// DefaultOID identifies Default or Generated in pg_attrdef.
	DefaultOID OID
	// ACL holds the grants on this column alone.
	ACL   ACL
	Hints ColumnHints
}

// Identity is the kind of an identity column, in pg_attribute's letters, or empty.
type Identity string

// The kinds.
const (
	IdentityAlways    Identity = "a"
	IdentityByDefault Identity = "d"
)

// Clone returns a copy whose lists can be edited. The lists inside their items are still shared.
func (t *Table) Clone() *Table {
	c := *t
	c.Columns, c.Indexes, c.ClusterBy = slices.Clone(t.Columns), slices.Clone(t.Indexes), slices.Clone(t.ClusterBy)
	c.Checks, c.ForeignKeys = slices.Clone(t.Checks), slices.Clone(t.ForeignKeys)
	c.Triggers = slices.Clone(t.Triggers)
	return &c
}

// Column returns a column by name, or nil.
func (t *Table) Column(name string) *Column {
	return find(t.Columns, func(c *Column) bool { return c.Name == name })
}

// ColumnIDs returns the ID of each column, in order.
func (t *Table) ColumnIDs() []expr.ColumnID {
	ids := make([]expr.ColumnID, len(t.Columns))
	for i := range ids {
		ids[i] = t.Columns[i].ID
	}
	return ids
}

// lastOID returns the greatest OID of the table's defaults, indexes and constraints.
func (t *Table) lastOID() (last OID) {
	if t.View != nil {
		last = t.View.Rule
	}
	for _, column := range t.Columns {
		last = max(last, column.DefaultOID)
	}
	for _, index := range t.Indexes {
		last = max(last, index.OID, index.Constraint)
	}
	for _, check := range t.Checks {
		last = max(last, check.OID)
	}
	for _, trigger := range t.Triggers {
		last = max(last, trigger.OID, trigger.Constraint)
	}
	for _, key := range t.ForeignKeys {
		last = max(last, key.OID)
	}
	return last
}

// Position returns the place in Columns of the column with the given ID, or -1.
func (t *Table) Position(id expr.ColumnID) int {
	if i := int(id) - 1; i >= 0 && i < len(t.Columns) && t.Columns[i].ID == id { // as it is until a column is dropped
		return i
	}
	for i := range t.Columns {
		if t.Columns[i].ID == id {
			return i
		}
	}
	return -1
}

// Positions is Position for each of some columns.
func (t *Table) Positions(ids []expr.ColumnID) []int {
	positions := make([]int, len(ids))
	for i, id := range ids {
		positions[i] = t.Position(id)
	}
	return positions
}

// View is the catalog as one statement sees it.
type View interface {
	// Table resolves a name by the connection's database and search path. It
	// fails with PostgreSQL's error if there is no such table.
	Table(name Name) (*Table, error)
	// TableByOID returns a table, a view or the table of a sequence, or nil.
	TableByOID(database string, oid OID) *Table
	// Sequence returns the sequence of a name, or nil.
	Sequence(name Name) *Sequence
	// CheckSchema fails with PostgreSQL's error if a name's database or schema does not exist.
	CheckSchema(name Name) error
	// Contents returns a table's rows as of the start of the statement,
	// including its transaction's earlier writes.
	Contents(table *Table) (scan.Table, error)
}
