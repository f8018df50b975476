package live

import (
	"pimento/catalog"
	"pimento/catalog/system"
	"pimento/sql/extension"
	"pimento/sql/function"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// Observed is what a server has seen of statements, as one session may see it.
type Observed interface {
	// Tasks returns the rows of runtime.task_history, each as what computes a column by its name.
	Tasks() []func(column string) any
	// These return the rows of pg_stat_statements, pg_stat_statements_info and pg_stat_progress_copy.
	Statements() []system.Row
	StatementsInfo() []system.Row
	Copies() []system.Row
	// ResetStatements takes 0 for any.
	ResetStatements(role, database catalog.OID, queryID uint64)
}

func init() {
	type task = func(column string) any
	taskColumns := columns{}
	for _, name := range []string{"trace_id", "span_id", "task", "input", "captured_output", "start_time", "end_time", "execution_duration_ms", "error_message", "labels"} {
		taskColumns[name] = func(t task) any { return t(name) }
	}
	system.DefineList("runtime.task_history", func(c *system.Context) []task { return sessionOf(c).Tasks() }, 1000, taskColumns)
	system.DefineRows("pg_stat_statements", func(c *system.Context) []system.Row { return sessionOf(c).Statements() })
	system.DefineRows("pg_stat_statements_info", func(c *system.Context) []system.Row { return sessionOf(c).StatementsInfo() })
	system.DefineRows("pg_stat_progress_copy", func(c *system.Context) []system.Row { return sessionOf(c).Copies() })

	reset := declareVolatile("pg_stat_statements_reset", types.Void, func(c *system.Context, a system.Args) any {
		if !c.Actor().Superuser {
			return catalog.Denied("function", "pg_stat_statements_reset")
		}
		sessionOf(c).ResetStatements(a.OID(0), a.OID(1), uint64(a.Int(2)))
		return void
	}, types.OID, types.OID, types.Int8).WithArgNames("userid", "dbid", "queryid")
	anyOID, _ := vector.IntValue(types.OID.Kind, 0)
	reset.Defaults = []vector.Value{anyOID, anyOID, vector.ValueOf(vector.Int64, int64(0))}
	// The extension only gives what is built in a second name, in its schema.
	member := *reset
	extension.Register(&extension.Extension{Name: catalog.StatementsExtension, Versions: []string{"1.10"}, Functions: []*function.Def{&member},
		Comment: "track planning and execution statistics of all SQL statements executed", Unbuilt: []string{"pg_stat_statements", "pg_stat_statements_info"}})
}
