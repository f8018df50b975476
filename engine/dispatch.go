package engine

import (
	"cmp"
	"errors"
	"slices"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/catalog"
	"pimento/engine/access"
	"pimento/engine/ddl"
	"pimento/engine/routine"
	"pimento/engine/txn"
	"pimento/sql/parse"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// statement is a parsed statement and the query in it.
type statement struct {
	*parse.Statement
	// query is the statement itself, or what it explains, declares or fills a table from, or nil.
	query *query
}

func newStatement(parsed *parse.Statement) statement {
	node := parsed.Node
	if explain := node.GetExplainStmt(); explain != nil {
		node = explain.Query
	}
	if declare := node.GetDeclareCursorStmt(); declare != nil {
		return statement{parsed, &query{node: declare.Query, forCursor: node == parsed.Node}}
	}
	rewriteSelectInto(node)
	if create := node.GetCreateTableAsStmt(); create != nil {
		node = create.Query
	}
	if node == parsed.Node && mayBeCached(node) {
		return statement{parsed, &query{node: node, cachedQuery: cachedQuery{parsed: parsed}}}
	}
	switch node.Node.(type) {
	case *pg_query.Node_SelectStmt, *pg_query.Node_InsertStmt, *pg_query.Node_UpdateStmt, *pg_query.Node_DeleteStmt, *pg_query.Node_MergeStmt, *pg_query.Node_CallStmt:
		return statement{parsed, &query{node: node, merge: parsed.Merge}}
	}
	return statement{Statement: parsed}
}

// isQuery reports whether the statement is its query and nothing more.
func (st statement) isQuery() bool {
	return st.query != nil && st.query.node == st.Node && st.Node.GetCallStmt() == nil
}

// execution is one run of one statement.
type execution struct {
	*Session
	env     *types.Env
	params  []vector.Value
	results Results
	// describing is set if the statement is bound only to learn its parameters and its result.
	describing bool
	positioned *positioned
	// frame is set for a statement of a routine.
	frame routine.Frame
	// isOutOfScope is set if the settings have changed since the cache answered the statement.
	isOutOfScope bool
}

// run executes a statement that the client sent, and returns its command tag.
func (x *execution) run(st statement) (tag string, err error) {
	if err := x.checkUsable(st.Node); err != nil {
		return "", err
	} else if x.control.OnlyIfCached && !st.isQuery() {
		return "", x.checkMayRun()
	}
	err = x.timed(x.env.Context, func() error {
		if tag, err = x.dispatch(st); err == nil && x.txn != nil {
			err = x.txn.EndStatement(x.env.Context)
		}
		return err
	})
	x.hasRun = x.txn != nil
	return tag, err
}

func (x *execution) dispatch(st statement) (tag string, err error) {
	// These need no snapshot, and so may precede SET TRANSACTION.
	switch n := st.Node.Node.(type) {
	case *pg_query.Node_TransactionStmt:
		return x.controlTransaction(n.TransactionStmt)
	case *pg_query.Node_VariableSetStmt:
		return x.set(n.VariableSetStmt)
	case *pg_query.Node_VariableShowStmt:
		return "SHOW", x.show(n.VariableShowStmt.Name)
	case *pg_query.Node_LockStmt:
		return "LOCK TABLE", x.lockTables(n.LockStmt)
	case *pg_query.Node_FetchStmt:
		return x.fetchSQL(n.FetchStmt)
	case *pg_query.Node_ListenStmt:
		x.txn.Outbox.Listen(n.ListenStmt.Conditionname)
		return "LISTEN", nil
	case *pg_query.Node_UnlistenStmt:
		x.txn.Outbox.Unlisten(n.UnlistenStmt.Conditionname)
		return "UNLISTEN", nil
	case *pg_query.Node_NotifyStmt:
		return "NOTIFY", functionSession{x.Session}.SendNotification(n.NotifyStmt.Conditionname, n.NotifyStmt.Payload)
	case *pg_query.Node_CheckPointStmt:
		return "CHECKPOINT", x.checkpoint()
	}
	x.takeSnapshot()
	if st.isQuery() {
		return x.runQuery(st.query)
	}
	switch n := st.Node.Node.(type) {
	case *pg_query.Node_CopyStmt:
		return x.copy(n.CopyStmt, st.Merge)
	case *pg_query.Node_ExplainStmt:
		return "EXPLAIN", x.txn.Attempt(x.env.Context, func() error { return x.explain(n.ExplainStmt, st) })
	case *pg_query.Node_CreateTableAsStmt:
		err = x.txn.Attempt(x.env.Context, func() (err error) {
			tag, err = x.createTableAs(n.CreateTableAsStmt, st)
			return err
		})
		return tag, err
	case *pg_query.Node_RefreshMatViewStmt:
		if isDataset, err := x.refreshDataset(n.RefreshMatViewStmt); isDataset {
			return "REFRESH MATERIALIZED VIEW", err
		}
		return "REFRESH MATERIALIZED VIEW", x.txn.Attempt(x.env.Context, func() error { return x.refreshView(n.RefreshMatViewStmt) })
	case *pg_query.Node_CallStmt:
		return "CALL", x.callProcedure(st.query)
	case *pg_query.Node_DoStmt:
		return "DO", x.doBlock(n.DoStmt)
	case *pg_query.Node_ConstraintsSetStmt:
		return "SET CONSTRAINTS", x.setConstraints(n.ConstraintsSetStmt)
	case *pg_query.Node_PrepareStmt:
		return "PREPARE", x.prepareSQL(n.PrepareStmt, st.Statement)
	case *pg_query.Node_ExecuteStmt:
		return x.executeSQL(n.ExecuteStmt)
	case *pg_query.Node_DeallocateStmt:
		return x.deallocate(n.DeallocateStmt.Name)
	case *pg_query.Node_DiscardStmt:
		return x.discard(n.DiscardStmt.Target)
	case *pg_query.Node_DeclareCursorStmt:
		return "DECLARE CURSOR", x.declare(n.DeclareCursorStmt, st)
	case *pg_query.Node_ClosePortalStmt:
		return x.closeCursor(n.ClosePortalStmt.Portalname)
	}
	command := cmp.Or(access.Find(st.Node), ddl.Find(st.Statement))
	if command == nil {
		return "", unsupportedStatement(st.Node)
	}
	checked := func(c *ddl.Context) error {
		if err := access.Authorize(c, st.Node); err != nil {
			return err
		}
		return command.Run(c)
	}
	run := func() error { return x.runDDL(command.Tag, checked) }
	if command.ReadOnly {
		run = func() error { return x.runUtility(checked) }
	}
	if command.Alone {
		return command.Tag, x.alone(cmp.Or(command.Name, command.Tag), run)
	}
	if err = run(); err == nil && len(st.Node.GetCreateSchemaStmt().GetSchemaElts()) > 0 {
		err = x.fillSchema(st.Statement)
	}
	return command.Tag, err
}

func (x *execution) runDDL(command string, run func(*ddl.Context) error) error {
	if err := x.checkWritable(command); err != nil {
		return err
	}
	return x.runUtility(run)
}

func (x *execution) runUtility(run func(*ddl.Context) error) error {
	var c ddl.Context
	err := untilLocked(func() error {
		// A lock notices changes only to the catalogs that have been consulted, and the roles are in this one.
		if _, err := x.txn.Mount(catalog.DefaultDatabase); err != nil {
			return err
		}
		view := x.view()
		c = ddl.Context{Txn: x.txn, Scope: &view.Scope, Env: x.env, Exec: x.execContext(view), Keys: x.keys(),
			EndSessions: x.endSessions, IsInCursor: x.isInUse, Settings: x.settings, KeepsPassword: x.engine.keepsPassword,
			ValidateRoutine: x.validateRoutine}
		return run(&c)
	})
	for _, notice := range c.Notices {
		x.notify(notice)
	}
	return err
}

// untilLocked repeats an attempt to resolve names and lock what they name, until no lock changes the catalog.
func untilLocked(attempt func() error) error {
	for {
		if err := attempt(); !errors.Is(err, txn.ErrCatalogChanged) {
			return err
		}
	}
}

// sendRows passes a batch to the client, after the notices that came before it.
func (x *execution) sendRows(batch *vector.Batch) error {
	x.flushNotices()
	x.outputLock.Lock()
	defer x.outputLock.Unlock()
	return x.results.Rows(batch)
}

func textFields(names ...string) []Field {
	fields := make([]Field, len(names))
	for i, name := range names {
		fields[i] = Field{Name: name, Type: types.Text, Mod: types.NoMod}
	}
	return fields
}

// sendText returns a result of text fields, given its values row after row.
func (x *execution) sendText(fields []Field, values []string) error {
	if err := x.results.Start(fields, x.env); err != nil {
		return err
	}
	for chunk := range slices.Chunk(values, len(fields)*vector.BatchRows) {
		batch := vector.NewBatch(slices.Repeat([]vector.Kind{vector.Bytes}, len(fields)))
		for i, value := range chunk {
			batch.Columns[i%len(fields)].PushBytes([]byte(value))
		}
		batch.Rows = len(chunk) / len(fields)
		if err := x.sendRows(batch); err != nil {
			return err
		}
	}
	return nil
}
