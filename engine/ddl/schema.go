package ddl

import (
	"cmp"
	"slices"
	"strings"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/catalog"
	"pimento/sql/parse"
	"pimento/sql/pgerror"
)

func (c *Context) createSchema(statement *pg_query.CreateSchemaStmt) error {
	if len(statement.SchemaElts) > 0 {
		return pgerror.Unsupported("CREATE SCHEMA with statements inside it")
	}
	if role := statement.Authrole.GetRolename(); role != "" {
		if err := checkRole(role); err != nil {
			return err
		}
	}
	m, err := c.Scope.Open(c.Scope.Database)
	if err != nil {
		return err
	}
	schema, err := c.newSchema(m, cmp.Or(statement.Schemaname, c.Scope.User))
	if err != nil {
		return err
	}
	if m.Schema(schema.Name) != nil {
		return c.skipExisting(pgerror.New(pgerror.DuplicateSchema, `schema "%s" already exists`, schema.Name), statement.IfNotExists)
	}
	return c.create(m.Name, schema)
}

func (c *Context) newSchema(m catalog.Mount, name string) (*catalog.Schema, error) {
	if strings.HasPrefix(name, "pg_") {
		return nil, pgerror.New(pgerror.ReservedName, `unacceptable schema name "%s"`, name).
			WithDetail(`The prefix "pg_" is reserved for system schemas.`)
	}
	oid, err := c.Txn.NewOID()
	return &catalog.Schema{OID: oid, Database: m.OID, Name: name}, err
}

func (c *Context) dropSchemas(statement *pg_query.DropStmt) error {
	m, err := c.Scope.Open(c.Scope.Database)
	if err != nil {
		return err
	}
	var schemas []*catalog.Schema
	for _, name := range names(statement.Objects) {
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
	var doomed []catalog.Object
	var tables []*catalog.Table
	for _, schema := range slices.Backward(schemas) { // PostgreSQL's order in messages
		doomed = append(doomed, withDescendants(m.Catalog, schema)...)
		first := len(tables)
		for child := range m.Catalog.Children(schema.OID) {
			tables = append(tables, child.(*catalog.Table))
		}
		slices.SortFunc(tables[first:], func(a, b *catalog.Table) int { return cmp.Compare(a.OID, b.OID) })
	}
	if i := slices.IndexFunc(tables, func(t *catalog.Table) bool { return !m.Shows(t) }); i >= 0 {
		return pgerror.New(pgerror.DependentObjectsStillExist,
			`cannot drop schema %s because it holds tables that the catalog's "include" patterns hide`, tables[i].Schema)
	}
	var gone removal
	for _, schema := range schemas {
		gone.objects = append(gone.objects, "schema "+schema.Name)
	}
	for _, table := range tables {
		gone.dependents = append(gone.dependents, dependent{"table " + c.describe(table), "schema " + table.Schema})
	}
	if err := c.permit(gone, statement.Behavior == pg_query.DropBehavior_DROP_CASCADE); err != nil {
		return err
	}
	return c.drop(m.Name, doomed)
}

// describe names a table, with its schema unless the search path finds it.
func (c *Context) describe(table *catalog.Table) string {
	if found, err := c.Scope.Relation(catalog.Name{Object: table.Name}); err == nil && found == table {
		return parse.QuoteIdentifier(table.Name)
	}
	return parse.QuoteIdentifier(table.Schema) + "." + parse.QuoteIdentifier(table.Name)
}
