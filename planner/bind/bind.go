package bind

import (
	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/catalog"
	"pimento/planner/plan"
	"pimento/sql/expr"
	"pimento/sql/parse"
	"pimento/sql/pgerror"
	"pimento/sql/types"
)

// Config is what a statement is bound against.
type Config struct {
	Catalog catalog.View
	Env     *types.Env
	// AllowParams permits $1 and so on. Params holds their declared types; those
	// that are nil, unknown or missing are inferred.
	AllowParams bool
	Params      []*types.Type
}

// Statement binds a SELECT, VALUES, TABLE, INSERT, UPDATE, DELETE or MERGE.
func Statement(cfg Config, s *parse.Statement) (*plan.Statement, error) {
	return Query(cfg, s.Node, s.Merge)
}

// Query is Statement for a node inside another statement, such as EXPLAIN,
// PREPARE, COPY or CREATE TABLE AS. merge is that statement's.
func Query(cfg Config, node *pg_query.Node, merge parse.MergeClauses) (*plan.Statement, error) {
	return nil, pgerror.Unsupported("binding")
}

// TableName returns the name that a parse node gives.
func TableName(name *pg_query.RangeVar) catalog.Name {
	return catalog.Name{Database: name.Catalogname, Schema: name.Schemaname, Object: name.Relname}
}

// TypeName returns the type and the modifier that a parse node names.
func TypeName(name *pg_query.TypeName) (*types.Type, int32, error) {
	return nil, 0, pgerror.Unsupported("binding")
}

// Default binds a column's DEFAULT, with the column's type and modifier.
func Default(env *types.Env, node *pg_query.Node, column *catalog.Column) (*expr.Expr, error) {
	return nil, pgerror.Unsupported("binding")
}

// PartitionKey binds PARTITION BY's expression, which must be immutable and
// read a column. It names table's columns by their persistent IDs.
func PartitionKey(env *types.Env, node *pg_query.Node, table *catalog.Table) (*expr.Expr, error) {
	return nil, pgerror.Unsupported("binding")
}

// Argument binds EXECUTE's argument for parameter $number, of type t. It reads no column.
func Argument(env *types.Env, node *pg_query.Node, number int, t *types.Type) (*expr.Expr, error) {
	return nil, pgerror.Unsupported("binding")
}
