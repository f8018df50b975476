package engine

import (
	"context"
	"strconv"
	"strings"

	"pimento/sql/pgerror"
	"pimento/sql/vector"
)

// Portal is a statement with its parameters, ready to run or partly run. It ends with its transaction.
type Portal struct {
	Statement *Prepared
	// Formats is the protocol's format codes for the result, kept for the front end.
	Formats []int16

	params []vector.Value
	// selected is the plan of a SELECT, which reads the snapshot of its Bind.
	selected runnable
	// cursor is set from the first fetch with a limit until the rows run out.
	cursor *cursor
	// tag is set once the statement has started.
	tag string
}

// Bind makes a portal, which keeps params and formats.
func (s *Session) Bind(name string, statement *Prepared, params []vector.Value, formats []int16) (err error) {
	defer s.endCall(&err)
	if err := s.checkUsable(statement.node()); err != nil {
		return err
	}
	if name != "" && s.portals[name] != nil {
		return pgerror.New(pgerror.DuplicateCursor, `cursor "%s" already exists`, name)
	}
	s.ClosePortal(name)
	portal := &Portal{Statement: statement, Formats: formats, params: params}
	x := &execution{Session: s, env: s.newEnv(context.Background(), now())}
	if q := statement.statement.query; statement.statement.isQuery() && statement.ReturnsRows {
		// A result that has changed is refused now, before the client asks for its description.
		s.takeSnapshot()
		if err = x.bind(q); err == nil && !q.plan.TakesLocks() {
			portal.selected, err = x.optimize(q)
		}
	}
	s.portals[name] = portal
	return err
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
		portal.closeCursor()
	}
}

func (s *Session) closePortals() {
	for name := range s.portals {
		s.ClosePortal(name)
	}
}

// closeCursor runs CLOSE, which shares its names with the protocol's portals.
func (s *Session) closeCursor(name string) (tag string, err error) {
	if name == "" {
		s.closePortals()
		return "CLOSE CURSOR ALL", nil
	} else if s.portals[name] == nil {
		return "", pgerror.New(pgerror.InvalidCursorName, `cursor "%s" does not exist`, name)
	}
	s.ClosePortal(name)
	return "CLOSE CURSOR", nil
}

func (p *Portal) closeCursor() {
	if p.cursor != nil {
		p.cursor.close()
		p.cursor = nil
	}
}

// Execute runs or resumes a portal, calling Start each time. With a positive
// maxRows it may stop there, without Complete, and report that it is suspended.
func (s *Session) Execute(ctx context.Context, portal *Portal, maxRows int64, results Results) (suspended bool, err error) {
	defer s.endCall(&err)
	if portal.Statement.node() == nil {
		return false, results.Empty()
	} else if err := s.checkUsable(portal.Statement.node()); err != nil {
		return false, err
	}
	ctx, cancel := s.cancellable(ctx)
	defer cancel(nil)
	x := &execution{Session: s, env: s.newEnv(ctx, now()), params: portal.params, results: results}
	switch returnsRows := portal.Statement.ReturnsRows; {
	case portal.tag != "" && !returnsRows:
		return false, pgerror.New(pgerror.ObjectNotInPrerequisiteState, "portal cannot be run again")
	case portal.tag != "":
	case maxRows <= 0 || !returnsRows:
		if portal.tag, err = x.runPortal(portal); err != nil {
			return false, err
		}
		return false, results.Complete(portal.tag)
	case portal.selected.Statement != nil:
		portal.tag, portal.cursor, s.hasRun = countTag("SELECT", 0), x.streamingCursor(portal.selected), true
	default:
		held := &heldRows{}
		x.results = held
		if portal.tag, err = x.runPortal(portal); err != nil {
			return false, err
		}
		x.results, portal.cursor = results, held.cursor()
	}
	return x.fetch(portal, maxRows)
}

// runPortal runs a portal's statement to its end.
func (x *execution) runPortal(portal *Portal) (tag string, err error) {
	p := portal.Statement
	if portal.selected.Statement != nil {
		x.hasRun = true
		err = x.timed(x.env.Context, func() error {
			tag, err = x.answer(portal.selected)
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
func (x *execution) fetch(portal *Portal, maxRows int64) (suspended bool, err error) {
	if err := x.results.Start(portal.Statement.Fields, x.env); err != nil {
		return false, err
	}
	var sent int64
	if portal.cursor != nil {
		err = x.timed(x.env.Context, func() error {
			sent, err = portal.cursor.fetch(x.env.Context, maxRows, x.sendRows)
			return err
		})
		if err != nil || maxRows > 0 && sent == maxRows {
			return err == nil, err
		}
		portal.closeCursor()
	}
	// As in PostgreSQL, a tag counts the rows of the last fetch alone.
	tag := portal.tag
	if command := strings.TrimRight(tag, "0123456789"); command != tag {
		tag = command + strconv.FormatInt(sent, 10)
	}
	return false, x.results.Complete(tag)
}
