package engine

import (
	"cmp"
	"crypto/tls"
	"fmt"
	"maps"
	"net"
	"slices"
	"strings"
	"time"

	"pimento/catalog"
	"pimento/catalog/system"
	"pimento/engine/activity"
	"pimento/engine/notify"
	"pimento/engine/txn"
	"pimento/sql/cores"
	"pimento/sql/datetime"
	"pimento/sql/parse"
	"pimento/sql/pgerror"
	"pimento/sql/vector"
)

// maxShownQueryBytes is how much of a query pg_stat_activity shows, as track_activity_query_size says.
const maxShownQueryBytes = 1023

// insufficientPrivilege stands in for the text of another role's query.
const insufficientPrivilege = "<insufficient privilege>"

// register makes a new session known to the others.
func (s *Session) register(link Link, role catalog.OID) {
	s.backend = &activity.Backend{ProcessID: s.processID, Database: s.connection.DatabaseOID(), DatabaseName: s.connection.Database, Role: role, Principal: s.principal,
		Protocol: link.FrontEnd.String(), Client: link.Client, Server: link.Server, TLS: link.TLS, Cancel: s.Cancel, ApplicationName: func() string { return s.settings.Values().ApplicationName }}
	s.backend.Terminate = func() {
		reason := pgerror.New(pgerror.AdminShutdown, "terminating connection due to administrator command")
		if link.Terminate != nil {
			link.Terminate(reason)
		}
		s.cancelFor(reason)
	}
	s.backend.Rest(activity.Idle, now())
	s.listener = s.engine.notifications.NewListener(s.connection.Database, s.processID, func(sender int32, m notify.Message) {
		if link.Notify != nil {
			link.Notify(sender, m.Channel, m.Payload)
		}
	})
	s.engine.sessions.Add(s.backend)
}

// startWork notes that the client has sent a statement, and returns the time.
func (s *Session) startWork(sql string) int64 {
	cores.NoteCall()
	s.received = time.Now()
	at := datetime.FromTime(s.received)
	s.backend.Run(sql, at)
	return at
}

// Rest tells the session that it waits for its client. Outside a transaction, notifications are then delivered.
func (s *Session) Rest() {
	state := activity.Idle
	switch s.block {
	case explicitBlock:
		state = activity.IdleInTransaction
	case failedBlock:
		state = activity.IdleInFailed
	default:
		s.listener.Resume()
	}
	s.backend.Rest(state, now())
}

// maySignal fails unless the current role may cancel or end a session.
func (s *Session) maySignal(target *activity.Backend, terminate bool) error {
	actor := s.view().Actor
	action, object := "cancel query", "cancel queries"
	if terminate {
		action, object = "terminate process", "terminate processes"
	}
	denied := pgerror.New(pgerror.InsufficientPrivilege, "permission denied to %s", action)
	switch {
	case !actor.Superuser && actor.As(target.Role).Superuser:
		return denied.WithDetail("Only roles with the SUPERUSER attribute may %s of roles with the SUPERUSER attribute.", object)
	case (!actor.HasPrivilegesOf(target.Role) || target.Principal != s.principal) && !actor.HasPrivilegesOf(catalog.SignalBackendRole):
		return denied.WithDetail(`Only roles with privileges of the session's role, or of "pg_signal_backend", may %s.`, action)
	}
	return nil
}

// endSessions ends all that are connected to a database, or none if one of them may not be.
func (s *Session) endSessions(database catalog.OID) error {
	targets := slices.DeleteFunc(s.engine.sessions.All(), func(b *activity.Backend) bool { return b.Database != database })
	for _, target := range targets {
		if err := s.maySignal(target, true); err != nil {
			return err
		}
	}
	for _, target := range targets {
		target.Terminate()
	}
	return nil
}

func (s functionSession) Signal(processID int32, terminate bool) (<-chan struct{}, error) {
	target := s.engine.sessions.Find(processID)
	if target == nil {
		return nil, nil
	} else if err := s.maySignal(target, terminate); err != nil {
		return nil, err
	}
	if terminate {
		target.Terminate()
	} else {
		target.Cancel()
	}
	return target.Ended, nil
}

func (s functionSession) Blockers(processID int32) []int32 {
	for _, l := range s.engine.stores.Locks() {
		if l.ProcessID == processID && l.Blockers != nil {
			return l.Blockers
		}
	}
	return nil
}

func (s functionSession) CountSleepers(change int) { s.backend.CountSleepers(change) }

func (s functionSession) Addresses() (client, server net.Addr) {
	return s.backend.Client, s.backend.Server
}

func (s functionSession) Query() string { return s.backend.Status().Query }

func (s functionSession) TransactionID(assign bool) uint64 {
	if assign || s.txn.HasWrites() {
		return s.engine.sessions.TransactionID(s.backend)
	}
	return s.backend.Status().TransactionID
}

func (s functionSession) ExportSnapshot() (string, error) {
	if len(s.savepoints) > 0 {
		return "", pgerror.New(pgerror.ActiveSQLTransaction, "cannot export a snapshot from a subtransaction")
	}
	return s.txn.ExportSnapshot(), nil
}

func (s functionSession) SendNotification(channel, payload string) error {
	return s.txn.Outbox.Notify(notify.Message{Channel: channel, Payload: payload})
}

func (s functionSession) Channels() []string { return s.listener.Channels() }

func (s functionSession) QueueUsage() float64 { return s.engine.notifications.Usage() }

func (s functionSession) Settings() (rows []system.Row) {
	for _, d := range s.settings.Describe() {
		rows = append(rows, system.Row{"name": d.Name, "setting": d.Value, "unit": nullIfZero(d.Unit), "category": d.Category,
			"short_desc": d.Description, "context": d.Context, "vartype": d.Type, "source": d.Source.String(), "min_val": nullIfZero(d.Min),
			"max_val": nullIfZero(d.Max), "enumvals": d.Choices, "boot_val": d.Default, "reset_val": d.Reset, "pending_restart": false})
	}
	return rows
}

func (s functionSession) Activity() (rows []system.Row) {
	actor, waits := s.view().Actor, map[int32]string{}
	for _, l := range s.engine.stores.Locks() {
		if l.Blockers != nil {
			waits[l.ProcessID] = l.Type
		}
	}
	for _, b := range s.engine.sessions.All() {
		status := b.Status()
		row := system.Row{"datid": b.Database, "datname": b.DatabaseName, "pid": b.ProcessID, "usesysid": b.Role,
			"usename": nullIfZero(actor.As(b.Role).Name), "application_name": b.ApplicationName(), "query": insufficientPrivilege,
			"backend_xid": nullIfZero(uint32(status.TransactionID))}
		if rows = append(rows, row); s.seesDetails(actor, b.Role, b.Principal) {
			addDetails(row, b, status, waits[b.ProcessID])
		}
	}
	return rows
}

// addDetails fills the columns of pg_stat_activity and pg_stat_ssl that other roles do not see.
func addDetails(row system.Row, b *activity.Backend, status activity.Status, awaitedLock string) {
	maps.Copy(row, system.Row{"backend_type": "client backend", "backend_start": b.Started, "state": string(status.State),
		"query": parse.Clip(parse.Redact(status.Query), maxShownQueryBytes), "xact_start": timestamp(status.TransactionStart),
		"query_start": timestamp(status.QueryStart), "state_change": timestamp(status.StateStart)})
	if row["client_addr"], row["client_port"] = system.SplitAddress(b.Client); row["client_port"] == nil {
		row["client_port"] = -1
	}
	if row["ssl"] = b.TLS != nil; b.TLS != nil {
		cipher := tls.CipherSuiteName(b.TLS.CipherSuite)
		row["version"], row["cipher"], row["bits"] = strings.Replace(tls.VersionName(b.TLS.Version), " ", "v", 1), cipher, 256
		if strings.Contains(cipher, "AES_128") {
			row["bits"] = 128
		}
	}
	switch {
	case status.State != activity.Active:
		row["wait_event_type"], row["wait_event"] = "Client", "ClientRead"
	case awaitedLock != "":
		row["wait_event_type"], row["wait_event"] = "Lock", awaitedLock
	case status.Sleepers > 0:
		row["wait_event_type"], row["wait_event"] = "Timeout", "PgSleep"
	}
}

func (s functionSession) Locks() (rows []system.Row) {
	backends := map[int32]*activity.Backend{}
	virtual := func(b *activity.Backend) string { return fmt.Sprintf("%d/%d", b.ProcessID, b.Status().Transactions) }
	add := func(l txn.ListedLock, b *activity.Backend) system.Row {
		rows = append(rows, system.Row{"locktype": l.Type, "mode": l.Mode, "pid": b.ProcessID, "virtualtransaction": virtual(b),
			"granted": l.Blockers == nil, "fastpath": false, "waitstart": l.WaitingSince, "relation": nullIfZero(l.Relation)})
		return rows[len(rows)-1]
	}
	for _, b := range s.engine.sessions.All() {
		backends[b.ProcessID] = b
	}
	for _, l := range s.engine.stores.Locks() {
		b := backends[l.ProcessID]
		if b == nil { // it is still logging in, or is the server's own work
			continue
		}
		row := add(l, b)
		if l.Type != "transactionid" {
			row["database"] = cmp.Or(l.Database, b.Database)
		} else if holder := backends[l.Blockers[0]]; holder != nil && holder.Status().TransactionStart != 0 {
			row["transactionid"] = uint32(s.engine.sessions.TransactionID(holder))
		}
		if l.Type == "object" || l.Type == "advisory" {
			row["classid"], row["objid"], row["objsubid"] = l.Class, l.Object, l.SubID
		}
	}
	for _, b := range s.engine.sessions.All() {
		status := b.Status()
		if status.TransactionStart != 0 {
			add(txn.ListedLock{Type: "virtualxid", Mode: "ExclusiveLock"}, b)["virtualxid"] = virtual(b)
		}
		if status.TransactionID != 0 {
			add(txn.ListedLock{Type: "transactionid", Mode: "ExclusiveLock"}, b)["transactionid"] = uint32(status.TransactionID)
		}
	}
	return rows
}

func (s functionSession) Cursors() (rows []system.Row) {
	for _, name := range slices.Sorted(maps.Keys(s.portals)) {
		p := s.portals[name]
		rows = append(rows, system.Row{"name": name, "statement": parse.Redact(p.Statement.SQL), "is_holdable": p.holdable, "creation_time": timestamp(p.created),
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
		rows = append(rows, system.Row{"name": name, "statement": parse.Redact(p.shownSQL), "prepare_time": timestamp(p.created), "parameter_types": params,
			"result_types": results, "from_sql": p.fromSQL, "generic_plans": p.runs, "custom_plans": 0})
	}
	return rows
}

// timestamp returns a timestamptz, or NULL for 0.
func timestamp(at int64) any {
	if at == 0 {
		return nil
	}
	return vector.ValueOf(vector.Int64, at)
}

func nullIfZero[T comparable](value T) any {
	var zero T
	if value == zero {
		return nil
	}
	return value
}
