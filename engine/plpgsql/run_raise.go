package plpgsql

import (
	"cmp"
	"strings"

	"pimento/engine/routine"
	"pimento/sql/pgerror"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// raiseField returns the field that an option of RAISE sets, or nil.
func raiseField(e *pgerror.Error, option string) *string {
	switch option {
	case "errcode":
		return (*string)(&e.Code)
	case "message":
		return &e.Message
	case "detail":
		return &e.Detail
	case "hint":
		return &e.Hint
	case "column":
		return &e.Column
	case "constraint":
		return &e.Constraint
	case "datatype":
		return &e.DataType
	case "table":
		return &e.Table
	case "schema":
		return &e.Schema
	}
	return nil
}

func (r *raise) run(f *frame) (_ flow, err error) {
	e := &pgerror.Error{Severity: r.severity, Code: r.code}
	if e.Message, err = r.message(f); err != nil {
		return onward, err
	}
	given := map[string]bool{"errcode": r.code != "", "message": r.format != nil}
	for _, option := range r.options {
		text, isNull, err := f.text(option.value)
		switch {
		case err != nil:
			return onward, err
		case isNull:
			return onward, pgerror.New(pgerror.NullValueNotAllowed, "RAISE statement option cannot be null")
		case given[option.name]:
			return onward, pgerror.New(pgerror.SyntaxError, "RAISE option already specified: %s", strings.ToUpper(option.name))
		}
		given[option.name], *raiseField(e, option.name) = true, text
	}
	condition := cmp.Or(r.condition, string(e.Code))
	if given["errcode"] && !isSQLState(string(e.Code)) {
		codes, err := conditionNamed(condition)
		if err != nil {
			return onward, err
		}
		e.Code = codes[0]
	}
	if e.Code == "" || e.Code == pgerror.SuccessfulCompletion {
		e.Code = defaultCode(r.severity)
	}
	if !given["message"] {
		e.Message = cmp.Or(condition, string(e.Code))
	}
	if r.severity == "" {
		return onward, e
	}
	f.host.Notify(e)
	return onward, nil
}

func defaultCode(severity string) pgerror.Code {
	switch severity {
	case "":
		return codeRaiseException
	case "WARNING":
		return pgerror.WarningCode
	}
	return pgerror.SuccessfulCompletion
}

func (r *raise) message(f *frame) (string, error) {
	var message strings.Builder
	for i, part := range r.format {
		if message.WriteString(part); i == len(r.args) {
			break
		}
		text, isNull, err := f.text(r.args[i])
		if err != nil {
			return "", err
		} else if isNull {
			text = "<NULL>"
		}
		message.WriteString(text)
	}
	return message.String(), nil
}

func (reraise) run(f *frame) (flow, error) {
	if f.handling == nil {
		return onward, pgerror.New(codeNoActiveHandler, "RAISE without parameters cannot be used outside an exception handler")
	}
	f.at = f.handling.at
	return onward, f.handling.err
}

func (a *assert) run(f *frame) (flow, error) {
	if !f.host.Settings().PLpgSQL.CheckAsserts {
		return onward, nil
	}
	if holds, err := f.holds(a.condition); holds || err != nil {
		return onward, err
	}
	message := "assertion failed"
	if a.message != nil {
		if text, isNull, err := f.text(a.message); err != nil {
			return onward, err
		} else if !isNull {
			message = text
		}
	}
	return onward, pgerror.New(codeAssertFailure, "%s", message)
}

// diagnosticArea says which form of GET DIAGNOSTICS has an item.
type diagnosticArea uint8

const (
	eitherArea diagnosticArea = iota
	currentArea
	stackedArea
)

type diagnosticItem struct {
	area diagnosticArea
	read func(*frame) routine.Value
}

func errorItem(read func(*pgerror.Error) string) diagnosticItem {
	return diagnosticItem{stackedArea, func(f *frame) routine.Value { return textValue(read(pgerror.From(f.handling.err))) }}
}

var diagnosticItems = map[string]diagnosticItem{
	"row_count": {currentArea, func(f *frame) routine.Value {
		return routine.Value{Value: vector.ValueOf(vector.Int64, f.rowCount), Type: types.Int8}
	}},
	"pg_routine_oid": {currentArea, func(f *frame) routine.Value {
		return routine.Value{Value: oidValue(uint32(f.fn.OID)), Type: types.OID}
	}},
	"pg_context":           {eitherArea, func(f *frame) routine.Value { return textValue(f.host.Context()) }},
	"pg_exception_context": {stackedArea, (*frame).exceptionContext},
	"returned_sqlstate":    errorItem(func(e *pgerror.Error) string { return string(e.Code) }),
	"message_text":         errorItem(func(e *pgerror.Error) string { return e.Message }),
	"pg_exception_detail":  errorItem(func(e *pgerror.Error) string { return e.Detail }),
	"pg_exception_hint":    errorItem(func(e *pgerror.Error) string { return e.Hint }),
	"column_name":          errorItem(func(e *pgerror.Error) string { return e.Column }),
	"constraint_name":      errorItem(func(e *pgerror.Error) string { return e.Constraint }),
	"pg_datatype_name":     errorItem(func(e *pgerror.Error) string { return e.DataType }),
	"table_name":           errorItem(func(e *pgerror.Error) string { return e.Table }),
	"schema_name":          errorItem(func(e *pgerror.Error) string { return e.Schema }),
}

// exceptionContext returns the lines that the caught error would have had, had it reached the client.
func (f *frame) exceptionContext() routine.Value {
	at := f.at
	f.at = f.handling.at
	e := routine.Within(f.handling.err, f.host.Context())
	f.at = at
	return textValue(pgerror.From(e).Where)
}

func (g *getDiagnostics) run(f *frame) (flow, error) {
	if g.stacked && f.handling == nil {
		return onward, pgerror.New(codeNoActiveHandler, "GET STACKED DIAGNOSTICS cannot be used outside an exception handler")
	}
	for _, d := range g.items {
		if err := f.store(d.target, d.item.read(f)); err != nil {
			return onward, err
		}
	}
	return onward, nil
}
