package document

import (
	"encoding/base64"
	"math"
	"strconv"
	"time"

	"pimento/sql/json"
)

// Kind is a type of values.
type Kind uint8

// An Integer fits 64 bits, a Float is a double, and a Decimal is any other number.
const (
	Null Kind = iota
	Bool
	Integer
	Float
	Decimal
	String
	Binary
	UUID
	Time
	Array
	Object
)

// Value is a document, or any part of one. The zero value is null.
type Value struct {
	Kind Kind
	// Text has a Binary's bytes, and any other scalar as SQL spells it. That of a Time is as its source wrote it.
	Text string
	// Micros is a Time, counted from 1970.
	Micros int64
	// Items are an Array's or an Object's, and Keys are the Object's.
	Keys  []string
	Items []Value
}

// BoolOf returns a Bool.
func BoolOf(b bool) Value { return Value{Kind: Bool, Text: strconv.FormatBool(b)} }

// JSONNull returns what a jsonb column keeps as JSON's null, where the zero value would be SQL's.
func JSONNull() Value { return Value{Kind: Bool, Text: "null"} }

// StringOf returns a String.
func StringOf(s string) Value { return Value{Kind: String, Text: s} }

// IntegerOf returns an Integer.
func IntegerOf(n int64) Value { return Value{Kind: Integer, Text: strconv.FormatInt(n, 10)} }

// FloatOf returns a Float.
func FloatOf(x float64) Value {
	format := byte('f')
	if size := math.Abs(x); math.IsInf(x, 1) {
		return Value{Kind: Float, Text: "Infinity"}
	} else if math.IsInf(x, -1) {
		return Value{Kind: Float, Text: "-Infinity"}
	} else if size >= 1e21 || size != 0 && size < 1e-6 {
		format = 'e'
	}
	return Value{Kind: Float, Text: strconv.FormatFloat(x, format, -1, 64)}
}

// NumberOf returns a number that is written in decimal, as an Integer if it is written as one.
func NumberOf(text string) Value {
	if _, err := strconv.ParseInt(text, 10, 64); err == nil {
		return Value{Kind: Integer, Text: text}
	}
	return Value{Kind: Decimal, Text: text}
}

// TimeOf returns a Time, or a String if it is finer than a timestamp's microseconds.
func TimeOf(t time.Time, written string) Value {
	if t.Nanosecond()%1000 != 0 {
		return StringOf(written)
	}
	return Value{Kind: Time, Text: written, Micros: t.UnixMicro()}
}

// Set adds a field to an Object.
func (v *Value) Set(key string, item Value) {
	v.Keys, v.Items = append(v.Keys, key), append(v.Items, item)
}

func (v *Value) isNumber() bool { return v.Kind == Integer || v.Kind == Float || v.Kind == Decimal }

// appendText appends the value as a text column has it.
func (v *Value) appendText(dst []byte) []byte {
	switch v.Kind {
	case Binary:
		return base64.StdEncoding.AppendEncode(dst, []byte(v.Text))
	case Null, Array, Object:
		return v.appendJSON(dst)
	}
	return append(dst, v.Text...)
}

// appendJSON writes what JSON has no form for, NaN included, as a string.
func (v *Value) appendJSON(dst []byte) []byte {
	switch {
	case v.Kind == Null:
		return append(dst, "null"...)
	case v.Kind == Bool || v.isNumber() && json.IsNumber([]byte(v.Text)):
		return append(dst, v.Text...)
	case v.Kind != Array && v.Kind != Object:
		return json.AppendQuoted(dst, v.appendText(nil))
	}
	brackets := "[]"
	if v.Kind == Object {
		brackets = "{}"
	}
	dst = append(dst, brackets[0])
	for i := range v.Items {
		if i > 0 {
			dst = append(dst, ',')
		}
		if v.Kind == Object {
			dst = append(json.AppendQuoted(dst, []byte(v.Keys[i])), ':')
		}
		dst = v.Items[i].appendJSON(dst)
	}
	return append(dst, brackets[1])
}
