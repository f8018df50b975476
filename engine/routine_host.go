package engine

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/catalog"
	"pimento/engine/cursor"
	"pimento/engine/routine"
	"pimento/engine/settings"
	"pimento/engine/trigger"
	"pimento/engine/txn"
	"pimento/planner/bind"
	"pimento/planner/plan"
	"pimento/sql/expr"
	"pimento/sql/parse"
	"pimento/sql/pgerror"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// host is the routine.Host of one call.
type host struct {
	*Session
	parent   *host
	depth    int
	function *routine.Function
	call     routine.Call
	// event is set if a trigger makes the call.
	event *trigger.Event
	// caller is the Env of the statement that makes the call, and inUse what that reads and writes.
	caller *types.Env
	inUse  []plan.Need
	// isCommand is set under CALL and DO, which have no plan.
	isCommand, mayEndTransaction bool
	subtransactions              int
	// statement is the one that the call is running, or nil.
	statement *routineStatement

	// env is good for the transaction envTxn and the settings envValues.
	env       *types.Env
	envTxn    *txn.Txn
	envValues *settings.Values
}

// isUsing reports whether a statement that has led to the call, which may be nil, reads or writes a table that match accepts.
func (h *host) isUsing(match func(plan.Need) bool) bool {
	for ; h != nil; h = h.parent {
		if slices.ContainsFunc(h.inUse, match) {
			return true
		}
	}
	return false
}

func (h *host) Env() *types.Env {
	if values := h.settings.Values(); h.envTxn != h.txn || h.envValues != values {
		h.env = h.newEnv(h.caller.Context, h.caller.StatementTime)
		h.envTxn, h.envValues = h.txn, values
	}
	return h.env
}

func (h *host) Settings() *settings.Values { return h.settings.Values() }

func (h *host) Subtransaction(work func() error) error {
	h.savepoints = append(h.savepoints, savepoint{"", h.txn.Savepoint(), h.settings.Savepoint(), maps.Clone(h.portals)})
	h.subtransactions++
	depth := len(h.savepoints) - 1
	defer func() { // also under a panic, which must not find the savepoint
		h.savepoints = slices.Delete(h.savepoints, depth, len(h.savepoints))
		h.subtransactions--
	}()
	err, point := work(), h.savepoints[depth]
	if err != nil {
		h.undoToSavepoint()
		maps.DeleteFunc(h.portals, func(name string, portal *Portal) bool { return point.portals[name] != portal })
	}
	h.txn.Release(point.work)
	h.settings.Release(point.settings)
	return err
}

func (h *host) EndTransaction(commit, chain bool) (err error) {
	if !h.mayEndTransaction {
		return pgerror.New(pgerror.InvalidTransactionTermination, "invalid transaction termination")
	} else if h.subtransactions > 0 {
		return pgerror.New(pgerror.InvalidTransactionTermination, "cannot %s while a subtransaction is active", map[bool]string{true: "commit", false: "roll back"}[commit])
	}
	mode := h.settings.Mode()
	if commit {
		err = h.commit()
	} else {
		h.rollback()
	}
	h.begin(now())
	if h.block = queryBlock; chain {
		h.settings.SetMode(mode)
	}
	return err
}

func (h *host) Notify(notice *pgerror.Error) {
	if h.flushNotices(); notice.Offset > 0 {
		notice = pgerror.From(routine.PlaceInStatement(notice, h.function.Body, h.backend.Status().Query, h.parent == nil))
	}
	h.notify(notice)
}

func (h *host) Context() string {
	var lines []string
	for ; h != nil; h = h.parent {
		if h.call.Where != nil {
			lines = append(lines, h.call.Where())
		}
		if h.parent != nil && h.parent.statement != nil && !h.parent.statement.IsBody && h.parent.statement.simple == nil {
			lines = append(lines, h.parent.statement.Context())
		}
	}
	return strings.Join(lines, "\n")
}

func (h *host) Type(text string) (*types.Type, int32, error) {
	statements, err := parse.Parse("SELECT NULL::" + text)
	if err != nil {
		return nil, 0, unplaced(err)
	}
	targets := statements[0].Node.GetSelectStmt().GetTargetList()
	if len(statements) != 1 || len(targets) != 1 || targets[0].GetResTarget().Name != "" ||
		targets[0].GetResTarget().Val.GetTypeCast().GetArg().GetAConst() == nil || statements[0].Node.GetSelectStmt().FromClause != nil {
		return nil, 0, pgerror.New(pgerror.SyntaxError, `invalid type name "%s"`, text)
	}
	t, mod, err := bind.DeclaredType(h.Env(), targets[0].GetResTarget().Val.GetTypeCast().TypeName)
	return t, mod, unplaced(err)
}

// unplaced returns an error, which may be nil, without its place in a text.
func unplaced(err error) error {
	if err == nil {
		return nil
	}
	e := *pgerror.From(err)
	e.Offset = 0
	return &e
}

func (h *host) ColumnType(name []string) (*types.Type, int32, error) {
	return bind.ColumnType(&h.view().Scope, name)
}

func (h *host) RowType(parts []string) (*types.Type, error) {
	name, err := catalog.NameOf(parts)
	if err != nil {
		return nil, err
	}
	table, err := h.view().Table(name)
	if err != nil {
		return nil, err
	}
	return table.RowType(), nil
}

type conversion struct {
	from, to *types.Type
	mod      int32
}

func (h *host) Convert(v routine.Value, to *types.Type, mod int32) (vector.Value, error) {
	if to.Domain == nil && (v.IsNull() || v.Type.Base() == to && mod == types.NoMod) {
		return v.Value, nil
	}
	if h.footprint != nil && to.ChecksVary() {
		h.unrepeatable.Store(true)
	}
	key := conversion{v.Type.Base(), to, mod}
	if key.from == types.Unknown {
		key.from = types.Text
	}
	e := h.conversions[key]
	if e == nil {
		converted, err := bind.Convert(h.Env(), &expr.Expr{Op: expr.OpParam, Type: key.from}, to, mod)
		if err != nil {
			return vector.Value{}, err
		} else if h.conversions == nil {
			h.conversions = map[conversion]*evaluator{}
		}
		e = newEvaluator(converted, []*types.Type{key.from})
		h.conversions[key] = e
	}
	return e.evaluate(h, []vector.Value{v.Value})
}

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

// routineRows is the Results of a routine's statement.
type routineRows struct {
	each routine.RowFunc
	// kept, if set, takes the rows in place of each.
	kept *cursor.Cursor
	// limit is the most rows that each is to get, or 0. stops says that the statement may end there.
	limit, count int64
	stops        bool

	fields      []Field
	returnsRows bool
	row         []vector.Value
	shapes      *types.RecordShapes
}

var errEnoughRows = errors.New("the routine has the rows that it wants")

func (r *routineRows) Start(fields []Field, _ *types.Env) error {
	r.fields, r.returnsRows = fields, true
	return nil
}

func (r *routineRows) Rows(batch *vector.Batch) error {
	if r.kept != nil {
		return r.kept.Append(batch)
	}
	for row := 0; row < batch.Rows && (r.limit <= 0 || r.count < r.limit); row++ {
		if r.count++; r.each == nil {
			continue
		}
		r.row = r.row[:0]
		for _, column := range batch.Columns[:len(r.fields)] {
			r.row = append(r.row, column.Get(row).Clone())
		}
		if err := r.each(r.unwrapRecords(), r.row); err != nil {
			return languageError{err}
		}
	}
	if r.stops && r.limit > 0 && r.count == r.limit {
		return errEnoughRows
	}
	return nil
}

// unwrapRecords gives each types.OpenRecord in the row its own type, and returns the row's fields.
func (r *routineRows) unwrapRecords() []Field {
	fields := r.fields
	for i := range fields {
		if fields[i].Type == types.OpenRecord {
			fields = slices.Clone(fields)
			fields[i].Type, r.row[i] = r.shapes.Unwrap(r.row[i])
		}
	}
	return fields
}

func (*routineRows) Complete(string) error { return nil }
func (*routineRows) Empty() error          { return nil }

// languageError is the routine's own and not its statement's: that of a routine.RowFunc, or the refusal of a command.
type languageError struct{ error }

func (e languageError) Unwrap() error { return e.error }

func (r *routineRows) result(tag string) routine.Result {
	command := strings.TrimRight(tag, "0123456789 ")
	count, err := strconv.ParseInt(tag[strings.LastIndexByte(tag, ' ')+1:], 10, 64)
	if err != nil {
		count = r.count
	}
	return routine.Result{Command: command, Count: count, ReturnsRows: r.returnsRows, Fields: r.fields}
}

// keepRows runs a statement to its end, and returns a cursor on its rows.
func (h *host) keepRows(s *routineStatement, frame routine.Frame) (*cursor.Cursor, routine.Result, error) {
	rows := &routineRows{kept: cursor.New(false, h.engine.spillDir)}
	result, err := h.run(s, frame, rows)
	if err != nil {
		rows.kept.Close()
	}
	return rows.kept, result, err
}

func (h *host) Loop(s routine.Statement, frame routine.Frame, each routine.RowFunc) (routine.Result, error) {
	kept, result, err := h.keepRows(s.(*routineStatement), frame)
	if err != nil {
		return result, err
	}
	defer kept.Close()
	if !result.ReturnsRows {
		return result, pgerror.New(pgerror.InvalidCursorDefinition, "cannot open %s query as cursor", result.Command)
	}
	rows := &routineRows{each: each, fields: result.Fields, shapes: &h.recordShapes}
	if _, err = kept.Fetch(h.caller.Context, cursor.Forward, cursor.All, rows.Rows); err == nil {
		return result, context.Cause(h.caller.Context)
	} else if own, ok := err.(languageError); ok {
		return result, own.error
	}
	return result, err
}
