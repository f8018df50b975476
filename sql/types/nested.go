package types

import (
	"encoding/binary"

	"pimento/sql/vector"
)

// Arrays and records are Bytes values that hold other values. Each of those is
// its slot if the kind has a fixed width, and otherwise a uvarint length and
// then its bytes. A numeric's bytes are its form, its scale and its slot.
// docs/storage.md has the whole layout.

// The forms of a numeric inside an array or a record.
const (
	nestedDecimal64 = iota + 1
	nestedDecimal128
	nestedDecimalWide
)

func hasFixedWidth(kind vector.Kind) bool { return kind != vector.Bytes && !kind.IsDecimal() }

// appendNested appends a row of a vector of any shape. A NULL takes the least room that its kind allows.
func appendNested(dst []byte, v *vector.Vector, row int) []byte {
	if v.IsNull(row) {
		if hasFixedWidth(v.Kind) {
			return append(dst, make([]byte, v.Kind.Width())...)
		}
		return append(dst, 0)
	}
	if v.Dictionary != nil {
		v, row = v.Dictionary, int(v.Codes()[row])
	}
	switch v.Kind {
	case vector.Bytes:
		value := v.Bytes(row)
		return append(binary.AppendUvarint(dst, uint64(len(value))), value...)
	case vector.DecimalWide:
		value := v.Bytes(row)
		return append(append(binary.AppendUvarint(dst, uint64(len(value)+1)), nestedDecimalWide), value...)
	case vector.Decimal64:
		dst = binary.LittleEndian.AppendUint16(append(dst, 3+8, nestedDecimal64), uint16(v.Scale))
	case vector.Decimal128:
		dst = binary.LittleEndian.AppendUint16(append(dst, 3+16, nestedDecimal128), uint16(v.Scale))
	}
	width := v.Kind.Width()
	return append(dst, v.Raw()[(row&v.Mask())*width:][:width]...)
}

// cutNested splits the first value off data.
func cutNested(data []byte, kind vector.Kind) (value, rest []byte) {
	if hasFixedWidth(kind) {
		return data[:kind.Width()], data[kind.Width():]
	}
	length, size := binary.Uvarint(data)
	return data[size:][:length], data[size:][length:]
}

// pushNested pushes what cutNested returned.
func pushNested(out *vector.Vector, kind vector.Kind, data []byte) {
	value := vector.Value{Kind: kind}
	switch {
	case kind == vector.Bytes:
		value.Data, data = data, nil
	case !kind.IsDecimal():
	case data[0] == nestedDecimalWide:
		value.Kind, value.Data, data = vector.DecimalWide, data[1:], nil
	default:
		if value.Kind = vector.Decimal64; data[0] == nestedDecimal128 {
			value.Kind = vector.Decimal128
		}
		value.Scale, data = int16(binary.LittleEndian.Uint16(data[1:])), data[3:]
	}
	var slot [16]byte
	copy(slot[:], data)
	value.Bits = [2]uint64{binary.LittleEndian.Uint64(slot[:]), binary.LittleEndian.Uint64(slot[8:])}
	out.PushValue(value)
}

// appendNestedKey writes an element or a field in a sort form, where NULL comes last.
func (t *Type) appendNestedKey(dst []byte, v *vector.Vector, row int) []byte {
	if v.IsNull(row) {
		return append(dst, 2)
	}
	return t.AppendKey(append(dst, 1), v, row)
}

// appendSized appends a value as binary arrays and records have it, after its length or as -1 for NULL.
func (t *Type) appendSized(env *Env, dst []byte, v *vector.Vector, row int) []byte {
	dst = append(dst, 0xff, 0xff, 0xff, 0xff)
	if start := len(dst); !v.IsNull(row) {
		dst = t.AppendBinary(env, dst, v, row)
		binary.BigEndian.PutUint32(dst[start-4:], uint32(len(dst)-start))
	}
	return dst
}

// binaryInput reads the binary form of an array or a record. The first error sticks.
type binaryInput struct {
	data []byte
	err  error
}

func (in *binaryInput) int32() int32 {
	if in.err == nil && len(in.data) < 4 {
		in.err = errBinarySize(in.data, 4)
	}
	if in.err != nil {
		return 0
	}
	x := int32(binary.BigEndian.Uint32(in.data))
	in.data = in.data[4:]
	return x
}

func (in *binaryInput) fail(err error) {
	if in.err == nil {
		in.err = err
	}
}

// push reads what appendSized writes.
func (in *binaryInput) push(env *Env, t *Type, mod int32, out *vector.Vector) {
	switch size := int(in.int32()); {
	case in.err != nil:
	case size == -1:
		out.PushNull()
		in.err = t.CheckNull(env)
	case size < 0 || size > len(in.data):
		in.err = errBinary("insufficient data left in message")
	default:
		in.err, in.data = t.ParseBinary(env, in.data[:size], mod, out), in.data[size:]
	}
}

func (in *binaryInput) finish() error {
	if len(in.data) > 0 {
		in.fail(errBinarySize(in.data, 0))
	}
	return in.err
}

// Contains reports whether match accepts t or a type that its values hold.
func (t *Type) Contains(match func(*Type) bool) bool {
	for _, f := range t.Fields {
		if f.Type.Contains(match) {
			return true
		}
	}
	return match(t) || t.Element != nil && t.Element.Contains(match) || t.Range != nil && t.Range.Subtype.Contains(match)
}
