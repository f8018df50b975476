package jsonfn

import (
	"pimento/sql/json"
	"pimento/sql/pgerror"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// Container says what a constructor or an aggregate makes.
type Container struct {
	// Format is json or jsonb, and Kind is Array or Object.
	Format *types.Type
	Kind   json.Kind
	// SkipNulls leaves out the values that are NULL, and UniqueKeys refuses a key that comes twice.
	SkipNulls, UniqueKeys bool
}

// suffix ends the name of a function with these options.
func (c Container) suffix() (suffix string) {
	if c.UniqueKeys {
		suffix += "_unique"
	}
	if c.SkipNulls {
		suffix += "_strict"
	}
	return suffix
}

func allContainers() (list []Container) {
	for _, t := range formats {
		for _, skipNulls := range []bool{false, true} {
			list = append(list, Container{t, json.Array, skipNulls, false},
				Container{t, json.Object, skipNulls, false}, Container{t, json.Object, skipNulls, true})
		}
	}
	return list
}

func errNullKey() error {
	return pgerror.New(pgerror.NullValueNotAllowed, "null value not allowed for object key")
}

// assembler makes a container of values that are already in its format.
type assembler struct {
	Container
	// padding goes inside json's brackets, and indent before each value but the first that is not NULL.
	padding, indent string

	count   int
	keys    map[string]struct{}
	text    []byte
	builder json.Builder
}

func (a *assembler) begin(c Container) {
	a.Container, a.count = c, 0
	if clear(a.keys); a.keys == nil && c.UniqueKeys {
		a.keys = map[string]struct{}{}
	}
	if c.Format == jsonb {
		a.builder.Reset()
		a.builder.Begin(c.Kind)
		return
	}
	opener, _ := c.Kind.Brackets()
	a.text = append(append(a.text[:0], opener), a.padding...)
}

// add takes nil for a value that is NULL.
func (a *assembler) add(key, value []byte) error {
	if a.UniqueKeys {
		if _, seen := a.keys[string(key)]; seen {
			return a.errDuplicate(key)
		}
		a.keys[string(key)] = struct{}{}
	}
	switch {
	case value == nil && a.SkipNulls:
		return nil
	case a.SkipNulls && a.Format == jsonb && a.Kind == json.Object && json.Value(value).Kind() == json.Null:
		return nil // PostgreSQL cannot tell JSON's null from NULL here
	case a.Format == jsonb:
		if a.builder.Key(key); value == nil {
			value = json.NullValue
		}
		a.builder.Value(value)
		return nil
	}
	if a.count++; a.count > 1 {
		if a.text = append(a.text, ", "...); value != nil {
			a.text = append(a.text, a.indent...)
		}
	}
	if a.Kind == json.Object {
		a.text = append(json.AppendQuoted(a.text, key), " : "...)
	}
	if a.text = append(a.text, value...); value == nil {
		a.text = append(a.text, "null"...)
	}
	return checkSize(a.text)
}

func (a *assembler) errDuplicate(key []byte) error {
	if a.Format == jsonb {
		return pgerror.New(pgerror.DuplicateJSONObjectKeyValue, "duplicate JSON object key value")
	}
	return pgerror.New(pgerror.DuplicateJSONObjectKeyValue, "duplicate JSON object key value: %s", json.AppendQuoted(nil, key))
}

func (a *assembler) finish(out *vector.Vector) error {
	if a.Format == jsonb {
		a.builder.End()
		value, err := a.builder.Finish()
		out.PushBytes(value)
		return err
	}
	_, closer := a.Kind.Brackets()
	a.text = append(append(a.text, a.padding...), closer)
	out.PushBytes(a.text)
	return checkDepth(a.text)
}
