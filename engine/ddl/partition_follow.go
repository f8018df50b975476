package ddl

import (
	"cmp"
	"reflect"
	"slices"

	"pimento/catalog"
	"pimento/catalog/form"
	"pimento/engine/lock"
	"pimento/sql/expr"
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

func (t *draft) copierFrom(parent *catalog.Table) copier {
	return copier{source: parent, before: t.LastColumn, target: t.Table}
}

// inheritValues gives a new column what its parent's has. An identity stays with the parent, as in PostgreSQL 16.
func (t *draft) inheritValues(own *catalog.Column, parent *catalog.Table, column *catalog.Column) {
	if c := t.copierFrom(parent); column.Identity == "" {
		own.Default, own.Generated, own.Form = column.Default, c.expr(column.Generated), column.Form.WithColumns(c.id)
	}
	own.NotNull = column.NotNull
}

// inheritConstraints gives a partition the checks, indexes and foreign keys that its parent has and
// before lacks. It adopts those of its own that are the same.
func (t *draft) inheritConstraints(parent, before *catalog.Table) (err error) {
	for i := 0; i < len(parent.Checks) && err == nil; i++ {
		if check := parent.Checks[i]; checkByOID(before, check.OID) == nil {
			err = t.inheritCheck(parent, check)
		}
	}
	for i := 0; i < len(parent.Indexes) && err == nil; i++ {
		if index := &parent.Indexes[i]; !hasIndex(before, index.OID) {
			err = t.inheritIndex(parent, index)
		}
	}
	for i := 0; i < len(parent.ForeignKeys) && err == nil; i++ {
		err = t.inheritForeignKey(parent, parent.ForeignKeys[i])
	}
	return err
}

func (t *draft) isSameCheck(own *catalog.Check, parent *catalog.Table, check *catalog.Check) bool {
	return !own.NoInherit && t.Scope.Show(t.Env, own.Form, t.Table, form.Style{}) == t.Scope.Show(t.Env, check.Form, parent, form.Style{})
}

func (t *draft) inheritCheck(parent *catalog.Table, check catalog.Check) error {
	if own := t.Check(check.Name); own != nil && t.isSameCheck(own, parent, &check) {
		if own.NotValid = own.NotValid && check.NotValid; t.old == nil || t.old.Bound != nil {
			t.notify(pgerror.Notice(pgerror.SuccessfulCompletion, `merging constraint "%s" with inherited definition`, check.Name))
		}
		return nil
	}
	c := t.copierFrom(parent)
	check.Condition, check.Form, check.Comment, check.NotValid = c.expr(check.Condition), check.Form.WithColumns(c.id), "", check.NotValid && t.old != nil
	return t.addCheck(check)
}

// isSameIndex reports whether an index can be a partition's part of its parent's.
func (t *draft) isSameIndex(own *catalog.Index, parent *catalog.Table, index *catalog.Index) bool {
	wanted := t.copierFrom(parent).index(*index)
	texts := func(index catalog.Index) (list []string) {
		index.EditExprs(func(e *catalog.IndexExpr) { list = append(list, t.Scope.Show(t.Env, e.Form, t.Table, form.Style{})) })
		return list
	}
	return slices.Equal(texts(*own), texts(wanted)) && own.Unique == wanted.Unique && own.NullsNotDistinct == wanted.NullsNotDistinct && own.Method == wanted.Method &&
		slices.Equal(own.Columns, wanted.Columns) && slices.Equal(own.Include, wanted.Include) && slices.Equal(own.Order, wanted.Order)
}

func (t *draft) inheritIndex(parent *catalog.Table, index *catalog.Index) error {
	for i := range t.Indexes {
		if own := &t.Indexes[i]; own.Parent == index.OID || own.Parent == 0 && !own.Incomplete && t.isSameIndex(own, parent, index) &&
			(own.IsConstraint() || !index.IsConstraint()) {
			own.Parent = index.OID
			return nil
		}
	}
	part := t.copierFrom(parent).index(*index)
	part.Parent, part.Comment = index.OID, ""
	return t.addIndex(part, index.IsConstraint())
}

func (t *draft) inheritForeignKey(parent *catalog.Table, key catalog.ForeignKey) (err error) {
	c := t.copierFrom(parent)
	key.Parent, key.Columns, key.SetColumns, key.Comment = key.OID, c.ids(key.Columns), c.ids(key.SetColumns), ""
	if at := slices.IndexFunc(t.ForeignKeys, func(own catalog.ForeignKey) bool { return own.Parent == key.Parent }); at >= 0 {
		t.ForeignKeys[at].Deferral = key.Deferral
		return nil
	}
	for i, own := range t.ForeignKeys {
		isFree := own.Parent == 0
		if own.OID, own.Name, own.Parent, own.Comment = key.OID, key.Name, key.Parent, ""; isFree && reflect.DeepEqual(own, key) {
			t.ForeignKeys[i].Parent = key.Parent
			return nil
		}
	}
	if t.HasConstraint(key.Name) {
		key.Name = t.chooseName(t.columnNames(key.Columns), "fkey", t.isFreeForConstraint)
	}
	if key.OID, err = t.Txn.NewOID(); err != nil {
		return err
	}
	if t.ForeignKeys = append(t.ForeignKeys, key); t.old != nil {
		t.validateAfterwards(t.Table, key)
	}
	return t.lockReferencedRows(t.mount.Catalog.Object(key.Table).(*catalog.Table))
}

// checkStillFits refuses the edits of a partition that take it out of step with its parent.
func (t *draft) checkStillFits(parent *catalog.Table) error {
	for _, old := range t.old.Columns {
		at, wanted := t.Position(old.ID), parent.Column(old.Name)
		switch {
		case wanted == nil:
		case at < 0 && t.Column(old.Name) == nil:
			return invalidTable(`cannot drop inherited column "%s"`, old.Name)
		case at < 0:
		case t.Columns[at].Name != old.Name:
			return invalidTable(`cannot rename inherited column "%s"`, old.Name)
		case t.values[old.ID] != nil && parent == t.mount.Catalog.Parent(t.Table):
			return invalidTable(`cannot alter inherited column "%s"`, old.Name)
		case wanted.NotNull && !t.Columns[at].NotNull:
			return invalidTable(`column "%s" is marked NOT NULL in parent table`, old.Name)
		case wanted.Generated != nil && t.Columns[at].Generated == nil:
			return invalidTable("cannot drop generation expression from inherited column")
		}
	}
	if len(t.Columns) != len(parent.Columns) || t.LastColumn != t.old.LastColumn && parent == t.mount.Catalog.Parent(t.Table) {
		return wrongObject("cannot add column to a partition")
	}
	return t.checkKeepsConstraints(parent)
}

func (t *draft) checkKeepsConstraints(parent *catalog.Table) error {
	dropped := func(name string) error {
		return invalidTable(`cannot drop inherited constraint "%s" of relation "%s"`, name, t.Name)
	}
	for _, old := range t.old.Checks {
		switch now := checkByOID(t.Table, old.OID); {
		case parent.Check(old.Name) == nil:
		case now == nil && checkByOID(parent, t.mount.Catalog.Parent(t.Table).Check(old.Name).OID) != nil:
			return dropped(old.Name)
		case now != nil && now.Name != old.Name:
			return invalidTable(`cannot rename inherited constraint "%s"`, old.Name)
		}
	}
	for _, old := range t.old.Indexes {
		if hasIndex(t.Table, old.OID) || !hasIndex(parent, old.Parent) {
			continue
		} else if old.IsConstraint() {
			return dropped(old.Name)
		}
		table, whole := t.mount.Catalog.IndexByOID(old.Parent)
		return pgerror.New(pgerror.DependentObjectsStillExist, "cannot drop %s because %s requires it", t.describeIndex(t.old, &old), t.describeIndex(table, whole)).
			WithHint("You can drop %s instead.", t.describeIndex(table, whole))
	}
	for _, old := range t.old.ForeignKeys {
		if !hasForeignKey(t.Table, old.OID) && hasForeignKey(parent, old.Parent) {
			return dropped(old.Name)
		}
	}
	return nil
}

// byName returns the ID of the target's column that is called as one of the source's is.
func (c copier) byName(id expr.ColumnID) expr.ColumnID {
	return c.target.Column(c.source.Columns[c.source.Position(id)].Name).ID
}
