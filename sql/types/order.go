package types

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"math"
	"math/bits"
	"strconv"
	"unsafe"

	"pimento/sql/datetime"
	"pimento/sql/decimal"
	"pimento/sql/vector"
)

// AppendKey appends the key of a row that is not NULL, in a vector of any
// shape. Keys compare as bytes the way their values do in SQL, equal values
// have equal keys, and no key is a prefix of another. Indexes store them.
func (t *Type) AppendKey(dst []byte, v *vector.Vector, row int) []byte {
	if v.Dictionary != nil {
		v, row = v.Dictionary, int(v.Codes()[row])
	}
	row &= v.Mask()
	switch v.Kind {
	case vector.Bool:
		return append(dst, v.Raw()[row])
	case vector.Int16:
		return binary.BigEndian.AppendUint16(dst, vector.Values[uint16](v)[row]^1<<15)
	case vector.Int32:
		return binary.BigEndian.AppendUint32(dst, vector.Values[uint32](v)[row]^1<<31)
	case vector.Int64:
		return binary.BigEndian.AppendUint64(dst, vector.Values[uint64](v)[row]^1<<63)
	case vector.Float32:
		return binary.BigEndian.AppendUint64(dst, FloatKey(float64(vector.Values[float32](v)[row])))
	case vector.Float64:
		return binary.BigEndian.AppendUint64(dst, FloatKey(vector.Values[float64](v)[row]))
	case vector.Fixed16:
		if t.SortForm != nil {
			return t.SortForm(dst, v.Raw()[16*row:16*row+16])
		}
		return append(dst, v.Raw()[16*row:16*row+16]...)
	case vector.Bytes:
		if t.SortForm != nil {
			return terminate(t.SortForm(dst, v.Bytes(row)), len(dst))
		}
		return terminate(append(dst, v.Bytes(row)...), len(dst))
	}
	return appendNumericKey(dst, v, row)
}

// AppendValueKey is AppendKey for a single value.
func (t *Type) AppendValueKey(dst []byte, value vector.Value) []byte {
	v := vector.New(t.Kind)
	v.PushValue(value)
	return t.AppendKey(dst, v, 0)
}

// Compare orders two values that are not NULL.
func (t *Type) Compare(a, b vector.Value) int {
	switch {
	case a.Kind == vector.Int16, a.Kind == vector.Int32, a.Kind == vector.Int64,
		a.Kind == vector.Decimal64 && b.Kind == vector.Decimal64 && a.Scale == b.Scale:
		return cmp.Compare(a.Int(), b.Int())
	case a.Kind == vector.Bytes && t.SortForm == nil:
		return bytes.Compare(a.Data, b.Data)
	}
	return bytes.Compare(t.AppendValueKey(nil, a), t.AppendValueKey(nil, b))
}

// FloatKey maps a float to an integer in PostgreSQL's order, where the zeros
// are equal and NaN equals itself and follows everything else.
func FloatKey(x float64) uint64 {
	switch {
	case math.IsNaN(x):
		return math.MaxUint64
	case x == 0:
		return 1 << 63
	case x < 0:
		return ^math.Float64bits(x)
	}
	return math.Float64bits(x) | 1<<63
}

// terminate ends the string at key[start:] with 00 00, after writing each zero in it as 00 FF.
func terminate(key []byte, start int) []byte {
	if bytes.IndexByte(key[start:], 0) >= 0 {
		key = append(key[:start], bytes.ReplaceAll(key[start:], []byte{0}, []byte{0, 0xFF})...)
	}
	return append(key, 0, 0)
}

// The first byte of a numeric's key.
const (
	keyNegativeInfinity = iota
	keyNegative
	keyZero
	keyPositive
	keyPositiveInfinity
	keyNaN
)

// appendNumericKey writes the sign, the decimal exponent, the digits without
// trailing zeros, and a zero byte; all but the sign are inverted if negative.
func appendNumericKey(dst []byte, v *vector.Vector, row int) []byte {
	var buffer [24]byte
	var digits []byte
	x, scale, narrow := v.Decimal128(row)
	if small, fits := x.Int64(); narrow && fits {
		digits = strconv.AppendInt(buffer[:0], small, 10)
	} else {
		n := v.Number(row)
		switch n.Class {
		case decimal.NaN:
			return append(dst, keyNaN)
		case decimal.PositiveInfinity:
			return append(dst, keyPositiveInfinity)
		case decimal.NegativeInfinity:
			return append(dst, keyNegativeInfinity)
		}
		digits, scale = n.Coefficient.Append(nil, 10), n.Scale
	}
	if digits[0] == '0' {
		return append(dst, keyZero)
	}
	sign := byte(keyPositive)
	if digits[0] == '-' {
		sign, digits = keyNegative, digits[1:]
	}
	dst = append(dst, sign)
	start, exponent := len(dst), len(digits)-scale+1<<23
	dst = append(dst, byte(exponent>>16), byte(exponent>>8), byte(exponent))
	dst = append(append(dst, bytes.TrimRight(digits, "0")...), 0)
	if sign == keyNegative {
		for i := start; i < len(dst); i++ {
			dst[i] = ^dst[i]
		}
	}
	return dst
}

func bpcharSortForm(dst, value []byte) []byte { return append(dst, bytes.TrimRight(value, " ")...) }

// intervalSortForm is the 128-bit length in microseconds, with 30 days to a month.
func intervalSortForm(dst, value []byte) []byte {
	const microsPerDay = 86_400_000_000
	interval := (*datetime.Interval)(unsafe.Pointer(unsafe.SliceData(value)))
	days := int64(interval.Months)*30 + int64(interval.Days)
	hi, lo := bits.Mul64(uint64(days), microsPerDay)
	hi -= uint64(days>>63) & microsPerDay
	lo, carry := bits.Add64(lo, uint64(interval.Micros), 0)
	hi += uint64(interval.Micros>>63) + carry
	return binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(dst, hi^1<<63), lo)
}
