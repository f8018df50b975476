package engine

import (
	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/sql/parse"
	"pimento/sql/pgerror"
)

// copy runs COPY, and returns countTag("COPY", rows).
//
// COPY FROM: x.tableToLoad("COPY FROM", name) locks, x.openWriter(table) gives
// the checked writer, checkRows tells which row of a batch breaks a constraint,
// and x.execContext(x.view()) is the context for exec.Produce.
// COPY TO: x.plan(&query{node: node, merge: merge}), then x.execute(plan, emit).
// x.client and x.env are the front end and the settings.
func (x *execution) copy(statement *pg_query.CopyStmt, merge parse.MergeClauses) (tag string, err error) {
	return "", pgerror.Unsupported("COPY")
}
