package engine

import (
	"strconv"
	"strings"
	"time"

	"pimento/engine/observe"
	"pimento/sql/parse"
	"pimento/sql/pgerror"
)

// observation is the part of a session that follows its top-level statement. Each ends in Session.record, once.
type observation struct {
	principal string
	frontEnd  observe.FrontEnd
	lastOwner *observe.Owner
	// received is when the call in progress began.
	received time.Time

	// observed is the statement, unless phase is unobserved. Its Duration is that before resumed.
	observed observe.Statement
	phase    phase
	resumed  time.Time
	// omits, if set, says by a statement's error whether to leave it out, as a step of some larger work.
	omits func(error) bool
}

type phase uint8

const (
	unobserved phase = iota
	// running means that an error of the call in progress is the statement's.
	running
	// uncommitted means that the statement has run, and may yet fail at Sync.
	uncommitted
)

// owner returns the same pointer until the current role changes.
func (s *Session) owner() *observe.Owner {
	if role := s.settings.Values().Identity.Current; s.lastOwner == nil || s.lastOwner.Role != role {
		s.lastOwner = observe.NewOwner(observe.Owner{Role: role, RoleName: s.actor().Name, Principal: s.principal,
			Database: s.connection.DatabaseOID(), DatabaseName: s.connection.Database})
	}
	return s.lastOwner
}

// observe starts to follow a statement. Its query ID may be 0.
func (s *Session) observe(sql string, queryID uint64, start time.Time) {
	s.recordUncommitted()
	s.observed = observe.Statement{Text: sql, QueryID: queryID, Owner: s.owner(), FrontEnd: s.frontEnd, Start: start}
	s.phase, s.resumed = running, start
}

// observePart narrows the observation of a simple query to one of its statements.
func (s *Session) observePart(sql string, part *parse.Statement) {
	if s.phase != running {
		s.observe(sql, 0, time.Now())
	}
	s.observed.QueryID = parse.Fingerprint(part.Text)
	// A lone statement keeps its text as it was sent, which is all that a cache hit knows.
	if len(strings.Trim(sql, "; \t\r\n\f")) > len(part.Text) {
		s.observed.Text, s.observed.IsPart = part.Text, true
	}
}

// observePortal goes on with the statement of a portal, from its Bind or its last Execute.
func (s *Session) observePortal(p *Portal) {
	if s.observe(p.Statement.SQL, p.Statement.queryID, s.received); p.observed.Owner != nil {
		s.observed, p.observed, p.isSuspended = p.observed, observe.Statement{}, false
	}
}

// pause stops the statement's clock.
func (s *Session) pause() *observe.Statement {
	s.observed.Duration += time.Since(s.resumed)
	s.phase = unobserved
	return &s.observed
}

// succeed ends the statement.
func (s *Session) succeed(tag string) {
	s.countRows(tag)
	s.record(s.pause())
}

// succeedUntilSync is succeed, but leaves a statement open if the commit at Sync has work to do for it.
func (s *Session) succeedUntilSync(tag string) {
	if s.block != noBlock || s.txn == nil || !s.txn.HasWrites() {
		s.succeed(tag)
		return
	}
	s.countRows(tag)
	s.pause()
	s.phase = uncommitted
}

func (s *Session) countRows(tag string) {
	if last := len(tag) - 1; last > 0 && '0' <= tag[last] && tag[last] <= '9' {
		rows, _ := strconv.ParseInt(tag[strings.LastIndexByte(tag, ' ')+1:], 10, 64) // countTag wrote it
		s.observed.Rows += rows
	}
	s.observed.ReturnsRows = s.observed.ReturnsRows || strings.HasPrefix(tag, "FETCH")
}

func (s *Session) recordUncommitted() {
	if s.phase == uncommitted {
		s.phase = unobserved
		s.record(&s.observed)
	}
}

// endObservation ends a call. A statement that was only parsed without error has no outcome.
func (s *Session) endObservation(err error) {
	if s.phase == running && err != nil {
		s.observed.Err = err
		s.record(s.pause())
	} else if s.phase == running {
		s.phase, s.observed = unobserved, observe.Statement{}
	}
}

// Refuse notes that a statement has failed in the front end, as it does on a parameter that cannot be read.
func (s *Session) Refuse(sql string, err error) {
	s.observe(sql, 0, time.Now())
	s.endObservation(err)
}

// record empties the statement, so that an idle session does not keep its text.
func (s *Session) record(st *observe.Statement) {
	if s.omits == nil || !s.omits(st.Err) {
		s.engine.observer.Record(st, s.settings.Values().LogMinDuration)
	}
	for _, table := range s.connection.TakeTimed() {
		if st.Err == nil && s.engine.datasets != nil {
			s.engine.datasets.NoteQuery(table, st.Duration)
		}
	}
	*st = observe.Statement{}
}

// Unrecorded runs statements that are the front end's, not its client's. Only a failure is recorded,
// since it becomes the client's, and not even that if isExpected, which may be nil, says so.
func (s *Session) Unrecorded(work func() error, isExpected func(error) bool) error {
	s.recordUncommitted()
	s.omits = func(err error) bool { return err == nil || isExpected != nil && isExpected(err) }
	defer func() { s.omits = nil }()
	return work()
}

// withoutPasswords removes what an error quotes of a statement's passwords.
func withoutPasswords(err error, sql string) error {
	if parse.Redact(sql) == sql {
		return err
	}
	e := *pgerror.From(err)
	for _, text := range [...]*string{&e.Message, &e.Detail, &e.Hint, &e.Where} {
		*text = parse.RedactMessage(*text, sql)
	}
	return &e
}
