package ddl

import (
	"slices"

	"pimento/catalog"
	"pimento/engine/lock"
	"pimento/engine/txn"
)

// referencing returns the tables that have a foreign key to a table or an ancestor, other than the excepted ones.
func (c *Context) referencing(table *catalog.Table, except func(*catalog.Table) bool) ([]*catalog.Table, error) {
	m, err := c.Scope.Open(table.Database)
	if err != nil {
		return nil, err
	}
	var children []*catalog.Table
	for _, parent := range m.Catalog.Lineage(table) {
		children = append(children, m.Catalog.Referencing(parent.OID)...)
	}
	return slices.DeleteFunc(children, except), nil
}

// removeReferencesTo takes the foreign keys to a doomed table out of the tables that stay.
func (c *Context) removeReferencesTo(table *catalog.Table, gone *removal) error {
	children, err := c.referencing(table, func(child *catalog.Table) bool { return c.doomed[child.OID] != nil })
	if err != nil {
		return err
	}
	m, err := c.Scope.Open(table.Database)
	if err != nil {
		return err
	}
	return c.removeReferencesFrom(children, gone, "table "+c.describe(table), func(key *catalog.ForeignKey) bool {
		return slices.ContainsFunc(m.Catalog.Lineage(table), func(parent *catalog.Table) bool { return parent.OID == key.Table })
	})
}

// removeReferences takes out the foreign keys, of any table, that need a part of this one, which on describes.
func (t *draft) removeReferences(gone *removal, on string, needs func(*catalog.ForeignKey) bool) error {
	return t.removeReferencesFrom(t.mount.Catalog.Referencing(t.OID), gone, on, func(key *catalog.ForeignKey) bool { return key.Table == t.OID && needs(key) })
}

// removeReferencesFrom takes the foreign keys that need what on describes out of some tables.
func (c *Context) removeReferencesFrom(tables []*catalog.Table, gone *removal, on string, needs func(*catalog.ForeignKey) bool) error {
	for _, table := range tables {
		for _, key := range table.ForeignKeys {
			if !needs(&key) || key.Parent != 0 { // a partition's copy goes with the original
				continue
			}
			holder, err := c.edit(table, lock.AccessExclusive)
			if err != nil {
				return err
			}
			if holder.ForeignKey(key.Name) != nil {
				gone.dependents = append(gone.dependents, dependent{c.describeConstraint(table, key.Name), on})
				if err := holder.removeForeignKey(key); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func (t *draft) removeForeignKey(key catalog.ForeignKey) error {
	t.ForeignKeys = slices.DeleteFunc(t.ForeignKeys, func(k catalog.ForeignKey) bool { return k.OID == key.OID })
	return t.lock(t.Database, txn.Object(key.Table, lock.AccessExclusive))
}
