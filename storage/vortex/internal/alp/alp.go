// Package alp implements adaptive lossless floating-point encoding, which
// stores a float as the integer that it becomes when scaled by 10^(E-F).
package alp

import "math"

// Exponents scale a float. Multiplying by 10^E and then by 10^-F rounds
// differently from one multiplication, and some pair usually round-trips.
type Exponents struct{ E, F int }

// Float is a type that can be encoded.
type Float interface{ float32 | float64 }

// Int is the integer of a Float's width.
type Int interface{ int32 | int64 }

// MaxExponent is the largest that the format allows for floats of size bytes.
func MaxExponent(size int) int {
	if size == 4 {
		return 10
	}
	return 23
}

// power returns 10^n as the format's literal constant of type T. Rounding
// through float64 gives the same bits for every float32 exponent.
func power[T Float](n int) T { return T(math.Pow10(n)) }

// Decode converts src to dst, which may be the same memory.
func Decode[T Float, I Int](dst []T, src []I, x Exponents) {
	up, down := power[T](x.F), power[T](-x.E)
	dst = dst[:len(src)]
	for i, v := range src {
		dst[i] = T(v) * up * down
	}
}

// Encode sets dst to the encoding of src, and returns the positions of the
// values that do not survive it. Those repeat a neighbour in dst.
func Encode[T Float](dst []int64, src []T, x Exponents, limit T) (exceptions []int64) {
	scale, unscale := power[T](x.E), power[T](-x.F)
	up, down := power[T](x.F), power[T](-x.E)
	last := int64(0)
	for i, v := range src {
		scaled := v * scale * unscale
		encoded := int64(math.RoundToEven(float64(scaled)))
		// NaN fails the first test, and -0 the last.
		if -limit < scaled && scaled < limit && T(encoded)*up*down == v && (v != 0 || !math.Signbit(float64(v))) {
			if last = encoded; len(exceptions) == i {
				for j := range i {
					dst[j] = encoded
				}
			}
		} else {
			exceptions = append(exceptions, int64(i))
		}
		dst[i] = last
	}
	return exceptions
}
