package catalog

import "cmp"

// link leads to a table from a key that many tables may share: the name of a
// constraint in a schema, or a referenced table with no name.
type link struct {
	from  Key
	table OID
}

type linkOrder struct{}

func (linkOrder) Compare(a, b link) int {
	return cmp.Or(keyOrder{}.Compare(a.from, b.from), cmp.Compare(a.table, b.table))
}

func linksOf(t *Table) (links []link) {
	add := func(parent OID, name string) { links = append(links, link{Key{parent, name}, t.OID}) }
	for _, index := range t.Indexes {
		if index.IsConstraint() {
			add(t.Namespace, index.Name)
		}
	}
	for _, check := range t.Checks {
		add(t.Namespace, check.Name)
	}
	for _, key := range t.ForeignKeys {
		add(t.Namespace, key.Name)
		add(key.Table, "")
	}
	return links
}

func (c *Catalog) linked(from Key) (tables []*Table) {
	entries := c.byLink.Iterator()
	entries.Seek(link{from: from})
	for l, table, ok := entries.Next(); ok && l.from == from; l, table, ok = entries.Next() {
		tables = append(tables, table)
	}
	return tables
}

// Referencing returns the tables that have a foreign key to a table, which may be one of them, oldest first.
func (c *Catalog) Referencing(table OID) []*Table { return c.linked(Key{Parent: table}) }

// WithConstraint returns the tables of a schema that have a constraint of a name.
func (c *Catalog) WithConstraint(schema OID, name string) []*Table {
	return c.linked(Key{schema, name})
}
