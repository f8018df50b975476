package engine

import (
	"cmp"
	"context"
	"strconv"
	"strings"

	"pimento/engine/cache"
	"pimento/engine/cursor"
	"pimento/engine/observe"
	"pimento/engine/settings"
	"pimento/engine/txn"
	"pimento/sql/pgerror"
	"pimento/sql/vector"
)

// maxPortals bounds a session's named portals and cursors, each of which may hold a running query.
const maxPortals = 10_000

// Portal is a statement with its parameters, ready to run or partly run. SQL's cursors are portals too.
type Portal struct {
	Statement *Prepared
	// Formats is the protocol's format codes for the result, kept for the front end.
	Formats []int16

	params []vector.Value
	// selected is the plan of a SELECT, which reads the snapshot of its Bind or DECLARE.
	selected runnable
	// Either cached has its result, or footprint is set if that may be stored. Both are for the settings boundUnder.
	cached     *cache.Entry
	footprint  *footprint
	boundUnder *settings.Values
	// cursor is set from DECLARE, or from the first fetch of a part of the rows.
	cursor *cursor.Cursor
	// tag is set once the statement has started, and failed if it cannot go on.
	tag    string
	failed bool

	// changed has what WHERE CURRENT OF has made of the last row that it changed.
	changed map[cursorRow]rowPlace

	// observed is the run so far, between calls. If the portal isSuspended, closing it ends the run.
	observed    observe.Statement
	isSuspended bool

	created  int64
	holdable bool
	life     life
}

// life is what a portal ends with.
type life uint8

const (
	inTransaction life = iota
	committing         // with its transaction's commit, if that fails
	held               // with the session
)

// Bind makes a portal, which keeps params and formats.
func (s *Session) Bind(name string, statement *Prepared, params []vector.Value, formats []int16) (err error) {
	defer s.endCall(&err)
	received := s.startWork(statement.SQL)
	s.observe(statement.SQL, statement.queryID, s.received)
	if err := s.checkUsable(statement.node()); err != nil {
		return err
	}
	if err := s.checkNewPortal(name); err != nil {
		return err
	}
	s.ClosePortal(name)
	portal := &Portal{Statement: statement, Formats: formats, params: params, created: received}
	statement.runs++
	x := &execution{Session: s, env: s.newEnv(context.Background(), portal.created), params: params, describing: true}
	if q := statement.statement.query; statement.statement.isQuery() && statement.ReturnsRows {
		// A result that has changed is refused now, before the client asks for its description.
		s.takeSnapshot()
		err = x.selectFor(portal, q)
	}
	if s.portals[name] = portal; err == nil {
		portal.observed = *s.pause()
	}
	return err
}

// checkNewPortal fails unless the session can open a portal or a cursor of some name.
func (s *Session) checkNewPortal(name string) error {
	switch {
	case name == "":
	case s.portals[name] != nil:
		return pgerror.New(pgerror.DuplicateCursor, `cursor "%s" already exists`, name)
	case countNamed(s.portals) >= maxPortals:
		return pgerror.New(pgerror.ProgramLimitExceeded, "a session can have at most %d open cursors and portals", maxPortals).
			WithHint("CLOSE those that are no longer needed.")
	}
	return nil
}

// selectFor fixes the rows that a portal will return: those in the cache, or of the snapshot.
func (x *execution) selectFor(portal *Portal, q *query) (err error) {
	if portal.cached, err = x.lookUp(q); portal.cached == nil && err == nil {
		if err = x.bind(q); err == nil && !q.plan.TakesLocks() {
			portal.selected, err = x.optimize(q)
		}
	}
	portal.footprint, portal.boundUnder = x.endMiss(), x.settings.Values()
	return err
}

// answerPortal sends the rows that selectFor has fixed.
func (x *execution) answerPortal(portal *Portal) (tag string, err error) {
	if x.isOutOfScope = x.hasLeftScope(portal); portal.cached != nil {
		return x.deliver(portal.cached)
	}
	return x.answerMiss(portal.selected, x.footprintOf(portal))
}

func (s *Session) hasLeftScope(portal *Portal) bool {
	return portal.boundUnder != s.settings.Values() || s.txn.HasWrites()
}

// footprintOf returns nil unless the portal's result may still be stored.
func (s *Session) footprintOf(portal *Portal) *footprint {
	if f := portal.footprint; f != nil && !s.hasLeftScope(portal) && s.txn.Compare(f.stamp) == txn.Same {
		return f
	}
	return nil
}

// Portal finds a portal, or fails with 34000.
func (s *Session) Portal(name string) (_ *Portal, err error) {
	defer s.endCall(&err)
	if portal := s.portals[name]; portal != nil {
		return portal, nil
	}
	return nil, pgerror.New(pgerror.InvalidCursorName, `portal "%s" does not exist`, name)
}

// ClosePortal drops a portal if it exists.
func (s *Session) ClosePortal(name string) {
	if portal := s.portals[name]; portal != nil {
		delete(s.portals, name)
		if portal.stop(); portal.isSuspended {
			portal.isSuspended = false
			s.record(&portal.observed)
		}
	}
}

func (s *Session) closePortals(chosen func(*Portal) bool) {
	for name, portal := range s.portals {
		if chosen(portal) {
			s.ClosePortal(name)
		}
	}
}

// stop frees what a portal holds. It cannot be run afterwards.
func (p *Portal) stop() {
	if p.cursor != nil {
		p.cursor.Close()
	}
	p.cursor, p.failed = nil, true
}

func cannotRun(name string) error {
	return pgerror.New(pgerror.ObjectNotInPrerequisiteState, `portal "%s" cannot be run`, name)
}

// fetch is the cursor's, without the hidden fields. It finds no rows in a portal that ran to its end at once.
func (p *Portal) fetch(ctx context.Context, direction cursor.Direction, count int64, emit cursor.Emit) (rows int64, err error) {
	if p.cursor == nil {
		return 0, nil
	}
	shown := emit
	if emit != nil {
		shown = func(batch *vector.Batch) error {
			return emit(&vector.Batch{Columns: batch.Columns[:len(p.Statement.Fields)], Rows: batch.Rows})
		}
	}
	if rows, err = p.cursor.Fetch(ctx, direction, count, shown); err != nil {
		p.stop()
	}
	return rows, err
}

// Execute runs or resumes a portal, calling Start each time. With a positive
// maxRows it may stop there, without Complete, and report that it is suspended.
func (s *Session) Execute(ctx context.Context, portal *Portal, maxRows int64, results Results) (suspended bool, err error) {
	defer s.endCall(&err)
	if portal.Statement.node() == nil {
		return false, results.Empty()
	}
	received := s.startWork(portal.Statement.SQL)
	s.observePortal(portal)
	results = s.capturing(results)
	if err := s.checkUsable(portal.Statement.node()); err != nil {
		return false, err
	}
	ctx, cancel := s.cancellable(ctx)
	defer cancel(nil)
	x := &execution{Session: s, env: s.newEnv(ctx, received), params: portal.params, results: results}
	switch returnsRows := portal.Statement.ReturnsRows; {
	case portal.failed, portal.tag != "" && !returnsRows:
		return false, pgerror.New(pgerror.ObjectNotInPrerequisiteState, "portal cannot be run again")
	case portal.tag != "":
	case maxRows <= 0 || !returnsRows || portal.cached != nil && portal.cached.Rows < maxRows:
		if portal.tag, err = x.runPortal(portal); err != nil {
			return false, err
		}
		s.succeedUntilSync(portal.tag)
		return false, results.Complete(portal.tag)
	default:
		if f := s.footprintOf(portal); f != nil {
			return x.fetchMiss(portal, f, maxRows)
		} else if err := x.open(portal); err != nil {
			return false, err
		}
	}
	return x.fetch(portal, maxRows, x.sendRows)
}

// open starts a portal whose rows are fetched in parts. Only a plain SELECT runs as they are.
func (x *execution) open(portal *Portal) (err error) {
	if portal.selected.Statement != nil {
		start := *x
		start.params = portal.params
		portal.tag, portal.cursor, x.hasRun = countTag("SELECT", 0), start.stream(portal.selected, false), true
		return nil
	}
	portal.cursor = cursor.New(false, x.engine.spillDir)
	whole := &execution{Session: x.Session, env: x.env, params: portal.params, results: keptRows{portal.cursor}}
	if portal.tag, err = whole.runPortal(portal); err != nil {
		portal.stop()
	}
	return err
}

// runPortal runs a portal's statement to its end.
func (x *execution) runPortal(portal *Portal) (tag string, err error) {
	p := portal.Statement
	if portal.selected.Statement != nil || portal.cached != nil {
		x.hasRun = true
		err = x.timed(x.env.Context, func() error {
			tag, err = x.answerPortal(portal)
			return err
		})
		return tag, err
	}
	// The name in an EXECUTE may have been prepared anew since the client had its description.
	if target := x.prepared[p.node().GetExecuteStmt().GetName()]; p.node().GetExecuteStmt() != nil && target != nil &&
		(target.ReturnsRows != p.ReturnsRows || !sameResult(target.Fields, p.Fields)) {
		return "", errResultChanged()
	}
	return x.run(p.statement)
}

// fetch sends the next rows of a portal that has started.
func (x *execution) fetch(portal *Portal, maxRows int64, emit cursor.Emit) (suspended bool, err error) {
	if err := x.results.Start(portal.Statement.Fields, x.env); err != nil {
		return false, err
	}
	var sent int64
	err = x.timed(x.env.Context, func() error {
		sent, err = portal.fetch(x.env.Context, cursor.Forward, cmp.Or(max(maxRows, 0), cursor.All), emit)
		return err
	})
	if x.observed.ReturnsRows = true; err != nil {
		return false, err
	} else if maxRows > 0 && sent == maxRows {
		x.observed.Rows += sent
		portal.observed, portal.isSuspended = *x.pause(), true
		return true, nil
	}
	// As in PostgreSQL, a tag counts the rows of the last fetch alone.
	tag := portal.tag
	if command := strings.TrimRight(tag, "0123456789"); command != tag {
		tag = command + strconv.FormatInt(sent, 10)
	}
	x.succeedUntilSync(tag)
	return false, x.results.Complete(tag)
}
