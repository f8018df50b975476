package ddl

import (
	"slices"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/catalog"
	"pimento/engine/lock"
	"pimento/planner/bind"
	"pimento/sql/pgerror"
)

func rangeVarParts(name *pg_query.RangeVar) (parts []*pg_query.Node) {
	for _, part := range []string{name.Catalogname, name.Schemaname, name.Relname} {
		if part != "" {
			parts = append(parts, pg_query.MakeStrNode(part))
		}
	}
	return parts
}

func (c *Context) createComposite(statement *pg_query.CompositeTypeStmt) error {
	return c.createType(rangeVarParts(statement.Typevar), func(t *catalog.Type) (err error) {
		if taken, _ := c.Scope.Holder(catalog.Name{Database: t.Database, Schema: t.Schema, Object: t.Name}); taken != nil {
			return pgerror.New(pgerror.DuplicateTable, `relation "%s" already exists`, t.Name)
		}
		t.Kind, t.Body = catalog.CompositeKind, &catalog.Table{}
		for _, node := range statement.Coldeflist {
			if err := c.addAttribute(t, node.GetColumnDef()); err != nil {
				return pgerror.Unplaced(err)
			}
		}
		t.Relation, err = c.Txn.NewOID()
		return err
	})
}

func (c *Context) addAttribute(t *catalog.Type, definition *pg_query.ColumnDef) error {
	members := &draft{Context: c, Table: t.Body}
	members.MembersOf = t
	column, err := members.declaredColumn(definition, nil)
	if err != nil {
		return err
	}
	return members.addColumn(column)
}

// compositeNamed returns the composite type that has a relation's name, or nil.
func (c *Context) compositeNamed(name catalog.Name) *catalog.Type {
	_, holder, isArray, _ := c.Scope.TypeHolder(name) // a name that cannot be resolved is no type's
	if t, ok := holder.(*catalog.Type); ok && !isArray && t.Kind == catalog.CompositeKind {
		return t
	}
	return nil
}

func (c *Context) editComposite(name catalog.Name) (*catalog.Type, error) {
	t := c.compositeNamed(name)
	if t != nil {
		return c.editType(foundType{sql: t.SQL, defined: t})
	} else if _, err := c.Scope.RelationOID(name); err != nil {
		return nil, err
	}
	return nil, pgerror.New(pgerror.WrongObjectType, `"%s" is not a composite type`, name.Object)
}

func (c *Context) alterComposite(statement *pg_query.AlterTableStmt) error {
	t, err := c.editComposite(bind.TableName(statement.Relation))
	if err != nil {
		return err
	}
	old := t.Members()
	// As in ALTER TABLE, drops come first and additions last.
	for _, kind := range []pg_query.AlterTableType{pg_query.AlterTableType_AT_DropColumn, pg_query.AlterTableType_AT_AlterColumnType, pg_query.AlterTableType_AT_AddColumn} {
		for _, node := range statement.Cmds {
			if cmd := node.GetAlterTableCmd(); cmd.Subtype == kind {
				if err := c.alterAttribute(t, cmd); err != nil {
					return pgerror.Unplaced(err)
				}
			}
		}
	}
	return c.reshapeComposite(t, old)
}

func (c *Context) alterAttribute(t *catalog.Type, cmd *pg_query.AlterTableCmd) error {
	members, definition := &draft{Context: c, Table: t.Members()}, cmd.Def.GetColumnDef()
	column := t.Body.Column(cmd.Name)
	switch adds := cmd.Subtype == pg_query.AlterTableType_AT_AddColumn; {
	case adds && t.Body.Column(definition.Colname) != nil:
		return members.duplicateColumn(definition.Colname)
	case adds:
		return c.addAttribute(t, definition)
	case column == nil:
		return c.skipAbsent(pgerror.From(members.noSuchColumn(cmd.Name)), cmd.MissingOk)
	case cmd.Subtype == pg_query.AlterTableType_AT_DropColumn:
		t.Body.Columns = slices.DeleteFunc(t.Body.Columns, func(other catalog.Column) bool { return other.Name == cmd.Name })
		return nil
	}
	if stored, err := c.storedColumnsOf(t.Database, t.OID, lock.AccessShare); err != nil {
		return err
	} else if len(stored) > 0 {
		return stored[0].refuse("type", t.Name)
	} else if err := c.declareType(column, definition.TypeName); err != nil {
		return err
	} else if err := checkColumnType(column); err != nil {
		return err
	}
	return collate(column, definition.CollClause)
}

// reshapeComposite stores a type whose attributes were those of old.
func (c *Context) reshapeComposite(t *catalog.Type, old *catalog.Table) error {
	follow, err := c.planReshape(old, t.Body)
	if err != nil {
		return err
	} else if err := c.storeType(t); err != nil {
		return err
	}
	return follow()
}

func (c *Context) renameAttribute(statement *pg_query.RenameStmt) error {
	t, err := c.editComposite(bind.TableName(statement.Relation))
	if err != nil {
		return err
	}
	column := t.Body.Column(statement.Subname)
	if column == nil {
		return pgerror.New(pgerror.UndefinedColumn, `column "%s" does not exist`, statement.Subname)
	} else if t.Body.Column(statement.Newname) != nil {
		return (&draft{Table: t.Members()}).duplicateColumn(statement.Newname)
	}
	old := t.Members()
	column.Name = statement.Newname
	return c.reshapeComposite(t, old)
}

func (c *Context) commentOnAttribute(name catalog.Name, attribute, text string) error {
	t, err := c.editComposite(name)
	if err != nil {
		return err
	}
	column := t.Body.Column(attribute)
	if column == nil {
		return (&draft{Table: t.Members()}).noSuchColumn(attribute)
	}
	column.Comment = text
	return c.storeType(t)
}
