package ddl

import (
	"maps"
	"slices"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/catalog"
	"pimento/engine/lock"
	"pimento/sql/pgerror"
)

func (t *draft) alterAddConstraint(cmd *pg_query.AlterTableCmd) error {
	defer t.scheduleKeys()
	return t.addConstraint(tableConstraint(cmd.Def.GetConstraint()))
}

func (t *draft) dropConstraint(cmd *pg_query.AlterTableCmd) error {
	switch trigger := t.Trigger(cmd.Name); {
	case trigger != nil && trigger.Constraint != 0:
		holder := t.describeTrigger(t.old, cmd.Name)
		return requiredBy(t.describeConstraint(t.old, cmd.Name), holder)
	case !t.HasConstraint(cmd.Name):
		return t.skipAbsent(t.noSuchConstraint(cmd.Name), cmd.MissingOk)
	case t.Check(cmd.Name) != nil:
		t.Checks = slices.DeleteFunc(t.Checks, func(check catalog.Check) bool { return check.Name == cmd.Name })
		return nil
	case t.ForeignKey(cmd.Name) != nil:
		key := *t.ForeignKey(cmd.Name)
		if err := t.removeForeignKey(key); err != nil {
			return err
		}
		return t.checkIdle("ALTER TABLE", t.mount.Catalog.Object(key.Table).(*catalog.Table))
	}
	gone := removal{objects: []string{t.describeConstraint(t.old, cmd.Name)}}
	if err := t.removeIndex(*t.Index(cmd.Name), &gone); err != nil {
		return err
	}
	return t.permit(gone, cmd.Behavior == pg_query.DropBehavior_DROP_CASCADE)
}

func (t *draft) validateConstraint(cmd *pg_query.AlterTableCmd) error {
	switch {
	case !t.HasConstraint(cmd.Name):
		return t.noSuchConstraint(cmd.Name)
	case t.Check(cmd.Name) != nil:
		t.Check(cmd.Name).NotValid = false
		return nil
	case t.ForeignKey(cmd.Name) != nil:
		return t.validateForeignKey(t.ForeignKey(cmd.Name))
	}
	return pgerror.New(pgerror.WrongObjectType, `constraint "%s" of relation "%s" is not a foreign key or check constraint`, cmd.Name, t.Name)
}

func (t *draft) noSuchConstraint(name string) *pgerror.Error {
	return pgerror.New(pgerror.UndefinedObject, `constraint "%s" of relation "%s" does not exist`, name, t.Name)
}

// SetValidity marks constraints NOT VALID, or validates them.
func (c *Context) SetValidity(database string, valid map[catalog.OID]bool) error {
	m, err := c.Scope.Open(database)
	if err != nil {
		return err
	}
	for _, oid := range slices.Sorted(maps.Keys(valid)) {
		table, found := m.Catalog.TableWithConstraint(oid), false
		if table != nil {
			t, err := c.edit(table, lock.ShareUpdateExclusive)
			if err != nil {
				return err
			} else if found, err = t.setValidity(oid, valid[oid]); err != nil {
				return err
			}
		}
		if !found && !valid[oid] {
			return pgerror.Unsupported("clearing convalidated of a constraint that is not a table's foreign key or check")
		}
	}
	return c.save()
}

func (t *draft) setValidity(oid catalog.OID, valid bool) (found bool, _ error) {
	if i := slices.IndexFunc(t.Checks, func(check catalog.Check) bool { return check.OID == oid }); i >= 0 {
		t.Checks[i].NotValid = !valid
		return true, nil
	}
	i := slices.IndexFunc(t.ForeignKeys, func(key catalog.ForeignKey) bool { return key.OID == oid })
	if i < 0 {
		return false, nil
	} else if valid {
		return true, t.validateForeignKey(&t.ForeignKeys[i])
	}
	t.ForeignKeys[i].NotValid = true
	return true, nil
}
