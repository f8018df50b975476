package ddl

import (
	"reflect"
	"slices"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/catalog"
	"pimento/catalog/form"
	"pimento/planner/bind"
	"pimento/sql/pgerror"
)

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

// attachIndex is ALTER INDEX ... ATTACH PARTITION.
func (c *Context) attachIndex(table *catalog.Table, name string, cmd *pg_query.AlterTableCmd) error {
	if !table.IsPartitioned() {
		return invalidDefinition(`index "%s" is not partitioned`, name)
	}
	childName := bind.TableName(cmd.Def.GetPartitionCmd().Name)
	holder, err := c.findRelation(childName, "relation")
	if err != nil {
		return err
	} else if holder.Name == childName.Object {
		return invalidDefinition(`"%s" is not an index`, holder.Name)
	}
	parent, err := c.edit(table, indexingMode)
	if err != nil {
		return err
	}
	child, err := c.edit(holder, indexingMode)
	if err != nil {
		return err
	}
	whole, part := parent.Index(name), child.Index(childName.Object)
	refuse := func(code pgerror.Code) *pgerror.Error {
		return pgerror.New(code, `cannot attach index "%s" as a partition of index "%s"`, part.Name, whole.Name)
	}
	switch {
	case part.Parent == whole.OID:
	case child.IndexUnder(whole.OID) != nil:
		return refuse(pgerror.ObjectNotInPrerequisiteState).WithDetail(`Another index is already attached for partition "%s".`, child.Name)
	case part.Parent != 0:
		return refuse(pgerror.ObjectNotInPrerequisiteState).WithDetail(`Index "%s" is already attached to another index.`, part.Name)
	case child.Bound == nil || child.Bound.Parent != parent.OID:
		return refuse(pgerror.ObjectNotInPrerequisiteState).WithDetail(`Index "%s" is not an index on any partition of table "%s".`, part.Name, parent.Name)
	case !child.isSameIndex(part, parent.Table, whole):
		return refuse(pgerror.InvalidObjectDefinition).WithDetail("The index definitions do not match.")
	case whole.IsConstraint() && !part.IsConstraint():
		return refuse(pgerror.InvalidObjectDefinition).
			WithDetail(`The index "%s" belongs to a constraint in table "%s" but no constraint exists for index "%s".`, whole.Name, parent.Name, part.Name)
	}
	part.Parent = whole.OID
	return parent.complete(whole)
}

// complete notes that an index covers every partition, if it does now, and so on upwards.
func (t *draft) complete(index *catalog.Index) error {
	if slices.ContainsFunc(t.mount.Catalog.Partitions(t.OID), func(p *catalog.Table) bool {
		part := t.edited(p).IndexUnder(index.OID)
		return part == nil || part.Incomplete
	}) {
		return nil
	}
	if index.Incomplete = false; index.Parent == 0 {
		return nil
	}
	table, above := t.mount.Catalog.IndexByOID(index.Parent)
	parent, err := t.edit(table, indexingMode)
	if err != nil {
		return err
	}
	return parent.complete(parent.Index(above.Name))
}
