package ddl

import (
	"strings"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/catalog"
	"pimento/engine/lock"
	"pimento/engine/txn"
	"pimento/sql/parse"
	"pimento/sql/pgerror"
	"pimento/sql/types"
)

// typeCommand returns nil unless the statement creates, alters or drops a type.
func typeCommand(statement *parse.Statement) *Command {
	node := statement.Node
	rename, move, drop := node.GetRenameStmt(), node.GetAlterObjectSchemaStmt(), node.GetDropStmt()
	switch {
	case node.GetCreateEnumStmt() != nil:
		return command("CREATE TYPE", (*Context).createEnum, node.GetCreateEnumStmt())
	case node.GetCompositeTypeStmt() != nil:
		return command("CREATE TYPE", (*Context).createComposite, node.GetCompositeTypeStmt())
	case node.GetCreateRangeStmt() != nil:
		return command("CREATE TYPE", (*Context).createRange, node.GetCreateRangeStmt())
	case node.GetCreateDomainStmt() != nil:
		return command("CREATE DOMAIN", (*Context).createDomain, node.GetCreateDomainStmt())
	case node.GetAlterEnumStmt() != nil:
		return command("ALTER TYPE", (*Context).alterEnum, statement)
	case node.GetAlterDomainStmt() != nil:
		return command("ALTER DOMAIN", (*Context).alterDomain, node.GetAlterDomainStmt())
	case node.GetAlterTableStmt().GetObjtype() == pg_query.ObjectType_OBJECT_TYPE:
		return command("ALTER TYPE", (*Context).alterComposite, node.GetAlterTableStmt())
	case rename.GetRenameType() == pg_query.ObjectType_OBJECT_ATTRIBUTE:
		return command("ALTER TYPE", (*Context).renameAttribute, rename)
	case rename.GetRenameType() == pg_query.ObjectType_OBJECT_DOMCONSTRAINT:
		return command("ALTER DOMAIN", (*Context).renameDomainCheck, rename)
	case typeKeyword(rename.GetRenameType()) != "":
		return command("ALTER "+typeKeyword(rename.RenameType), (*Context).renameType, rename)
	case typeKeyword(move.GetObjectType()) != "":
		return command("ALTER "+typeKeyword(move.ObjectType), (*Context).moveType, move)
	case typeKeyword(drop.GetRemoveType()) != "":
		return command("DROP "+typeKeyword(drop.RemoveType), (*Context).dropTypes, drop)
	}
	return nil
}

// typeKeyword returns how a statement names a kind of object, if that is a type.
func typeKeyword(kind pg_query.ObjectType) string {
	switch kind {
	case pg_query.ObjectType_OBJECT_TYPE:
		return "TYPE"
	case pg_query.ObjectType_OBJECT_DOMAIN:
		return "DOMAIN"
	}
	return ""
}

// createType adds a type under a name, with the definition that define gives it.
func (c *Context) createType(parts []*pg_query.Node, define func(*catalog.Type) error) error {
	name, err := catalog.NameOf(parse.Names(parts))
	if err != nil {
		return err
	}
	place := &draft{Context: c}
	if place.mount, err = c.Scope.Mount(name); err != nil {
		return err
	}
	schema, err := place.schemaFor(name, "")
	if err != nil {
		return err
	} else if schema.IsSystem() {
		return systemSchemaDenied(schema, name.Object)
	} else if place.mount.Catalog.Holder(catalog.TypeKey(schema.OID, name.Object)) != nil {
		return duplicateType(name.Object)
	}
	t := &catalog.Type{Namespace: schema.OID, Database: place.mount.Name, Schema: schema.Name, Name: name.Object}
	if t.Ownership, err = c.NewOwnership(place.mount, schema, catalog.TypeACL); err != nil {
		return err
	}
	if t.ArrayOID, err = c.Txn.NewOID(); err != nil {
		return err
	}
	if t.OID, err = c.Txn.NewOID(); err != nil {
		return err
	}
	if err := define(t); err != nil {
		return err
	} else if err := c.holdParts(t); err != nil {
		return err
	} else if place.missingSchema != nil {
		return c.create(t.Database, schema, t)
	}
	return c.create(t.Database, t)
}

func duplicateType(name string) *pgerror.Error {
	return pgerror.New(pgerror.DuplicateObject, `type "%s" already exists`, name)
}

// checkRowTypeName fails if a type has the name that the table's row type needs.
func (t *draft) checkRowTypeName() error {
	switch holder := t.mount.Catalog.Holder(catalog.TypeKey(t.Namespace, t.Name)).(type) {
	case nil, *catalog.Table:
		return nil
	case *catalog.Type:
		if holder.Kind == catalog.CompositeKind {
			return pgerror.New(pgerror.DuplicateTable, `relation "%s" already exists`, t.Name)
		}
	}
	err := duplicateType(t.Name)
	if t.old == nil {
		err.Hint = "A relation has an associated type of the same name, so you must use a name that doesn't conflict with any existing type."
	} else if t.old.Namespace != t.Namespace {
		err.Message += ` in schema "` + t.Schema + `"`
	}
	return err
}

// foundType is what the name of a type stands for.
type foundType struct {
	sql *types.Type
	// defined is nil for a built-in type or a row type, and table is set for the latter.
	defined *catalog.Type
	table   *catalog.Table
	name    string
}

func (c *Context) findType(parts []*pg_query.Node, isArray bool) (found foundType, err error) {
	name, err := catalog.NameOf(parse.Names(parts))
	if err != nil {
		return found, err
	}
	if found.sql, err = c.Scope.Type(name); err != nil {
		return found, err
	} else if found.sql != nil && isArray && found.sql.Element == nil {
		found.sql = found.sql.Array
	}
	if found.sql == nil {
		if isArray {
			name.Object += "[]"
		}
		return found, catalog.NoSuchType(name)
	}
	_, holder, _, err := c.Scope.TypeHolder(name)
	found.defined, _ = holder.(*catalog.Type)
	found.name = c.Scope.TypeName(found.sql, types.NoMod)
	if found.table, _ = holder.(*catalog.Table); found.table != nil {
		found.name = c.describe(found.table)
	}
	return found, err
}

// editType locks a type against other changes, and returns a copy to edit. Its users may go on.
func (c *Context) editType(found foundType) (*catalog.Type, error) {
	switch {
	case found.table != nil:
		return nil, pgerror.New(pgerror.WrongObjectType, "%s is a table's row type", found.name).WithHint("Use ALTER TABLE instead.")
	case found.defined == nil:
		return nil, pgerror.New(pgerror.InsufficientPrivilege, "permission denied to alter type %s", found.name).
			WithDetail("System catalog modifications are currently disallowed.")
	case found.sql.IsMultirange():
		return nil, pgerror.Unsupported("altering a multirange type")
	case found.sql != found.defined.SQL:
		element := strings.TrimSuffix(found.name, "[]")
		return nil, pgerror.New(pgerror.WrongObjectType, "cannot alter array type %s", found.name).
			WithHint("You can alter type %s, which will alter the array type as well.", element)
	}
	t := found.defined.Clone()
	if err := c.CheckOwner("type", t); err != nil {
		return nil, err
	}
	return t, c.lock(t.Database, txn.Object(t.OID, lock.Exclusive))
}

// placeType gives a type another name or schema. duplicate is the error if that is taken.
func (c *Context) placeType(t *catalog.Type, duplicate error) error {
	m, err := c.Scope.Open(t.Database)
	if err != nil {
		return err
	}
	for i, key := range catalog.Keys(t) {
		if holder := m.Catalog.Holder(key); holder != nil && (i == 0 || holder != m.Catalog.Object(t.OID)) {
			return duplicate
		}
	}
	return c.create(t.Database, t)
}

func (c *Context) typeToAlter(kind pg_query.ObjectType, name *pg_query.Node) (*catalog.Type, error) {
	if kind == pg_query.ObjectType_OBJECT_DOMAIN {
		return c.editDomain(name.GetList().Items)
	}
	found, err := c.findType(name.GetList().Items, false)
	if err != nil {
		return nil, err
	}
	return c.editType(found)
}

func (c *Context) renameType(statement *pg_query.RenameStmt) error {
	t, err := c.typeToAlter(statement.RenameType, statement.Object)
	if err != nil {
		return err
	}
	t.Name = statement.Newname
	return c.placeType(t, duplicateType(t.Name))
}

func (c *Context) moveType(statement *pg_query.AlterObjectSchemaStmt) error {
	t, err := c.typeToAlter(statement.ObjectType, statement.Object)
	if err != nil {
		return err
	}
	m, err := c.Scope.Open(t.Database)
	if err != nil {
		return err
	} else if err := checkMove(t.Schema, statement.Newschema); err != nil {
		return err
	}
	switch schema := m.Schema(statement.Newschema); {
	case schema == nil:
		return catalog.NoSuchSchema(statement.Newschema)
	case schema.IsSystem():
		return systemSchemaDenied(schema, t.Name)
	case schema.OID == t.Namespace:
		return nil
	case !c.Scope.Actor.Has(&schema.Ownership, catalog.SchemaACL, catalog.Create):
		return catalog.Denied("schema", schema.Name)
	default:
		t.Namespace, t.Schema = schema.OID, schema.Name
		return c.placeType(t, pgerror.New(pgerror.DuplicateObject, `type "%s" already exists in schema "%s"`, t.Name, t.Schema))
	}
}

// holdTypes checks the table's own row type and the types that it uses, and keeps those from being dropped before it commits.
func (t *draft) holdTypes() error {
	var had []catalog.OID
	if t.old != nil {
		had = t.old.Types()
	}
	if used := t.Types(); len(used) > 0 {
		if err := checkLifetime(t.mount, t.Table, used); err != nil {
			return err
		} else if err := t.holdUsedTypes(t.mount, t.RowTypeOID(), t.Name, used, had); err != nil {
			return err
		}
	}
	if err := t.followRowType(); err != nil {
		return err
	}
	return t.checkRowTypeName()
}

func (c *Context) describeType(t *types.Type) string {
	return "type " + c.Scope.TypeName(t, types.NoMod)
}
