package hstore

import (
	"slices"

	"pimento/sql/pgerror"
	"pimento/sql/types"
	"pimento/sql/vector"
)

func (w *work) fromPair() error {
	if w.isNull(0) {
		return w.pushNull()
	}
	w.result.add(pairAt(w.arg(0), w.Args[1], w.row))
	return w.result.push(w.Out)
}

func errShape(message string) error { return pgerror.New(pgerror.ArraySubscriptError, "%s", message) }

const wrongDimensions = "wrong number of array subscripts"

// fromArray takes keys and values in turn.
func (w *work) fromArray() error {
	array := w.array(0)
	switch dims := array.Dims; {
	case len(dims) > 2:
		return errShape(wrongDimensions)
	case len(dims) == 2 && dims[1].Length != 2:
		return errShape("array must have two columns")
	case array.Elements.Len()%2 != 0:
		return errShape("array must have even number of elements")
	}
	for i := 0; i < array.Elements.Len(); i += 2 {
		if array.Elements.IsNull(i) {
			return errNullKey()
		}
		w.result.add(pairAt(array.Elements.Bytes(i), &array.Elements, i+1))
	}
	return w.result.push(w.Out)
}

func (w *work) fromArrays() error {
	if w.isNull(0) {
		return w.pushNull()
	}
	keys := w.array(0)
	values := keys
	if !w.isNull(1) {
		values = w.array(1)
	}
	if len(keys.Dims) > 1 || len(values.Dims) > 1 {
		return errShape(wrongDimensions)
	} else if !slices.Equal(keys.Dims, values.Dims) {
		return errShape("arrays must have same bounds")
	}
	for i := range keys.Elements.Len() {
		if keys.Elements.IsNull(i) {
			return errNullKey()
		} else if key := keys.Elements.Bytes(i); w.isNull(1) {
			w.result.add(pair{key: key, isNull: true})
		} else {
			w.result.add(pairAt(key, &values.Elements, i))
		}
	}
	return w.result.push(w.Out)
}

// decodeFields returns those of the first argument, each in a vector of one row. A NULL record has NULL in all.
func (w *work) decodeFields() []*vector.Vector {
	t := w.ArgTypes[0]
	if w.fields == nil {
		w.fields = t.FieldVectors()
	}
	for i, f := range t.Fields {
		w.fields[i].Reset(f.Type.Kind)
	}
	var record []byte
	if !w.isNull(0) {
		record = w.arg(0)
	}
	types.DecodeRecord(t, record, w.fields)
	return w.fields
}

func (w *work) fromRecord() error {
	w.text = w.text[:0]
	for i, v := range w.decodeFields() {
		field, start := w.ArgTypes[0].Fields[i], len(w.text)
		w.text = append(w.text, field.Name...)
		middle := len(w.text)
		if !v.IsNull(0) {
			w.text = field.Type.AppendText(w.Env, w.text, v, 0)
		}
		w.result.add(pair{w.text[start:middle], w.text[middle:], v.IsNull(0)})
	}
	return w.result.push(w.Out)
}

// populate replaces the fields of a record that have the names of keys.
func (w *work) populate() error {
	t := w.ArgTypes[0]
	switch {
	case !t.IsRecord():
		return pgerror.New(pgerror.DatatypeMismatch, "first argument must be a rowtype")
	case w.isNull(0) && w.isNull(1):
		return w.pushNull()
	case !w.isNull(1):
		w.result.load(w.arg(1))
	}
	for i, v := range w.decodeFields() {
		field := t.Fields[i]
		p, found := w.result.search([]byte(field.Name))
		if !found {
			continue
		}
		if v.Reset(field.Type.Kind); p.isNull {
			v.PushNull()
		} else if err := field.Type.ParseText(w.Env, p.value, field.Mod, v); err != nil {
			return err
		}
	}
	w.text = types.AppendRecord(w.text[:0], w.fields, 0)
	w.Out.PushBytes(w.text)
	return nil
}
