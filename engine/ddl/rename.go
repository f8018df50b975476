package ddl

import (
	"slices"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/catalog"
	"pimento/engine/lock"
	"pimento/planner/bind"
	"pimento/sql/pgerror"
)

// renameCommand returns nil unless the statement renames a schema, a table or a part of one.
func renameCommand(statement *pg_query.RenameStmt) *Command {
	switch kind := statement.RenameType; {
	case kind == pg_query.ObjectType_OBJECT_SCHEMA:
		return command("ALTER SCHEMA", (*Context).renameSchema, statement)
	case kind == pg_query.ObjectType_OBJECT_INDEX:
		return command("ALTER INDEX", (*Context).rename, statement)
	case kind == pg_query.ObjectType_OBJECT_TABLE, kind == pg_query.ObjectType_OBJECT_TABCONSTRAINT,
		kind == pg_query.ObjectType_OBJECT_COLUMN && statement.RelationType == pg_query.ObjectType_OBJECT_TABLE:
		return command("ALTER TABLE", (*Context).rename, statement)
	}
	return nil
}

// rename lets ALTER TABLE and ALTER INDEX rename each other's relations, as PostgreSQL does.
func (c *Context) rename(statement *pg_query.RenameStmt) error {
	if s := c.Scope.Sequence(bind.TableName(statement.Relation)); s != nil && statement.Subname == "" {
		return c.renameSequence(s, statement.Newname)
	}
	table, err := c.relationToAlter(statement.Relation, statement.MissingOk)
	if table == nil {
		return err
	}
	name, mode := statement.Relation.Relname, lock.AccessExclusive
	if name != table.Name {
		if mode = indexingMode; statement.Subname != "" {
			return notTable(bind.TableName(statement.Relation))
		}
	}
	t, err := c.edit(table, mode)
	switch {
	case err != nil:
	case statement.RenameType == pg_query.ObjectType_OBJECT_COLUMN:
		t.isOnly = !statement.Relation.Inh
		err = t.renameColumn(statement.Subname, statement.Newname)
	case statement.RenameType == pg_query.ObjectType_OBJECT_TABCONSTRAINT:
		t.isOnly = !statement.Relation.Inh
		err = t.renameConstraint(statement.Subname, statement.Newname)
	case name != table.Name:
		err = t.renameIndex(t.Index(name), statement.Newname)
	case !t.isFree(statement.Newname):
		err = duplicateRelation(statement.Newname)
	default:
		t.Name = statement.Newname
		t.warnIfHidden()
	}
	if err != nil {
		return err
	}
	return c.save()
}

func (t *draft) renameColumn(from, to string) error {
	switch column, err := t.existingColumn(from, "rename"); {
	case pgerror.Is(err, pgerror.UndefinedColumn):
		return pgerror.New(pgerror.UndefinedColumn, `column "%s" does not exist`, from)
	case err != nil:
		return err
	case !t.IsView() && slices.Contains(systemColumns, to):
		return systemColumnName(to)
	case t.Column(to) != nil:
		return t.duplicateColumn(to)
	default:
		column.Name = to
		return nil
	}
}

func (t *draft) renameConstraint(from, to string) error {
	switch check, key := t.Check(from), t.ForeignKey(from); {
	case !t.HasConstraint(from):
		return pgerror.New(pgerror.UndefinedObject, `constraint "%s" for table "%s" does not exist`, from, t.Name)
	case check == nil && key == nil:
		return t.renameIndex(t.Index(from), to)
	case t.HasConstraint(to):
		return t.duplicateConstraint(to)
	case key != nil:
		key.Name = to
	default:
		check.Name = to
		sortChecks(t.Table)
	}
	return nil
}

func (t *draft) renameIndex(index *catalog.Index, to string) error {
	if !t.isFree(to) {
		return duplicateRelation(to)
	} else if index.IsConstraint() && t.HasConstraint(to) {
		return t.duplicateConstraint(to)
	}
	index.Name = to
	return nil
}

func (c *Context) setSchema(statement *pg_query.AlterObjectSchemaStmt) error {
	if s := c.Scope.Sequence(bind.TableName(statement.Relation)); s != nil {
		return c.moveSequence(s, statement.Newschema)
	}
	table, err := c.relationToAlter(statement.Relation, statement.MissingOk)
	if table == nil {
		return err
	} else if table.Name != statement.Relation.Relname {
		return pgerror.New(pgerror.WrongObjectType, `cannot change schema of index "%s"`, statement.Relation.Relname).
			WithHint("Change the schema of the table instead.")
	}
	t, err := c.edit(table, lock.AccessExclusive)
	if err != nil {
		return err
	}
	if err := checkMove(t.Schema, statement.Newschema); err != nil {
		return err
	}
	schema := t.mount.Schema(statement.Newschema)
	if schema == nil {
		return catalog.NoSuchSchema(statement.Newschema)
	} else if schema.IsSystem() {
		return systemSchemaDenied(schema, t.Name)
	}
	t.Namespace, t.Schema = schema.OID, schema.Name
	for _, key := range catalog.Keys(t.Table) {
		if key.Name == key.Identifier() && t.isTaken(key.Name) {
			return pgerror.New(pgerror.DuplicateTable, `relation "%s" already exists in schema "%s"`, key.Name, schema.Name)
		}
	}
	if err := c.editOwned(table, anyOwner, func(s *sequenceDraft) error { return s.setSchema(schema.Name) }); err != nil {
		return err
	}
	t.warnIfHidden()
	return c.save()
}
