package types

import (
	"encoding/binary"
	"strconv"
	"unsafe"

	"pimento/sql/decimal"
	"pimento/sql/pgerror"
	"pimento/sql/vector"
)

var (
	int2Codec = integerCodec[int16]("smallint")
	int4Codec = integerCodec[int32]("integer")
	int8Codec = integerCodec[int64]("bigint")
)

func integerCodec[T int16 | int32 | int64](name string) Codec {
	return Codec{
		ParseText: func(_ *Env, text []byte, _ int32, out *vector.Vector) (err error) {
			x, ok := parsePlainInteger(text)
			if !ok || int64(T(x)) != x {
				if x, err = parseInteger(text, name, 1<<(8*unsafe.Sizeof(T(0))-1)); err != nil {
					return err
				}
			}
			vector.Push(out, T(x))
			return nil
		},
		AppendText: func(_ *Env, dst []byte, v *vector.Vector, row int) []byte {
			return strconv.AppendInt(dst, int64(vector.Values[T](v)[row&v.Mask()]), 10)
		},
		ParseBinary:  parseBigEndian[T],
		AppendBinary: appendBigEndian[T],
	}
}

// parsePlainInteger reads the usual form: a minus sign at most, and few digits.
func parsePlainInteger(text []byte) (x int64, ok bool) {
	sign := int64(1)
	if len(text) > 0 && text[0] == '-' {
		sign, text = -1, text[1:]
	}
	for _, c := range text {
		if c-'0' > 9 {
			return 0, false
		}
		x = x*10 + int64(c-'0')
	}
	return sign * x, len(text) > 0 && len(text) <= decimal.MaxDigits64
}

// parseInteger reads every form of an integer from -limit up to limit-1.
func parseInteger(text []byte, name string, limit uint64) (int64, error) {
	outOfRange := func() error {
		return pgerror.New(pgerror.NumericValueOutOfRange, `value "%s" is out of range for type %s`, string(text), name)
	}
	digits := trimSpace(text)
	negative := len(digits) > 0 && digits[0] == '-'
	if negative || len(digits) > 0 && digits[0] == '+' {
		digits = digits[1:]
	}
	base := uint64(10)
	if len(digits) > 1 && digits[0] == '0' {
		if base = uint64(decimal.BaseOfPrefix(digits[1])); base != 10 {
			digits = digits[2:]
		}
	}
	if len(digits) == 0 || base == 10 && digits[0] == '_' {
		return 0, errSyntax(name, text)
	}
	var magnitude uint64
	for i := 0; i < len(digits); i++ {
		if digits[i] == '_' && i+1 < len(digits) {
			i++
		}
		digit := uint64(digitValue(digits[i]))
		if digit >= base {
			return 0, errSyntax(name, text)
		}
		if magnitude > limit/base {
			return 0, outOfRange()
		}
		magnitude = magnitude*base + digit
	}
	switch {
	case magnitude > limit || magnitude == limit && !negative:
		return 0, outOfRange()
	case negative:
		return -int64(magnitude), nil
	}
	return int64(magnitude), nil
}

// parseBigEndian reads the binary form of any type whose slots have T's size.
func parseBigEndian[T int16 | int32 | int64](_ *Env, data []byte, _ int32, out *vector.Vector) error {
	switch size := int(unsafe.Sizeof(T(0))); {
	case len(data) != size:
		return errBinarySize(data, size)
	case size == 2:
		vector.Push(out, binary.BigEndian.Uint16(data))
	case size == 4:
		vector.Push(out, binary.BigEndian.Uint32(data))
	default:
		vector.Push(out, binary.BigEndian.Uint64(data))
	}
	return nil
}

func appendBigEndian[T int16 | int32 | int64](_ *Env, dst []byte, v *vector.Vector, row int) []byte {
	switch x := vector.Values[T](v)[row&v.Mask()]; unsafe.Sizeof(x) {
	case 2:
		return binary.BigEndian.AppendUint16(dst, uint16(x))
	case 4:
		return binary.BigEndian.AppendUint32(dst, uint32(x))
	default:
		return binary.BigEndian.AppendUint64(dst, uint64(x))
	}
}
