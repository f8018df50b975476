package types

import (
	"encoding/binary"

	"pimento/sql/vector"
)

// Encoder is a type's AppendText or AppendBinary.
type Encoder func(env *Env, dst []byte, v *vector.Vector, row int) []byte

// Encoder returns the encoder of the text or the binary form.
func (t *Type) Encoder(binary bool) Encoder {
	if binary {
		return t.AppendBinary
	}
	return t.AppendText
}

// Append encodes a row that is not NULL, in a vector of any shape.
func (e Encoder) Append(env *Env, dst []byte, v *vector.Vector, row int) []byte {
	if v.Dictionary != nil {
		v, row = v.Dictionary, int(v.Codes()[row])
	}
	return e(env, dst, v, row)
}

// AppendTuple appends a row as DataRow and binary COPY have it: a count of
// fields, then the length and bytes of each, with a length of -1 for NULL.
func AppendTuple(env *Env, dst []byte, encoders []Encoder, b *vector.Batch, row int) []byte {
	dst = binary.BigEndian.AppendUint16(dst, uint16(len(encoders)))
	for i, encoder := range encoders {
		dst = append(dst, 0xff, 0xff, 0xff, 0xff)
		if v, start := b.Columns[i], len(dst); !v.IsNull(row) {
			dst = encoder.Append(env, dst, v, row)
			binary.BigEndian.PutUint32(dst[start-4:], uint32(len(dst)-start))
		}
	}
	return dst
}
