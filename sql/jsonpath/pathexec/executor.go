package pathexec

import (
	"context"
	"errors"

	"pimento/sql/datetime"
	"pimento/sql/json"
	"pimento/sql/jsonpath"
	"pimento/sql/pgerror"
	"pimento/sql/types"
)

// MaxResults bounds the values that a path holds at once.
const MaxResults = 1 << 25

// stepsPerCheck makes a look for cancellation cheap beside the steps between two.
const stepsPerCheck = 1 << 10

// Executor runs a path on one document after another.
type Executor struct {
	Env  *types.Env
	Path *jsonpath.Path
	// Variables is an object, or nil.
	Variables json.Value
	// Silent hides faults in the data.
	Silent bool
	// UseZone lets the session's time zone decide comparisons of times.
	UseZone bool

	root, current value
	// forgiving is set where a value of the wrong shape yields nothing and is no fault.
	forgiving bool
	// arraySize is that of the innermost array being subscripted.
	arraySize int
	// base is the document that the current value is part of, and objects counts those made.
	base    document
	objects int64
	// offsets has the place of each object in its document, once keyvalue() has needed it.
	offsets map[*byte]int64

	stack     []value
	results   []json.Value
	steps     int
	templates map[string]datetime.Template
}

// value is a JSON value. A date or time also has the string that stands for it in a result.
type value struct {
	json.Value
	moment *datetime.Moment
}

func (v value) is(kind json.Kind) bool { return v.moment == nil && v.Kind() == kind }

type document struct {
	json.Value
	id int64
}

// fault is an error in the data.
type fault struct{ cause error }

func (f fault) Error() string { return f.cause.Error() }

func newFault(code pgerror.Code, format string, args ...any) error {
	return fault{pgerror.New(code, format, args...)}
}

func isFault(err error) bool {
	_, ok := err.(fault)
	return ok
}

// errFound ends a search for any value.
var errFound = errors.New("a value was found")

// goal is what becomes of the values that a path yields.
type goal bool

const (
	collect goal = false
	findAny goal = true
)

// Query returns what the path yields, or what it yielded before a silenced fault. The list is valid until the next call.
func (e *Executor) Query(doc json.Value) ([]json.Value, error) {
	err := e.start(doc)
	if err == nil {
		err = e.run(e.Path.First, e.root, collect)
	}
	e.results = e.results[:0]
	for _, v := range e.stack {
		e.results = append(e.results, v.Value)
	}
	return e.results, e.report(err)
}

// Exists reports whether the path yields anything. After a silenced fault that is Unknown.
func (e *Executor) Exists(doc json.Value) (Truth, error) {
	if err := e.start(doc); err != nil {
		return Unknown, err
	}
	truth, err := e.exists(e.Path.First, e.root)
	return truth, e.report(err)
}

// Match returns the result of a path that is a predicate.
func (e *Executor) Match(doc json.Value) (Truth, error) {
	results, err := e.Query(doc)
	switch {
	case err != nil:
		return Unknown, err
	case len(results) == 1 && results[0].Kind() == json.Bool:
		return truthOf(results[0].IsTrue()), nil
	case e.Silent || len(results) == 1 && results[0].Kind() == json.Null:
		return Unknown, nil
	}
	return Unknown, pgerror.New(pgerror.SingletonJSONItemRequired, "single boolean result is expected")
}

func (e *Executor) start(doc json.Value) error {
	e.root, e.current, e.forgiving, e.stack, e.objects = value{Value: doc}, value{Value: doc}, !e.Path.Strict, e.stack[:0], variablesID
	clear(e.offsets)
	if e.Variables != nil && e.Variables.Kind() != json.Object {
		return pgerror.New(pgerror.InvalidParameterValue, `"vars" argument is not an object`).
			WithDetail(`Jsonpath parameters should be encoded as key-value pairs of "vars" object.`)
	}
	return nil
}

func (e *Executor) report(err error) error {
	f, ok := err.(fault)
	switch {
	case !ok:
		return err
	case e.Silent:
		return nil
	}
	return f.cause
}

// step counts a unit of work, and fails if the statement is cancelled.
func (e *Executor) step() error {
	if e.steps++; e.steps%stepsPerCheck != 0 || e.Env.Context.Err() == nil {
		return nil
	}
	return context.Cause(e.Env.Context)
}

// run applies item and those after it to v. No item yields v itself.
func (e *Executor) run(item *jsonpath.Item, v value, g goal) error {
	switch {
	case item == nil && g == findAny:
		return errFound
	case item == nil:
		return e.push(v)
	case !e.Path.Strict && v.is(json.Array) && unwrapsArrays(item.Op):
		for _, element := range v.All() {
			if err := e.apply(item, value{Value: element}, g); err != nil {
				return err
			}
		}
		return nil
	}
	return e.apply(item, v, g)
}

func unwrapsArrays(op jsonpath.Op) bool {
	return op == jsonpath.Key || op == jsonpath.AnyKey || op == jsonpath.Filter || op >= jsonpath.Abs && op <= jsonpath.Datetime
}

func (e *Executor) push(v value) error {
	if len(e.stack) >= MaxResults {
		return pgerror.New(pgerror.ProgramLimitExceeded, "a JSON path cannot yield more than %d values", MaxResults)
	}
	e.stack = append(e.stack, v)
	return nil
}

// yield hands a value to the item after this one.
func (e *Executor) yield(item *jsonpath.Item, v json.Value, g goal) error {
	return e.run(item.Next, value{Value: v}, g)
}

// yieldFrom is yield for a value that is part of another document.
func (e *Executor) yieldFrom(base document, item *jsonpath.Item, v json.Value, g goal) error {
	outer := e.base
	e.base = base
	err := e.yield(item, v, g)
	e.base = outer
	return err
}

// variablesID is the id of the variables' document. The root's is 0.
const variablesID = 1

func (e *Executor) apply(item *jsonpath.Item, v value, g goal) error {
	if err := e.step(); err != nil {
		return err
	}
	switch op := item.Op; {
	case op == jsonpath.Root:
		return e.yieldFrom(document{Value: e.root.Value}, item, e.root.Value, g)
	case op == jsonpath.Current:
		return e.run(item.Next, e.current, g)
	case op == jsonpath.Literal:
		return e.yield(item, item.Value, g)
	case op == jsonpath.Variable:
		return e.variable(item, g)
	case op == jsonpath.Last:
		return e.yield(item, integer(int64(e.arraySize-1)), g)
	case op <= jsonpath.Filter:
		return e.access(item, v, g)
	case op <= jsonpath.Datetime:
		return e.method(item, v, g)
	case op <= jsonpath.Minus:
		return e.signed(item, v, g)
	case op <= jsonpath.Modulo:
		return e.arithmetic(item, v, g)
	}
	truth, err := e.test(item, v)
	if err != nil {
		return err
	}
	return e.yield(item, [...]json.Value{False: json.False, Unknown: json.NullValue, True: json.True}[truth], g)
}

func (e *Executor) variable(item *jsonpath.Item, g goal) error {
	if e.Variables == nil { // the operators have none, and take each for null
		return e.yield(item, json.NullValue, g)
	}
	found := e.Variables.Field(item.Text)
	if found == nil {
		return pgerror.New(pgerror.UndefinedObject, `could not find jsonpath variable "%s"`, item.Text)
	}
	return e.yieldFrom(document{e.Variables, variablesID}, item, found, g)
}

// operand puts what item yields on the stack and returns it. With unwrap, lax
// mode replaces each array by its elements. The caller takes it off with drop.
func (e *Executor) operand(item *jsonpath.Item, v value, unwrap bool) ([]value, error) {
	mark := len(e.stack)
	if err := e.run(item, v, collect); err != nil || !unwrap || e.Path.Strict {
		return e.stack[mark:], err
	}
	end := len(e.stack)
	for _, found := range e.stack[mark:end] {
		if !found.is(json.Array) {
			e.stack = append(e.stack, found)
			continue
		}
		for _, element := range found.All() {
			if err := e.push(value{Value: element}); err != nil {
				return nil, err
			}
		}
	}
	return e.stack[end:], nil
}

func (e *Executor) drop(mark int) { e.stack = e.stack[:mark] }
