package decimal

import (
	"bytes"
	"encoding/binary"
	"math/big"

	"pimento/sql/pgerror"
)

// PostgreSQL's binary form is big-endian 16-bit words: the count of groups,
// the first group's weight, a sign, the scale, then the groups.
const (
	// BinaryHeader is the size of the words before the groups.
	BinaryHeader = 8
	signNegative = 0x4000
)

var classSigns = [...]uint16{Finite: 0, NaN: 0xC000, PositiveInfinity: 0xD000, NegativeInfinity: 0xF000}

// AppendBinary appends x × 10^-scale in PostgreSQL's binary form.
func (x Int128) AppendBinary(dst []byte, scale int) []byte {
	var buffer [maxDigits128 + 2]byte
	return appendGroups(dst, x.Hi < 0, x.magnitude().appendDigits(buffer[:0]), scale)
}

// AppendBinary appends n in PostgreSQL's binary form.
func (n Number) AppendBinary(dst []byte) []byte {
	switch {
	case n.Class == NaN:
		return appendBinaryHeader(dst, 0, 0, classSigns[NaN], 0)
	case n.IsInfinite():
		const infinityScale = 32 // what PostgreSQL happens to send
		return appendBinaryHeader(dst, 0, 0, classSigns[n.Class], infinityScale)
	}
	return appendGroups(dst, n.Sign() < 0, n.digits(), n.Scale)
}

func appendBinaryHeader(dst []byte, groups, weight int, sign uint16, scale int) []byte {
	return binary.BigEndian.AppendUint64(dst, uint64(groups)<<48|uint64(uint16(weight))<<32|uint64(sign)<<16|uint64(scale))
}

func appendGroups(dst []byte, negative bool, digits []byte, scale int) []byte {
	exponent := len(digits) - 1 - scale
	if digits = bytes.TrimRight(digits, "0"); len(digits) == 0 {
		return appendBinaryHeader(dst, 0, 0, 0, scale)
	}
	var sign uint16
	if negative {
		sign = signNegative
	}
	weight := groupWeight(exponent)
	dst = appendBinaryHeader(dst, weight-groupWeight(exponent-len(digits)+1)+1, weight, sign, scale)
	for first := exponent - groupDigits*weight - (groupDigits - 1); first < len(digits); first += groupDigits {
		var value uint16
		for i := max(first, 0); i < first+groupDigits; i++ {
			value *= 10
			if i < len(digits) {
				value += uint16(digits[i] - '0')
			}
		}
		dst = binary.BigEndian.AppendUint16(dst, value)
	}
	return dst
}

// BinarySize returns the size that the header in data announces.
func BinarySize(data []byte) int { return BinaryHeader + 2*int(binary.BigEndian.Uint16(data)) }

// binaryHeader returns the sign, the scale to show, and the scale of the groups read as one integer.
func binaryHeader(data []byte) (sign uint16, scale, groupScale int) {
	groups, weight := int(binary.BigEndian.Uint16(data)), int(int16(binary.BigEndian.Uint16(data[2:])))
	return binary.BigEndian.Uint16(data[4:]), int(binary.BigEndian.Uint16(data[6:])), groupDigits * (groups - 1 - weight)
}

// NarrowBinary reads a binary form of BinarySize bytes without allocating.
// FromBinary reads what it refuses.
func NarrowBinary(data []byte) (x Int128, scale int, ok bool) {
	sign, scale, groupScale := binaryHeader(data)
	if sign&^signNegative != 0 || scale > MaxScale || len(data) > BinaryHeader+2*(maxDigits128/groupDigits) {
		return x, 0, false
	}
	var u uint128
	for i := BinaryHeader; i < len(data); i += 2 {
		value := binary.BigEndian.Uint16(data[i:])
		if value >= groupBase {
			return x, 0, false
		}
		u, _ = u.mul(uint128{lo: groupBase})
		u = u.plus(uint64(value))
	}
	x, _ = u.signed(sign == signNegative)
	x, ok = x.Round(groupScale, scale, TowardZero)
	return x, scale, ok
}

// FromBinary reads a binary form of BinarySize bytes.
func FromBinary(data []byte) (Number, error) {
	invalid := func(part string) (Number, error) {
		return Number{}, pgerror.New(pgerror.InvalidBinaryRepresentation, `invalid %s in external "numeric" value`, part)
	}
	sign, scale, groupScale := binaryHeader(data)
	if scale > MaxScale {
		return invalid("scale")
	}
	for class := NaN; class <= NegativeInfinity; class++ {
		if sign == classSigns[class] {
			return Number{Class: class}, nil
		}
	}
	if sign&^signNegative != 0 {
		return invalid("sign")
	}
	digits := []byte("+0")
	if sign == signNegative {
		digits[0] = '-'
	}
	for i := BinaryHeader; i < len(data); i += 2 {
		value := binary.BigEndian.Uint16(data[i:])
		if value >= groupBase {
			return invalid("digit")
		}
		digits = append(digits, byte('0'+value/1000), byte('0'+value/100%10), byte('0'+value/10%10), byte('0'+value%10))
	}
	coefficient, _ := new(big.Int).SetString(string(digits), 10)
	return Number{Coefficient: coefficient, Scale: groupScale}.Round(scale, TowardZero), nil
}
