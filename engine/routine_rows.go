package engine

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	"pimento/engine/cursor"
	"pimento/engine/routine"
	"pimento/sql/pgerror"
	"pimento/sql/types"
	"pimento/sql/vector"
)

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
