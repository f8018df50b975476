package types

import (
	"bytes"
	"encoding/hex"

	"pimento/sql/pgerror"
	"pimento/sql/vector"
)

var byteaCodec = Codec{
	ParseText: func(_ *Env, text []byte, _ int32, out *vector.Vector) (err error) {
		var buffer [256]byte
		var data []byte
		if digits, isHex := bytes.CutPrefix(text, []byte(`\x`)); isHex {
			data, err = DecodeHex(buffer[:0], digits)
		} else {
			data, err = DecodeEscapes(buffer[:0], text)
		}
		if err == nil {
			out.PushBytes(data)
		}
		return err
	},
	ParseBinary: func(_ *Env, data []byte, _ int32, out *vector.Vector) error {
		out.PushBytes(data)
		return nil
	},
	AppendText: func(env *Env, dst []byte, v *vector.Vector, row int) []byte {
		if env.ByteaEscape {
			return AppendEscapes(dst, v.Bytes(row), func(c byte) bool { return c < ' ' || c > '~' })
		}
		return hex.AppendEncode(append(dst, `\x`...), v.Bytes(row))
	},
	AppendBinary: appendBytes,
}

// DecodeHex appends the bytes that pairs of digits spell. White space may part the pairs.
func DecodeHex(dst, text []byte) ([]byte, error) {
	var value byte
	half := false
	for i, c := range text {
		switch digit := digitValue(c); {
		case digit < 16 && half:
			dst, half = append(dst, value<<4|digit), false
		case digit < 16:
			value, half = digit, true
		case half || c != ' ' && c != '\n' && c != '\t' && c != '\r':
			return nil, pgerror.New(pgerror.InvalidParameterValue,
				`invalid hexadecimal digit: "%s"`, string(text[i:i+CharOffset(text[i:], 1)]))
		}
	}
	if half {
		return nil, pgerror.New(pgerror.InvalidParameterValue, "invalid hexadecimal data: odd number of digits")
	}
	return dst, nil
}

// DecodeEscapes appends the bytes of text in bytea's escape format.
func DecodeEscapes(dst, text []byte) ([]byte, error) {
	for len(text) > 0 {
		switch {
		case text[0] != '\\':
			dst, text = append(dst, text[0]), text[1:]
		case len(text) >= 2 && text[1] == '\\':
			dst, text = append(dst, '\\'), text[2:]
		case len(text) >= 4 && text[1]-'0' < 4 && text[2]-'0' < 8 && text[3]-'0' < 8:
			dst, text = append(dst, (text[1]-'0')<<6|(text[2]-'0')<<3|(text[3]-'0')), text[4:]
		default:
			return nil, pgerror.New(pgerror.InvalidTextRepresentation, "invalid input syntax for type bytea")
		}
	}
	return dst, nil
}

// AppendEscapes appends data in bytea's escape format, with the chosen bytes in octal.
func AppendEscapes(dst, data []byte, inOctal func(byte) bool) []byte {
	for _, c := range data {
		switch {
		case c == '\\':
			dst = append(dst, c, c)
		case inOctal(c):
			dst = append(dst, '\\', '0'+c>>6, '0'+c>>3&7, '0'+c&7)
		default:
			dst = append(dst, c)
		}
	}
	return dst
}
