package engine

import (
	"errors"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/catalog"
	"pimento/engine/ddl"
	"pimento/storage/cayenne"
)

// refreshView replaces the rows of a materialized view. Its query runs as the view's owner.
func (x *execution) refreshView(statement *pg_query.RefreshMatViewStmt) error {
	var view *catalog.Table
	err := x.runDDL("REFRESH MATERIALIZED VIEW", func(c *ddl.Context) (err error) {
		view, err = c.EmptyToRefresh(statement)
		return err
	})
	if err != nil || statement.SkipData {
		return err
	}
	defer x.settings.Impersonate(view.OwnerRole)()
	r, err := x.plan(&query{materializes: view})
	if err == nil {
		_, err = x.fill(view, x.execContext(r.view), r)
	}
	if duplicate, ok := errors.AsType[*cayenne.DuplicateKeyError](err); ok && !statement.Concurrent {
		return ddl.DescribeDuplicate(x.env, view, duplicate)
	}
	return err
}
