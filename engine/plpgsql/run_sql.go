package plpgsql

import (
	"fmt"
	"slices"
	"strings"

	"pimento/engine/routine"
	"pimento/engine/settings"
	"pimento/planner/plan"
	"pimento/sql/parse"
	"pimento/sql/pgerror"
	"pimento/sql/vector"
)

// firstRow keeps the first row of a result, and counts them all.
type firstRow struct {
	fields []plan.Field
	values []vector.Value
	count  int
}

func (r *firstRow) take(fields []plan.Field, row []vector.Value) error {
	if r.count++; r.count == 1 {
		r.fields, r.values = fields, slices.Clone(row)
	}
	return nil
}

func modifies(result routine.Result) bool {
	return result.Command == "INSERT" || result.Command == "UPDATE" || result.Command == "DELETE" || result.Command == "MERGE"
}

func (c *command) run(f *frame) (flow, error) {
	s, values, err := f.statement(c.source)
	if err != nil {
		return onward, err
	}
	var (
		first firstRow
		each  routine.RowFunc
		limit int64
	)
	if c.into != nil {
		if each = first.take; c.strict || isChecked(f.host, settings.TooManyRows) {
			limit = 2
		} else if !c.dynamic {
			limit = 1
		}
	}
	result, err := f.host.Run(s, values, limit, each)
	if err != nil {
		return onward, err
	}
	f.rowCount = result.Count
	if !c.dynamic && (modifies(result) || result.Command == "FETCH" || result.Command == "SELECT" && result.ReturnsRows) {
		f.setFound(result.Count > 0)
	}
	switch {
	case c.dynamic && result.Command == "SELECT" && !result.ReturnsRows && isSelectInto(c.query.executedText):
		return onward, pgerror.New(pgerror.FeatureNotSupported, "EXECUTE of SELECT ... INTO is not implemented").
			WithHint("You might want to use EXECUTE ... INTO or EXECUTE CREATE TABLE ... AS instead.")
	case c.into == nil && result.ReturnsRows && !c.dynamic:
		e := pgerror.New(pgerror.SyntaxError, "query has no destination for result data")
		if result.Command == "SELECT" {
			e.Hint = "If you want to discard the results of a SELECT, use PERFORM instead."
		}
		return onward, e
	case c.into == nil:
		return onward, nil
	case !result.ReturnsRows:
		return onward, pgerror.New(pgerror.SyntaxError, "INTO used with a command that cannot return data")
	case first.count == 0 && c.strict:
		return onward, c.withParameters(f, values, pgerror.New(codeNoDataFound, "query returned no rows"))
	case first.count > 1 && c.strict, result.Count > 1 && modifies(result) && !c.dynamic:
		return onward, c.errTooManyRows(f, values)
	case first.count > 1 && !c.dynamic:
		if err := report(f.host, settings.TooManyRows, c.errTooManyRows(f, values)); err != nil {
			return onward, err
		}
	}
	return onward, first.store(f, c.into, result)
}

// store puts the row in some variables, or NULLs if there is none.
func (r *firstRow) store(f *frame, into []place, result routine.Result) error {
	if r.count == 0 {
		return f.storeRow(into, result.Fields, nil)
	}
	return f.storeRow(into, r.fields, r.values)
}

func (c *command) errTooManyRows(f *frame, values routine.Frame) *pgerror.Error {
	e := pgerror.New(codeTooManyRows, "query returned more than one row")
	if !c.dynamic {
		e.Hint = "Make sure the query returns a single row, or use LIMIT 1."
	}
	return c.withParameters(f, values, e)
}

func isSelectInto(text string) bool {
	statements, err := parse.Parse(text)
	return err == nil && len(statements) > 0 && statements[len(statements)-1].Node.GetSelectStmt() != nil
}

// withParameters adds the detail that print_strict_params asks for.
func (c *command) withParameters(f *frame, values routine.Frame, e *pgerror.Error) *pgerror.Error {
	if !f.fn.printStrictParams {
		return e
	}
	var list []string
	add := func(name string, v routine.Value) {
		text := "NULL"
		if !v.IsNull() {
			text = "'" + strings.ReplaceAll(v.Type.Text(f.host.Env(), v.Value), "'", "''") + "'"
		}
		list = append(list, name+" = "+text)
	}
	if args, ok := values.(arguments); ok {
		for i, arg := range args {
			add(fmt.Sprintf("$%d", i+1), arg)
		}
	} else {
		for _, id := range slices.Sorted(slices.Values(c.query.reads)) {
			target := f.fn.placeOf(id)
			if v, err := f.read(target); err == nil {
				add(strings.TrimSuffix(target.name+"."+target.field, "."), v)
			}
		}
	}
	if list != nil {
		e.Detail = "parameters: " + strings.Join(list, ", ")
	}
	return e
}

// counted sets FOUND and ROW_COUNT.
func (f *frame) counted(rows int64) {
	f.rowCount = rows
	f.setFound(rows > 0)
}

func (p *perform) run(f *frame) (flow, error) {
	s, err := f.prepare(p.query)
	if err != nil {
		return onward, err
	}
	result, err := f.host.Run(s, f, 0, nil)
	if err == nil {
		f.counted(result.Count)
	}
	return onward, err
}

func (c *call) run(f *frame) (flow, error) {
	s, err := f.prepare(c.query)
	if err != nil {
		return onward, err
	}
	var first firstRow
	result, err := f.host.Run(s, f, 0, first.take)
	if err != nil || first.count == 0 {
		return onward, err
	}
	for i, id := range s.Outputs() {
		if id < 0 {
			return onward, pgerror.New(pgerror.SyntaxError, `procedure parameter "%s" is an output parameter but corresponding argument is not writable`, result.Fields[i].Name)
		}
		target := f.fn.placeOf(id)
		if target.constant {
			return onward, errConstant(target.variable)
		}
		if err := f.store(target, routine.Value{Value: first.values[i], Type: result.Fields[i].Type}); err != nil {
			return onward, err
		}
	}
	return onward, nil
}

func (e *endTransaction) run(f *frame) (flow, error) {
	return onward, f.host.EndTransaction(e.commit, e.chain)
}
