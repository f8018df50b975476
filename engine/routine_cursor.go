package engine

import (
	"slices"
	"strconv"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/engine/cursor"
	"pimento/engine/routine"
	"pimento/planner/plan"
	"pimento/sql/pgerror"
	"pimento/sql/types"
	"pimento/sql/vector"
)

var scrollOptions = [...]int32{routine.Scroll: cursorScroll, routine.NoScroll: cursorNoScroll}

func (h *host) OpenCursor(name string, s routine.Statement, frame routine.Frame, scrolling routine.Scrolling) (string, error) {
	h.unrepeatable.Store(true)
	for name == "" {
		h.unnamedCursors++
		if name = "<unnamed portal " + strconv.Itoa(h.unnamedCursors) + ">"; h.portals[name] != nil {
			name = ""
		}
	}
	if err := h.checkNewPortal(name); err != nil {
		return "", err
	}
	source := s.(*routineStatement)
	if len(source.statements) != 1 {
		return "", pgerror.New(pgerror.InvalidCursorDefinition, "cannot open multi-query plan as cursor")
	}
	st := source.statements[0]
	if st.Node.GetSelectStmt() == nil {
		return name, h.openWhole(name, source, frame)
	}
	declare := &pg_query.DeclareCursorStmt{Portalname: name, Query: st.Node, Options: scrollOptions[scrolling]}
	if source.declared == nil {
		source.declared = &query{node: st.Node, forCursor: true, prepared: true, variables: st.query.variables}
	}
	defer h.enterStatement(source)()
	x := h.execution(frame, nil)
	x.takeSnapshot()
	return name, source.describeError(x.declare(declare, statement{st.Statement, source.declared}))
}

// openWhole opens a cursor on the rows of a statement that runs to its end at once.
func (h *host) openWhole(name string, s *routineStatement, frame routine.Frame) error {
	rows, result, err := h.keepRows(s, frame)
	if err != nil {
		return err
	} else if !result.ReturnsRows {
		rows.Close()
		return pgerror.New(pgerror.InvalidCursorDefinition, "cannot open %s query as cursor", result.Command)
	}
	h.portals[name] = &Portal{Statement: &Prepared{SQL: s.Text, Fields: result.Fields, ReturnsRows: true, statement: s.statements[0]},
		cursor: rows, tag: result.Command, created: h.caller.StatementTime}
	return nil
}

func (h *host) Fetch(name string, direction cursor.Direction, count int64, each routine.RowFunc) (routine.Result, error) {
	h.unrepeatable.Store(true)
	fetch := &pg_query.FetchStmt{Portalname: name, HowMany: count, Ismove: each == nil}
	for written, meant := range fetchDirections {
		if meant == direction {
			fetch.Direction = written
		}
	}
	rows := &routineRows{each: each, shapes: &h.recordShapes}
	tag, err := h.execution(nil, rows).fetchSQL(fetch)
	return rows.result(tag), err
}

func (h *host) LoopOverCursor(name string, each routine.RowFunc) error {
	portal := h.portals[name]
	portal.holdable, h.declaredHold = true, true
	defer func() {
		if h.portals[name] == portal {
			h.ClosePortal(name)
		}
	}()
	for {
		var row []vector.Value
		var fields []plan.Field
		result, err := h.Fetch(name, cursor.Forward, 1, func(described []plan.Field, values []vector.Value) error {
			fields, row = described, slices.Clone(values)
			return nil
		})
		if err != nil || result.Count == 0 {
			return err
		} else if err := each(fields, row); err != nil {
			return err
		}
	}
}

func (h *host) CloseCursor(name string) error {
	h.unrepeatable.Store(true)
	if _, err := h.findCursor(name); err != nil {
		return err
	}
	_, err := h.closeCursor(name)
	return err
}

// cursorName returns the cursor that WHERE CURRENT OF means, which in a routine may be a variable's value.
func (x *execution) cursorName(written string) (string, error) {
	if x.frame == nil || x.host.statement == nil || x.host.statement.Names == nil {
		return written, nil
	}
	variable, used := x.host.statement.Names.Resolve([]string{written})
	if used == 0 {
		return written, nil
	}
	v, err := x.frame.Variable(variable)
	if err != nil || v.Type != types.Refcursor {
		return written, err
	}
	return string(v.Data), nil
}
