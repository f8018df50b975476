package decimal

import (
	"encoding/binary"
	"math/big"
	"math/bits"
)

// Class tells finite numbers from the special values.
type Class uint8

// The classes, numbered as the wide form stores them.
const (
	Finite Class = iota
	NaN
	PositiveInfinity
	NegativeInfinity
)

// Number is Coefficient × 10^-Scale at arbitrary precision. Coefficient is nil
// for the special values, and is never modified once in a Number.
type Number struct {
	Coefficient *big.Int
	Scale       int
	Class       Class
}

// The wide form is a Number as bytes: the class (with wideNegative), a
// little-endian u16 scale, then the big-endian magnitude with no leading zeros.
const (
	wideHeader   = 3
	wideNegative = 0x80
)

// AppendWide appends the wide form of n.
func (n Number) AppendWide(dst []byte) []byte {
	if n.Class != Finite {
		return append(dst, byte(n.Class), 0, 0)
	}
	return append(appendWideHeader(dst, n.Coefficient.Sign() < 0, n.Scale), n.Coefficient.Bytes()...)
}

// AppendWide appends the wide form of x × 10^-scale.
func (x Int128) AppendWide(dst []byte, scale int) []byte {
	dst = appendWideHeader(dst, x.Hi < 0, scale)
	if x.Hi < 0 {
		x = x.Negate()
	}
	var magnitude [16]byte
	binary.BigEndian.PutUint64(magnitude[:], uint64(x.Hi))
	binary.BigEndian.PutUint64(magnitude[8:], x.Lo)
	zeros := bits.LeadingZeros64(uint64(x.Hi))
	if x.Hi == 0 {
		zeros += bits.LeadingZeros64(x.Lo)
	}
	return append(dst, magnitude[zeros/8:]...)
}

func appendWideHeader(dst []byte, negative bool, scale int) []byte {
	var flags byte
	if negative {
		flags = wideNegative
	}
	return append(dst, flags, byte(scale), byte(scale>>8))
}

// FromWide decodes the wide form.
func FromWide(b []byte) Number {
	if class := Class(b[0] &^ wideNegative); class != Finite {
		return Number{Class: class}
	}
	coefficient := new(big.Int).SetBytes(b[wideHeader:])
	if b[0]&wideNegative != 0 {
		coefficient.Neg(coefficient)
	}
	return Number{Coefficient: coefficient, Scale: int(binary.LittleEndian.Uint16(b[1:]))}
}

// NarrowWide decodes the wide form without allocating, if it is finite and fits.
func NarrowWide(b []byte) (x Int128, scale int, ok bool) {
	magnitude := b[wideHeader:]
	if Class(b[0]&^wideNegative) != Finite || len(magnitude) > 16 || len(magnitude) == 16 && magnitude[0] >= 0x80 {
		return x, 0, false
	}
	for _, digit := range magnitude {
		x = Int128{Lo: x.Lo<<8 | uint64(digit), Hi: x.Hi<<8 | int64(x.Lo>>56)}
	}
	if b[0]&wideNegative != 0 {
		x = x.Negate()
	}
	return x, int(binary.LittleEndian.Uint16(b[1:])), true
}
