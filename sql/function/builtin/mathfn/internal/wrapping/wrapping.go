// Package wrapping adds, subtracts and multiplies integers without a test for
// overflow in each row. It bounds the size of the operands instead.
package wrapping

import (
	"math/bits"
	"unsafe"
)

type integer interface{ int16 | int32 | int64 }

// spread has its highest set bit where x's sign bit would be in the narrowest
// integer that holds x, so the OR of many spreads bounds them all.
func spread[T integer](x T) T { return x ^ x<<1 }

// width returns the bits, sign included, that the values behind a spread need.
func width[T integer](spreads T) int { return min(bits.Len64(uint64(spreads)), Bits[T]()) }

// Bits returns the size of T.
func Bits[T integer]() int { return 8 * int(unsafe.Sizeof(T(0))) }

// Compute stores a op b in out, for + - and *, and reports whether it is certain
// that no row overflowed. An operand with one slot is a constant.
func Compute[T integer](op byte, out, a, b []T) bool {
	var needed int
	switch {
	case len(a) == len(b) && op == '+':
		needed = addLoop(out, a, b)
	case len(a) == len(b) && op == '-':
		needed = subtractLoop(out, a, b)
	case len(a) == len(b):
		needed = multiplyLoop(out, a, b)
	case op == '-' && len(a) == 1:
		needed = subtractFromLoop(out, a[0], b)
	case op == '-':
		needed = max(addConstantLoop(out, a, -b[0]), width(spread(b[0]))+1)
	case len(a) == 1:
		return Compute(op, out, b, a)
	case op == '+':
		needed = addConstantLoop(out, a, b[0])
	default:
		needed = multiplyConstantLoop(out, a, b[0])
	}
	return needed <= Bits[T]()
}

// Each loop returns a bound on the bits that its exact results need. They stay
// out of line so that their variables stay in registers.

//go:noinline
func addLoop[T integer](out, a, b []T) int {
	var spreads T
	a, b = a[:len(out)], b[:len(out)]
	for i, x := range a {
		y := b[i]
		out[i] = x + y
		spreads |= spread(x) | spread(y)
	}
	return width(spreads) + 1
}

//go:noinline
func subtractLoop[T integer](out, a, b []T) int {
	var spreads T
	a, b = a[:len(out)], b[:len(out)]
	for i, x := range a {
		y := b[i]
		out[i] = x - y
		spreads |= spread(x) | spread(y)
	}
	return width(spreads) + 1
}

//go:noinline
func multiplyLoop[T integer](out, a, b []T) int {
	var left, right T
	a, b = a[:len(out)], b[:len(out)]
	for i, x := range a {
		y := b[i]
		out[i] = x * y
		left |= spread(x)
		right |= spread(y)
	}
	return width(left) + width(right)
}

//go:noinline
func addConstantLoop[T integer](out, a []T, constant T) int {
	spreads := spread(constant)
	for i, x := range a[:len(out)] {
		out[i] = x + constant
		spreads |= spread(x)
	}
	return width(spreads) + 1
}

//go:noinline
func subtractFromLoop[T integer](out []T, constant T, b []T) int {
	spreads := spread(constant)
	for i, y := range b[:len(out)] {
		out[i] = constant - y
		spreads |= spread(y)
	}
	return width(spreads) + 1
}

//go:noinline
func multiplyConstantLoop[T integer](out, a []T, constant T) int {
	var spreads T
	for i, x := range a[:len(out)] {
		out[i] = x * constant
		spreads |= spread(x)
	}
	return width(spreads) + width(spread(constant))
}
