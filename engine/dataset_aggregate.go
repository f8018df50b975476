package engine

import (
	"context"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/engine/ddl"
	"pimento/planner/bind"
	"pimento/storage/cayenne/aggregate"
)

// DefineAggregate returns what must be maintained to answer a query of one table, in a transaction block.
func (m Maintainer) DefineAggregate(ctx context.Context, query *pg_query.SelectStmt) (_ *aggregate.Definition, err error) {
	defer m.endCall(&err)
	env := m.newEnv(ctx, now())
	m.takeSnapshot()
	return ddl.DefineAggregate(bind.Config{Catalog: m.view(), Env: env}, query)
}
