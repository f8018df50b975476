package engine

import (
	"net"
	"slices"
	"time"

	"pimento/catalog"
	"pimento/engine/activity"
	"pimento/engine/notify"
	"pimento/sql/cores"
	"pimento/sql/datetime"
	"pimento/sql/pgerror"
)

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

// endSessions ends all that are connected to a database, or none if one of them may not be.
func (s *Session) endSessions(database catalog.OID) error {
	targets := slices.DeleteFunc(s.engine.sessions.All(), func(b *activity.Backend) bool { return b.Database != database })
	for _, target := range targets {
		if err := s.viewer().MaySignal(target, true); err != nil {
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
	} else if err := s.viewer().MaySignal(target, terminate); err != nil {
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
