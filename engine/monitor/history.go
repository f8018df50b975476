package monitor

import (
	"encoding/json"
	"maps"
	"strconv"

	"pimento/catalog"
	"pimento/catalog/system"
	"pimento/engine/cache"
	"pimento/engine/observe"
)

// Tasks returns the rows of the task history, each as a function that computes a column.
func (v Viewer) Tasks(observer *observe.Observer) (rows []func(string) any) {
	seesAll := v.Actor.HasPrivilegesOf(catalog.ReadAllStatsRole)
	for _, e := range observer.History.Entries(func(o *observe.Owner) bool { return seesAll || v.owns(o) }) {
		if !v.Actor.Superuser && !v.owns(e.Owner) { // the right to read statistics is none to read tables
			e.Output = ""
		}
		rows = append(rows, func(column string) any { return taskColumn(e, column) })
	}
	return rows
}

func taskColumn(e *observe.Entry, column string) any {
	switch column {
	case "trace_id":
		trace, _ := e.IDs()
		return trace
	case "span_id":
		_, span := e.IDs()
		return span
	case "task":
		return e.Kind
	case "input":
		return e.ShownInput()
	case "captured_output":
		return NullIfZero(e.Output)
	case "start_time":
		return e.Start
	case "end_time":
		return e.Start.Add(e.Duration)
	case "execution_duration_ms":
		return observe.Milliseconds(e.Duration)
	case "error_message":
		return NullIfZero(e.Error)
	case "labels":
		return taskLabels(e)
	}
	return nil
}

func taskLabels(e *observe.Entry) any {
	labels := map[string]string{"protocol": e.FrontEnd.String(), "user": e.Owner.RoleName, "database": e.Owner.DatabaseName,
		"principal": e.Owner.Principal, "error_code": string(e.Code), "results_cache_status": string(e.Cache)}
	if labels["rows_produced"] = strconv.FormatInt(e.Rows, 10); e.Kind == observe.SQLQuery {
		labels["query_execution_duration_ms"] = strconv.FormatFloat(observe.Milliseconds(e.Duration), 'f', -1, 64)
	}
	if e.Cache == cache.Hit || e.Cache == cache.Stale {
		labels["results_cache_hit"] = "true"
	}
	maps.DeleteFunc(labels, func(_, value string) bool { return value == "" })
	text, err := json.Marshal(labels)
	if err != nil {
		return err
	}
	return string(text)
}

// Statements returns the rows of pg_stat_statements.
func (v Viewer) Statements(observer *observe.Observer) (rows []system.Row) {
	for _, st := range observer.Statements() {
		total := observe.Milliseconds(st.Total)
		row := system.Row{"userid": st.Owner.Role, "dbid": st.Owner.Database, "toplevel": true, "query": insufficientPrivilege,
			"calls": st.Calls, "rows": st.Rows, "total_exec_time": total, "mean_exec_time": total / float64(st.Calls),
			"min_exec_time": observe.Milliseconds(st.Min), "max_exec_time": observe.Milliseconds(st.Max), "stddev_exec_time": st.Deviation()}
		if rows = append(rows, row); v.owns(st.Owner) || v.Actor.HasPrivilegesOf(catalog.ReadAllStatsRole) {
			row["queryid"], row["query"] = int64(st.QueryID), func() any { return st.Query() }
		}
	}
	return rows
}
