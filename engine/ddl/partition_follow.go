package ddl

import (
	"cmp"
	"reflect"
	"slices"

	"pimento/catalog"
	"pimento/engine/lock"
	"pimento/sql/pgerror"
)

// A statement edits only the tables that it names. Each partition then follows
// the difference between its parent's old and new definitions, so that an action
// needs no code of its own to recurse. Likewise a partition's own edits are
// judged afterwards, by whether it still has all that its parent has.

// edited returns a table as the statement has it so far.
func (c *Context) edited(table *catalog.Table) *catalog.Table {
	if at := slices.IndexFunc(c.drafts, func(t *draft) bool { return t.OID == table.OID }); at >= 0 {
		return c.drafts[at].Table
	}
	return table
}

// spreadToPartitions follows the passes of all drafts.
func (c *Context) spreadToPartitions() error {
	for i := 0; i < len(c.drafts); i++ {
		if err := c.drafts[i].spread(); err != nil {
			return err
		}
	}
	for _, t := range c.drafts {
		if parent := t.mount.Catalog.Parent(t.Table); parent != nil && t.old.Bound != nil && c.doomed[t.OID] == nil {
			if err := t.checkStillFits(c.edited(parent)); err != nil {
				return err
			}
		}
	}
	return nil
}

// spread makes a table's partitions follow its edits.
func (t *draft) spread() error {
	if err := t.checkPartitioned(); err != nil || !t.IsPartitioned() || t.hasSpread {
		return err
	}
	t.hasSpread = true
	if reflect.DeepEqual(t.Columns, t.old.Columns) && reflect.DeepEqual(t.Checks, t.old.Checks) && len(t.retyped) == 0 &&
		reflect.DeepEqual(t.ForeignKeys, t.old.ForeignKeys) && slices.EqualFunc(t.Indexes, t.old.Indexes, func(a, b catalog.Index) bool { return a.OID == b.OID }) {
		return nil
	}
	partitions := t.mount.Catalog.Partitions(t.OID)
	if t.isOnly {
		return t.keepFromPartitions(partitions)
	}
	for _, table := range partitions {
		if t.doomed[table.OID] != nil {
			continue
		} else if err := t.checkIdle("ALTER TABLE", table); err != nil {
			return err
		}
		child, err := t.edit(table, max(t.mode, lock.ShareUpdateExclusive))
		if err == nil {
			child.hasSpread = false
			err = runSteps(&[]step{func() error { return child.follow(t) }, child.runPasses, child.spread})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// keepFromPartitions applies ONLY, under which a parent may change its defaults and start an index.
func (t *draft) keepFromPartitions(partitions []*catalog.Table) error {
	const hint = "Do not specify the ONLY keyword."
	for _, key := range t.ForeignKeys {
		if !slices.ContainsFunc(t.old.ForeignKeys, func(old catalog.ForeignKey) bool { return old.OID == key.OID }) {
			return wrongObject(`cannot use ONLY for foreign key on partitioned table "%s" referencing relation "%s"`, t.Name, t.mount.Catalog.Object(key.Table).(*catalog.Table).Name)
		}
	}
	if len(partitions) == 0 {
		return nil
	}
	for _, old := range t.old.Columns {
		switch at := t.Position(old.ID); {
		case at < 0:
			return invalidTable("cannot drop column from only the partitioned table when partitions exist").WithHint(hint)
		case t.Columns[at].Name != old.Name:
			return invalidTable(`inherited column "%s" must be renamed in child tables too`, old.Name)
		case t.values[old.ID] != nil:
			return invalidTable(`type of inherited column "%s" must be changed in child tables too`, old.Name)
		case old.Generated != nil && t.Columns[at].Generated == nil:
			return pgerror.New(pgerror.FeatureNotSupported, "ALTER TABLE / DROP EXPRESSION must be applied to child tables too")
		case old.NotNull && !t.Columns[at].NotNull:
			return invalidTable("cannot remove constraint from only the partitioned table when partitions exist").WithHint(hint)
		}
	}
	for _, column := range t.Columns {
		if t.old.Position(column.ID) < 0 {
			return invalidTable("column must be added to child tables too")
		}
		for _, p := range partitions {
			if column.NotNull && !p.Column(column.Name).NotNull {
				return invalidTable("constraint must be added to child tables too").
					WithDetail(`Column "%s" of relation "%s" is not already NOT NULL.`, column.Name, p.Name).WithHint(hint)
			}
		}
	}
	for _, check := range t.Checks {
		if old := checkByOID(t.old, check.OID); old == nil {
			return invalidTable("constraint must be added to child tables too")
		} else if old.Name != check.Name {
			return invalidTable(`inherited constraint "%s" must be renamed in child tables too`, old.Name)
		} else if old.NotValid != check.NotValid {
			return invalidTable("constraint must be validated on child tables too")
		}
	}
	if len(t.Checks) < len(t.old.Checks) {
		return invalidTable("cannot remove constraint from only the partitioned table when partitions exist").WithHint(hint)
	}
	for i, index := range t.Indexes {
		t.Indexes[i].Incomplete = index.Incomplete || !hasIndex(t.old, index.OID)
	}
	for _, p := range partitions { // a key that is dropped goes from them all the same
		if !slices.ContainsFunc(p.Indexes, t.hasLostIndexOver) && !slices.ContainsFunc(p.ForeignKeys, t.hasLostKeyOver) {
			continue
		}
		child, err := t.edit(p, lock.AccessExclusive)
		if err != nil {
			return err
		} else if err := child.followRemovals(t); err != nil {
			return err
		}
	}
	return nil
}

func checkByOID(table *catalog.Table, oid catalog.OID) *catalog.Check {
	if at := slices.IndexFunc(table.Checks, func(check catalog.Check) bool { return check.OID == oid }); at >= 0 {
		return &table.Checks[at]
	}
	return nil
}

func hasIndex(table *catalog.Table, oid catalog.OID) bool {
	return slices.ContainsFunc(table.Indexes, func(index catalog.Index) bool { return index.OID == oid })
}

func hasForeignKey(table *catalog.Table, oid catalog.OID) bool {
	return slices.ContainsFunc(table.ForeignKeys, func(key catalog.ForeignKey) bool { return key.OID == oid })
}

func (t *draft) hasLostIndexOver(part catalog.Index) bool {
	return part.Parent != 0 && !hasIndex(t.Table, part.Parent)
}

func (t *draft) hasLostKeyOver(part catalog.ForeignKey) bool {
	return part.Parent != 0 && !hasForeignKey(t.Table, part.Parent)
}

// follow does to a partition what the statement has done to its parent.
func (t *draft) follow(parent *draft) error {
	for _, old := range parent.old.Checks {
		switch own, now := t.Check(old.Name), checkByOID(parent.Table, old.OID); {
		case own == nil:
		case now == nil:
			t.Checks = slices.DeleteFunc(t.Checks, func(check catalog.Check) bool { return check.Name == old.Name })
		default:
			if own.NotValid = own.NotValid && now.NotValid; now.Name != old.Name {
				if err := t.renameConstraint(old.Name, now.Name); err != nil {
					return err
				}
			}
		}
	}
	return runSteps(&[]step{
		func() error { return t.followRemovals(parent) },
		func() error { return t.followColumns(parent) },
		t.runPasses,
		func() error { return t.inheritConstraints(parent.Table, parent.old) },
	})
}

// releaseDefaults clears a dropped column's default in the partitions, where it would hold on to the column's sequence.
func (t *draft) releaseDefaults(name string) error {
	for _, table := range t.mount.Catalog.Family(t.old)[1:] {
		child, err := t.edit(table, lock.AccessExclusive)
		if err != nil {
			return err
		} else if column := child.Column(name); column != nil {
			column.Default = nil
		}
	}
	return nil
}

// followRemovals takes out the columns, indexes and foreign keys that the parent has lost.
func (t *draft) followRemovals(parent *draft) (err error) {
	var gone removal
	for _, old := range parent.old.Columns {
		if own := t.Column(old.Name); err == nil && own != nil && parent.Position(old.ID) < 0 && t.old.Position(own.ID) >= 0 {
			gone.objects = append(gone.objects, t.describeColumn(own))
			err = t.removeColumn(*own, &gone)
			t.rewrites = t.rewrites || len(t.Columns) == 0
		}
	}
	for _, index := range slices.Clone(t.Indexes) {
		if err == nil && parent.hasLostIndexOver(index) {
			gone.objects = append(gone.objects, t.describeIndex(t.old, &index))
			err = t.removeIndex(index, &gone)
		}
	}
	if t.ForeignKeys = slices.DeleteFunc(t.ForeignKeys, parent.hasLostKeyOver); err != nil {
		return err
	}
	return t.permit(gone, t.cascades)
}

func (t *draft) followColumns(parent *draft) error {
	for _, cmd := range parent.retyped {
		if err := t.alterType(cmd); err != nil {
			return err
		}
	}
	var added []*catalog.Column
	for i := range parent.Columns {
		column := &parent.Columns[i]
		if at := parent.old.Position(column.ID); at >= 0 {
			if err := t.followColumn(parent, &parent.old.Columns[at], column); err != nil {
				return err
			}
			continue
		} else if column.Identity != "" {
			return invalidTable("cannot recursively add identity column to table that has child tables")
		}
		if err := t.addColumn(catalog.Column{Name: column.Name, Type: column.Type, Mod: column.Mod, Domain: column.Domain, Collation: column.Collation, Missing: column.Missing}); err != nil {
			return err
		}
		added = append(added, column)
	}
	for _, column := range added {
		own := t.Column(column.Name)
		if t.inheritValues(own, parent.Table, column); parent.values[column.ID] != nil {
			t.rewriteWith(own.ID, parent.values[column.ID])
		}
		t.rewrites = t.rewrites || own.Generated != nil
	}
	return nil
}

func (t *draft) followColumn(parent *draft, old, now *catalog.Column) error {
	own := t.Column(old.Name)
	if own.Name = now.Name; old.NotNull != now.NotNull {
		if key := t.PrimaryKey(); !now.NotNull && key != nil && slices.Contains(key.Columns, own.ID) {
			return invalidTable(`column "%s" is in a primary key`, own.Name)
		}
		own.NotNull = now.NotNull
	}
	if old.Generated != nil && now.Generated == nil {
		own.Generated = nil
	}
	// A new type has refitted each table's own default.
	isRefitted := parent.values[old.ID] != nil && reflect.DeepEqual(old.Form, now.Form) && (old.Default == nil) == (now.Default == nil)
	if old.Default != now.Default && !isRefitted && cmp.Or(old.Identity, now.Identity, own.Identity) == "" {
		own.Default, own.Form = now.Default, now.Form
	}
	return nil
}
