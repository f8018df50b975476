package columnar

import (
	"math"
	"math/big"

	"pimento/sql/decimal"
	"pimento/sql/types"
	"pimento/sql/vector"
)

const (
	// MaxDigits is the greatest precision of a numeric.
	MaxDigits = 1000
	// Digits64 and Digits128 are the precisions that those widths always hold.
	Digits64, Digits128 = 18, 38
)

// Uint64 is for unsigned integers of 64 bits.
func Uint64() Scalar {
	return Scalar{Type: types.Numeric, Mod: types.NumericMod(len("18446744073709551615"), 0), Convert: func(in, out *vector.Vector) error {
		slots := vector.Alloc[decimal.Int128](out, vector.Decimal128, in.Len())
		for row, x := range vector.Values[uint64](in) {
			slots[row] = decimal.Int128{Lo: x}
		}
		out.Valid = in.Valid
		return nil
	}}
}

// Decimal is for unscaled values in a vector of Int32, Int64, Decimal128, or Bytes in big-endian two's complement.
func Decimal(precision, scale int) Scalar {
	d := decimals{precision: precision, scale: scale, limit: math.MaxInt64}
	if precision <= Digits64 {
		d.limit = powerOfTen(precision).Int64() - 1
	}
	return Scalar{Type: types.Numeric, Mod: types.NumericMod(precision, scale), Convert: d.convert}
}

type decimals struct {
	precision, scale int
	limit            int64
}

func powerOfTen(n int) *big.Int { return new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(n)), nil) }

func (d decimals) convert(in, out *vector.Vector) error {
	if d.scale >= 0 && d.scale <= Digits64 && d.narrow(in, out) {
		return nil
	}
	out.Reset(types.Numeric.Kind)
	for row := range in.Len() {
		if in.IsNull(row) {
			out.PushNull()
		} else if !d.push(in, row, out) {
			return outOfRange(types.Numeric)
		}
	}
	return nil
}

// narrow converts to 64 bits, if all values fit.
func (d decimals) narrow(in, out *vector.Vector) bool {
	slots := vector.Alloc[int64](out, vector.Decimal64, in.Len())
	switch in.Kind {
	case vector.Int32:
		for row, x := range vector.Values[int32](in) {
			slots[row] = int64(x)
		}
	case vector.Int64:
		copy(slots, vector.Values[int64](in))
	case vector.Bytes:
		views := vector.Values[vector.View](in)
		for row := range views {
			value := views[row].Bytes(in.Buffers)
			if len(value) == 0 {
				return false
			}
			x := int64(int8(value[0]))
			for _, b := range value[1:] {
				if x<<8>>8 != x {
					return false
				}
				x = x<<8 | int64(b)
			}
			slots[row] = x
		}
	default:
		return false
	}
	for _, x := range slots {
		if x > d.limit || x < -d.limit {
			return false
		}
	}
	out.Scale, out.Valid = int16(d.scale), in.Valid
	return true
}

func (d decimals) push(in *vector.Vector, row int, out *vector.Vector) (fits bool) {
	var x decimal.Int128
	switch in.Kind {
	case vector.Int32:
		x = decimal.From64(int64(vector.Values[int32](in)[row]))
	case vector.Int64:
		x = decimal.From64(vector.Values[int64](in)[row])
	case vector.Decimal128:
		x = vector.Values[decimal.Int128](in)[row]
	default:
		value := in.Bytes(row)
		if len(value) == 0 || len(value) > MaxDigits {
			return false
		} else if len(value) > 16 {
			n := new(big.Int).SetBytes(value)
			if int8(value[0]) < 0 {
				n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(value))))
			}
			return d.pushWide(n, out)
		}
		x = decimal.From64(int64(int8(value[0])))
		for _, b := range value[1:] {
			x = decimal.Int128{Hi: x.Hi<<8 | int64(x.Lo>>56), Lo: x.Lo<<8 | uint64(b)}
		}
	}
	if d.scale < 0 || d.scale > Digits128 || x.Digits() > min(d.precision, Digits128) {
		return d.pushWide(x.Big(), out)
	}
	out.PushDecimal128(x, d.scale)
	return true
}

func (d decimals) pushWide(n *big.Int, out *vector.Vector) (fits bool) {
	if n.CmpAbs(powerOfTen(d.precision)) >= 0 {
		return false
	} else if d.scale < 0 {
		n.Mul(n, powerOfTen(-d.scale))
	}
	out.PushNumber(decimal.Number{Coefficient: n, Scale: max(d.scale, 0)})
	return true
}
