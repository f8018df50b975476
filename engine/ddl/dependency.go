package ddl

import (
	"errors"
	"slices"
	"strings"

	"pimento/catalog"
	"pimento/engine/lock"
	"pimento/engine/txn"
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
		if c.isDoomed(object) {
			continue
		}
		name, remove := c.removerOf(object)
		own := removal{dependents: []dependent{{name, on}}}
		if slices.Contains(object.References(), catalog.Reference{Class: catalog.RowTypeClass, OID: oid}) {
			own.dependents[0] = dependent{name, "type " + c.describe(m.Catalog.Object(oid).(*catalog.Table))}
		}
		if s, ok := object.(*catalog.Statistics); ok && s.Table == oid {
			own.dependents = nil // it goes with its table's columns, unasked
		}
		if err := remove(&own); err != nil {
			return err
		}
		gone.dependents = slices.Insert(gone.dependents, at, own.dependents...)
	}
	if column != 0 {
		return nil
	}
	return c.removeTriggersNeeding(gone, m, oid, on)
}

// removerOf returns what messages call an object, and a function that dooms it and takes out all that needs it.
// Each kind of catalog.Dependent has a case.
func (c *Context) removerOf(object catalog.Object) (name string, remove func(*removal) error) {
	switch object := object.(type) {
	case *catalog.Table:
		return c.describeRelation(object), func(gone *removal) error {
			if err := c.doom(object); err != nil {
				return err
			}
			return c.removeDependents(gone, object)
		}
	case *catalog.Statistics:
		m, _ := c.Txn.MountOf(object)
		name := catalog.Name{Object: object.Name}
		if found, _, _ := c.Scope.Statistics(name); found != object {
			name.Schema = object.Schema
		}
		return "statistics object " + name.Quoted(), func(gone *removal) error { return c.removeObject(gone, m.Name, object, "") }
	case *catalog.Type:
		return c.describeType(object.SQL), func(gone *removal) error { return c.removeType(gone, object) }
	case *catalog.Routine:
		name := "function " + c.Scope.RoutineSignature(object)
		return name, func(gone *removal) error { return c.removeObject(gone, object.Database, object, name) }
	}
	return "", func(*removal) error { return pgerror.Internal("cannot drop a %T", object) }
}

type doomedObject struct {
	database string
	catalog.Object
}

// removeObject locks an object that is only a record, for save to drop, and takes out all that needs it.
func (c *Context) removeObject(gone *removal, database string, object catalog.Object, name string) error {
	oid, _ := object.Identity()
	if c.isDoomed(object) {
		return nil
	} else if err := c.doomObject(database, object); err != nil {
		return err
	}
	return c.removeNaming(gone, database, oid, name)
}

func (c *Context) doomObject(database string, object catalog.Object) error {
	oid, _ := object.Identity()
	c.doomedObjects = append(c.doomedObjects, doomedObject{database, object})
	return c.lock(database, txn.Object(oid, lock.AccessExclusive))
}

// isDoomed reports whether the statement already drops an object.
func (c *Context) isDoomed(object catalog.Object) bool {
	oid, _ := object.Identity()
	return c.doomed[oid] != nil || slices.ContainsFunc(c.doomedTypes, func(t *catalog.Type) bool { return t.OID == oid }) ||
		slices.ContainsFunc(c.doomedObjects, func(d doomedObject) bool { return d.Object == object })
}

func (c *Context) dropDoomedObjects() error {
	for _, d := range c.doomedObjects {
		if err := c.Txn.Drop(d.database, d.Object); err != nil {
			return err
		}
	}
	return nil
}

// checkRetypable refuses a new type for a column that another object refers to.
func (t *draft) checkRetypable(column *catalog.Column) error {
	for _, object := range t.mount.Catalog.Dependents(t.OID, column.ID) {
		if r, ok := object.(*catalog.Routine); ok {
			name, _ := t.removerOf(r)
			return pgerror.New(pgerror.FeatureNotSupported, "cannot alter type of a column used by a function or procedure").
				WithDetail(`%s depends on column "%s"`, name, column.Name)
		} else if view, ok := object.(*catalog.Table); ok && t.doomed[view.OID] == nil {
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
