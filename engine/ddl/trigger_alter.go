package ddl

import (
	"slices"
	"strings"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/catalog"
	"pimento/engine/lock"
	"pimento/planner/bind"
	"pimento/sql/parse"
	"pimento/sql/pgerror"
)

// editTrigger locks the table of a trigger, and returns the draft's own trigger.
func (c *Context) editTrigger(table *catalog.Table, name string, mode lock.Mode) (*draft, *catalog.Trigger, error) {
	if table.Trigger(name) == nil {
		return nil, nil, noSuchTrigger(name, table.Name)
	} else if err := c.CheckOwner("relation", table); err != nil {
		return nil, nil, err
	}
	t, err := c.edit(table, mode)
	if err != nil {
		return nil, nil, err
	}
	return t, t.Trigger(name), nil
}

// findTriggerTable resolves the relation in a list of names that ends with a trigger's.
func (c *Context) findTriggerTable(parts []string) (*catalog.Table, error) {
	name, err := catalog.NameOf(parts[:len(parts)-1])
	if err != nil {
		return nil, err
	}
	return c.findRelation(name, "relation")
}

func (c *Context) dropTrigger(statement *pg_query.DropStmt) error {
	parts := parse.Names(statement.Objects[0].GetList().Items)
	name := parts[len(parts)-1]
	table, err := c.findTriggerTable(parts)
	if err != nil {
		return c.skipMissing(err, statement.MissingOk)
	} else if err := c.checkNotKeyTrigger(table, name); err != nil {
		return err
	} else if table.Trigger(name) == nil && statement.MissingOk {
		return c.skipAbsent(pgerror.New(pgerror.UndefinedObject, `trigger "%s" for relation "%s" does not exist`, name, strings.Join(parts[:len(parts)-1], ".")), true)
	}
	t, trigger, err := c.editTrigger(table, name, lock.AccessExclusive)
	if err != nil {
		return err
	}
	if trigger.Parent != 0 {
		original := c.describeTrigger(t.originalOf(trigger), name)
		return requiredBy(c.describeTrigger(table, name), original)
	}
	t.removeTrigger(trigger.OID)
	return c.save()
}

// checkNotKeyTrigger refuses to drop an internal trigger.
func (c *Context) checkNotKeyTrigger(table *catalog.Table, name string) error {
	m, err := c.Scope.Open(table.Database)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(m.Catalog.KeyTriggers(table), func(trigger catalog.KeyTrigger) bool { return trigger.Name == name }) {
		return pgerror.New(pgerror.DependentObjectsStillExist, "cannot drop %s because a constraint requires it", c.describeTrigger(table, name)).
			WithHint("You can drop the constraint instead.")
	}
	return nil
}

func (c *Context) renameTrigger(statement *pg_query.RenameStmt) error {
	table, err := c.triggerHolder(bind.TableName(statement.Relation))
	if err != nil {
		return err
	}
	t, trigger, err := c.editTrigger(table, statement.Subname, lock.AccessExclusive)
	if err != nil {
		return err
	} else if trigger.Parent != 0 {
		return pgerror.New(pgerror.FeatureNotSupported, `cannot rename trigger "%s" on table "%s"`, trigger.Name, t.Name).
			WithHint(`Rename the trigger on the partitioned table "%s" instead.`, t.mount.Catalog.Parent(table).Name)
	} else if other := t.Trigger(statement.Newname); other != nil && other != trigger {
		return t.duplicateTrigger(statement.Newname)
	}
	trigger.Name = statement.Newname
	t.putTrigger(*trigger)
	return c.save()
}

func (c *Context) commentOnTrigger(statement *pg_query.CommentStmt) error {
	parts := parse.Names(statement.Object.GetList().Items)
	table, err := c.findTriggerTable(parts)
	if err != nil {
		return err
	}
	_, trigger, err := c.editTrigger(table, parts[len(parts)-1], commentMode)
	if err != nil {
		return err
	}
	trigger.Comment = statement.Comment
	return c.save()
}

func (c *Context) describeTrigger(table *catalog.Table, name string) string {
	return "trigger " + name + " on " + c.describeRelation(table)
}

// removeTriggers takes out the table's triggers that need what on describes.
func (t *draft) removeTriggers(gone *removal, on string, needs func(*catalog.Trigger) bool) {
	for _, trigger := range slices.SortedFunc(slices.Values(t.Triggers), func(a, b catalog.Trigger) int { return int(a.OID) - int(b.OID) }) {
		if !needs(&trigger) {
			continue
		} else if t.removeTrigger(trigger.OID); trigger.Parent == 0 {
			gone.dependents = append(gone.dependents, dependent{t.describeTrigger(t.old, trigger.Name), on})
		}
	}
}

// removeTriggersNeeding takes out the triggers, of the tables that stay, that need an object which on describes.
func (c *Context) removeTriggersNeeding(gone *removal, m catalog.Mount, oid catalog.OID, on string) error {
	for _, table := range m.Catalog.Triggered(oid) {
		if c.doomed[table.OID] != nil {
			continue
		}
		t, err := c.edit(table, lock.AccessExclusive)
		if err != nil {
			return err
		}
		t.removeTriggers(&removal{}, on, func(trigger *catalog.Trigger) bool { return trigger.From == oid }) // these need no CASCADE
		t.removeTriggers(gone, on, func(trigger *catalog.Trigger) bool { return slices.Contains(trigger.Needs(), oid) })
	}
	return nil
}

// checkNotInTrigger refuses a new type for a column that a trigger names.
func (t *draft) checkNotInTrigger(column *catalog.Column) error {
	for _, trigger := range t.Triggers {
		if trigger.Uses(column.ID) {
			return pgerror.New(pgerror.FeatureNotSupported, "cannot alter type of a column used in a trigger definition").
				WithDetail(`%s depends on column "%s"`, t.describeTrigger(t.old, trigger.Name), column.Name)
		}
	}
	return nil
}
