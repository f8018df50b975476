package ddl

import (
	"cmp"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/catalog"
	"pimento/engine/ddl/parameter"
	"pimento/planner/bind"
	"pimento/planner/plan"
	"pimento/sql/parse"
	"pimento/sql/pgerror"
)

func (c *Context) createTable(statement *pg_query.CreateStmt, clauses parse.TableClauses) error {
	switch {
	case len(statement.InhRelations) > 0 && statement.Partbound == nil:
		return pgerror.Unsupported("INHERITS")
	case statement.OfTypename != nil:
		return pgerror.Unsupported("CREATE TABLE ... OF type")
	}
	t, err := c.startTable(&pg_query.IntoClause{Rel: statement.Relation, AccessMethod: statement.AccessMethod,
		Options: statement.Options, OnCommit: statement.Oncommit, TableSpaceName: statement.Tablespacename}, statement.IfNotExists)
	if t == nil {
		return err
	}
	if statement.Partspec != nil {
		t.during(passAddConstraint, func() error { return t.declareKeyOfPartitions(statement.Partspec) })
	}
	if statement.Partbound != nil {
		return runSteps(&[]step{func() error { return t.createAsPartition(statement) }, func() error { return t.finish(clauses) }})
	}
	if clauses.Like != nil {
		if err := t.copyLayout(clauses.Like); err != nil {
			return err
		}
	}
	for _, element := range statement.TableElts {
		if err := t.addElement(element); err != nil {
			return err
		}
	}
	return t.finish(clauses)
}

// CreateTableAs creates the empty table for a query's fields. It returns nil if IF NOT EXISTS finds one.
func (c *Context) CreateTableAs(statement *pg_query.CreateTableAsStmt, clauses parse.TableClauses, fields []plan.Field) (*catalog.Table, error) {
	t, err := c.startTable(statement.Into, statement.IfNotExists)
	if t == nil {
		return nil, err
	}
	given := parse.Names(statement.Into.ColNames)
	if len(given) > len(fields) {
		return nil, errTooManyNames()
	}
	for i, field := range fields {
		if i < len(given) {
			field.Name = given[i]
		}
		if err := t.addColumn(catalog.Column{Name: field.Name, Type: field.Type, Mod: field.Mod, Domain: field.Domain, Collation: field.Collation}); err != nil {
			return nil, err
		}
	}
	return t.Table, t.finish(clauses)
}

func errTooManyNames() error {
	return pgerror.New(pgerror.SyntaxError, "too many column names were specified")
}

// startTable finds the place of a new table. It returns nil if the name is taken.
func (c *Context) startTable(into *pg_query.IntoClause, ifNotExists bool) (*draft, error) {
	if err := checkTableOptions(into); err != nil {
		return nil, err
	}
	name := bind.TableName(into.Rel)
	m, err := c.Scope.Mount(name)
	if err != nil {
		return nil, pgerror.From(err).At(into.Rel.Location)
	}
	t := &draft{Context: c, mount: m}
	schema, err := t.schemaFor(name, into.Rel.Relpersistence)
	if err != nil {
		return nil, pgerror.From(err).At(into.Rel.Location)
	}
	if schema.IsSystem() {
		return nil, systemSchemaDenied(schema, name.Object)
	}
	t.Table = &catalog.Table{Namespace: schema.OID, Database: m.Name, Schema: schema.Name, Name: name.Object}
	if t.Ownership, err = c.NewOwnership(m, schema, catalog.TableACL); err != nil {
		return nil, pgerror.From(err).At(into.Rel.Location)
	}
	if t.Parameters, err = parameter.Set(nil, parameter.Table, parametersOf(into.Options)); err != nil {
		return nil, err
	}
	if err := t.takePersistence(into); err != nil {
		return nil, err
	}
	if t.isTaken(name.Object) {
		return nil, c.skipExisting(duplicateRelation(name.Object), ifNotExists)
	}
	if t.OID, err = c.Txn.NewOID(); err != nil {
		return nil, err
	}
	return t, nil
}

func (t *draft) chooseSchema(name catalog.Name) (schema *catalog.Schema, err error) {
	if name.Schema != "" {
		schema = t.mount.Schema(name.Schema)
	} else if path := t.Scope.Path(t.mount); len(path) > 0 {
		schema = path[0]
	} else {
		return nil, pgerror.New(pgerror.InvalidSchemaName, "no schema has been selected to create in")
	}
	switch {
	case schema == nil && t.mount.Declaration == nil:
		return nil, catalog.NoSuchSchema(name.Schema)
	case schema == nil:
		t.missingSchema, err = t.newSchema(t.mount, name.Schema, t.Scope.Actor.Role)
		return t.missingSchema, err
	}
	return schema, nil
}

func (t *draft) finish(clauses parse.TableClauses) error {
	t.scheduleKeys()
	if err := t.runPasses(); err != nil {
		return err
	}
	if err := t.partitionBy(clauses.PartitionBy); err != nil {
		return err
	}
	if err := t.clusterBy(clauses.ClusterBy); err != nil {
		return err
	}
	if err := t.checkPartitioned(); err != nil {
		return err
	}
	t.warnIfHidden()
	objects := []catalog.Object{t.Table}
	if t.missingSchema != nil {
		objects = []catalog.Object{t.missingSchema, t.Table}
	}
	create := func() error { return t.create(t.Database, append(objects, t.companions...)...) }
	return runSteps(&[]step{t.holdTypes, t.lockNamed, t.lockSequenceNames, create, t.storeSequences, t.runEffects})
}

func (t *draft) warnIfHidden() {
	if !t.mount.Shows(t.Table) {
		t.notify(pgerror.Warning(pgerror.WarningCode, `table "%s.%s" matches no "include" pattern of catalog "%s"`, t.Schema, t.Name, t.Database).
			WithDetail("Statements cannot see the table until the spicepod includes it."))
	}
}

func checkTableOptions(into *pg_query.IntoClause) error {
	return cmp.Or(checkTablespace(into.TableSpaceName), checkTableMethod(into.AccessMethod))
}
