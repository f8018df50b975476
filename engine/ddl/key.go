package ddl

import (
	"cmp"
	"slices"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/catalog"
	"pimento/sql/parse"
	"pimento/sql/pgerror"
)

func (c constraint) isPrimary() bool { return c.Contype == pg_query.ConstrType_CONSTR_PRIMARY }

// declareKey takes a PRIMARY KEY or UNIQUE constraint. scheduleKeys must follow.
func (t *draft) declareKey(c constraint) error {
	if err := checkTablespace(c.Indexspace); err != nil {
		return err
	}
	switch {
	case c.Indexname != "" && t.old == nil:
		return pgerror.New(pgerror.FeatureNotSupported, "cannot use an existing index in CREATE TABLE").At(c.Location)
	case c.Indexname != "" && t.IsPartitioned():
		return pgerror.New(pgerror.FeatureNotSupported, "ALTER TABLE / ADD CONSTRAINT USING INDEX is not supported on partitioned tables")
	case c.Indexname != "":
		t.during(passAdoptIndex, func() error { return t.adoptIndex(c) })
		return nil
	case c.isPrimary() && slices.ContainsFunc(t.keys, constraint.isPrimary):
		return t.secondPrimaryKey().At(c.Location)
	}
	t.keys = append(t.keys, c)
	return nil
}

func (t *draft) secondPrimaryKey() *pgerror.Error {
	return pgerror.New(pgerror.InvalidTableDefinition, `multiple primary keys for table "%s" are not allowed`, t.Name)
}

// scheduleKeys ends the keys of a CREATE TABLE or of one action. The primary
// key comes first, and keys that are alike share one index.
func (t *draft) scheduleKeys() {
	keys := t.keys
	t.keys = nil
	if i := slices.IndexFunc(keys, constraint.isPrimary); i > 0 {
		keys = slices.Concat(keys[i:i+1], keys[:i], keys[i+1:])
	}
	for i, key := range keys {
		if slices.ContainsFunc(keys[:i], key.isLike) {
			continue
		}
		name := key.Conname
		for _, later := range keys[i+1:] {
			if key.isLike(later) {
				name = cmp.Or(name, later.Conname)
			}
		}
		t.during(passAddIndex, func() error { return t.addKey(key, name) })
	}
}

func (c constraint) isLike(other constraint) bool {
	return slices.Equal(c.columns, other.columns) && slices.Equal(parse.Names(c.Including), parse.Names(other.Including)) &&
		c.NullsNotDistinct == other.NullsNotDistinct && c.deferral == other.deferral
}

func (t *draft) addKey(key constraint, name string) error {
	index := catalog.Index{Name: name, Unique: true, Primary: key.isPrimary(), Deferral: key.deferral, NullsNotDistinct: key.NullsNotDistinct}
	for i, name := range slices.Concat(key.columns, parse.Names(key.Including)) {
		switch column := t.Column(name); {
		case i < len(key.columns) && slices.Contains(key.columns[:i], name):
			kind := "unique"
			if index.Primary {
				kind = "primary key"
			}
			return pgerror.New(pgerror.DuplicateColumn, `column "%s" appears twice in %s constraint`, name, kind).At(key.Location)
		case slices.Contains(systemColumns, name):
			return systemColumnInIndex()
		case column == nil && t.old == nil:
			return notInKey(name).At(key.Location)
		case column == nil && index.Primary && i < len(key.columns):
			return t.noSuchColumn(name)
		case column == nil:
			return notInKey(name)
		case i < len(key.columns):
			index.Columns = append(index.Columns, column.ID)
		default:
			index.Include = append(index.Include, column.ID)
		}
	}
	if err := setIndexParameters(&index, key.Options); err != nil {
		return err
	}
	return t.addIndex(index, true)
}

func notInKey(column string) *pgerror.Error {
	return pgerror.New(pgerror.UndefinedColumn, `column "%s" named in key does not exist`, column)
}

// constrain makes an index, which has its final name, back a constraint.
func (t *draft) constrain(index *catalog.Index) (err error) {
	if t.Check(index.Name) != nil || t.ForeignKey(index.Name) != nil {
		return t.duplicateConstraint(index.Name)
	}
	for _, id := range index.Columns {
		column := t.columnByID(id)
		column.NotNull = column.NotNull || index.Primary
	}
	index.Constraint, err = t.Txn.NewOID()
	return err
}

// adoptIndex is ADD CONSTRAINT ... USING INDEX.
func (t *draft) adoptIndex(c constraint) error {
	index := t.Index(c.Indexname)
	if err := t.checkAdoptable(index, c.Indexname); err != nil {
		return err.At(c.Location)
	}
	if c.isPrimary() && index.NullsNotDistinct {
		return pgerror.New(pgerror.InvalidTableDefinition, "primary keys cannot use NULLS NOT DISTINCT indexes")
	}
	if c.Conname != "" && c.Conname != index.Name {
		t.notify(pgerror.Notice(pgerror.SuccessfulCompletion, `ALTER TABLE / ADD CONSTRAINT USING INDEX will rename index "%s" to "%s"`, index.Name, c.Conname))
		if err := t.renameIndex(index, c.Conname); err != nil {
			return err
		}
	}
	if c.isPrimary() && t.PrimaryKey() != nil {
		return t.secondPrimaryKey()
	}
	index.Primary, index.Deferral = c.isPrimary(), c.deferral
	return t.constrain(index)
}

func (t *draft) checkAdoptable(index *catalog.Index, name string) *pgerror.Error {
	const detail = "Cannot create a primary key or unique constraint using such an index."
	other, _ := t.mount.Catalog.Holder(catalog.Key{Parent: t.Namespace, Name: name}).(*catalog.Table)
	if index == nil && other != nil && other.OID != t.OID {
		index = other.Index(name)
	}
	switch {
	case index == nil && !t.isFree(name):
		return notIndex(name)
	case index == nil:
		return pgerror.New(pgerror.UndefinedObject, `index "%s" does not exist`, name)
	case index.IsConstraint():
		return pgerror.New(pgerror.ObjectNotInPrerequisiteState, `index "%s" is already associated with a constraint`, name)
	case t.Index(name) == nil:
		return pgerror.New(pgerror.ObjectNotInPrerequisiteState, `index "%s" does not belong to table "%s"`, name, t.Name)
	case !index.Unique:
		return pgerror.New(pgerror.WrongObjectType, `"%s" is not a unique index`, name).WithDetail(detail)
	case len(index.Expressions) > 0:
		return pgerror.New(pgerror.WrongObjectType, `index "%s" contains expressions`, name).WithDetail(detail)
	case index.Predicate != nil:
		return pgerror.New(pgerror.WrongObjectType, `"%s" is a partial index`, name).WithDetail(detail)
	}
	if i := slices.IndexFunc(index.Order, isUnusual); i >= 0 {
		return pgerror.New(pgerror.WrongObjectType, `index "%s" column number %d does not have default sorting behavior`, name, i+1).WithDetail(detail)
	}
	return nil
}
