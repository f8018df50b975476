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
		define("jsonb_contains", types.Bool, containing(0, 1), jsonb, jsonb).As("@>"),
		define("jsonb_contained", types.Bool, containing(1, 0), jsonb, jsonb).As("<@"),
		define("jsonb_exists", types.Bool, function.PerRow(func(c *function.Call, row int) (bool, error) {
			return hasKey(document(c, 0, row), c.Args[1].Bytes(row)), nil
		}), jsonb, text).As("?"),
		define("jsonb_exists_any", types.Bool, havingKeys(true), jsonb, texts).As("?|"),
		define("jsonb_exists_all", types.Bool, havingKeys(false), jsonb, texts).As("?&"))
}

func isString(v json.Value, text []byte) bool {
	return v.Kind() == json.String && bytes.Equal(v.Content(), text)
}

// hasKey reports whether a string is one of v's keys, one of its elements, or v itself.
func hasKey(v json.Value, key []byte) bool {
	switch v.Kind() {
	case json.Object:
		return v.Field(key) != nil
	case json.Array:
		for i := range v.Len() {
			if isString(v.At(i), key) {
				return true
			}
		}
	}
	return isString(v, key)
}

// havingKeys gives decisive if hasKey does for any key that is not NULL.
func havingKeys(decisive bool) function.Kernel {
	return boolean(func(keys *stepList, c *function.Call, row int) (bool, error) {
		v := document(c, 0, row)
		return decisive == slices.ContainsFunc(keys.read(c.Args[1], row), func(s step) bool {
			return !s.isNull && hasKey(v, s.key) == decisive
		}), nil
	})
}

// containment is the state of @>. Its time can be quadratic, so it watches for cancellation.
type containment struct {
	call     *function.Call
	searches int
	err      error
}

func containing(outerArg, innerArg int) function.Kernel {
	return boolean(func(s *containment, c *function.Call, row int) (found bool, _ error) {
		s.call, s.err = c, nil
		if outer, inner := document(c, outerArg, row), document(c, innerArg, row); outer.Kind() == json.Array && inner.Kind().IsScalar() {
			found = s.inElement(outer, inner)
		} else {
			found = s.contains(outer, inner)
		}
		return found, s.err
	})
}

func (s *containment) contains(outer, inner json.Value) bool {
	kind := inner.Kind()
	if outer.Kind() != kind {
		return false
	} else if kind.IsScalar() {
		return json.CompareScalars(outer, inner) == 0
	}
	for i := range inner.Len() {
		if kind == json.Array {
			if !s.inElement(outer, inner.At(i)) {
				return false
			}
		} else if value := outer.Field(inner.Key(i)); value == nil || !s.contains(value, inner.At(i)) {
			return false
		}
	}
	return true
}

// inElement reports whether some element of an array contains inner.
func (s *containment) inElement(array, inner json.Value) bool {
	if s.searches++; s.err == nil {
		s.err = s.call.CheckCancelled(s.searches)
	}
	for i := 0; s.err == nil && i < array.Len(); i++ {
		if s.contains(array.At(i), inner) {
			return true
		}
	}
	return false
}
