package ddl

import (
	"cmp"
	"slices"

	"pimento/catalog"
	"pimento/engine/lock"
)

// DropTogether drops objects of any kinds from a database, as DROP OWNED does.
// They may need each other in any order. Only what lies outside them asks for CASCADE.
func (c *Context) DropTogether(m catalog.Mount, objects []catalog.Object, cascade bool) error {
	objects = slices.SortedFunc(slices.Values(objects), byAge)
	chosen := map[catalog.Object]bool{}
	for _, object := range objects {
		chosen[object] = true
		if err := c.doomAny(m, object); err != nil {
			return err
		}
	}
	var gone removal
	for _, object := range slices.Backward(objects) { // PostgreSQL's order in messages
		if err := c.removeChosen(&gone, m, object, chosen); err != nil {
			return err
		}
	}
	if err := c.permit(gone, cascade); err != nil {
		return err
	}
	err := c.save()
	for _, object := range objects {
		if _, isSchema := object.(*catalog.Schema); isSchema && err == nil {
			err = c.Txn.Drop(m.Name, object)
		}
	}
	return err
}

func byAge(a, b catalog.Object) int {
	first, _ := a.Identity()
	second, _ := b.Identity()
	return cmp.Compare(first, second)
}

// doomAny marks an object as going, so that it holds no other back.
func (c *Context) doomAny(m catalog.Mount, object catalog.Object) error {
	switch object := object.(type) {
	case *catalog.Table:
		return c.doom(object)
	case *catalog.Type:
		c.doomedTypes = append(c.doomedTypes, object)
	case *catalog.Routine, *catalog.Statistics:
		return c.doomObject(m.Name, object)
	}
	return nil
}

// removeChosen takes out all that needs one of the chosen objects, which are doomed.
func (c *Context) removeChosen(gone *removal, m catalog.Mount, object catalog.Object, chosen map[catalog.Object]bool) error {
	named := func(name string) { gone.objects = append(gone.objects, name) }
	switch object := object.(type) {
	case *catalog.Table:
		if object.Bound != nil && c.doomed[object.Bound.Parent] != nil {
			return nil // it goes with its parent
		}
		named(c.describeRelation(object))
		return c.removeDependents(gone, object)
	case *catalog.Type:
		named(c.describeType(object.SQL))
		return c.removeType(gone, object)
	case *catalog.Extension:
		named("extension " + object.Members.Name)
		return c.removeExtension(gone, object)
	case *catalog.Sequence:
		s, err := c.editSequence(object, lock.AccessExclusive)
		if err != nil || s.Owner.Table != 0 { // it goes with its table
			return err
		}
		named(s.describe())
		return s.remove(gone)
	case *catalog.Schema:
		named("schema " + object.Name)
		children, err := c.doomContents(m, object)
		for _, child := range children {
			if err == nil && !chosen[child] {
				err = c.removeWithSchema(gone, child)
			}
		}
		return err
	}
	oid, _ := object.Identity()
	name, _ := c.removerOf(object)
	named(name)
	return c.removeNaming(gone, m.Name, oid, name)
}
