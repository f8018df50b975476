package ddl

import (
	"cmp"
	"slices"
	"strings"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/catalog"
	"pimento/engine/lock"
	"pimento/engine/txn"
	"pimento/sql/parse"
	"pimento/sql/pgerror"
)

func (c *Context) createSchema(statement *pg_query.CreateSchemaStmt) error {
	owner := c.Scope.Actor.Role
	if statement.Authrole != nil {
		var err error
		if owner, err = c.Role(c.RoleName(statement.Authrole)); err != nil {
			return err
		}
	}
	m, err := c.Scope.Open(c.Scope.Database)
	if err != nil {
		return err
	}
	schema, err := c.newSchema(m, cmp.Or(statement.Schemaname, owner.Name), owner)
	if err != nil {
		return err
	}
	if m.Schema(schema.Name) != nil {
		return c.skipExisting(duplicateSchema(schema.Name), statement.IfNotExists)
	}
	return c.create(m.Name, schema)
}

func (c *Context) newSchema(m catalog.Mount, name string, owner *catalog.Role) (*catalog.Schema, error) {
	actor := c.Scope.Actor.In(m.Database)
	if err := cmp.Or(actor.Check(m.Database, catalog.Create), actor.CheckSetRole(owner)); err != nil {
		return nil, err
	} else if err := c.HoldRoles(owner.OID); err != nil {
		return nil, err
	} else if err := checkSchemaName(name); err != nil {
		return nil, err
	}
	oid, err := c.Txn.NewOID()
	return &catalog.Schema{OID: oid, Database: m.OID, Name: name, Ownership: catalog.NewOwnership(owner.OID, catalog.SchemaACL, m.DefaultACLs, nil)}, err
}

func checkSchemaName(name string) error {
	if strings.HasPrefix(name, "pg_") {
		return pgerror.New(pgerror.ReservedName, `unacceptable schema name "%s"`, name).
			WithDetail(`The prefix "pg_" is reserved for system schemas.`)
	}
	return nil
}

func duplicateSchema(name string) *pgerror.Error {
	return pgerror.New(pgerror.DuplicateSchema, `schema "%s" already exists`, name)
}

func hidesTables(verb string, schema *catalog.Schema) error {
	return pgerror.New(pgerror.DependentObjectsStillExist,
		`cannot %s schema %s because it holds tables that the catalog's "include" patterns hide`, verb, schema.Name)
}

func (c *Context) dropSchemas(statement *pg_query.DropStmt) error {
	m, err := c.Scope.Open(c.Scope.Database)
	if err != nil {
		return err
	}
	var schemas []*catalog.Schema
	for _, name := range parse.Names(statement.Objects) {
		switch schema := m.Schema(name); {
		case schema == nil:
			if err := c.skipMissing(catalog.NoSuchSchema(name), statement.MissingOk); err != nil {
				return err
			}
		case schema.IsSystem():
			return pgerror.New(pgerror.DependentObjectsStillExist, "cannot drop schema %s because it is required by the database system", name)
		case !slices.Contains(schemas, schema):
			schemas = append(schemas, schema)
		}
	}
	var gone removal
	var contents []catalog.Object
	for _, schema := range slices.Backward(schemas) { // PostgreSQL's order in messages
		children, err := c.doomContents(m, schema)
		if err != nil {
			return err
		}
		gone.objects, contents = append(gone.objects, "schema "+schema.Name), append(contents, children...)
	}
	for _, object := range contents {
		if err := c.removeWithSchema(&gone, object); err != nil {
			return err
		}
	}
	if err := c.permit(gone, statement.Behavior == pg_query.DropBehavior_DROP_CASCADE); err != nil {
		return err
	}
	err = c.save()
	for i := 0; err == nil && i < len(schemas); i++ {
		err = c.Txn.Drop(m.Name, schemas[i])
	}
	return err
}

// doomContents locks a schema, dooms its tables, and returns all that it holds, oldest first.
func (c *Context) doomContents(m catalog.Mount, schema *catalog.Schema) ([]catalog.Object, error) {
	if err := c.lock(m.Name, txn.Object(schema.OID, lock.AccessExclusive)); err != nil {
		return nil, err
	}
	children := slices.SortedFunc(m.Catalog.Children(schema.OID), byAge)
	for _, child := range children {
		if table, ok := child.(*catalog.Table); ok && !m.Shows(table) {
			return nil, hidesTables("drop", schema)
		} else if ok {
			if err := c.doom(table); err != nil {
				return nil, err
			}
		}
	}
	return children, nil
}

func (c *Context) removeWithSchema(gone *removal, object catalog.Object) error {
	if table, ok := object.(*catalog.Table); ok && table.Bound != nil && c.doomed[table.Bound.Parent] != nil {
		return nil // it goes with its parent
	} else if ok {
		gone.dependents = append(gone.dependents, dependent{c.describeRelation(table), "schema " + table.Schema})
		return c.removeDependents(gone, table)
	}
	if t, ok := object.(*catalog.Type); ok && c.isDoomedType(t.OID) {
		return nil
	} else if ok {
		gone.dependents = append(gone.dependents, dependent{c.describeType(t.SQL), "schema " + t.Schema})
		return c.removeType(gone, t)
	}
	if r, ok := object.(*catalog.Routine); ok {
		if c.isDoomed(r) {
			return nil
		}
		name, remove := c.removerOf(r)
		gone.dependents = append(gone.dependents, dependent{name, "schema " + r.Schema})
		return remove(gone)
	}
	if s, ok := object.(*catalog.Statistics); ok {
		name, remove := c.removerOf(s)
		if c.doomed[s.Table] == nil {
			gone.dependents = append(gone.dependents, dependent{name, "schema " + s.Schema})
		}
		return remove(gone)
	}
	if e, ok := object.(*catalog.Extension); ok {
		gone.dependents = append(gone.dependents, dependent{"extension " + e.Members.Name, "schema " + e.Schema})
		return c.removeExtension(gone, e)
	}
	s, err := c.editSequence(object.(*catalog.Sequence), lock.AccessExclusive)
	if err != nil || s.Owner.Table != 0 { // it goes with its table
		return err
	}
	gone.dependents = append(gone.dependents, dependent{s.describe(), "schema " + s.Schema})
	return s.remove(gone)
}
