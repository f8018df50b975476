package shuffle

import (
	"encoding/hex"
	"fmt"
	"slices"
	"strings"

	"pimento/catalog"
	"pimento/sql/decimal"
	"pimento/sql/pgerror"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// Form is what Trino holds of a value.
type Form uint8

// The forms. NULL is NULL in all but Scale.
const (
	// Plain is a boolean, an integer or a text as it is, and a date or a time as its count of days or microseconds.
	Plain Form = iota
	// Digits is a numeric as a whole number, so that Trino's rules for scales never apply. Scale is how many digits it shows after its point.
	Digits
	Scale
	// Key is bytes that compare as the value does, and Binary is its form in PostgreSQL's protocol.
	Key
	Binary
)

// Encoding is a form in full.
type Encoding struct {
	Form Form
	// Shift is the power of ten by which Digits are multiplied.
	Shift int
}

// maxDigits is the precision of Trino's widest decimal.
const maxDigits = 38

var plainTypes = map[*types.Type]*types.Type{
	types.Bool: types.Bool, types.Int2: types.Int2, types.Int4: types.Int4, types.Int8: types.Int8, types.Text: types.Text, types.Varchar: types.Text,
	types.Date: types.Int4, types.Time: types.Int8, types.Timestamp: types.Int8, types.Timestamptz: types.Int8,
}

var trinoTypes = map[*types.Type]string{
	types.Bool: "boolean", types.Int2: "smallint", types.Int4: "integer", types.Int8: "bigint", types.Text: "varchar", types.Bytea: "varbinary",
	types.Numeric: "decimal(38, 0)",
}

func isInteger(t *types.Type) bool {
	return slices.Contains([]*types.Type{types.Int2, types.Int4, types.Int8}, t)
}

// canCross leaves out records, which compare and are NULL by rules of their own.
func canCross(t *types.Type) bool {
	return catalog.IsBuiltIn(t) && !t.IsRecord() && t.AppendBinary != nil && t.ParseBinary != nil
}

// Type returns the type and the modifier under which an executor serves values of t.
func (c Encoding) Type(t *types.Type) (*types.Type, int32) {
	switch c.Form {
	case Plain:
		return plainTypes[t], types.NoMod
	case Digits:
		return types.Numeric, types.NumericMod(maxDigits, 0)
	case Scale:
		return types.Int4, types.NoMod
	}
	return types.Bytea, types.NoMod
}

// Encode returns a vector that may share memory with v, which has values of t.
func (c Encoding) Encode(env *types.Env, t *types.Type, v *vector.Vector) (*vector.Vector, error) {
	if c.Form == Plain {
		return v, nil
	} else if v.Dictionary != nil {
		v = v.Clone()
	}
	served, _ := c.Type(t)
	out := vector.New(served.Kind)
	var data []byte
	for row := range v.Len() {
		switch {
		case v.IsNull(row):
			out.PushNull()
		case c.Form == Key:
			data = t.AppendKey(data[:0], v, row)
			out.PushBytes(data)
		case c.Form == Binary:
			data = t.AppendBinary(env, data[:0], v, row&v.Mask())
			out.PushBytes(data)
		default:
			if err := c.pushNumeric(out, v, row&v.Mask()); err != nil {
				return nil, err
			}
		}
	}
	return out, nil
}

func (c Encoding) pushNumeric(out, v *vector.Vector, row int) error {
	x, scale, fits := v.Decimal128(row)
	if fits && c.Form == Scale {
		vector.Push(out, int32(scale))
		return nil
	} else if fits = fits && scale <= c.Shift; fits {
		x, fits = x.ScaleUp(c.Shift - scale)
	}
	if !fits || x.Digits() > maxDigits {
		return pgerror.New(pgerror.NumericValueOutOfRange, "a numeric is not finite, or has too many digits for Trino")
	}
	out.PushDecimal128(x, 0)
	return nil
}

// literal returns a value of t in Trino's SQL.
func (c Encoding) literal(t *types.Type, value vector.Value) (string, error) {
	served, _ := c.Type(t)
	if value.IsNull() {
		return "CAST(NULL AS " + trinoTypes[served] + ")", nil
	}
	env, v := types.DefaultEnv(), vector.New(t.Kind)
	v.PushValue(value)
	v, err := c.Encode(env, t, v)
	switch {
	case err != nil:
		return "", err
	case served == types.Bool:
		return fmt.Sprint(vector.As[bool](value)), nil
	case served == types.Bytea:
		return "X'" + hex.EncodeToString(v.Bytes(0)) + "'", nil
	}
	return "CAST(" + Quote(string(served.AppendText(env, nil, v, 0))) + " AS " + trinoTypes[served] + ")", nil
}

// Quote returns a string in Trino's SQL, which has no escapes but this.
func Quote(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }

// result is a column of the query, which takes two of Trino's if it is in Digits: the second has its Scale.
type result struct {
	typ *types.Type
	Encoding
}

// Decode appends a row of Trino's answer, in the values of database/sql, to a batch of the plan's columns.
func (q *Query) Decode(env *types.Env, row []any, batch *vector.Batch) error {
	for i, r := range q.results {
		width := 1
		if r.Form == Digits {
			width = 2
		}
		if len(row) < width || !r.decode(env, row[:width], batch.Columns[i]) {
			return fmt.Errorf("column %d of Trino's answer is no %s", i+1, r.typ.SQLName)
		}
		row = row[width:]
	}
	batch.Rows++
	return nil
}

func (r result) decode(env *types.Env, cells []any, out *vector.Vector) bool {
	switch cell := cells[0].(type) {
	case nil:
		out.PushNull()
		return true
	case bool:
		if r.typ == types.Bool {
			out.PushValue(vector.BoolValue(cell))
			return true
		}
	case int64:
		if value, fits := vector.IntValue(r.typ.Kind, cell); fits && isInteger(plainTypes[r.typ]) {
			out.PushValue(value)
			return true
		}
	case []byte:
		return r.Form == Binary && r.typ.ParseBinary(env, cell, types.NoMod, out) == nil
	case string:
		if r.Form == Digits {
			scale, ok := cells[1].(int64)
			return ok && r.decodeDigits(cell, int(scale), out)
		} else if plainTypes[r.typ] == types.Text {
			out.PushString(cell)
			return true
		}
	}
	return false
}

func (r result) decodeDigits(text string, scale int, out *vector.Vector) bool {
	x, fraction, ok := decimal.ParsePlain([]byte(text))
	if !ok || fraction != 0 || scale < 0 || scale > r.Shift {
		return false
	} else if x, ok = x.Round(r.Shift, scale, decimal.TowardZero); ok { // it drops only zeros
		out.PushDecimal128(x, scale)
	}
	return ok
}
