package jsonfn

import (
	"bytes"
	"slices"

	"pimento/sql/function"
	"pimento/sql/json"
	"pimento/sql/types"
)

func init() {
	function.Register(
		define("jsonb_concat", jsonb, editing(concatenate), jsonb, jsonb).As("||"),
		define("jsonb_delete", jsonb, editing(deleteKey), jsonb, text).As("-"),
		define("jsonb_delete", jsonb, editing(deleteIndex), jsonb, types.Int4).As("-"),
		define("jsonb_delete", jsonb, editing(deleteKeys), jsonb, texts).As("-"),
		define("jsonb_strip_nulls", jsonb, editing(func(e *editor, c *function.Call, row int) error {
			e.stripNulls(document(c, 0, row))
			return nil
		}), jsonb))
}

// editor builds a changed copy of a document.
type editor struct {
	json.Builder
	stepList
}

// editing makes a kernel from logic that builds one row's result. If it builds nothing, that is NULL.
func editing(edit func(e *editor, c *function.Call, row int) error) function.Kernel {
	return eachRow(func(e *editor, c *function.Call, row int) error {
		e.Reset()
		if err := edit(e, c, row); err != nil {
			return err
		}
		result, err := e.Finish()
		if len(result) == 0 {
			result = nil
		}
		pushOptional(c.Out, result)
		return err
	})
}

func concatenate(e *editor, c *function.Call, row int) error {
	operands, kind := [...]json.Value{document(c, 0, row), document(c, 1, row)}, json.Array
	if operands[0].Kind() == json.Object && operands[1].Kind() == json.Object {
		kind = json.Object
	}
	e.Begin(kind)
	for _, operand := range operands {
		if operand.Kind() != kind {
			e.Value(operand)
			continue
		}
		for key, value := range operand.All() {
			e.Key(key)
			e.Value(value)
		}
	}
	e.End()
	return nil
}

// deleteWhere copies a container without some of its parts.
func (e *editor) deleteWhere(v json.Value, doomed func(i int) bool) error {
	if v.Kind().IsScalar() {
		return errInvalid("cannot delete from scalar")
	}
	e.Begin(v.Kind())
	i := 0
	for key, value := range v.All() {
		if !doomed(i) {
			e.Key(key)
			e.Value(value)
		}
		i++
	}
	e.End()
	return nil
}

// isNamed reports whether a container's part has a key, or is that string in an array.
func isNamed(container json.Value, i int, name []byte) bool {
	if container.Kind() == json.Object {
		return bytes.Equal(container.Key(i), name)
	}
	return isString(container.At(i), name)
}

func deleteKey(e *editor, c *function.Call, row int) error {
	v, key := document(c, 0, row), c.Args[1].Bytes(row)
	return e.deleteWhere(v, func(i int) bool { return isNamed(v, i, key) })
}

func deleteKeys(e *editor, c *function.Call, row int) error {
	keys, err := e.readFlat(c.Args[1], row)
	if err != nil {
		return err
	}
	v := document(c, 0, row)
	return e.deleteWhere(v, func(i int) bool {
		return slices.ContainsFunc(keys, func(s step) bool { return !s.isNull && isNamed(v, i, s.key) })
	})
}

func deleteIndex(e *editor, c *function.Call, row int) error {
	v, index := document(c, 0, row), int(function.Arg[int32](c, 1, row))
	if v.Kind() == json.Object {
		return errInvalid("cannot delete from object using integer index")
	}
	return e.deleteWhere(v, func(i int) bool { return i == index || i == index+v.Len() })
}

func (e *editor) stripNulls(v json.Value) {
	if v.Kind().IsScalar() {
		e.Value(v)
		return
	}
	e.Begin(v.Kind())
	for key, value := range v.All() {
		if v.Kind() == json.Array || value.Kind() != json.Null {
			e.Key(key)
			e.stripNulls(value)
		}
	}
	e.End()
}
