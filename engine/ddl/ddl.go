package ddl

import (
	"pimento/catalog"
	"pimento/engine/exec"
	"pimento/engine/keys"
	"pimento/engine/settings"
	"pimento/engine/txn"
	"pimento/sql/pgerror"
	"pimento/sql/types"
)

// Context is one attempt at a statement.
type Context struct {
	Txn   *txn.Txn
	Scope *catalog.Scope
	Env   *types.Env
	// Notices is what the attempt has to tell the client.
	Notices []*pgerror.Error
	// Exec runs the plans that read stored rows.
	Exec *exec.Context
	Keys *keys.Checker
	// EndSessions terminates those that are connected to a database.
	EndSessions func(database catalog.OID) error
	// IsInCursor reports whether one of the session's cursors reads a table.
	IsInCursor func(table catalog.OID) bool
	Settings   *settings.Session
	// ValidateRoutine has its language check a routine that has just been stored.
	ValidateRoutine func(*catalog.Routine) error
	// KeepsPassword means that the bootstrap role may not be left without one.
	KeepsPassword bool

	// drafts and sequences hold what the attempt edits, and doomed the tables that it drops.
	drafts      []*draft
	sequences   []*sequenceDraft
	doomed      map[catalog.OID]*catalog.Table
	doomedTypes []*catalog.Type
	// trimmedTypes lose attributes or constraints to a cascade.
	trimmedTypes []*catalog.Type
	// cascades is set once a removal has had CASCADE, which then holds for partitions too.
	cascades bool

	doomedExtensions []*catalog.Extension
	// doomedObjects has what it drops of other kinds.
	doomedObjects []doomedObject
}

func (c *Context) notify(notice *pgerror.Error) { c.Notices = append(c.Notices, notice) }

// skipExisting turns the error for a name that is taken into a notice, under IF NOT EXISTS.
func (c *Context) skipExisting(err *pgerror.Error, ifNotExists bool) error {
	if !ifNotExists {
		return err
	}
	c.notify(pgerror.Notice(err.Code, "%s, skipping", err.Message))
	return nil
}

// skipMissing turns the error for an object that does not exist into a notice, under IF EXISTS.
func (c *Context) skipMissing(err error, ifExists bool) error {
	e := pgerror.From(err)
	if e.Code != pgerror.UndefinedTable && e.Code != pgerror.InvalidSchemaName && e.Code != pgerror.InvalidCatalogName {
		return err
	}
	return c.skipAbsent(e, ifExists)
}

// skipAbsent is skipMissing for an error that is known to say so.
func (c *Context) skipAbsent(e *pgerror.Error, ifExists bool) error {
	if !ifExists {
		return e
	}
	c.notify(pgerror.Notice(pgerror.SuccessfulCompletion, "%s, skipping", e.Message))
	return nil
}

func (c *Context) lock(database string, requests ...txn.Request) error {
	return c.Txn.Lock(c.Env.Context, database, requests...)
}

// create locks the names of new objects, parents first, and adds them to a database.
func (c *Context) create(database string, objects ...catalog.Object) error {
	var requests []txn.Request
	for _, object := range objects {
		for _, key := range catalog.Keys(object) {
			requests = append(requests, txn.Name(key)...)
		}
	}
	if err := c.lock(database, requests...); err != nil {
		return err
	}
	for _, object := range objects {
		if err := c.Txn.Create(database, object); err != nil {
			return err
		}
	}
	return nil
}

// findRelation is catalog.Scope.Relation with the errors of DDL, which tell a
// missing schema from a missing relation, and call that a noun.
func (c *Context) findRelation(name catalog.Name, noun string) (*catalog.Table, error) {
	m, err := c.Scope.Mount(name)
	if err != nil {
		return nil, err
	}
	if name.Schema != "" && m.Schema(name.Schema) == nil {
		return nil, catalog.NoSuchSchema(name.Schema)
	}
	table, err := c.Scope.Relation(name)
	if table == nil && err == nil {
		if noun != "relation" {
			name = catalog.Name{Object: name.Object}
		}
		return nil, pgerror.New(pgerror.UndefinedTable, `%s "%s" does not exist`, noun, name)
	}
	return table, err
}

// describe names a table, with its schema unless the search path finds it.
func (c *Context) describe(table *catalog.Table) string {
	return c.Scope.Shorten(catalog.Name{Database: table.Database, Schema: table.Schema, Object: table.Name}).Quoted()
}

// describeRelation is describe after the word for the relation's kind.
func (c *Context) describeRelation(table *catalog.Table) string {
	return table.Kind() + " " + c.describe(table)
}

// checkIdle fails if a cursor reads a table, or a write to a table has deferred checks, whose keys a command could make meaningless.
func (c *Context) checkIdle(command string, table *catalog.Table) error {
	if c.IsInCursor(table.OID) {
		return pgerror.New(pgerror.ObjectInUse, `cannot %s "%s" because it is being used by active queries in this session`, command, table.Name)
	}
	if settled, err := c.Keys.Settle(table.OID); settled || err != nil {
		return err
	}
	return pgerror.New(pgerror.ObjectInUse, `cannot %s "%s" because it has pending trigger events`, command, table.Name)
}
