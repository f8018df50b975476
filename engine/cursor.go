package engine

import (
	"context"
	"slices"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/catalog"
	"pimento/engine/cursor"
	"pimento/engine/exec"
	"pimento/planner/plan"
	"pimento/sql/pgerror"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// The bits of a DeclareCursorStmt's Options.
const (
	cursorBinary = 1 << iota
	cursorScroll
	cursorNoScroll
	cursorInsensitive
	cursorAsensitive
	cursorHold
)

var fetchDirections = map[pg_query.FetchDirection]cursor.Direction{
	pg_query.FetchDirection_FETCH_FORWARD: cursor.Forward, pg_query.FetchDirection_FETCH_BACKWARD: cursor.Backward,
	pg_query.FetchDirection_FETCH_ABSOLUTE: cursor.Absolute, pg_query.FetchDirection_FETCH_RELATIVE: cursor.Relative,
}

// stream returns a cursor that runs a plan as its rows are fetched.
func (x *execution) stream(r runnable, scrolls bool) *cursor.Cursor {
	// The run outlives this call, so it has a context and an Env of its own.
	env, running := *x.env, x.execContext(r.view)
	running.Env = &env
	c := cursor.New(scrolls, running.SpillDir)
	c.Stream(func(ctx context.Context, emit cursor.Emit) (err error) {
		env.Context = ctx
		_, err = exec.Run(running, r.Statement, emit)
		return err
	})
	return c
}

// keptRows is a Results for a statement that must run to its end at once.
type keptRows struct{ *cursor.Cursor }

func (keptRows) Start([]Field, *types.Env) error  { return nil }
func (keptRows) Complete(string) error            { return nil }
func (keptRows) Empty() error                     { return nil }
func (k keptRows) Rows(batch *vector.Batch) error { return k.Append(batch) }

func (x *execution) declare(declare *pg_query.DeclareCursorStmt, st statement) error {
	has := func(options int32) bool { return declare.Options&options == options }
	switch {
	case has(cursorScroll | cursorNoScroll):
		return pgerror.New(pgerror.InvalidCursorDefinition, "cannot specify both SCROLL and NO SCROLL")
	case has(cursorInsensitive | cursorAsensitive):
		return pgerror.New(pgerror.InvalidCursorDefinition, "cannot specify both ASENSITIVE and INSENSITIVE")
	}
	if err := x.bind(st.query); err != nil {
		return err
	} else if err := checkCursorQuery(st.query.plan, has); err != nil {
		return err
	}
	if x.block == noBlock && !has(cursorHold) {
		return pgerror.New(pgerror.NoActiveSQLTransaction, needsBlock, "DECLARE CURSOR")
	} else if err := x.checkNewPortal(declare.Portalname); err != nil {
		return err
	}
	r, err := x.plan(st.query)
	if err != nil {
		return err
	}
	portal := &Portal{Statement: &Prepared{SQL: x.backend.Status().Query, Fields: r.Fields[:len(r.Fields)-r.Hidden], ReturnsRows: true, statement: st},
		selected: r, tag: countTag("SELECT", 0), created: x.env.StatementTime, holdable: has(cursorHold)}
	if has(cursorBinary) {
		portal.Formats = []int16{binaryFormat}
	}
	switch {
	case r.LocksLate:
		portal.cursor = x.lockingCursor(r)
	case r.TakesLocks(): // only a whole statement can run again when a row changes under it
		portal.cursor = cursor.New(false, x.engine.spillDir)
		portal.selected, _, err = x.executeLocking(r, portal.cursor.Append)
	default:
		portal.cursor = x.stream(r, !has(cursorNoScroll))
	}
	if err != nil {
		portal.stop()
		return err
	}
	x.portals[declare.Portalname], x.declaredHold = portal, x.declaredHold || portal.holdable
	return nil
}

func checkCursorQuery(s *plan.Statement, has func(options int32) bool) error {
	switch {
	case len(s.Writes) > 0:
		return pgerror.New(pgerror.FeatureNotSupported, "DECLARE CURSOR must not contain data-modifying statements in WITH")
	case len(s.Locks) == 0:
	case has(cursorHold):
		return pgerror.Unsupported("DECLARE CURSOR WITH HOLD ... %s", s.Locks[0].Strength).WithDetail("Holdable cursors must be READ ONLY.")
	case has(cursorScroll):
		return pgerror.Unsupported("DECLARE SCROLL CURSOR ... %s", s.Locks[0].Strength).WithDetail("Scrollable cursors must be READ ONLY.")
	case has(cursorInsensitive):
		return pgerror.New(pgerror.InvalidCursorDefinition, "DECLARE INSENSITIVE CURSOR ... %s is not valid", s.Locks[0].Strength).
			WithDetail("Insensitive cursors must be READ ONLY.")
	}
	return nil
}

// findCursor finds a portal by the name that SQL gives it.
func (s *Session) findCursor(name string) (*Portal, error) {
	if portal := s.portals[name]; portal != nil {
		return portal, nil
	}
	return nil, pgerror.New(pgerror.InvalidCursorName, `cursor "%s" does not exist`, name)
}

// closeCursor runs CLOSE.
func (s *Session) closeCursor(name string) (tag string, err error) {
	if name == "" {
		s.closePortals(func(*Portal) bool { return true })
		return "CLOSE CURSOR ALL", nil
	}
	_, err = s.findCursor(name)
	s.ClosePortal(name)
	return "CLOSE CURSOR", err
}

// fetchSQL runs FETCH or MOVE.
func (x *execution) fetchSQL(fetch *pg_query.FetchStmt) (tag string, err error) {
	portal, err := x.findCursor(fetch.Portalname)
	if err != nil {
		return "", err
	} else if portal.failed || !portal.Statement.ReturnsRows || portal.Statement.node().GetFetchStmt() != nil {
		return "", cannotRun(fetch.Portalname)
	} else if portal.tag == "" {
		if err := x.open(portal); err != nil {
			return "", err
		}
	}
	command, emit := "MOVE", cursor.Emit(nil)
	if !fetch.Ismove {
		if formatted, ok := x.results.(FormattedResults); ok && slices.Equal(portal.Formats, []int16{binaryFormat}) {
			formatted.PreferBinary()
		}
		if err := x.results.Start(portal.Statement.Fields, x.env); err != nil {
			return "", err
		}
		command, emit = "FETCH", x.sendRows
	}
	count, err := portal.fetch(x.env.Context, fetchDirections[fetch.Direction], fetch.HowMany, emit)
	return countTag(command, count), err
}

// holdCursors lets the cursors that the transaction declared WITH HOLD outlive it, if it commits.
func (s *Session) holdCursors(ctx context.Context) error {
	for _, portal := range s.portals {
		if portal.holdable && portal.life == inTransaction && !portal.failed {
			if err := portal.cursor.Detach(ctx); err != nil {
				return err
			}
			portal.life, portal.selected = committing, runnable{}
		}
	}
	return nil
}

// settleCursors follows a commit that holdCursors has preceded.
func (s *Session) settleCursors(committed bool) {
	if !committed {
		s.closePortals(func(p *Portal) bool { return p.life == committing })
	}
	for _, portal := range s.portals {
		portal.life = held
	}
}

// isInCursor reports whether a cursor reads a table, or a statement that is calling a routine uses it.
func (s *Session) isInCursor(table catalog.OID) bool {
	for _, portal := range s.portals {
		if portal.cursor != nil && portal.selected.Statement != nil &&
			slices.ContainsFunc(portal.selected.Reads, func(read *catalog.Table) bool { return read.OID == table }) {
			return true
		}
	}
	return s.host.isUsing(func(need plan.Need) bool { return need.Table.OID == table })
}
