package vortex

import (
	"bytes"
	"math"

	"pimento/storage/vortex/internal/wire"
)

// Scalar is one value of a column that is not nested.
type Scalar struct {
	// Valid is false for a null, or for a bound that is unknown.
	Valid bool
	// Int and High are the low and high halves of a 128-bit integer: a Bool
	// (0 or 1), an integer, a date, a time or an unscaled Decimal. Int alone
	// is the value whenever High == Int>>63.
	Int, High int64
	// Float is a float of any width.
	Float float64
	// Bytes is a Utf8, Binary or UUID.
	Bytes []byte
}

// scalarAt copies a row of a vector of type t. It reports false for a nested
// type, and for a decimal beyond 128 bits.
func scalarAt(v *Vector, t DType, row int) (s Scalar, ok bool) {
	if t.Kind == Struct || t.Kind.isList() {
		return s, false
	}
	if !v.Valid(row) {
		return s, true
	}
	if s.Valid = true; t.Kind.isString() {
		s.Bytes = append([]byte{}, v.Bytes(row)...)
		return s, true
	}
	v, row = v.locate(row)
	value := v.Data[row*v.Width:][:v.Width]
	bits, _ := loadInt(value, t.isSigned())
	switch {
	case t.Kind == UUID:
		s.Bytes = bytes.Clone(value)
	case t.Kind.isFloat():
		s.Float = floatFromBits(t.Kind, uint64(bits))
	case v.Width > 8:
		s.Int, s.High = bits, int64(le.Uint64(value[8:]))
		if !isSignFill(value[16:], s.High) {
			return Scalar{}, false
		}
	case t.isSigned():
		s.Int, s.High = bits, bits>>63
	default:
		s.Int = bits
	}
	return s, true
}

func floatFromBits(k Kind, bits uint64) float64 {
	switch k {
	case Float64:
		return math.Float64frombits(bits)
	case Float32:
		return float64(math.Float32frombits(uint32(bits)))
	}
	var f float64
	switch exponent, fraction := int(bits>>10&31), float64(bits&1023); {
	case exponent == 0:
		f = math.Ldexp(fraction, -24)
	case exponent < 31:
		f = math.Ldexp(1024+fraction, exponent-25)
	case fraction == 0:
		f = math.Inf(1)
	default:
		f = math.NaN()
	}
	return math.Copysign(f, float64(int16(bits)))
}

// marshalScalar returns the ScalarValue of a row of a Flat vector of type t,
// which is not nested.
func marshalScalar(v *Vector, t DType, row int) wire.Message {
	var m wire.Message
	if !v.Valid(row) {
		return m.AddUint(wire.ScalarNull, 0)
	}
	value := v.Data[row*v.Width:][:v.Width]
	switch t.Kind {
	case Utf8:
		return m.AddBytes(wire.ScalarString, v.Bytes(row))
	case Binary:
		return m.AddBytes(wire.ScalarBytes, v.Bytes(row))
	case Decimal:
		return m.AddBytes(wire.ScalarBytes, value)
	case Bool:
		return m.AddUint(wire.ScalarBool, uint64(value[0]))
	case UUID:
		var list wire.Message
		for _, b := range value {
			list = list.AddBytes(1, wire.U8.Scalar(int64(b)))
		}
		return m.AddBytes(wire.ScalarList, list)
	}
	bits, _ := loadInt(value, t.isSigned())
	return wire.PType(t.physical()).Scalar(bits)
}
