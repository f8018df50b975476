package jsonfn

import (
	"bytes"

	"pimento/sql/function"
	"pimento/sql/json"
	"pimento/sql/pgerror"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// maxPadding bounds the nulls that an assignment puts before a new element. It is PostgreSQL's longest array.
const maxPadding = 1<<25 - 1

// Assign is the document after document[key]… = value. It takes the document, the value and the keys.
var Assign = function.Internal(&function.Def{Name: "jsonb assign", Args: function.Args(jsonb, jsonb, types.Any), Variadic: true,
	Result: jsonb, Kernel: editing(assignSubscript)})

func init() {
	set := define("jsonb_set", jsonb, editing(setPath), jsonb, texts, jsonb, types.Bool).
		WithArgNames("jsonb_in", "path", "replacement", "create_if_missing")
	set.Defaults = []vector.Value{vector.BoolValue(true)}
	lax := define("jsonb_set_lax", jsonb, editing(setPathLax), jsonb, texts, jsonb, types.Bool, text).
		WithArgNames("jsonb_in", "path", "replacement", "create_if_missing", "null_value_treatment")
	lax.Strict, lax.Defaults = false, []vector.Value{vector.BoolValue(true), vector.StringValue("use_json_null")}
	insert := define("jsonb_insert", jsonb, editing(insertPath), jsonb, texts, jsonb, types.Bool).
		WithArgNames("jsonb_in", "path", "replacement", "insert_after")
	insert.Defaults = []vector.Value{vector.BoolValue(false)}
	function.Register(set, lax, insert, define("jsonb_delete_path", jsonb, editing(deletePath), jsonb, texts).As("#-"))
}

// action is what a change does at the end of its path. Those from create on add what is missing there.
type action uint8

const (
	remove action = iota
	replace
	create
	insertBefore
	insertAfter
	// assign also adds the containers on the way, and pads arrays with nulls.
	assign
)

// change is an edit at the end of a path.
type change struct {
	*json.Builder
	action action
	path   []step
	value  json.Value
}

// optionalDocument returns JSON's null for NULL.
func optionalDocument(c *function.Call, i, row int) json.Value {
	if c.Args[i].IsNull(row) {
		return json.NullValue
	}
	return document(c, i, row)
}

func setPath(e *editor, c *function.Call, row int) error {
	if function.Arg[bool](c, 3, row) {
		return e.change(c, row, create)
	}
	return e.change(c, row, replace)
}

func insertPath(e *editor, c *function.Call, row int) error {
	if function.Arg[bool](c, 3, row) {
		return e.change(c, row, insertAfter)
	}
	return e.change(c, row, insertBefore)
}

func deletePath(e *editor, c *function.Call, row int) error { return e.change(c, row, remove) }

func setPathLax(e *editor, c *function.Call, row int) error {
	switch treatment := function.String(c.Args[4], row); {
	case c.Args[0].IsNull(row) || c.Args[1].IsNull(row) || c.Args[3].IsNull(row):
		return nil
	case c.Args[4].IsNull(row):
	case !c.Args[2].IsNull(row) || treatment == "use_json_null":
		return setPath(e, c, row)
	case treatment == "delete_key":
		return deletePath(e, c, row)
	case treatment == "return_target":
		e.Value(document(c, 0, row))
		return nil
	case treatment == "raise_exception":
		return pgerror.New(pgerror.NullValueNotAllowed, "JSON value must not be null").
			WithDetail(`Exception was raised because null_value_treatment is "raise_exception".`).
			WithHint("To avoid, either change the null_value_treatment argument or ensure that an SQL NULL is not passed.")
	}
	return errInvalid(`null_value_treatment must be "delete_key", "return_target", "use_json_null", or "raise_exception"`)
}

// change runs a function whose arguments are a document, a path and perhaps a value.
func (e *editor) change(c *function.Call, row int, a action) error {
	path, err := e.readFlat(c.Args[1], row)
	switch v := document(c, 0, row); {
	case err != nil:
		return err
	case v.Kind().IsScalar() && a == remove:
		return errInvalid("cannot delete path in scalar")
	case v.Kind().IsScalar():
		return errInvalid("cannot set path in scalar")
	case len(path) == 0 || v.Len() == 0 && a < create:
		e.Value(v)
		return nil
	case a == remove:
		return change{&e.Builder, a, path, nil}.apply(v, 0)
	default:
		return change{&e.Builder, a, path, optionalDocument(c, 2, row)}.apply(v, 0)
	}
}

func assignSubscript(e *editor, c *function.Call, row int) error {
	const firstKey = 2
	path, v := e.spread(c, firstKey, row), json.EmptyObject
	for _, s := range path {
		if s.isNull {
			return pgerror.New(pgerror.NullValueNotAllowed, "jsonb subscript in assignment must not be null")
		}
	}
	if !c.Args[0].IsNull(row) {
		v = document(c, 0, row)
	} else if c.ArgTypes[firstKey] == types.Int4 {
		v = json.EmptyArray
	}
	return change{&e.Builder, assign, path, optionalDocument(c, 1, row)}.apply(v, 0)
}

// apply adds the changed copy of v, which the first level steps of the path lead to.
func (ch change) apply(v json.Value, level int) error {
	switch {
	case ch.path[level].isNull:
		return pgerror.New(pgerror.NullValueNotAllowed, "path element at position %d is null", level+1)
	case v.Kind() == json.Object:
		return ch.inObject(v, level)
	case v.Kind() == json.Array:
		return ch.inArray(v, level)
	case ch.action == assign:
		return errInvalid("cannot replace existing key").WithDetail("The path assumes key is a composite object, but it is a scalar value.")
	}
	ch.Value(v)
	return nil
}

func (ch change) isLast(level int) bool { return level == len(ch.path)-1 }

func (ch change) addsAt(level int) bool {
	return ch.action == assign || ch.action >= create && ch.isLast(level)
}

func (ch change) inObject(object json.Value, level int) error {
	name := ch.path[level].key
	ch.Begin(json.Object)
	for key, value := range object.All() {
		switch {
		case !bytes.Equal(key, name):
			ch.Key(key)
			ch.Value(value)
		case !ch.isLast(level):
			ch.Key(key)
			if err := ch.apply(value, level+1); err != nil {
				return err
			}
		case ch.action == insertBefore || ch.action == insertAfter:
			return errInvalid("cannot replace existing key").WithHint("Try using the function jsonb_set to replace key value.")
		case ch.action != remove:
			ch.Key(key)
			ch.Value(ch.value)
		}
	}
	if ch.addsAt(level) && object.Field(name) == nil {
		ch.Key(name)
		if err := ch.addRest(level + 1); err != nil {
			return err
		}
	}
	ch.End()
	return nil
}

func (ch change) inArray(array json.Value, level int) error {
	s, length := ch.path[level], array.Len()
	if !s.isIndex {
		return pgerror.New(pgerror.InvalidTextRepresentation, `path element at position %d is not an integer: "%s"`, level+1, s.key)
	}
	index := s.index
	if index < 0 {
		index += length
	}
	if index < 0 && ch.action == assign {
		return errInvalid("path element at position %d is out of range: %d", level+1, s.index)
	}
	ch.Begin(json.Array)
	if index < 0 && ch.addsAt(level) {
		ch.Value(ch.value)
	}
	for i := range length {
		switch element := array.At(i); {
		case i != index:
			ch.Value(element)
		case !ch.isLast(level):
			if err := ch.apply(element, level+1); err != nil {
				return err
			}
		case ch.action == insertBefore:
			ch.Value(ch.value)
			ch.Value(element)
		case ch.action == insertAfter:
			ch.Value(element)
			ch.Value(ch.value)
		case ch.action != remove:
			ch.Value(ch.value)
		}
	}
	if index >= length && ch.addsAt(level) {
		if err := ch.addElement(index-length, level+1); err != nil {
			return err
		}
	}
	ch.End()
	return nil
}

// addElement is addRest after a gap in an array.
func (ch change) addElement(gap, level int) error {
	if ch.action == assign && gap >= maxPadding {
		return pgerror.New(pgerror.ProgramLimitExceeded, "number of jsonb array elements exceeds the maximum allowed (%d)", maxPadding)
	}
	for ; ch.action == assign && gap > 0; gap-- {
		ch.Value(json.NullValue)
	}
	if _, err := ch.Finish(); err != nil {
		return err
	}
	return ch.addRest(level)
}

// addRest adds the value, inside new containers for the steps from level on.
func (ch change) addRest(level int) (err error) {
	switch {
	case level == len(ch.path):
		ch.Value(ch.value)
		return nil
	case ch.path[level].isIndex:
		ch.Begin(json.Array)
		err = ch.addElement(ch.path[level].index, level+1)
	default:
		ch.Begin(json.Object)
		ch.Key(ch.path[level].key)
		err = ch.addRest(level + 1)
	}
	if err == nil {
		ch.End()
	}
	return err
}
