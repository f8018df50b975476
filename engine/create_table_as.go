package engine

import (
	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/catalog"
	"pimento/engine/ddl"
	"pimento/engine/exec"
	"pimento/sql/pgerror"
)

// rewriteSelectInto turns a SELECT INTO into the CREATE TABLE AS that it means.
func rewriteSelectInto(node *pg_query.Node) {
	first := node.GetSelectStmt()
	for first.GetLarg() != nil {
		first = first.Larg
	}
	if into := first.GetIntoClause(); into != nil {
		first.IntoClause = nil
		node.Node = &pg_query.Node_CreateTableAsStmt{CreateTableAsStmt: &pg_query.CreateTableAsStmt{
			Query: &pg_query.Node{Node: node.Node}, Into: into, Objtype: pg_query.ObjectType_OBJECT_TABLE, IsSelectInto: true}}
	}
}

func (x *execution) createTableAs(create *pg_query.CreateTableAsStmt, st statement) (tag string, err error) {
	q, err := x.sourceQuery(create.Query, st)
	if err != nil {
		return "", err
	}
	table, err := x.createTableFor(create, st, q)
	if table == nil || err != nil {
		return creationTag(create), err
	}
	r, err := x.optimize(q)
	if err != nil {
		return "", err
	}
	count, err := x.fill(table, x.execContext(r.view), r)
	return countTag("SELECT", count), err
}

func creationTag(create *pg_query.CreateTableAsStmt) string {
	if create.Objtype == pg_query.ObjectType_OBJECT_MATVIEW {
		return "CREATE MATERIALIZED VIEW"
	}
	return "CREATE TABLE AS"
}

// createTableFor binds q and creates the table for its rows. It returns nil if there is none to fill.
func (x *execution) createTableFor(create *pg_query.CreateTableAsStmt, st statement, q *query) (table *catalog.Table, err error) {
	command := creationTag(create)
	if create.IsSelectInto {
		command = "SELECT INTO"
	}
	err = x.runDDL(command, func(c *ddl.Context) error {
		if err := x.bind(q); err != nil {
			return err
		}
		if err := x.lockForMarks(q.plan.Locks); err != nil {
			return err
		}
		if q.plan.Command != "SELECT" {
			return pgerror.New(pgerror.WrongObjectType, "prepared statement is not a SELECT")
		}
		switch {
		case create.Objtype == pg_query.ObjectType_OBJECT_TABLE:
			table, err = c.CreateTableAs(create, st.Table, q.plan.Fields)
		case len(q.plan.Params) > 0:
			err = pgerror.New(pgerror.FeatureNotSupported, "materialized views may not be defined using bound parameters")
		default:
			table, err = c.CreateMaterializedView(create, st.Statement)
		}
		return err
	})
	if create.Into.SkipData {
		return nil, err
	}
	return table, err
}

// fill inserts the rows of a plan into a table that has their columns.
func (x *execution) fill(table *catalog.Table, ctx *exec.Context, r runnable) (int64, error) {
	if table.IsIncremental() { // it stores none, but its query must run
		return exec.Run(ctx, r.Statement, discardRows)
	}
	w, err := x.openWriter(x.view(), table)
	if err != nil {
		return 0, err
	}
	count, err := exec.Run(ctx, r.Statement, w.Insert)
	if err != nil {
		return 0, err
	}
	return count, w.Finish()
}
