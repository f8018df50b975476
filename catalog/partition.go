package catalog

import (
	"slices"

	"pimento/catalog/form"
	"pimento/sql/expr"
	"pimento/sql/types"
)

// Strategy is how a table is partitioned, in pg_partitioned_table's letters.
type Strategy string

// The strategies.
const (
	ByRange Strategy = "r"
	ByList  Strategy = "l"
	ByHash  Strategy = "h"
)

// String returns the word for it in messages.
func (s Strategy) String() string {
	return map[Strategy]string{ByRange: "range", ByList: "list", ByHash: "hash"}[s]
}

// PartitionKey is PARTITION BY RANGE, LIST or HASH. A table that has one holds no rows of its own.
type PartitionKey struct {
	Strategy Strategy
	Parts    []KeyPart
}

// KeyPart is a column or an expression in a PartitionKey.
type KeyPart struct {
	// Value names columns by their IDs.
	Value *expr.Expr `json:"-"`
	Form  form.Form  `json:"form"`
	// IsCall means that Form needs no parentheses around it.
	IsCall bool `json:"is_call,omitempty"`
	// Collation and OperatorClass are empty for the value's own.
	Collation     string `json:"collation,omitempty"`
	OperatorClass string `json:"operator_class,omitempty"`
}

// Column returns the column that the part is, or 0 for an expression.
func (p *KeyPart) Column() expr.ColumnID {
	if p.Value.Op == expr.OpColumn {
		return p.Value.Column
	}
	return 0
}

// Columns returns the columns that the key reads.
func (k *PartitionKey) Columns() (read expr.ColumnSet) {
	for _, part := range k.Parts {
		read = read.Union(part.Value.Columns())
	}
	return read
}

// Bound makes a table a partition, and says which of its parent's rows it holds.
type Bound struct {
	Parent    OID  `json:"parent"`
	IsDefault bool `json:"default,omitempty"`
	// From and To have a datum for each part of a range's key.
	From      []Datum `json:"from,omitempty"`
	To        []Datum `json:"to,omitempty"`
	In        []Datum `json:"in,omitempty"`
	Modulus   int32   `json:"modulus,omitempty"`
	Remainder int32   `json:"remainder,omitempty"`
}

// Datum is a value in a Bound.
type Datum struct {
	// Value is from EncodeValue, or nil for NULL.
	Value []byte `json:"value"`
	// Infinite is -1 for MINVALUE and 1 for MAXVALUE.
	Infinite int8 `json:"infinite,omitempty"`
}

// IsPartitioned reports whether the table's rows are those of its partitions.
func (t *Table) IsPartitioned() bool { return t.PartitionKey != nil }

// partitionLink leads from a table to its partitions.
const partitionLink = "partition"

// Partitions returns a table's own partitions, oldest first.
func (c *Catalog) Partitions(table OID) []*Table {
	return linked[*Table](c, Key{table, partitionLink})
}

// Parent returns the table of which one is a partition, or nil.
func (c *Catalog) Parent(table *Table) *Table {
	if table.Bound == nil {
		return nil
	}
	parent, _ := c.Object(table.Bound.Parent).(*Table)
	return parent
}

// Lineage returns a table, its parent, and so on up.
func (c *Catalog) Lineage(table *Table) (tables []*Table) {
	for ; table != nil; table = c.Parent(table) {
		tables = append(tables, table)
	}
	return tables
}

// Family returns a table and its partitions, level by level.
func (c *Catalog) Family(table *Table) []*Table {
	tables := []*Table{table}
	for i := 0; i < len(tables); i++ {
		if tables[i].IsPartitioned() {
			tables = append(tables, c.Partitions(tables[i].OID)...)
		}
	}
	return tables
}

// RoutesAlike reports whether two catalogs agree on which rows belong in a table, and on the foreign keys to them.
func (c *Catalog) RoutesAlike(other *Catalog, oid OID) bool {
	table, _ := c.Object(oid).(*Table)
	if table == nil || table.Bound == nil && !table.IsPartitioned() {
		return true
	}
	return !slices.ContainsFunc(c.Lineage(table), func(t *Table) bool {
		isSibling := func(a, b *Table) bool { return a.OID == b.OID }
		return !slices.Equal(c.Referencing(t.OID), other.Referencing(t.OID)) ||
			t.Bound != nil && t.Bound.IsDefault && !slices.EqualFunc(c.Partitions(t.Bound.Parent), other.Partitions(t.Bound.Parent), isSibling)
	}) && slices.Equal(c.Partitions(oid), other.Partitions(oid))
}

// IndexUnder returns a partition's part of an index of its parent, or nil.
func (t *Table) IndexUnder(parent OID) *Index {
	return find(t.Indexes, func(i *Index) bool { return i.Parent == parent })
}

type partitionKeyRecord struct {
	Strategy Strategy     `json:"strategy"`
	Parts    []KeyPart    `json:"parts"`
	Values   []storedExpr `json:"values"`
}

func (k *PartitionKey) record(store func(*expr.Expr) storedExpr) *partitionKeyRecord {
	if k == nil {
		return nil
	}
	r := &partitionKeyRecord{Strategy: k.Strategy, Parts: k.Parts}
	for _, part := range k.Parts {
		r.Values = append(r.Values, store(part.Value))
	}
	return r
}

func (r *partitionKeyRecord) key(load func(storedExpr) *expr.Expr) *PartitionKey {
	if r == nil {
		return nil
	}
	k := &PartitionKey{r.Strategy, slices.Clone(r.Parts)}
	for i := range min(len(k.Parts), len(r.Values)) {
		k.Parts[i].Value = load(r.Values[i])
	}
	return k
}

// keyExprs returns the values of the table's PartitionKey.
func (t *Table) keyExprs() (list []*expr.Expr) {
	if t.IsPartitioned() {
		for _, part := range t.PartitionKey.Parts {
			list = append(list, part.Value)
		}
	}
	return list
}

// ShowKeyPart returns a part of a table's key as PARTITION BY spells it.
func (s *Scope) ShowKeyPart(env *types.Env, part *KeyPart, table *Table, style form.Style) string {
	text := s.Show(env, part.Form, table, style)
	if part.IsCall || part.Column() != 0 {
		return text
	}
	return "(" + text + ")"
}
