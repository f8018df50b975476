package decimal

import (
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
