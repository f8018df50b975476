package vector

import (
	"bytes"
	"encoding/binary"
	"math"
	"unsafe"

	"pimento/sql/decimal"
)

// Value is one value of any kind, for constants, parameters and statistics;
// loops over rows use vectors. The zero Value is NULL.
type Value struct {
	Kind  Kind
	Scale int16
	// Bits holds a fixed-width value as its slot would, padded with zeros.
	Bits [2]uint64
	// Data holds the value of a kind that has views.
	Data []byte
}

// ValueOf returns a value of a fixed-width kind; T is the kind's slot type.
func ValueOf[T any](kind Kind, x T) Value {
	v := Value{Kind: kind}
	*(*T)(unsafe.Pointer(&v.Bits)) = x
	return v
}

// As returns a fixed-width value; T is its kind's slot type.
func As[T any](v Value) T { return *(*T)(unsafe.Pointer(&v.Bits)) }

// BoolValue returns b as a Value.
func BoolValue(b bool) Value { return ValueOf(Bool, b) }

// StringValue returns s as a Value.
func StringValue(s string) Value { return Value{Kind: Bytes, Data: []byte(s)} }

// IntValue returns x as a Value of an integer kind, and whether it fits.
func IntValue(kind Kind, x int64) (Value, bool) {
	switch kind {
	case Int16:
		return ValueOf(kind, int16(x)), x >= math.MinInt16 && x <= math.MaxInt16
	case Int32:
		return ValueOf(kind, int32(x)), x >= math.MinInt32 && x <= math.MaxInt32
	}
	return ValueOf(kind, x), true
}

// IsNull reports whether v is NULL.
func (v Value) IsNull() bool { return v.Kind == 0 }

// Int returns a value of an integer kind, or a Decimal64's coefficient.
func (v Value) Int() int64 {
	switch v.Kind {
	case Int16:
		return int64(As[int16](v))
	case Int32:
		return int64(As[int32](v))
	}
	return As[int64](v)
}

// Number returns a numeric value at arbitrary precision.
func (v Value) Number() decimal.Number {
	switch v.Kind {
	case Decimal64:
		return decimal.Number{Coefficient: decimal.From64(v.Int()).Big(), Scale: int(v.Scale)}
	case Decimal128:
		return decimal.Number{Coefficient: As[decimal.Int128](v).Big(), Scale: int(v.Scale)}
	}
	return decimal.FromWide(v.Data)
}

// Identical reports whether two values have the same representation, which is
// stricter than SQL's equality.
func (v Value) Identical(w Value) bool {
	return v.Kind == w.Kind && v.Scale == w.Scale && v.Bits == w.Bits && bytes.Equal(v.Data, w.Data)
}

// Clone returns v with its own copy of Data.
func (v Value) Clone() Value {
	v.Data = bytes.Clone(v.Data)
	return v
}

func (v *Value) slot() []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(&v.Bits)), v.Kind.Width())
}

// Get returns a row of a vector of any shape. Its Data points into the vector.
func (v *Vector) Get(row int) Value {
	if v.IsNull(row) {
		return Value{}
	}
	if v.Dictionary != nil {
		v, row = v.Dictionary, int(v.Codes()[row])
	}
	value := Value{Kind: v.Kind, Scale: v.Scale}
	if v.Kind.HasViews() {
		value.Data = v.Bytes(row)
	} else {
		copy(value.slot(), v.data[(row&v.Mask())*v.Kind.Width():])
	}
	return value
}

// PushValue appends a copy of value to a flat vector.
func (v *Vector) PushValue(value Value) {
	switch value.Kind {
	case 0:
		v.PushNull()
	case Bytes:
		v.PushBytes(value.Data)
	case Decimal64:
		v.PushDecimal64(value.Int(), int(value.Scale))
	case Decimal128:
		v.PushDecimal128(As[decimal.Int128](value), int(value.Scale))
	case DecimalWide:
		v.pushWide(value.Data)
	default:
		copy(v.extend(value.Kind.Width()), value.slot())
		v.addRows(1)
	}
}

// SetConstant resets v to the given number of rows that all hold value.
func (v *Vector) SetConstant(kind Kind, value Value, rows int) {
	v.Reset(kind)
	v.PushValue(value)
	v.MakeConstant(rows)
}

// AppendIdentity appends bytes that are the same for two values only if they are Identical.
func (v Value) AppendIdentity(dst []byte) []byte {
	dst = append(dst, byte(v.Kind), byte(v.Scale), byte(v.Scale>>8))
	if v.Kind.HasViews() {
		return append(binary.AppendUvarint(dst, uint64(len(v.Data))), v.Data...)
	}
	return append(dst, v.slot()...)
}
