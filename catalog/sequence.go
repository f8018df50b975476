package catalog

import (
	"pimento/sql/expr"
	"pimento/sql/function"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// Sequence is a sequence's definition. It is immutable. Where the sequence
// stands is not transactional, and is kept outside the catalog.
type Sequence struct {
	// Namespace is the OID of Schema.
	OID, Namespace         OID
	Database, Schema, Name string
	Type                   *types.Type
	Comment                string
	SequenceOptions
	Ownership
}

// SequenceOptions is the part of a Sequence that its record holds as it is.
type SequenceOptions struct {
	Start     int64 `json:"start"`
	Increment int64 `json:"increment"`
	Min       int64 `json:"min"`
	Max       int64 `json:"max"`
	Cache     int64 `json:"cache"`
	Cycle     bool  `json:"cycle,omitempty"`
	// Unlogged is only a hint.
	Unlogged bool `json:"unlogged,omitempty"`
	// Counter names what holds the sequence's position, which is Initial until it
	// first moves. A restart takes a new counter, so that a rollback finds the old.
	Counter OID      `json:"counter"`
	Initial Position `json:"initial"`
	Owner   Owner    `json:"owned_by,omitzero"`
}

// Position is where a sequence stands. Unless Called, Last is still to be handed out.
type Position struct {
	Last   int64 `json:"last"`
	Called bool  `json:"called,omitempty"`
}

// Owner is the column with which a sequence is dropped. The zero value is none.
type Owner struct {
	Table  OID           `json:"table"`
	Column expr.ColumnID `json:"column"`
	// Identity means that the sequence is part of an identity column.
	Identity bool `json:"identity,omitempty"`
}

// Identity implements Object.
func (s *Sequence) Identity() (OID, Key) { return s.OID, Key{s.Namespace, s.Name} }

// AsTable returns the table that a query of the sequence reads.
func (s *Sequence) AsTable() *Table {
	return &Table{OID: s.OID, Namespace: s.Namespace, Database: s.Database, Schema: s.Schema, Name: s.Name, Sequence: s, LastColumn: 3,
		Ownership: s.Ownership, Columns: []Column{
			{ID: 1, Name: "last_value", Type: types.Int8, Mod: types.NoMod, NotNull: true},
			{ID: 2, Name: "log_cnt", Type: types.Int8, Mod: types.NoMod, NotNull: true},
			{ID: 3, Name: "is_called", Type: types.Bool, Mod: types.NoMod, NotNull: true},
		}}
}

// NextValue returns the call of nextval on a sequence, as a value of an integer type.
func NextValue(sequence OID, t *types.Type) *expr.Expr {
	call := expr.Call(function.Find("nextval", types.Regclass), expr.Const(types.Regclass, vector.ValueOf(vector.Int64, int64(sequence))))
	if t == call.Type {
		return call
	}
	return &expr.Expr{Op: expr.OpCast, Type: t, Func: function.FindCast(call.Type, t).Func, Args: []*expr.Expr{call}}
}

// Owned returns the sequences that a table's columns own, oldest first.
func (c *Catalog) Owned(table OID) []*Sequence { return linked[*Sequence](c, Key{table, ownsLink}) }

// Naming returns the tables that have a regclass constant for a relation in an expression, oldest first.
func (c *Catalog) Naming(relation OID) []*Table { return linked[*Table](c, Key{relation, namedLink}) }

// Named returns the relations that the table's expressions name.
func (t *Table) Named() (relations []OID) {
	for _, column := range t.Columns {
		relations = append(append(relations, NamedBy(column.Default)...), NamedBy(column.Generated)...)
	}
	for _, check := range t.Checks {
		relations = append(relations, NamedBy(check.Condition)...)
	}
	for _, index := range t.Indexes {
		for _, e := range index.Exprs() {
			relations = append(relations, NamedBy(e)...)
		}
	}
	return relations
}

// NamedBy returns the relations that the regclass constants in e name. e may be nil.
func NamedBy(e *expr.Expr) (relations []OID) {
	if e != nil {
		e.Any(func(n *expr.Expr) bool {
			if n.Op == expr.OpConst && n.Type == types.Regclass && !n.Value.IsNull() {
				relations = append(relations, OID(n.Value.Int()))
			} else if n.IsRoutineCall() {
				relations = append(relations, OID(n.Func.Routine))
			}
			return false
		})
	}
	return relations
}
