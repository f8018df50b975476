package types

import (
	"encoding/hex"

	"pimento/sql/vector"
)

var uuidCodec = Codec{
	ParseText: func(_ *Env, text []byte, _ int32, out *vector.Vector) error {
		id, ok := parseUUID(text)
		if !ok {
			return errSyntax("uuid", text)
		}
		vector.Push(out, id)
		return nil
	},
	ParseBinary: func(_ *Env, data []byte, _ int32, out *vector.Vector) error {
		if len(data) != 16 {
			return errBinarySize(data, 16)
		}
		vector.Push(out, [16]byte(data))
		return nil
	},
	AppendText: func(_ *Env, dst []byte, v *vector.Vector, row int) []byte {
		id := vector.Values[[16]byte](v)[row&v.Mask()][:]
		for _, size := range [...]int{4, 2, 2, 2} {
			dst, id = append(hex.AppendEncode(dst, id[:size]), '-'), id[size:]
		}
		return hex.AppendEncode(dst, id)
	},
	AppendBinary: func(_ *Env, dst []byte, v *vector.Vector, row int) []byte {
		return append(dst, vector.Values[[16]byte](v)[row&v.Mask()][:]...)
	},
}

// parseUUID takes optional braces, and a hyphen after any group of four digits.
func parseUUID(text []byte) (id [16]byte, ok bool) {
	if len(text) >= 2 && text[0] == '{' && text[len(text)-1] == '}' {
		text = text[1 : len(text)-1]
	}
	for i := range id {
		if i > 0 && i%2 == 0 && len(text) > 0 && text[0] == '-' {
			text = text[1:]
		}
		if len(text) < 2 {
			return id, false
		}
		high, low := digitValue(text[0]), digitValue(text[1])
		if high|low >= 16 {
			return id, false
		}
		id[i], text = high<<4|low, text[2:]
	}
	return id, len(text) == 0
}
