package ddl

import (
	"slices"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/catalog"
	"pimento/engine/keys"
	"pimento/engine/lock"
	"pimento/engine/txn"
	"pimento/planner/bind"
	"pimento/sql/expr"
	"pimento/sql/parse"
	"pimento/sql/pgerror"
)

// addForeignKey adds a foreign key, with PostgreSQL's checks in its order.
func (t *draft) addForeignKey(c constraint) (err error) {
	key := catalog.ForeignKey{MatchFull: c.FkMatchtype == "f", OnUpdate: catalog.Action(c.FkUpdAction), OnDelete: catalog.Action(c.FkDelAction),
		Deferral: c.deferral, NotValid: c.SkipValidation && t.old != nil}
	if key.Name, err = t.constraintName(c.Conname, c.columns, "fkey"); err != nil {
		return err
	}
	parent, err := t.lockReferenced(bind.TableName(c.Pktable))
	if err != nil {
		return err
	}
	if err := t.checkReferencedPersistence(parent); err != nil {
		return err
	}
	if key.Columns, err = foreignKeyColumns(t.Table, c.columns); err != nil {
		return err
	}
	if key.SetColumns, err = foreignKeyColumns(t.Table, parse.Names(c.FkDelSetCols)); err != nil {
		return err
	}
	for _, id := range key.SetColumns {
		if !slices.Contains(key.Columns, id) {
			return pgerror.New(pgerror.InvalidColumnReference, `column "%s" referenced in ON DELETE SET action must be part of foreign key`, t.columnByID(id).Name)
		}
	}
	if err := chooseReferencedKey(&key, parent, parse.Names(c.PkAttrs)); err != nil {
		return err
	}
	if err := t.checkColumns(parent, catalog.References, key.References); err != nil {
		return err
	}
	if err := t.checkActions(&key); err != nil {
		return err
	}
	if len(key.Columns) != len(key.References) {
		return pgerror.New(pgerror.InvalidForeignKey, "number of referencing and referenced columns for foreign key disagree")
	}
	if err := checkReferenceTypes(t.Table, &key, parent); err != nil {
		return err
	}
	if key.OID, err = t.Txn.NewOID(); err != nil {
		return err
	}
	if t.ForeignKeys = append(t.ForeignKeys, key); t.old != nil {
		t.validateAfterwards(t.Table, key)
	}
	return nil
}

// lockReferenced returns the table that a foreign key names, which may be the draft.
func (t *draft) lockReferenced(name catalog.Name) (*catalog.Table, error) {
	if t.old == nil && t.willBeFound(name) {
		return t.Table, nil
	}
	parent, err := t.findRelation(name, "relation")
	switch {
	case t.Scope.Sequence(name) != nil, err == nil && parent.View != nil:
		return nil, pgerror.New(pgerror.WrongObjectType, `referenced relation "%s" is not a table`, name.Object)
	case err != nil:
		return nil, err
	case parent.Name != name.Object:
		return nil, pgerror.New(pgerror.WrongObjectType, `cannot open relation "%s"`, name.Object).WithDetail("This operation is not supported for indexes.")
	case parent.Dataset != nil:
		return nil, pgerror.Unsupported("a foreign key to a dataset")
	case parent.Database != t.Database:
		return nil, pgerror.Unsupported("a foreign key to a table of another database")
	case parent.OID == t.OID:
		return t.Table, nil
	}
	return parent, t.lockReferencedRows(parent)
}

// lockReferencedRows keeps writers out of a table and its partitions.
func (t *draft) lockReferencedRows(parent *catalog.Table) error {
	var requests []txn.Request
	for _, table := range t.mount.Catalog.Family(parent) {
		requests = append(requests, txn.Object(table.OID, lock.ShareRowExclusive))
	}
	return t.lock(t.Database, requests...)
}

// willBeFound reports whether a name resolves to a new table once that exists.
func (t *draft) willBeFound(name catalog.Name) bool {
	if m, err := t.Scope.Mount(name); err != nil || m.Name != t.Database || name.Object != t.Name {
		return false
	} else if name.Schema != "" {
		return name.Schema == t.Schema || name.Schema == catalog.TemporaryAlias && t.IsTemporary()
	} else if t.IsTemporary() && !slices.Contains(t.Scope.SearchPath, catalog.TemporaryAlias) {
		return true
	}
	for _, schema := range t.Scope.FullPath(t.mount) {
		if schema.OID == t.Namespace || t.mount.Catalog.Holder(catalog.Key{Parent: schema.OID, Name: name.Object}) != nil {
			return schema.OID == t.Namespace
		}
	}
	return false
}

func foreignKeyColumns(table *catalog.Table, names []string) (ids []expr.ColumnID, _ error) {
	for _, name := range names {
		switch column := table.Column(name); {
		case slices.Contains(systemColumns, name):
			return nil, pgerror.New(pgerror.FeatureNotSupported, "system columns cannot be used in foreign keys")
		case column == nil:
			return nil, pgerror.New(pgerror.UndefinedColumn, `column "%s" referenced in foreign key constraint does not exist`, name)
		case len(ids) == maxKeyColumns:
			return nil, pgerror.New(pgerror.TooManyColumns, "cannot have more than %d keys in a foreign key", maxKeyColumns)
		default:
			ids = append(ids, column.ID)
		}
	}
	return ids, nil
}

// chooseReferencedKey points key at the unique index on the named columns, or at the primary key if there are none.
func chooseReferencedKey(key *catalog.ForeignKey, parent *catalog.Table, columns []string) (err error) {
	if key.Table = parent.OID; len(columns) == 0 {
		primary := parent.PrimaryKey()
		if primary == nil || primary.Incomplete {
			return pgerror.New(pgerror.UndefinedObject, `there is no primary key for referenced table "%s"`, parent.Name)
		} else if primary.Deferrable {
			return pgerror.New(pgerror.ObjectNotInPrerequisiteState, `cannot use a deferrable primary key for referenced table "%s"`, parent.Name)
		}
		key.Index, key.References = primary.OID, primary.Columns
		return nil
	}
	if key.References, err = foreignKeyColumns(parent, columns); err != nil {
		return err
	}
	named := expr.SetOf(key.References...).List()
	if len(named) < len(key.References) {
		return pgerror.New(pgerror.InvalidForeignKey, "foreign key referenced-columns list must not contain duplicates")
	}
	err = pgerror.New(pgerror.InvalidForeignKey, `there is no unique constraint matching given keys for referenced table "%s"`, parent.Name)
	for _, index := range parent.Indexes {
		if !index.Unique || index.Incomplete || !index.IsPlain() || !slices.Equal(slices.Sorted(slices.Values(index.Columns)), named) {
			continue
		} else if !index.Deferrable {
			key.Index = index.OID
			return nil
		}
		err = pgerror.New(pgerror.ObjectNotInPrerequisiteState, `cannot use a deferrable unique constraint for referenced table "%s"`, parent.Name)
	}
	return err
}

// checkActions refuses an action that would assign to a generated column.
func (t *draft) checkActions(key *catalog.ForeignKey) error {
	const message = "invalid %s action for foreign key constraint containing generated column"
	switch {
	case !slices.ContainsFunc(key.Columns, func(id expr.ColumnID) bool { return t.columnByID(id).Generated != nil }):
	case key.OnUpdate != catalog.NoAction && key.OnUpdate != catalog.Restrict:
		return pgerror.New(pgerror.SyntaxError, message, "ON UPDATE")
	case key.OnDelete == catalog.SetNull || key.OnDelete == catalog.SetDefault:
		return pgerror.New(pgerror.SyntaxError, message, "ON DELETE")
	}
	return nil
}

func checkReferenceTypes(child *catalog.Table, key *catalog.ForeignKey, parent *catalog.Table) error {
	for i, id := range key.Columns {
		if from, to := child.Columns[child.Position(id)], parent.Columns[parent.Position(key.References[i])]; !keys.CanReference(from.Type, to.Type) {
			return pgerror.New(pgerror.DatatypeMismatch, `foreign key constraint "%s" cannot be implemented`, key.Name).
				WithDetail(`Key columns "%s" and "%s" are of incompatible types: %s and %s.`, from.Name, to.Name, from.Type, to.Type)
		}
	}
	return nil
}

// validateAfterwards checks a table's stored rows against a foreign key, unless that is NOT VALID.
func (t *draft) validateAfterwards(child *catalog.Table, key catalog.ForeignKey) {
	if !key.NotValid && !child.IsPartitioned() {
		t.afterwards(func() error {
			if child == t.Table && t.areNewAndNull(key.Columns) {
				return nil
			}
			return t.Keys.Validate(child, &key)
		})
	}
}

// areNewAndNull reports whether the statement has added all these columns, and given the stored rows no value for them.
func (t *draft) areNewAndNull(columns []expr.ColumnID) bool {
	return !t.rewrites && !slices.ContainsFunc(columns, func(id expr.ColumnID) bool {
		return t.old.Position(id) >= 0 || t.columnByID(id).Missing != nil
	})
}

func (t *draft) validateForeignKey(key *catalog.ForeignKey) error {
	if !key.NotValid {
		return nil
	}
	key.NotValid = false
	t.validateAfterwards(t.Table, *key)
	return t.lock(t.Database, txn.Object(key.Table, lock.RowShare))
}

// retypeReferences checks again the foreign keys that have a column, on either side, once its type has changed.
func (t *draft) retypeReferences(id expr.ColumnID) error {
	others := slices.DeleteFunc(t.mount.Catalog.Referencing(t.OID), func(table *catalog.Table) bool { return table.OID == t.OID })
	for _, child := range slices.Insert(others, 0, t.Table) {
		for _, key := range child.ForeignKeys {
			refers, isReferenced := child == t.Table && slices.Contains(key.Columns, id), key.Table == t.OID && slices.Contains(key.References, id)
			if !refers && !isReferenced {
				continue
			}
			if err := t.lock(t.Database, txn.Object(child.OID, lock.AccessExclusive), txn.Object(key.Table, lock.AccessExclusive)); err != nil {
				return err
			}
			parent := t.Table
			if key.Table != t.OID {
				parent = t.mount.Catalog.Object(key.Table).(*catalog.Table)
			}
			if err := checkReferenceTypes(child, &key, parent); err != nil {
				return err
			}
			if t.rewrites {
				t.validateAfterwards(child, key)
			}
		}
	}
	return nil
}

// alterConstraint changes when a foreign key is checked.
func (t *draft) alterConstraint(cmd *pg_query.AlterTableCmd) error {
	c := tableConstraint(cmd.Def.GetConstraint())
	key := t.ForeignKey(c.Conname)
	if !t.HasConstraint(c.Conname) {
		return t.noSuchConstraint(c.Conname)
	} else if key == nil {
		return pgerror.New(pgerror.WrongObjectType, `constraint "%s" of relation "%s" is not a foreign key constraint`, c.Conname, t.Name)
	}
	key.Deferral = c.deferral
	return nil
}
