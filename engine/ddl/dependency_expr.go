package ddl

import (
	"slices"

	"pimento/catalog"
	"pimento/engine/lock"
	"pimento/engine/txn"
	"pimento/sql/expr"
)

// remove drops a sequence, and takes out what names it.
func (s *sequenceDraft) remove(gone *removal) error {
	s.dropped = true
	return s.removeNaming(gone, s.Database, s.OID, s.describe())
}

// removeOwned drops the sequences of some of a table's columns.
func (c *Context) removeOwned(gone *removal, table *catalog.Table, wanted func(catalog.Owner) bool) error {
	return c.editOwned(table, wanted, func(s *sequenceDraft) error { return s.remove(gone) })
}

// removeNaming takes out the defaults, generated columns and checks that have a
// regclass constant for a relation, which on describes, and the objects that refer to it.
func (c *Context) removeNaming(gone *removal, database string, relation catalog.OID, on string) error {
	m, err := c.Scope.Open(database)
	if err != nil {
		return err
	}
	isNamedBy := func(e *expr.Expr) bool { return slices.Contains(catalog.NamedBy(e), relation) }
	add := func(object string) { gone.dependents = append(gone.dependents, dependent{object, on}) }
	for _, domain := range m.Catalog.DomainsNaming(relation) {
		if err := c.removeFromDomain(gone, domain, on, isNamedBy); err != nil {
			return err
		}
	}
	for _, table := range m.Catalog.Naming(relation) {
		if c.doomed[table.OID] != nil {
			continue
		}
		t, err := c.edit(table, lock.AccessExclusive)
		if err != nil {
			return err
		}
		for _, column := range slices.Clone(t.Columns) {
			if isNamedBy(column.Default) {
				add("default value for " + t.describeColumn(&column))
				t.columnByID(column.ID).Default = nil
			} else if isNamedBy(column.Generated) {
				add(t.describeColumn(&column))
				if err := t.removeColumn(column, gone); err != nil {
					return err
				}
			}
		}
		for _, check := range t.Checks {
			if isNamedBy(check.Condition) {
				add(t.describeConstraint(table, check.Name))
			}
		}
		t.Checks = slices.DeleteFunc(t.Checks, func(check catalog.Check) bool { return isNamedBy(check.Condition) })
		if err := t.removeIndexesUsing(gone, on, isNamedBy); err != nil {
			return err
		}
	}
	return c.removeNeeding(gone, database, relation, 0, on)
}

// removeFromDomain takes out a domain's constraints that match, or the whole of it if its default does.
func (c *Context) removeFromDomain(gone *removal, domain *catalog.Type, on string, matches func(*expr.Expr) bool) error {
	if c.isDoomedType(domain.OID) {
		return nil
	} else if matches(domain.Value().Default) {
		gone.dependents = append(gone.dependents, dependent{c.describeType(domain.SQL), on})
		return c.removeType(gone, domain)
	}
	t, err := c.trimType(domain)
	if err != nil {
		return err
	}
	t.Body.Checks = slices.DeleteFunc(t.Body.Checks, func(check catalog.Check) bool {
		if matches(check.Condition) {
			gone.dependents = append(gone.dependents, dependent{"constraint " + check.Name, on})
		}
		return matches(check.Condition)
	})
	return nil
}

// lockNamed keeps the relations that the table's expressions name from being dropped before it commits.
func (t *draft) lockNamed() error {
	var requests []txn.Request
	for _, relation := range t.Named() {
		requests = append(requests, txn.Object(relation, lock.AccessShare))
	}
	for _, reference := range t.References() {
		requests = append(requests, txn.Object(reference.OID, lock.AccessShare))
	}
	return t.lock(t.Database, requests...)
}
