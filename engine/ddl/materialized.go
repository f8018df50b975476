package ddl

import (
	"slices"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/catalog"
	"pimento/engine/lock"
	"pimento/planner/bind"
	"pimento/sql/parse"
	"pimento/sql/pgerror"
)

// CreateMaterializedView creates a view without its rows. It returns nil if IF NOT EXISTS finds one.
func (c *Context) CreateMaterializedView(statement *pg_query.CreateTableAsStmt, source *parse.Statement) (*catalog.Table, error) {
	into := statement.Into
	m, err := c.Scope.Mount(bind.TableName(into.Rel))
	if err != nil {
		return nil, err
	}
	if bind.ChangesData(statement.Query.GetSelectStmt()) {
		return nil, pgerror.New(pgerror.FeatureNotSupported, "materialized views must not use data-modifying statements in WITH")
	}
	query, columns, err := c.viewQuery(m, nil, into.Rel, source)
	switch {
	case err != nil:
		return nil, err
	case readsTemporary(m, query):
		return nil, pgerror.New(pgerror.FeatureNotSupported, "materialized views must not use temporary tables or views")
	case into.Rel.Relpersistence == unlogged:
		return nil, pgerror.New(pgerror.FeatureNotSupported, "materialized views cannot be unlogged")
	}
	t, err := c.startTable(withoutIncremental(into), statement.IfNotExists)
	if t == nil {
		return nil, err
	} else if len(into.ColNames) > len(columns) {
		return nil, errTooManyNames()
	} else if err := t.takeIncremental(into.Options, query); err != nil {
		return nil, err
	}
	for i, name := range parse.Names(into.ColNames) {
		columns[i].Name = name
	}
	return t.Table, t.finishView(&catalog.ViewDefinition{ViewQuery: query, Materialized: true, Unpopulated: into.SkipData}, columns)
}

// EmptyToRefresh locks a materialized view and empties it. Other transactions
// keep the old rows until this one commits, so CONCURRENTLY only takes a weaker lock.
func (c *Context) EmptyToRefresh(statement *pg_query.RefreshMatViewStmt) (*catalog.Table, error) {
	name := bind.TableName(statement.Relation)
	view, err := c.findRelation(name, "relation")
	if c.Scope.Sequence(name) != nil || err == nil && (view.Name != name.Object || view.IsView()) {
		return nil, pgerror.New(pgerror.WrongObjectType, `"%s" is not a table or materialized view`, name.Object)
	} else if err != nil {
		return nil, err
	} else if err := c.CheckOwner(view.Kind(), view); err != nil {
		return nil, err
	}
	mode := lock.AccessExclusive
	if statement.Concurrent {
		mode = lock.Exclusive
	}
	t, err := c.edit(view, mode)
	if err != nil {
		return nil, err
	}
	if err := checkRefresh(view, statement); err != nil {
		return nil, err
	}
	if err := c.checkIdle("REFRESH MATERIALIZED VIEW", view); err != nil {
		return nil, err
	}
	if err := c.Txn.Truncate(view); err != nil || view.View.Unpopulated == statement.SkipData {
		return view, err
	}
	definition := *view.View
	t.View, definition.Unpopulated = &definition, statement.SkipData
	return t.Table, c.Txn.Alter(c.Env.Context, view, t.Table)
}

func checkRefresh(view *catalog.Table, statement *pg_query.RefreshMatViewStmt) error {
	switch {
	case !view.IsMaterialized():
		return pgerror.New(pgerror.FeatureNotSupported, `"%s" is not a materialized view`, view.Name)
	case !statement.Concurrent:
	case view.View.Unpopulated:
		return pgerror.New(pgerror.FeatureNotSupported, "CONCURRENTLY cannot be used when the materialized view is not populated")
	case statement.SkipData:
		return pgerror.New(pgerror.SyntaxError, "CONCURRENTLY and WITH NO DATA options cannot be used together")
	case !view.IsIncremental() && !slices.ContainsFunc(view.Indexes, identifiesRows):
		return pgerror.New(pgerror.ObjectNotInPrerequisiteState, `cannot refresh materialized view "%s" concurrently`,
			catalog.Name{Schema: view.Schema, Object: view.Name}.Quoted()).
			WithHint("Create a unique index with no WHERE clause on one or more columns of the materialized view.")
	}
	return nil
}

func identifiesRows(index catalog.Index) bool { return index.Unique && index.IsPlain() }

// materializedActions are the clauses of ALTER TABLE that a materialized view takes.
var materializedActions = []pg_query.AlterTableType{
	pg_query.AlterTableType_AT_SetStatistics, pg_query.AlterTableType_AT_SetOptions, pg_query.AlterTableType_AT_ResetOptions,
	pg_query.AlterTableType_AT_SetStorage, pg_query.AlterTableType_AT_SetCompression, pg_query.AlterTableType_AT_ClusterOn,
	pg_query.AlterTableType_AT_DropCluster, pg_query.AlterTableType_AT_SetAccessMethod, pg_query.AlterTableType_AT_SetTableSpace,
	pg_query.AlterTableType_AT_SetRelOptions, pg_query.AlterTableType_AT_ResetRelOptions, pg_query.AlterTableType_AT_ChangeOwner,
	pg_query.AlterTableType_AT_ReplicaIdentity,
}
