package types

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"unicode/utf8"

	"pimento/sql/pgerror"
	"pimento/sql/vector"
)

// maxBitLength is PostgreSQL's limit on a declared length.
const maxBitLength = 83886080

// The bit strings. A value is its digits, '0' and '1', which compare as bytes the way it does.
var (
	Bit = register(Type{OID: 1560, ArrayOID: 1561, Name: "bit", SQLName: "bit", Size: -1,
		Category: CategoryBits, Kind: vector.Bytes, Codec: bitCodec("bit", "bit", PushBit)})
	Varbit = register(Type{OID: 1562, ArrayOID: 1563, Name: "varbit", SQLName: "bit varying", Size: -1,
		Category: CategoryBits, Kind: vector.Bytes, Codec: bitCodec("varbit", "bit varying", PushVarbit), Preferred: true})
)

// PushBit appends a bit(mod). Only an explicit cast changes the length.
func PushBit(out *vector.Vector, digits []byte, mod int32, explicit bool) error {
	switch length := int(mod); {
	case mod <= 0 || length == len(digits):
		out.PushBytes(digits)
	case !explicit:
		return pgerror.New(pgerror.StringDataLengthMismatch, "bit string length %d does not match type bit(%d)", len(digits), mod)
	case length < len(digits):
		out.PushBytes(digits[:length])
	default:
		padded := bytes.Repeat([]byte{'0'}, length)
		copy(padded, digits)
		out.PushBytes(padded)
	}
	return nil
}

// PushVarbit appends a bit varying(mod). Only an explicit cast shortens it.
func PushVarbit(out *vector.Vector, digits []byte, mod int32, explicit bool) error {
	if mod > 0 && len(digits) > int(mod) {
		if digits = digits[:mod]; !explicit {
			return pgerror.New(pgerror.StringDataRightTruncation, "bit string too long for type bit varying(%d)", mod)
		}
	}
	out.PushBytes(digits)
	return nil
}

func bitCodec(name, sqlName string, push func(*vector.Vector, []byte, int32, bool) error) Codec {
	return Codec{
		ParseText: func(_ *Env, text []byte, mod int32, out *vector.Vector) error {
			digits, err := parseBits(text)
			if err != nil {
				return err
			}
			return push(out, digits, mod, false)
		},
		ParseBinary: func(_ *Env, data []byte, mod int32, out *vector.Vector) error {
			if len(data) < 4 {
				return errBinarySize(data, 4)
			}
			length := int(int32(binary.BigEndian.Uint32(data)))
			if length < 0 || length > MaxValueBytes {
				return pgerror.New(pgerror.InvalidBinaryRepresentation, "invalid length in external bit string")
			} else if size := 4 + (length+7)/8; len(data) != size {
				return errBinarySize(data, size)
			}
			digits := make([]byte, length)
			for i := range digits {
				digits[i] = '0' + data[4+i/8]>>(7-i%8)&1
			}
			return push(out, digits, mod, false)
		},
		AppendText: func(_ *Env, dst []byte, v *vector.Vector, row int) []byte { return append(dst, v.Bytes(row)...) },
		AppendBinary: func(_ *Env, dst []byte, v *vector.Vector, row int) []byte {
			digits := v.Bytes(row)
			dst = binary.BigEndian.AppendUint32(dst, uint32(len(digits)))
			for i, digit := range digits {
				if i%8 == 0 {
					dst = append(dst, 0)
				}
				dst[len(dst)-1] |= digit & 1 << (7 - i%8)
			}
			return dst
		},
		ParseMod: func(args []int32) (int32, error) {
			switch {
			case len(args) != 1:
				return 0, pgerror.New(pgerror.InvalidParameterValue, "invalid type modifier")
			case args[0] < 1:
				return 0, pgerror.New(pgerror.InvalidParameterValue, "length for type %s must be at least 1", name)
			case args[0] > maxBitLength:
				return 0, pgerror.New(pgerror.InvalidParameterValue, "length for type %s cannot exceed %d", name, maxBitLength)
			}
			return args[0], nil
		},
		FormatMod: func(mod int32) string { return fmt.Sprintf("%s(%d)", sqlName, mod) },
	}
}

// parseBits reads binary digits, which may follow a b, or hexadecimal ones after an x.
func parseBits(text []byte) (digits []byte, err error) {
	base, width := "binary", 1
	if len(text) > 0 && text[0]|0x20 == 'x' {
		text, base, width = text[1:], "hexadecimal", 4
	} else if len(text) > 0 && text[0]|0x20 == 'b' {
		text = text[1:]
	}
	if len(text)*width > MaxValueBytes {
		return nil, pgerror.New(pgerror.ProgramLimitExceeded, "bit string length exceeds the maximum allowed (%d)", MaxValueBytes)
	}
	digits = make([]byte, 0, len(text)*width)
	for i, c := range text {
		value := digitValue(c)
		if value >= 1<<width {
			bad, _ := utf8.DecodeRune(text[i:])
			return nil, pgerror.New(pgerror.InvalidTextRepresentation, `"%c" is not a valid %s digit`, bad, base)
		}
		for shift := width - 1; shift >= 0; shift-- {
			digits = append(digits, '0'+value>>shift&1)
		}
	}
	return digits, nil
}
