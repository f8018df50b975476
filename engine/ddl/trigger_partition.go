package ddl

import (
	"reflect"
	"slices"

	"pimento/catalog"
	"pimento/engine/lock"
	"pimento/sql/pgerror"
)

// Each partition has a copy of its parent's row triggers, and only those of leaves fire.

// spreadTriggers follows the passes of all drafts. It takes their row triggers down to partitions, and word of them up to parents.
func (c *Context) spreadTriggers() error {
	for i := 0; i < len(c.drafts); i++ {
		if err := c.drafts[i].announceTriggers(); err != nil {
			return err
		} else if t := c.drafts[i]; !reflect.DeepEqual(t.Triggers, t.old.Triggers) {
			if err := t.passTriggersDown(); err != nil {
				return err
			}
		}
	}
	return nil
}

// eachPartition edits the table's own partitions that stay.
func (t *draft) eachPartition(edit func(*draft) error) error {
	for _, table := range t.mount.Catalog.Partitions(t.OID) {
		if t.doomed[table.OID] != nil {
			continue
		}
		child, err := t.edit(table, lock.ShareRowExclusive)
		if err == nil && child.Bound != nil {
			err = edit(child)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (t *draft) passTriggersDown() error {
	return t.eachPartition(func(child *draft) error {
		if err := child.inheritTriggers(t.Table); err != nil {
			return err
		}
		return child.passTriggersDown()
	})
}

// displaceTriggersBelow removes the partitions' own triggers of a name, which OR REPLACE has given to one of the table's.
func (t *draft) displaceTriggersBelow(name string) error {
	return t.eachPartition(func(child *draft) error {
		if own := child.Trigger(name); own != nil && own.Parent == 0 && own.Constraint == 0 {
			child.removeTrigger(own.OID)
		}
		return child.displaceTriggersBelow(name)
	})
}

// inheritTriggers gives a partition a copy of each of its parent's row triggers, and no other copies.
func (t *draft) inheritTriggers(parent *catalog.Table) error {
	t.Triggers = slices.DeleteFunc(t.Triggers, func(own catalog.Trigger) bool {
		original := parent.TriggerByOID(own.Parent)
		return own.Parent != 0 && (original == nil || !original.Type.Has(catalog.ForEachRow))
	})
	for _, own := range t.Triggers {
		if own.Type.Has(catalog.ForEachRow) && own.OldTable+own.NewTable != "" {
			return pgerror.New(pgerror.FeatureNotSupported, `trigger "%s" prevents table "%s" from becoming a partition`, own.Name, t.Name).
				WithDetail("ROW triggers with transition tables are not supported on partitions.")
		}
	}
	for _, original := range parent.Triggers {
		if !original.Type.Has(catalog.ForEachRow) {
			continue
		} else if err := t.copyTrigger(parent, original); err != nil {
			return err
		}
	}
	return nil
}

func (t *draft) copyTrigger(parent *catalog.Table, trigger catalog.Trigger) (err error) {
	trigger.Parent, trigger.Comment = trigger.OID, ""
	if at := slices.IndexFunc(t.Triggers, func(own catalog.Trigger) bool { return own.Parent == trigger.Parent }); at >= 0 {
		own := t.Triggers[at]
		trigger.OID, trigger.Constraint, trigger.Firing, trigger.Comment = own.OID, own.Constraint, own.Firing, own.Comment
	} else if err := t.numberTrigger(&trigger, trigger.Constraint != 0); err != nil {
		return err
	}
	if other := t.Trigger(trigger.Name); other != nil && other.OID != trigger.OID {
		return t.duplicateTrigger(trigger.Name)
	}
	columns := copier{source: parent, target: t.Table}
	trigger.Columns, trigger.Form = slices.Clone(trigger.Columns), trigger.Form.WithColumns(columns.byName)
	for i, id := range trigger.Columns {
		trigger.Columns[i] = columns.byName(id)
	}
	if err := t.rebindWhen(&trigger); err != nil {
		return err
	}
	t.putTrigger(trigger)
	return nil
}

// announceTriggers tells a partition's ancestors of the row triggers that it has of its own.
func (t *draft) announceTriggers() error {
	own := t.TriggersBelow
	for _, trigger := range t.Triggers {
		if trigger.Parent == 0 && trigger.Type.Has(catalog.ForEachRow) {
			own |= trigger.Type
		}
	}
	for _, ancestor := range t.mount.Catalog.Lineage(t.Table)[1:] {
		if ancestor.TriggersBelow&own == own {
			continue
		}
		edited, err := t.edit(ancestor, lock.ShareRowExclusive)
		if err != nil {
			return err
		}
		edited.TriggersBelow |= own
	}
	return nil
}

// originalOf returns the table that has the trigger of which one of a partition's is a copy.
func (t *draft) originalOf(trigger *catalog.Trigger) *catalog.Table {
	table := t.Table
	for trigger.Parent != 0 {
		table = t.mount.Catalog.Parent(table)
		trigger = table.TriggerByOID(trigger.Parent)
	}
	return table
}
