package ddl

import (
	"slices"
	"strings"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/catalog"
	"pimento/engine/lock"
	"pimento/engine/txn"
	"pimento/sql/expr"
	"pimento/sql/extension"
	"pimento/sql/parse"
	"pimento/sql/pgerror"
	"pimento/sql/types"
)

// typeCommand returns nil unless the statement creates, alters or drops a type.
func typeCommand(statement *parse.Statement) *Command {
	const kind = pg_query.ObjectType_OBJECT_TYPE
	switch node := statement.Node; {
	case node.GetCreateEnumStmt() != nil:
		return command("CREATE TYPE", (*Context).createEnum, node.GetCreateEnumStmt())
	case node.GetAlterEnumStmt() != nil:
		return command("ALTER TYPE", (*Context).alterEnum, statement)
	case node.GetRenameStmt().GetRenameType() == kind:
		return command("ALTER TYPE", (*Context).renameType, node.GetRenameStmt())
	case node.GetAlterObjectSchemaStmt().GetObjectType() == kind:
		return command("ALTER TYPE", (*Context).moveType, node.GetAlterObjectSchemaStmt())
	case node.GetDropStmt().GetRemoveType() == kind:
		return command("DROP TYPE", (*Context).dropTypes, node.GetDropStmt())
	}
	return nil
}

// createType adds a type under a name, with the definition that define gives it.
func (c *Context) createType(parts []*pg_query.Node, define func(*catalog.Type) error) error {
	name, err := catalog.NameOf(names(parts))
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
	} else if schema.IsTemporary() {
		return pgerror.Unsupported("a type in a temporary schema")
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
	switch t.mount.Catalog.Holder(catalog.TypeKey(t.Namespace, t.Name)).(type) {
	case nil, *catalog.Table:
		return nil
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
	name, err := catalog.NameOf(names(parts))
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
	case found.sql != found.defined.SQL:
		element := strings.TrimSuffix(found.name, "[]")
		return nil, pgerror.New(pgerror.WrongObjectType, "cannot alter array type %s", found.name).
			WithHint("You can alter type %s, which will alter the array type as well.", element)
	}
	t := *found.defined
	if err := c.CheckOwner("type", &t); err != nil {
		return nil, err
	}
	return &t, c.lock(t.Database, txn.Object(t.OID, lock.Exclusive))
}

// placeType gives a type another name or schema. duplicate is the error if that is taken.
func (c *Context) placeType(t *catalog.Type, duplicate error) error {
	m, err := c.Scope.Open(t.Database)
	if err != nil {
		return err
	}
	_, key := t.Identity()
	if m.Catalog.Holder(key) != nil {
		return duplicate
	} else if err := c.lock(t.Database, txn.Name(key)...); err != nil {
		return err
	}
	return c.Txn.Create(t.Database, t)
}

func (c *Context) typeToAlter(name *pg_query.Node) (*catalog.Type, error) {
	found, err := c.findType(name.GetList().Items, false)
	if err != nil {
		return nil, err
	}
	return c.editType(found)
}

func (c *Context) renameType(statement *pg_query.RenameStmt) error {
	t, err := c.typeToAlter(statement.Object)
	if err != nil {
		return err
	}
	t.Name = statement.Newname
	return c.placeType(t, duplicateType(t.Name))
}

func (c *Context) moveType(statement *pg_query.AlterObjectSchemaStmt) error {
	t, err := c.typeToAlter(statement.Object)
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

func (c *Context) dropTypes(statement *pg_query.DropStmt) error {
	var doomed []*catalog.Type
	for _, node := range statement.Objects {
		name := node.GetTypeName()
		switch found, err := c.findType(name.Names, len(name.ArrayBounds) > 0); {
		case pgerror.Is(err, pgerror.UndefinedObject) || pgerror.Is(err, pgerror.InvalidSchemaName):
			if err := c.skipAbsent(pgerror.From(err), statement.MissingOk); err != nil {
				return err
			}
		case err != nil:
			return err
		case found.table != nil:
			return requiredBy(found.name, "table "+found.name)
		case extension.OfType(found.sql) != nil:
			return requiredBy(found.name, "extension "+extension.OfType(found.sql).Name)
		case found.defined == nil:
			return pgerror.New(pgerror.DependentObjectsStillExist, "cannot drop type %s because it is required by the database system", found.name)
		case found.sql != found.defined.SQL:
			return requiredBy(found.name, c.describeType(found.defined.SQL))
		case !slices.Contains(doomed, found.defined):
			if err := c.CheckOwner("type", found.defined); err != nil && !c.ownsSchemaOf(found.defined) {
				return err
			}
			doomed = append(doomed, found.defined)
		}
	}
	var gone removal
	for _, t := range slices.Backward(doomed) { // PostgreSQL's order in messages
		gone.objects = append(gone.objects, c.describeType(t.SQL))
		if err := c.removeType(&gone, t); err != nil {
			return err
		}
	}
	if err := c.permit(gone, statement.Behavior == pg_query.DropBehavior_DROP_CASCADE); err != nil {
		return err
	}
	return c.save()
}

func requiredBy(typeName, owner string) error {
	return pgerror.New(pgerror.DependentObjectsStillExist, "cannot drop type %s because %s requires it", typeName, owner).
		WithHint("You can drop %s instead.", owner)
}

func (c *Context) describeType(t *types.Type) string {
	return "type " + c.Scope.TypeName(t, types.NoMod)
}

// removeType locks a type for save to drop, and takes out all that uses it.
func (c *Context) removeType(gone *removal, t *catalog.Type) error {
	if err := c.lock(t.Database, txn.Object(t.OID, lock.AccessExclusive)); err != nil {
		return err
	}
	m, err := c.Scope.Open(t.Database)
	if err != nil {
		return err
	}
	c.doomedTypes = append(c.doomedTypes, t)
	for _, sql := range []*types.Type{t.SQL.Array, t.SQL} {
		for _, table := range m.Catalog.UsingType(t.OID) {
			if c.doomed[table.OID] != nil || slices.Contains(table.References(), catalog.Reference{Class: catalog.TypeClass, OID: t.OID}) {
				continue
			}
			user, err := c.edit(table, lock.AccessExclusive)
			if err == nil {
				err = user.removeUses(gone, sql)
			}
			if err != nil {
				return err
			}
		}
	}
	return c.removeNeeding(gone, t.Database, t.OID, 0, c.describeType(t.SQL))
}

// removeUses takes out the columns, defaults and checks that need a type.
func (t *draft) removeUses(gone *removal, sql *types.Type) error {
	return t.removeMatching(gone, t.describeType(sql), sql, func(n *expr.Expr) bool { return n.Type == sql })
}

// removeMatching takes out the columns of a type, which may be nil, and all that has an expression with a node that matches.
func (t *draft) removeMatching(gone *removal, on string, sql *types.Type, matches func(*expr.Expr) bool) error {
	uses := func(e *expr.Expr) bool { return e != nil && e.Any(matches) }
	for _, column := range slices.Backward(slices.Clone(t.Columns)) {
		switch {
		case t.Position(column.ID) < 0: // it was generated from one that is gone
		case column.Type == sql || uses(column.Generated):
			gone.dependents = append(gone.dependents, dependent{t.describeColumn(&column), on})
			if err := t.removeColumn(column, gone); err != nil {
				return err
			}
		case uses(column.Default) && (sql == nil || column.Type.Element != sql && column.Type.Array != sql):
			gone.dependents = append(gone.dependents, dependent{"default value for " + t.describeColumn(&column), on})
			t.columnByID(column.ID).Default = nil
		}
	}
	t.Checks = slices.DeleteFunc(t.Checks, func(check catalog.Check) bool {
		if uses(check.Condition) {
			gone.dependents = append(gone.dependents, dependent{t.describeConstraint(t.old, check.Name), on})
		}
		return uses(check.Condition)
	})
	if err := t.removeIndexesUsing(gone, on, uses); err != nil {
		return err
	}
	if uses(t.PartitionBy) {
		return pgerror.New(pgerror.InvalidTableDefinition, `cannot drop %s because it is part of the partition key of relation "%s"`, on, t.Name)
	}
	return nil
}

func (c *Context) dropDoomedTypes() error {
	for _, t := range c.doomedTypes {
		if err := c.Txn.Drop(t.Database, t); err != nil {
			return err
		}
	}
	return nil
}

// holdTypes checks the table's own row type and the types that it uses, and keeps those from being dropped before it commits.
func (t *draft) holdTypes() error {
	for _, oid := range t.Types() {
		if err := t.lock(t.Database, txn.Object(oid, lock.AccessShare)); err != nil {
			return err
		}
		if used := t.mount.Catalog.UserType(oid); used == nil || used.Database != t.Database {
			return pgerror.Unsupported("using a type of another database in a table").
				WithHint(`Create the type in database "%s".`, t.Database)
		} else if t.old == nil || !slices.Contains(t.old.Types(), oid) {
			if err := t.ActorFor(used).Check(used, catalog.Usage); err != nil {
				return err
			}
		}
	}
	return t.checkRowTypeName()
}
