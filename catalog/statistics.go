package catalog

import (
	"pimento/catalog/form"
	"pimento/sql/expr"
)

// ColumnHints tune PostgreSQL's storage and planner. The catalogs show them, and nothing else reads them.
type ColumnHints struct {
	// Statistics is nil for the default target.
	Statistics *int32 `json:"statistics,omitempty"`
	// Storage and Compression are in pg_attribute's letters, or empty for the default.
	Storage     string `json:"storage,omitempty"`
	Compression string `json:"compression,omitempty"`
	// Options are name=value pairs.
	Options []string `json:"options,omitempty"`
}

// Statistics is what CREATE STATISTICS declares. It is a hint, for which nothing is gathered.
type Statistics struct {
	OID, Namespace        OID
	Schema, Name, Comment string
	Ownership
	StatisticsDefinition
}

// StatisticsDefinition is the part of a Statistics that its record holds as it is.
type StatisticsDefinition struct {
	Table OID `json:"table"`
	// Columns are in the order of their IDs. Expressions have no Value.
	Columns     []expr.ColumnID `json:"columns,omitempty"`
	Expressions []IndexExpr     `json:"expressions,omitempty"`
	// Kinds are in pg_statistic_ext's letters.
	Kinds string `json:"kinds"`
	// Target is nil for the default.
	Target *int32      `json:"target,omitempty"`
	Needs  []Reference `json:"needs"`
}

// StatisticsKey returns the key of a statistics object's name, which no identifier or type has.
func StatisticsKey(schema OID, name string) Key { return Key{schema, "\x00statistics\x00" + name} }

// Identity implements Object.
func (s *Statistics) Identity() (OID, Key) { return s.OID, StatisticsKey(s.Namespace, s.Name) }

// IsTemporary reports whether the object ends with its session.
func (s *Statistics) IsTemporary() bool { return IsTemporarySchema(s.Schema) }

// CommentField implements Commented.
func (s *Statistics) CommentField() *string { return &s.Comment }

// References implements Dependent.
func (s *Statistics) References() []Reference { return s.Needs }

// StatisticsOn returns the statistics objects of a table, oldest first.
func (c *Catalog) StatisticsOn(table OID) (list []*Statistics) {
	var last OID
	for _, object := range c.Dependents(table, 0) {
		if s, ok := object.(*Statistics); ok && s.Table == table && s.OID != last {
			list, last = append(list, s), s.OID
		}
	}
	return list
}

// Statistics finds a statistics object by the search path, with its database. It is nil if there is none.
func (s *Scope) Statistics(name Name) (*Statistics, Mount, error) {
	m, err := s.reach(name)
	if err != nil {
		return nil, m, err
	}
	for _, schema := range s.searched(m, name) {
		if found, ok := m.Catalog.Holder(StatisticsKey(schema.OID, name.Object)).(*Statistics); ok {
			return found, m, nil
		}
	}
	return nil, m, nil
}

// ExpressionList returns the forms of some expressions with commas between, or nil.
func ExpressionList(keys []IndexExpr) (list form.Form) {
	for i, key := range keys {
		if i > 0 {
			list = append(list, form.Piece{Text: ", "})
		}
		list = append(list, key.Form...)
	}
	return list
}
