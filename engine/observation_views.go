package engine

import (
	"encoding/json"
	"maps"
	"strconv"

	"pimento/catalog"
	"pimento/catalog/system"
	"pimento/engine/activity"
	"pimento/engine/cache"
	"pimento/engine/observe"
)

// seesDetails reports whether the session may see what another client does. Clients with two API keys are strangers, even under one role.
func (s *Session) seesDetails(actor *catalog.Actor, role catalog.OID, principal string) bool {
	return actor.HasPrivilegesOf(role) && principal == s.principal || actor.HasPrivilegesOf(catalog.ReadAllStatsRole)
}

// owns is stricter than seesDetails: a member of a role does not own the role's statements.
func (s *Session) owns(actor *catalog.Actor, owner *observe.Owner) bool {
	return owner.Role == actor.OID && owner.Principal == s.principal
}

func (s functionSession) Tasks() (rows []func(string) any) {
	actor := s.view().Actor
	seesAll := actor.HasPrivilegesOf(catalog.ReadAllStatsRole)
	for _, e := range s.engine.observer.History.Entries(func(o *observe.Owner) bool { return seesAll || s.owns(actor, o) }) {
		if !actor.Superuser && !s.owns(actor, e.Owner) { // the right to read statistics is none to read tables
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
		return nullIfZero(e.Output)
	case "start_time":
		return e.Start
	case "end_time":
		return e.Start.Add(e.Duration)
	case "execution_duration_ms":
		return observe.Milliseconds(e.Duration)
	case "error_message":
		return nullIfZero(e.Error)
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

func (s functionSession) Statements() (rows []system.Row) {
	actor := s.view().Actor
	for _, st := range s.engine.observer.Statements() {
		total := observe.Milliseconds(st.Total)
		row := system.Row{"userid": st.Owner.Role, "dbid": st.Owner.Database, "toplevel": true, "query": insufficientPrivilege,
			"calls": st.Calls, "rows": st.Rows, "total_exec_time": total, "mean_exec_time": total / float64(st.Calls),
			"min_exec_time": observe.Milliseconds(st.Min), "max_exec_time": observe.Milliseconds(st.Max), "stddev_exec_time": st.Deviation()}
		if rows = append(rows, row); s.owns(actor, st.Owner) || actor.HasPrivilegesOf(catalog.ReadAllStatsRole) {
			row["queryid"], row["query"] = int64(st.QueryID), func() any { return st.Query() }
		}
	}
	return rows
}

func (s functionSession) StatementsInfo() []system.Row {
	evictions, resetAt := s.engine.observer.StatementsInfo()
	return []system.Row{{"dealloc": evictions, "stats_reset": resetAt}}
}

func (s functionSession) ResetStatements(role, database catalog.OID, queryID uint64) {
	s.engine.observer.ResetStatements(role, database, queryID)
}

func (s functionSession) Copies() (rows []system.Row) {
	actor := s.view().Actor
	for _, b := range s.engine.sessions.All() {
		c := b.Copy.Load()
		if c == nil {
			continue
		}
		row := system.Row{"pid": b.ProcessID, "datid": b.Database, "datname": b.DatabaseName}
		if rows = append(rows, row); s.seesDetails(actor, b.Role, b.Principal) {
			maps.Copy(row, copyDetails(c))
		}
	}
	return rows
}

func copyDetails(c *activity.Copy) system.Row {
	row := system.Row{"relid": c.Table, "command": "COPY TO", "type": "PIPE", "bytes_processed": c.Bytes.Load(), "bytes_total": c.TotalBytes,
		"tuples_processed": c.Rows.Load(), "tuples_excluded": c.Excluded.Load()}
	if c.IsFrom {
		row["command"] = "COPY FROM"
	}
	if c.IsFile {
		row["type"] = "FILE"
	}
	return row
}
