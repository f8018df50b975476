package catalog

import (
	"slices"

	"pimento/catalog/form"
	"pimento/sql/expr"
)

// Deferral says when a constraint is checked.
type Deferral struct {
	Deferrable        bool `json:"deferrable,omitempty"`
	InitiallyDeferred bool `json:"initially_deferred,omitempty"`
}

// Index is an index's definition, and that of the PRIMARY KEY or UNIQUE
// constraint that it backs, which has the same name.
type Index struct {
	OID  OID    `json:"oid"`
	Name string `json:"name"`
	// Columns has 0 in the place of each of Expressions.
	Columns     []expr.ColumnID `json:"columns"`
	Expressions []IndexExpr     `json:"expressions,omitempty"`
	// Predicate is nil unless the index is partial.
	Predicate *IndexExpr `json:"predicate,omitempty"`
	Unique    bool       `json:"unique,omitempty"`
	Primary   bool       `json:"primary,omitempty"`
	// Constraint is the constraint's OID, or 0 for an index on its own.
	Constraint OID `json:"constraint,omitempty"`
	Deferral
	NullsNotDistinct bool `json:"nulls_not_distinct,omitempty"`
	// Parent is the index of the table's parent of which this is a part, or 0.
	Parent OID `json:"parent,omitempty"`
	// Incomplete is set on an index of a partitioned table while some partition lacks its part.
	Incomplete bool `json:"incomplete,omitempty"`

	// The rest is kept as declared, and has no bearing on how a built index is stored.
	// Order is empty if all of Columns have the default, and Method is empty for btree.
	Order   []KeyOrder      `json:"order,omitempty"`
	Include []expr.ColumnID `json:"include,omitempty"`
	Method  string          `json:"method,omitempty"`
	// Parameters are name=value pairs.
	Parameters []string `json:"parameters,omitempty"`
	// Clustered and IsReplicaIdentity each mark at most one index of a table.
	Clustered         bool `json:"clustered,omitempty"`
	IsReplicaIdentity bool `json:"replica_identity,omitempty"`

	Comment           string `json:"comment,omitempty"`
	ConstraintComment string `json:"constraint_comment,omitempty"`
}

// KeyOrder is how an index is declared to order one column.
type KeyOrder struct {
	Descending bool `json:"descending,omitempty"`
	NullsFirst bool `json:"nulls_first,omitempty"`
	// Collation is empty for the column's. It decides no order, since an index only finds equal values and ranges of bytes.
	Collation string `json:"collation,omitempty"`
	// OperatorClass is empty for the type's default.
	OperatorClass string `json:"operator_class,omitempty"`
	// ClassOptions are the class's name=value pairs, with commas between.
	ClassOptions string `json:"class_options,omitempty"`
}

// IsConstraint reports whether the index backs a constraint.
func (i *Index) IsConstraint() bool { return i.Primary || i.Constraint != 0 }

// Covers reports whether the index needs a column: in its key, its expressions or its predicate, or included.
func (i *Index) Covers(column expr.ColumnID) bool {
	return slices.Contains(i.Columns, column) || slices.Contains(i.Include, column) || i.Reads(column)
}

// Check is a CHECK constraint.
type Check struct {
	OID  OID
	Name string
	// Condition names columns by their IDs. A row passes unless it is false.
	Condition *expr.Expr
	// NotValid means that rows older than the constraint may break it.
	NotValid, NoInherit bool
	// Form shows Condition.
	Form    form.Form
	Comment string
}

// ForeignKey is a FOREIGN KEY constraint. The referencing table holds it.
type ForeignKey struct {
	OID     OID             `json:"oid"`
	Name    string          `json:"name"`
	Columns []expr.ColumnID `json:"columns"`
	// Table is the referenced table, and Index its unique index on References,
	// which pair up with Columns and may be in another order than the index's.
	Table      OID             `json:"table"`
	Index      OID             `json:"index"`
	References []expr.ColumnID `json:"references"`
	MatchFull  bool            `json:"match_full,omitempty"`
	OnUpdate   Action          `json:"on_update"`
	OnDelete   Action          `json:"on_delete"`
	// SetColumns, unless empty, limits ON DELETE SET NULL or SET DEFAULT to some of Columns.
	SetColumns []expr.ColumnID `json:"set_columns,omitempty"`
	// Parent is the foreign key of the table's parent of which this is a copy, or 0.
	Parent OID `json:"parent,omitempty"`
	Deferral
	NotValid bool   `json:"not_valid,omitempty"`
	Comment  string `json:"comment,omitempty"`
}

// Action is what a change to a referenced key does, in pg_constraint's letters.
type Action string

// The actions.
const (
	NoAction   Action = "a"
	Restrict   Action = "r"
	Cascade    Action = "c"
	SetNull    Action = "n"
	SetDefault Action = "d"
)

// PrimaryKey returns the table's primary key, or nil.
func (t *Table) PrimaryKey() *Index { return find(t.Indexes, func(i *Index) bool { return i.Primary }) }

// Index returns an index by name, or nil.
func (t *Table) Index(name string) *Index {
	return find(t.Indexes, func(i *Index) bool { return i.Name == name })
}

// Check returns a CHECK constraint by name, or nil.
func (t *Table) Check(name string) *Check {
	return find(t.Checks, func(c *Check) bool { return c.Name == name })
}

// ForeignKey returns a foreign key by name, or nil.
func (t *Table) ForeignKey(name string) *ForeignKey {
	return find(t.ForeignKeys, func(k *ForeignKey) bool { return k.Name == name })
}

// HasConstraint reports whether a constraint of any kind has a name.
func (t *Table) HasConstraint(name string) bool {
	index := t.Index(name)
	return index != nil && index.IsConstraint() || t.Check(name) != nil || t.ForeignKey(name) != nil
}

func find[T any](list []T, match func(*T) bool) *T {
	for i := range list {
		if match(&list[i]) {
			return &list[i]
		}
	}
	return nil
}
