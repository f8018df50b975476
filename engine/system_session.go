package engine

import (
	"maps"
	"slices"

	"pimento/catalog"
	"pimento/catalog/system"
	"pimento/catalog/system/live"
	"pimento/engine/monitor"
	"pimento/sql/parse"
	"pimento/sql/types"
	stored "pimento/storage/cayenne/table"
)

var _ live.Session = functionSession{}

func (s functionSession) Scope() *catalog.Scope { return &s.view().Scope }

func (s functionSession) Databases() []catalog.Mount { return s.txn.Databases() }

func (s functionSession) Connections(database *catalog.Database) int {
	return s.engine.stores.Connections(database)
}

func (s functionSession) Storage(table *catalog.Table) (system.Storage, error) {
	return s.txn.Storage(table)
}

func (s functionSession) Stored(table *catalog.Table) (*stored.Version, error) {
	return s.txn.Stored(table)
}

func (s functionSession) SequencePosition(oid catalog.OID) (position catalog.Position) {
	if found, counter := s.txn.Sequence(oid); found != nil {
		position, _ = counter.Read(found)
	}
	return position
}

func (s functionSession) ObjectID(class types.ObjectClass, text string) (uint32, error) {
	oid, err := system.ObjectID(s, class, text)
	return uint32(oid), err
}

func (s functionSession) ObjectName(class types.ObjectClass, oid uint32) string {
	return system.ObjectName(s, class, catalog.OID(oid))
}

func (s *Session) viewer() monitor.Viewer {
	return monitor.Viewer{Actor: s.actor(), Principal: s.principal}
}

func (s functionSession) Activity() []system.Row {
	return s.viewer().Activity(s.engine.sessions, s.engine.stores)
}

func (s functionSession) Locks() []system.Row {
	return monitor.Locks(s.engine.sessions, s.engine.stores)
}

func (s functionSession) Copies() []system.Row { return s.viewer().Copies(s.engine.sessions) }

func (s functionSession) Tasks() []func(string) any { return s.viewer().Tasks(s.engine.observer) }

func (s functionSession) Statements() []system.Row { return s.viewer().Statements(s.engine.observer) }

func (s functionSession) StatementsInfo() []system.Row {
	evictions, resetAt := s.engine.observer.StatementsInfo()
	return []system.Row{{"dealloc": evictions, "stats_reset": resetAt}}
}

func (s functionSession) ResetStatements(role, database catalog.OID, queryID uint64) {
	s.engine.observer.ResetStatements(role, database, queryID)
}

func (s functionSession) Settings() (rows []system.Row) {
	for _, d := range s.settings.Describe() {
		rows = append(rows, system.Row{"name": d.Name, "setting": d.Value, "unit": monitor.NullIfZero(d.Unit), "category": d.Category,
			"short_desc": d.Description, "context": d.Context, "vartype": d.Type, "source": d.Source.String(), "min_val": monitor.NullIfZero(d.Min),
			"max_val": monitor.NullIfZero(d.Max), "enumvals": d.Choices, "boot_val": d.Default, "reset_val": d.Reset, "pending_restart": false})
	}
	return rows
}

func (s functionSession) Cursors() (rows []system.Row) {
	for _, name := range slices.Sorted(maps.Keys(s.portals)) {
		p := s.portals[name]
		rows = append(rows, system.Row{"name": name, "statement": parse.Redact(p.Statement.SQL), "is_holdable": p.holdable, "creation_time": monitor.Timestamp(p.created),
			"is_binary": p.Statement.node().GetDeclareCursorStmt() != nil && p.Formats != nil, "is_scrollable": p.cursor != nil && p.cursor.Scrolls()})
	}
	return rows
}

func (s functionSession) PreparedStatements() (rows []system.Row) {
	for _, name := range slices.Sorted(maps.Keys(s.prepared)) {
		p := s.prepared[name]
		if name == "" {
			continue
		}
		params, results := []uint32{}, []uint32(nil)
		for _, t := range p.Params {
			params = append(params, t.OID)
		}
		for _, field := range p.Fields {
			results = append(results, field.Type.OID)
		}
		// One plan serves all values of the parameters.
		rows = append(rows, system.Row{"name": name, "statement": parse.Redact(p.shownSQL), "prepare_time": monitor.Timestamp(p.created), "parameter_types": params,
			"result_types": results, "from_sql": p.fromSQL, "generic_plans": p.runs, "custom_plans": 0})
	}
	return rows
}
