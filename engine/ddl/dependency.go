package ddl

import (
	"errors"
	"slices"
	"strings"

	"pimento/catalog"
	"pimento/sql/expr"
	"pimento/sql/pgerror"
)

// removeNeeding takes out the objects that refer to a column or, if that is 0,
// to any part of an object, which on describes. The caller has locked it.
func (c *Context) removeNeeding(gone *removal, database string, oid catalog.OID, column expr.ColumnID, on string) error {
	m, err := c.Scope.Open(database)
	if err != nil {
		return err
	}
	// PostgreSQL looks at the newest first, and so blames an object that it reaches in two ways on the nearer.
	at := len(gone.dependents)
	for _, object := range slices.Backward(m.Catalog.Dependents(oid, column)) {
		view := object.(*catalog.Table) // the only kind of catalog.Dependent
		if c.doomed[view.OID] != nil {
			continue
		} else if err := c.doom(view); err != nil {
			return err
		}
		own := removal{dependents: []dependent{{c.describeRelation(view), on}}}
		if err := c.removeDependents(&own, view); err != nil {
			return err
		}
		gone.dependents = slices.Insert(gone.dependents, at, own.dependents...)
	}
	return nil
}

// describeRelation is describe after the word for the relation's kind.
func (c *Context) describeRelation(table *catalog.Table) string {
	return table.Kind() + " " + c.describe(table)
}

// checkRetypable refuses a new type for a column that another object refers to.
func (t *draft) checkRetypable(column *catalog.Column) error {
	for _, object := range t.mount.Catalog.Dependents(t.OID, column.ID) {
		if view := object.(*catalog.Table); t.doomed[view.OID] == nil {
			return pgerror.New(pgerror.FeatureNotSupported, "cannot alter type of a column used by a view or rule").
				WithDetail(`rule _RETURN on %s depends on column "%s"`, t.describeRelation(view), column.Name)
		}
	}
	return nil
}

// checkKindToDrop fails if a relation exists and is not of the kind that DROP names.
func (c *Context) checkKindToDrop(name catalog.Name, kind string) error {
	if _, err := c.Scope.Relation(name); errors.Is(err, catalog.ErrSystemRelation) {
		return err
	}
	var actual string
	holder, _ := c.Scope.Holder(name) // the caller reports a name that cannot be resolved
	switch holder := holder.(type) {
	case *catalog.Sequence:
		actual = "sequence"
	case *catalog.Table:
		if holder.System != nil {
			return holder.CheckNotSystem()
		} else if actual = holder.Kind(); holder.Name != name.Object {
			actual = "index"
		}
	}
	if actual == "" || actual == kind {
		return nil
	}
	article := func(noun string) string {
		if noun == "index" {
			return "an index"
		}
		return "a " + noun
	}
	return pgerror.New(pgerror.WrongObjectType, `"%s" is not %s`, name.Object, article(kind)).
		WithHint("Use DROP %s to remove %s.", strings.ToUpper(actual), article(actual))
}
