package plpgsql

import (
	"slices"
	"strconv"
	"strings"

	"pimento/engine/routine"
	"pimento/sql/pgerror"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// query is a piece of SQL in a body. It is the routine.Names of its own statement.
type query struct {
	form  routine.Form
	text  string
	fn    *function
	scope *names
	// variable is set if the text is just its name.
	variable *variable

	prepared routine.Statement
	// reads has the variables that the statement names.
	reads []int
	// executed is the statement that EXECUTE last made of the query's value, which was executedText.
	executed     routine.Statement
	executedText string
}

// Resolve implements routine.Names.
func (q *query) Resolve(parts []string) (id, used int) {
	v, used := q.scope.lookup(parts)
	if v == nil {
		return 0, 0
	}
	if id = v.slot; used < len(parts) {
		id = q.fn.fieldID(place{v, parts[used]})
		used++
	}
	if !slices.Contains(q.reads, id) {
		q.reads = append(q.reads, id)
	}
	return id, used
}

func (fn *function) fieldID(field place) int {
	i := slices.Index(fn.fields, field)
	if i < 0 {
		i, fn.fields = len(fn.fields), append(fn.fields, field)
	}
	return len(fn.variables) + i
}

func (fn *function) placeOf(id int) place {
	if id < len(fn.variables) {
		return place{variable: fn.variables[id]}
	}
	return fn.fields[id-len(fn.variables)]
}

func (f *frame) prepare(q *query) (_ routine.Statement, err error) {
	if q.prepared == nil {
		q.prepared, err = f.host.Prepare(routine.Source{Text: q.text, Form: q.form, Names: q, Conflict: f.fn.conflict})
	}
	return q.prepared, err
}

func (f *frame) evaluate(q *query) (routine.Value, error) {
	if q.variable != nil {
		return f.get(q.variable), nil
	}
	s, err := f.prepare(q)
	if err != nil {
		return routine.Value{}, err
	}
	return f.host.Evaluate(s, f)
}

func (f *frame) evaluateAs(q *query, t *types.Type) (vector.Value, error) {
	v, err := f.evaluate(q)
	if err != nil || v.Type == t {
		return v.Value, err
	}
	return f.host.Convert(v, t, types.NoMod)
}

// holds reports whether a condition is true.
func (f *frame) holds(q *query) (bool, error) {
	v, err := f.evaluateAs(q, types.Bool)
	return err == nil && !v.IsNull() && vector.As[bool](v), err
}

// integer evaluates an expression that must not be NULL, and that an error calls what.
func (f *frame) integer(q *query, what string) (int64, error) {
	v, err := f.evaluateAs(q, types.Int4)
	if err != nil {
		return 0, err
	}
	if v.IsNull() {
		return 0, pgerror.New(pgerror.NullValueNotAllowed, "%s", what)
	}
	return v.Int(), nil
}

// text returns the text form of an expression's value.
func (f *frame) text(q *query) (text string, isNull bool, err error) {
	v, err := f.evaluate(q)
	if err != nil || v.IsNull() {
		return "", true, err
	}
	return v.Type.Text(f.host.Env(), v.Value), false, nil
}

// arguments is the values after USING, as a routine.Frame.
type arguments []routine.Value

func (a arguments) Variable(i int) (routine.Value, error) { return a[i], nil }

// argumentCount is the routine.Names of so many arguments.
type argumentCount int

func (n argumentCount) Resolve(parts []string) (id, used int) {
	if digits, found := strings.CutPrefix(parts[0], "$"); found {
		if number, err := strconv.Atoi(digits); err == nil && number >= 1 && number <= int(n) {
			return number - 1, 1
		}
	}
	return 0, 0
}

// statement returns what a source runs, and the values for that.
func (f *frame) statement(s source) (routine.Statement, routine.Frame, error) {
	q := s.query
	if !s.dynamic {
		prepared, err := f.prepare(q)
		return prepared, f, err
	}
	text, isNull, err := f.text(q)
	if err != nil {
		return nil, nil, err
	}
	if isNull {
		return nil, nil, pgerror.New(pgerror.NullValueNotAllowed, "query string argument of EXECUTE is null")
	}
	args := make(arguments, len(s.using))
	for i, arg := range s.using {
		if args[i], err = f.evaluate(arg); err != nil {
			return nil, nil, err
		}
	}
	if q.executed == nil || q.executedText != text {
		q.executedText = text
		q.executed, err = f.host.Prepare(routine.Source{Text: text, Names: argumentCount(len(args)), IsDynamic: true})
	}
	return q.executed, args, err
}
