package engine

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"pimento/catalog"
	"pimento/engine/activity"
	"pimento/engine/notify"
	"pimento/engine/observe"
	"pimento/engine/parallel"
	"pimento/engine/sequence"
	"pimento/engine/settings"
	"pimento/engine/trigger"
	"pimento/engine/txn"
	"pimento/sql/datetime"
	"pimento/sql/parse"
	"pimento/sql/pgerror"
	"pimento/sql/prng"
	"pimento/sql/types"
)

// Session is one connection's state. Only Cancel may be called while another method runs.
// A method that fails aborts the transaction, and none panics.
type Session struct {
	// newSchema is set while the statements inside a CREATE SCHEMA run.
	newSchema  string
	engine     *Engine
	client     Client
	processID  int32
	connection *txn.Connection
	settings   *settings.Session
	sequences  sequence.Session
	random     prng.Generator
	backend    *activity.Backend
	listener   *notify.Listener
	// escapes is how the text of the call in progress was changed before it was parsed.
	escapes parse.Escapes

	identity
	transaction
	calls
	caching
	observation
	prepared map[string]*Prepared
	lookups  map[string]*lookup
	portals  map[string]*Portal
	// overlay and maxSortBytes are set in a Maintainer, and overlay for a visitor too.
	overlay      map[catalog.Name]*catalog.Table
	maxSortBytes int
	// firing has the events of the triggers that are running, the innermost last.
	firing []*trigger.Event

	// running stops the call in progress.
	running atomic.Pointer[context.CancelCauseFunc]
	// notices waits for the client, as a statement's workers cannot call it.
	notices     []*pgerror.Error
	noticesLock sync.Mutex
	// outputLock keeps a routine's notice apart from the rows that another worker sends.
	outputLock sync.Mutex
}

// Connect starts a session.
func (e *Engine) Connect(login Login, client Client) (_ *Session, err error) {
	s := &Session{engine: e, client: client, processID: e.newProcessID(),
		prepared: map[string]*Prepared{}, portals: map[string]*Portal{}}
	if e.visitors != nil {
		if login, err = s.receive(login); err != nil {
			return nil, err
		}
	}
	s.principal, s.frontEnd = login.Principal, login.Link.FrontEnd
	if err := s.logIn(login); err != nil {
		return nil, err
	}
	s.register(login.Link, s.login)
	return s, nil
}

// ProcessID is the session's pg_backend_pid.
func (s *Session) ProcessID() int32 { return s.processID }

// Cancel stops the running statement, if any, with 57014.
func (s *Session) Cancel() {
	s.cancelFor(pgerror.New(pgerror.QueryCanceled, "canceling statement due to user request"))
}

func (s *Session) cancelFor(reason error) {
	if cancel := s.running.Load(); cancel != nil {
		(*cancel)(reason)
	}
}

// Close rolls back and releases everything.
func (s *Session) Close() {
	s.recordUncommitted()
	s.rollback()
	s.closePortals(func(*Portal) bool { return true })
	s.listener.Close()
	s.dropTemporarySchema()
	s.engine.attendance.leave(s.login, s.connection.DatabaseOID())
	s.connection.Close()
	s.engine.sessions.Remove(s.backend)
}

// ChangedParameters returns the settings for ParameterStatus that changed since the last call: all of them at first.
func (s *Session) ChangedParameters() [][2]string { return s.settings.Changed() }

// Env returns the settings under which the client's values are read.
func (s *Session) Env() *types.Env { return s.newEnv(context.Background(), now()) }

func now() int64 { return datetime.FromTime(time.Now()) }

// newEnv begins a transaction if there is none.
func (s *Session) newEnv(ctx context.Context, statementTime int64) *types.Env {
	s.begin(statementTime)
	v := s.settings.Values()
	var unrepeatable *atomic.Bool
	if s.footprint != nil {
		unrepeatable = &s.unrepeatable
	}
	return &types.Env{Unrepeatable: unrepeatable, Style: v.Style, ExtraFloatDigits: v.ExtraFloatDigits, ByteaEscape: v.ByteaEscape,
		TransactionTime: s.startTime, StatementTime: statementTime, Context: ctx, NewLabels: s.txn.NewLabels, Random: &s.random, Session: functionSession{s}}
}

// Query runs a simple query's statements, as one transaction unless they say
// otherwise. That commits before the last statement's Complete.
func (s *Session) Query(ctx context.Context, sql string, results Results) error {
	results = s.capturing(results)
	if answered, err := s.answerKnown(ctx, s.findText(byQueryText, sql, nil), sql, results); answered {
		return err
	}
	return s.query(ctx, sql, results)
}

// startQuery returns the time.
func (s *Session) startQuery(sql string) int64 {
	s.CloseStatement("")
	s.ClosePortal("")
	return s.startWork(sql)
}

func (s *Session) query(ctx context.Context, sql string, results Results) (err error) {
	defer s.endCall(&err)
	received := s.startQuery(sql)
	s.observe(sql, 0, s.received)
	statements, err := s.parse(sql)
	if err != nil {
		return err
	}
	if len(statements) == 0 {
		if err := s.commitImplicit(); err != nil {
			return err
		}
		return results.Empty()
	}
	if len(statements) > 1 {
		s.control.Key = "" // it cannot stand for each of them
	}
	ctx, cancel := s.cancellable(ctx)
	defer cancel(nil)
	for i, parsed := range statements {
		if len(statements) > 1 && s.block == noBlock {
			s.block = queryBlock
		}
		s.observePart(sql, parsed)
		x := &execution{Session: s, env: s.newEnv(ctx, received), results: results}
		tag, err := x.run(newStatement(parsed))
		if err == nil && i == len(statements)-1 {
			err = s.commitImplicit()
		}
		if err == nil {
			s.succeed(tag)
			err = results.Complete(tag)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *Session) parse(sql string) ([]*parse.Statement, error) {
	if v := s.settings.Values(); v.BackslashEscapes {
		var warnings []*pgerror.Error
		var err error
		if sql, s.escapes, warnings, err = parse.MarkEscapes(sql); err != nil {
			return nil, err
		}
		for i := 0; i < len(warnings) && v.WarnsOfEscapes; i++ {
			s.notify(warnings[i])
		}
	}
	s.engine.parses.Add(1)
	statements, err := parse.Parse(sql)
	if len(statements) != 1 || statements[0].Notices != nil || !mayBeCached(statements[0].Node) {
		s.alias = s.alias[:0] // the text is more than its result
	}
	if len(statements) > 0 {
		for _, notice := range statements[0].Notices {
			s.notify(notice)
		}
	}
	return statements, err
}

// cancellable returns a context that Cancel and the statement's timeout end, until the call does.
func (s *Session) cancellable(ctx context.Context) (context.Context, context.CancelCauseFunc) {
	ctx, cancel := context.WithCancelCause(ctx)
	s.running.Store(&cancel)
	return ctx, cancel
}

// timed runs work under statement_timeout. If ctx has ended, it reports why.
func (s *Session) timed(ctx context.Context, work func() error) error {
	if timeout := s.settings.Values().StatementTimeout; timeout > 0 {
		cancel := *s.running.Load()
		timer := time.AfterFunc(timeout, func() {
			cancel(pgerror.New(pgerror.QueryCanceled, "canceling statement due to statement timeout"))
		})
		defer timer.Stop()
	}
	err := ctx.Err()
	if err == nil {
		err = work()
	}
	s.flushNotices()
	if err != nil && errors.Is(err, ctx.Err()) {
		return context.Cause(ctx)
	}
	return err
}

// endCall is deferred by each method that can fail. It turns a panic into an
// error, and an error into the failure of the transaction.
func (s *Session) endCall(err *error) {
	s.running.Store(nil)
	s.alias, s.footprint = s.alias[:0], nil
	if r := recover(); r != nil {
		*err = parallel.Recovered(r)
	}
	sql := s.observed.Text
	s.endObservation(*err)
	if *err, s.escapes = s.escapes.Locate(*err), nil; *err == nil {
		return
	}
	if p, ok := errors.AsType[*parallel.PanicError](*err); ok {
		s.engine.log.Error().Int32("pid", s.processID).Msgf("a statement panicked: %v\n%s", p.Value, p.Stack)
	}
	if s.frontEnd != observe.Postgres { // proxies and gateways log the errors of requests
		*err = withoutPasswords(*err, sql)
	}
	s.Abort()
}

// notify sends a notice, if client_min_messages lets it through.
func (s *Session) notify(notice *pgerror.Error) {
	if s.unrepeatable.Store(true); s.settings.Values().Shows(notice.Severity) {
		s.outputLock.Lock()
		defer s.outputLock.Unlock()
		s.client.Notice(notice)
	}
}

func (s *Session) flushNotices() {
	s.noticesLock.Lock()
	notices := s.notices
	s.notices = nil
	s.noticesLock.Unlock()
	for _, notice := range notices {
		s.notify(notice)
	}
}

// view returns the catalog as the current statement sees it.
func (s *Session) view() *txn.View {
	view := s.txn.View(s.connection.Database, s.actor(), s.searchPath())
	view.Overlay = s.overlay
	if h := s.host; h != nil && h.event != nil {
		view.Transitions, view.Triggered = h.event.Transitions, h.event.Table
	}
	return view
}
