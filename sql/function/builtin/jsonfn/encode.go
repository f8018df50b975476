package jsonfn

import (
	"cmp"
	"strconv"

	"pimento/sql/datetime"
	"pimento/sql/extension/hstore"
	"pimento/sql/function"
	"pimento/sql/json"
	"pimento/sql/types"
	"pimento/sql/vector"
)

func init() {
	declare := func(name string, result *types.Type, args ...*types.Type) {
		function.Register(function.Strict(name, function.Stable, args, result, eachRow(pushEncoded)))
	}
	declare("to_json", types.JSON, types.AnyElement)
	declare("to_jsonb", jsonb, types.AnyElement)
	declare("row_to_json", types.JSON, types.Record)
	declare("row_to_json", types.JSON, types.Record, types.Bool)
	declare("array_to_json", types.JSON, types.AnyArray)
	declare("array_to_json", types.JSON, types.AnyArray, types.Bool)
}

func pushEncoded(encoders *encoderList, c *function.Call, row int) error {
	e := encoders.of(c)[0]
	e.lineFeeds = len(c.Args) > 1 && function.Arg[bool](c, 1, row)
	value, err := e.encode(c.Result, c.Args[0], row)
	if err == nil {
		c.Out.PushBytes(value)
	}
	return err
}

// encoderList has an encoder for each argument of a call.
type encoderList []*encoder

func (l *encoderList) of(c *function.Call) []*encoder {
	for _, t := range c.ArgTypes[len(*l):] {
		*l = append(*l, newEncoder(c.Env, t))
	}
	return *l
}

// encoder turns values of one SQL type into JSON.
type encoder struct {
	env *types.Env
	t   *types.Type
	// lineFeeds puts each outermost element or field on its own line.
	lineFeeds bool
	// parts encode an array's elements or a record's fields, which array and fields hold meanwhile.
	parts  []*encoder
	array  types.ArrayValue
	fields []*vector.Vector

	scalar, text []byte
	builder      json.Builder
}

func newEncoder(env *types.Env, t *types.Type) *encoder {
	t = t.Base()
	e := &encoder{env: env, t: t, fields: t.FieldVectors()}
	if t.Element != nil {
		e.parts = append(e.parts, newEncoder(env, t.Element))
	}
	for _, f := range t.Fields {
		e.parts = append(e.parts, newEncoder(env, f.Type))
	}
	return e
}

// Encoder returns the encoder of what to_json makes of a type. It serves one goroutine.
func Encoder(env *types.Env, t *types.Type) types.Encoder {
	e := newEncoder(env, t)
	return func(_ *types.Env, dst []byte, v *vector.Vector, row int) []byte { return e.appendJSON(dst, v, row) }
}

// TextEncoder is Encoder for the text form, with booleans and dates spelled as in JSON.
func TextEncoder(env *types.Env, t *types.Type) types.Encoder {
	e := newEncoder(env, t)
	return func(_ *types.Env, dst []byte, v *vector.Vector, row int) []byte {
		return append(dst, e.scalarText(v, row)...)
	}
}

func isStructured(t *types.Type) bool { return t.Element != nil || t.IsRecord() }

// encode returns a row as a value of a format, or nil for NULL. It is valid until the next call.
func (e *encoder) encode(format *types.Type, v *vector.Vector, row int) ([]byte, error) {
	switch {
	case v.IsNull(row):
		return nil, nil
	case e.t == format:
		return v.Bytes(row), nil
	case format == jsonb && e.t.Category == types.CategoryString:
		e.builder.Reset()
		e.builder.String(v.Bytes(row))
		return e.builder.Finish()
	}
	if e.text = e.appendJSON(e.text[:0], v, row); format == jsonb {
		return e.builder.FromText(e.text)
	}
	return e.text, cmp.Or(checkSize(e.text), checkDepth(e.text))
}

// key returns a row that is not NULL as the characters of a key.
func (e *encoder) key(v *vector.Vector, row int) ([]byte, error) {
	if isStructured(e.t) || e.t == types.JSON || e.t == jsonb || e.t == hstore.Type {
		return nil, errInvalid("key value must be scalar, not array, composite, or json")
	}
	return e.scalarText(v, row), nil
}

// scalarText is a value's text form, except that booleans are words and dates follow XML Schema.
func (e *encoder) scalarText(v *vector.Vector, row int) []byte {
	switch slot := row & v.Mask(); {
	case e.t == types.Bool:
		e.scalar = strconv.AppendBool(e.scalar[:0], vector.Values[bool](v)[slot])
	case e.t == types.Date:
		e.scalar = datetime.Moment{Dated: true, Local: int64(vector.Values[int32](v)[slot])}.AppendXSD(e.scalar[:0])
	case (e.t == types.Timestamp || e.t == types.Timestamptz) && datetime.TimestampIsFinite(vector.Values[int64](v)[slot]):
		m := datetime.Moment{Dated: true, Timed: true, Zoned: e.t == types.Timestamptz, Local: vector.Values[int64](v)[slot]}
		if m.Zoned {
			m.Offset, _, _ = e.env.Zone.At(m.Local)
			m.Local += m.Offset * datetime.MicrosPerSecond
		}
		e.scalar = m.AppendXSD(e.scalar[:0])
	default:
		e.scalar = e.t.AppendText(e.env, e.scalar[:0], v, row)
	}
	return e.scalar
}

func (e *encoder) appendJSON(dst []byte, v *vector.Vector, row int) []byte {
	if v.IsNull(row) {
		return append(dst, "null"...)
	}
	switch e.t {
	case types.JSON, jsonb:
		return e.t.AppendText(e.env, dst, v, row)
	case hstore.Type:
		return hstore.AppendJSON(dst, v.Bytes(row), false)
	case types.Bool, types.Int2, types.Int4, types.Int8:
		return append(dst, e.scalarText(v, row)...)
	case types.Float4, types.Float8, types.Numeric:
		if json.IsNumber(e.scalarText(v, row)) {
			return append(dst, e.scalar...)
		}
	}
	switch {
	case e.t.Element != nil:
		if e.array.Decode(e.t, v.Bytes(row)); len(e.array.Dims) == 0 {
			return append(dst, "[]"...)
		}
		dst, _ = e.appendDimension(dst, 0, 0)
		return dst
	case e.t.IsRecord():
		return e.appendRecord(dst, v.Bytes(row))
	}
	return json.AppendQuoted(dst, e.scalarText(v, row))
}

func (e *encoder) appendSeparator(dst []byte, position int, outermost bool) []byte {
	switch {
	case position == 0:
		return dst
	case e.lineFeeds && outermost:
		return append(dst, ",\n "...)
	}
	return append(dst, ',')
}

// appendDimension writes the subarray that begins with an element, and returns the element after it.
func (e *encoder) appendDimension(dst []byte, dimension, element int) ([]byte, int) {
	if dimension == len(e.array.Dims) {
		return e.parts[0].appendJSON(dst, &e.array.Elements, element), element + 1
	}
	dst = append(dst, '[')
	for i := range int(e.array.Dims[dimension].Length) {
		dst, element = e.appendDimension(e.appendSeparator(dst, i, dimension == 0), dimension+1, element)
	}
	return append(dst, ']'), element
}

func (e *encoder) appendRecord(dst, record []byte) []byte {
	for i, f := range e.t.Fields {
		e.fields[i].Reset(f.Type.Kind)
	}
	types.DecodeRecord(e.t, record, e.fields)
	dst = append(dst, '{')
	for i, f := range e.t.Fields {
		e.scalar = append(e.scalar[:0], f.Name...)
		dst = append(json.AppendQuoted(e.appendSeparator(dst, i, true), e.scalar), ':')
		dst = e.parts[i].appendJSON(dst, e.fields[i], 0)
	}
	return append(dst, '}')
}
