package decimal

import (
	"cmp"
	"math/big"
	"math/bits"
)

// Int128 is a two's complement integer in Arrow's decimal128 layout.
type Int128 struct {
	Lo uint64
	Hi int64
}

// From64 sign-extends x.
func From64(x int64) Int128 { return Int128{Lo: uint64(x), Hi: x >> 63} }

// Int64 returns x and whether it fits 64 bits.
func (x Int128) Int64() (int64, bool) { return int64(x.Lo), x.Hi == int64(x.Lo)>>63 }

// Negate returns -x, wrapping. Read as unsigned, it is the magnitude of a negative x.
func (x Int128) Negate() Int128 {
	lo, borrow := bits.Sub64(0, x.Lo, 0)
	hi, _ := bits.Sub64(0, uint64(x.Hi), borrow)
	return Int128{Lo: lo, Hi: int64(hi)}
}

// Big returns x at arbitrary precision.
func (x Int128) Big() *big.Int {
	z := big.NewInt(x.Hi)
	return z.Lsh(z, 64).Add(z, new(big.Int).SetUint64(x.Lo))
}

// IsZero reports whether x is 0.
func (x Int128) IsZero() bool { return x == Int128{} }

// Compare returns -1, 0 or 1.
func (x Int128) Compare(y Int128) int {
	if x.Hi != y.Hi {
		return cmp.Compare(x.Hi, y.Hi)
	}
	return cmp.Compare(x.Lo, y.Lo)
}

// Add returns x + y and whether it fits.
func (x Int128) Add(y Int128) (Int128, bool) {
	lo, carry := bits.Add64(x.Lo, y.Lo, 0)
	hi := x.Hi + y.Hi + int64(carry)
	return Int128{lo, hi}, (x.Hi^hi)&(y.Hi^hi) >= 0
}

// Sub returns x - y and whether it fits.
func (x Int128) Sub(y Int128) (Int128, bool) {
	lo, borrow := bits.Sub64(x.Lo, y.Lo, 0)
	hi := x.Hi - y.Hi - int64(borrow)
	return Int128{lo, hi}, (x.Hi^y.Hi)&(x.Hi^hi) >= 0
}

// Mul64 returns x × y, which always fits.
func Mul64(x, y int64) Int128 {
	hi, lo := bits.Mul64(uint64(x), uint64(y))
	return Int128{lo, int64(hi) - x>>63&y - y>>63&x}
}

// Mul returns x × y and whether it fits.
func (x Int128) Mul(y Int128) (Int128, bool) {
	product, fits := x.magnitude().mul(y.magnitude())
	z, ok := product.signed(x.Hi^y.Hi < 0)
	return z, ok && fits
}

// Mod returns the remainder of x / y, with the sign of x. y is not zero.
func (x Int128) Mod(y Int128) Int128 {
	_, remainder := x.magnitude().divMod(y.magnitude())
	z, _ := remainder.signed(x.Hi < 0)
	return z
}

// Digits returns the count of decimal digits in x, which is 0 for zero.
func (x Int128) Digits() int { return x.magnitude().digits() }

// Rounding says what becomes of the digits that a smaller scale drops.
type Rounding uint8

// The roundings.
const (
	HalfAwayFromZero Rounding = iota
	TowardZero
	Floor
	Ceiling
)

// increments reports whether a quotient's magnitude goes up by one.
func (r Rounding) increments(negative, inexact, halfOrMore bool) bool {
	switch r {
	case HalfAwayFromZero:
		return halfOrMore
	case Floor:
		return inexact && negative
	case Ceiling:
		return inexact && !negative
	}
	return false
}

// ScaleUp returns x × 10^digits and whether it fits.
func (x Int128) ScaleUp(digits int) (Int128, bool) {
	if digits == 0 {
		return x, true
	}
	if digits > maxDigits128 {
		return x, x.IsZero()
	}
	product, fits := x.magnitude().mul(powers128[digits])
	z, ok := product.signed(x.Hi < 0)
	return z, ok && fits
}

// Round takes x from one scale to another. The result has scale max(to, 0).
func (x Int128) Round(from, to int, rounding Rounding) (Int128, bool) {
	if to >= from {
		return x.ScaleUp(to - from)
	}
	if from-to > maxDigits128 {
		return x, false
	}
	z, _ := x.magnitude().quotient(powers128[from-to], x.Hi < 0, rounding)
	return z.ScaleUp(max(-to, 0))
}

// Div returns the quotient of two scaled numbers at PostgreSQL's scale for it.
// It fails if y is zero or 128 bits are too few.
func (x Int128) Div(xScale int, y Int128, yScale int) (z Int128, scale int, ok bool) {
	dividend, divisor := x.magnitude(), y.magnitude()
	scale = quotientScale(dividend.leadingGroup(xScale), divisor.leadingGroup(yScale), max(xScale, yScale))
	shift := scale + yScale - xScale
	if y.IsZero() || shift < 0 || shift > maxDigits128 {
		return z, 0, false
	}
	if dividend, ok = dividend.mul(powers128[shift]); !ok {
		return z, 0, false
	}
	z, ok = dividend.quotient(divisor, x.Hi^y.Hi < 0, HalfAwayFromZero)
	return z, scale, ok
}

func (x Int128) magnitude() uint128 {
	if x.Hi < 0 {
		x = x.Negate()
	}
	return uint128{x.Lo, uint64(x.Hi)}
}

// CompareScaled is Compare for numbers of different scales.
func (x Int128) CompareScaled(xScale int, y Int128, yScale int) int {
	if xScale > yScale {
		return -y.CompareScaled(yScale, x, xScale)
	}
	if aligned, fits := x.ScaleUp(yScale - xScale); fits {
		return aligned.Compare(y)
	}
	return x.Compare(Int128{})
}
