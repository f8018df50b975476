package ddl

import (
	"strings"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/sql/parse"
)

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
