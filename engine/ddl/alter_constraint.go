package ddl

import (
	"slices"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/catalog"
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
		return pgerror.New(pgerror.DependentObjectsStillExist, "cannot drop %s because %s requires it", t.describeConstraint(t.old, cmd.Name), holder).
			WithHint("You can drop %s instead.", holder)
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
