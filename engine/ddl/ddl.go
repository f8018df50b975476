// Package ddl runs the statements that create, alter, drop and empty objects.
//
// Each statement resolves its names, takes its locks and only then changes
// anything, because a lock may send it back to the start with
// txn.ErrCatalogChanged. Its notices are collected for the same reason.
//
// CREATE TABLE and every change to a table's definition work on a draft (draft.go),
// and so does every change to a sequence (sequence_draft.go).
package ddl

import (
	"strconv"
	"strings"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/catalog"
	"pimento/engine/exec"
	"pimento/engine/keys"
	"pimento/engine/settings"
	"pimento/engine/txn"
	"pimento/sql/parse"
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

// Command is a statement that this package runs.
type Command struct {
	Tag string
	// Name, if set, is what errors call it in place of Tag.
	Name string
	// Alone means that it must be a transaction of its own.
	Alone bool
	// ReadOnly means that it may run in a read-only transaction.
	ReadOnly bool
	Run      func(*Context) error
}

// Find returns the command for a statement, or nil if it is not one of this package's.
func Find(statement *parse.Statement) *Command {
	if command := sequenceCommand(statement.Node); command != nil {
		return command
	}
	if command := routineCommand(statement); command != nil {
		return command
	}
	if command := typeCommand(statement); command != nil {
		return command
	}
	if command := extensionCommand(statement.Node); command != nil {
		return command
	}
	if command := statisticsCommand(statement.Node); command != nil {
		return command
	}
	if command := triggerCommand(statement.Node); command != nil {
		return command
	}
	if command := viewCommand(statement); command != nil {
		return command
	}
	switch n := statement.Node.Node.(type) {
	case *pg_query.Node_CreateStmt:
		return &Command{Tag: "CREATE TABLE", Run: func(c *Context) error { return c.createTable(n.CreateStmt, statement.Table) }}
	case *pg_query.Node_AlterTableStmt:
		if columns := statement.Table.ClusterBy; columns != nil {
			return &Command{Tag: "ALTER TABLE", Run: func(c *Context) error { return c.alterClustering(n.AlterTableStmt, columns) }}
		}
		switch n.AlterTableStmt.Objtype {
		case pg_query.ObjectType_OBJECT_TABLE:
			c := command("ALTER TABLE", (*Context).alterTable, n.AlterTableStmt)
			if detachesConcurrently(n.AlterTableStmt) {
				c.Alone, c.Name = true, "ALTER TABLE ... DETACH CONCURRENTLY"
			}
			return c
		case pg_query.ObjectType_OBJECT_INDEX:
			return command("ALTER INDEX", (*Context).alterIndex, n.AlterTableStmt)
		}
	case *pg_query.Node_RenameStmt:
		return renameCommand(n.RenameStmt)
	case *pg_query.Node_AlterObjectSchemaStmt:
		if n.AlterObjectSchemaStmt.ObjectType == pg_query.ObjectType_OBJECT_TABLE {
			return command("ALTER TABLE", (*Context).setSchema, n.AlterObjectSchemaStmt)
		}
	case *pg_query.Node_CommentStmt:
		return command("COMMENT", (*Context).comment, n.CommentStmt)
	case *pg_query.Node_IndexStmt:
		return command("CREATE INDEX", (*Context).createIndex, n.IndexStmt).concurrently(n.IndexStmt.Concurrent)
	case *pg_query.Node_ReindexStmt:
		return reindexCommand(n.ReindexStmt)
	case *pg_query.Node_ClusterStmt:
		return &Command{Tag: "CLUSTER", Alone: n.ClusterStmt.Relation == nil, Run: func(c *Context) error { return c.cluster(n.ClusterStmt) }}
	case *pg_query.Node_AlterTableMoveAllStmt:
		kind := strings.NewReplacer("OBJECT_", "", "MATVIEW", "MATERIALIZED VIEW").Replace(n.AlterTableMoveAllStmt.Objtype.String())
		return command("ALTER "+kind, (*Context).moveAll, n.AlterTableMoveAllStmt)
	case *pg_query.Node_VacuumStmt:
		return vacuumCommand(n.VacuumStmt)
	case *pg_query.Node_TruncateStmt:
		return command("TRUNCATE TABLE", (*Context).truncate, n.TruncateStmt)
	case *pg_query.Node_CreateSchemaStmt:
		return command("CREATE SCHEMA", (*Context).createSchema, n.CreateSchemaStmt)
	case *pg_query.Node_CreatedbStmt:
		return command("CREATE DATABASE", (*Context).createDatabase, n.CreatedbStmt).alone()
	case *pg_query.Node_DropdbStmt:
		return command("DROP DATABASE", (*Context).dropDatabase, n.DropdbStmt).alone()
	case *pg_query.Node_DropStmt:
		switch n.DropStmt.RemoveType {
		case pg_query.ObjectType_OBJECT_TABLE:
			return command("DROP TABLE", (*Context).dropTables, n.DropStmt)
		case pg_query.ObjectType_OBJECT_INDEX:
			return command("DROP INDEX", (*Context).dropIndexes, n.DropStmt).concurrently(n.DropStmt.Concurrent)
		case pg_query.ObjectType_OBJECT_POLICY:
			return command("DROP POLICY", (*Context).dropAbsent, n.DropStmt)
		case pg_query.ObjectType_OBJECT_RULE:
			return command("DROP RULE", (*Context).dropAbsent, n.DropStmt)
		case pg_query.ObjectType_OBJECT_SCHEMA:
			return command("DROP SCHEMA", (*Context).dropSchemas, n.DropStmt)
		}
		if kind, ok := absentKinds[n.DropStmt.RemoveType]; ok {
			return &Command{Tag: kind.tag(), Run: func(c *Context) error { return c.dropOfAbsentKind(kind, n.DropStmt) }}
		}
	}
	return nil
}

func command[S any](tag string, run func(*Context, S) error, statement S) *Command {
	return &Command{Tag: tag, Run: func(c *Context) error { return run(c, statement) }}
}

func (c *Command) alone() *Command {
	c.Alone = true
	return c
}

// concurrently takes CONCURRENTLY, which is a hint but has PostgreSQL's restriction.
func (c *Command) concurrently(given bool) *Command {
	if given {
		c.Alone, c.Name = true, c.Tag+" CONCURRENTLY"
	}
	return c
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

// OptionText returns the value of an option in a statement, which is "true" if none is given.
func OptionText(option *pg_query.DefElem) string {
	switch arg := option.Arg.GetNode().(type) {
	case nil:
		return "true"
	case *pg_query.Node_Integer:
		return strconv.Itoa(int(arg.Integer.Ival))
	case *pg_query.Node_Float:
		return arg.Float.Fval
	case *pg_query.Node_Boolean:
		return strconv.FormatBool(arg.Boolean.Boolval)
	case *pg_query.Node_TypeName:
		return strings.Join(names(arg.TypeName.Names), ".")
	}
	return option.Arg.GetString_().GetSval()
}

func names(nodes []*pg_query.Node) []string {
	list := make([]string, len(nodes))
	for i, node := range nodes {
		list[i] = node.GetString_().GetSval()
	}
	return list
}
