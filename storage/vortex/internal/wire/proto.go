package wire

import (
	"errors"

	"google.golang.org/protobuf/encoding/protowire"
)

// FieldNumber identifies a field of a message.
type FieldNumber = protowire.Number

// Message is an encoded protobuf message. Its Add methods append a field.
type Message []byte

// AddUint appends a varint, even a zero.
func (m Message) AddUint(number FieldNumber, v uint64) Message {
	return protowire.AppendVarint(protowire.AppendTag(m, number, protowire.VarintType), v)
}

// AddInt appends a count or an enumeration.
func (m Message) AddInt(number FieldNumber, v int) Message { return m.AddUint(number, uint64(v)) }

// AddBytes appends bytes, a string or a message.
func (m Message) AddBytes(number FieldNumber, v []byte) Message {
	return protowire.AppendBytes(protowire.AppendTag(m, number, protowire.BytesType), v)
}

// Field is a decoded protobuf field: a number, or bytes that are not nil.
type Field struct {
	Number FieldNumber
	Uint   uint64
	Bytes  []byte
}

// Fields are a message's fields, in order.
type Fields []Field

var errProtobuf = errors.New("malformed protobuf")

// Parse decodes a message.
func Parse(m []byte) (Fields, error) {
	var fields Fields
	for len(m) > 0 {
		number, kind, n := protowire.ConsumeTag(m)
		if n < 0 {
			return nil, errProtobuf
		}
		f, rest := Field{Number: number}, m[n:]
		switch kind {
		case protowire.VarintType:
			f.Uint, n = protowire.ConsumeVarint(rest)
		case protowire.Fixed64Type:
			f.Uint, n = protowire.ConsumeFixed64(rest)
		case protowire.Fixed32Type:
			var v uint32
			v, n = protowire.ConsumeFixed32(rest)
			f.Uint = uint64(v)
		case protowire.BytesType:
			f.Bytes, n = protowire.ConsumeBytes(rest)
		default:
			n = -1
		}
		if n < 0 {
			return nil, errProtobuf
		}
		fields, m = append(fields, f), rest[n:]
	}
	return fields, nil
}

// Get returns the last field with a number, or the zero Field.
func (fs Fields) Get(number FieldNumber) Field {
	for i := len(fs) - 1; i >= 0; i-- {
		if fs[i].Number == number {
			return fs[i]
		}
	}
	return Field{}
}

// Has reports whether a field is present.
func (fs Fields) Has(number FieldNumber) bool { return fs.Get(number).Number != 0 }

// All returns the occurrences of a repeated field.
func (fs Fields) All(number FieldNumber) (all Fields) {
	for _, f := range fs {
		if f.Number == number {
			all = append(all, f)
		}
	}
	return all
}

// Uints returns a repeated varint field, packed or not, up to any bad byte.
func (fs Fields) Uints(number FieldNumber) (values []uint64) {
	for _, f := range fs.All(number) {
		if f.Bytes == nil {
			values = append(values, f.Uint)
		}
		for v, n := protowire.ConsumeVarint(f.Bytes); n > 0; v, n = protowire.ConsumeVarint(f.Bytes) {
			values, f.Bytes = append(values, v), f.Bytes[n:]
		}
	}
	return values
}

// The alternatives of a ScalarValue message.
const (
	ScalarNull FieldNumber = iota + 1
	ScalarBool
	ScalarInt
	ScalarUint
	ScalarFloat32
	ScalarFloat64
	ScalarString
	ScalarBytes
	ScalarList
	ScalarFloat16
)

// PType is a primitive type.
type PType int

// The primitive types.
const (
	U8 PType = iota
	U16
	U32
	U64
	I8
	I16
	I32
	I64
	F16
	F32
	F64
)

// Size is the size of a value in bytes.
func (t PType) Size() int {
	if t >= F16 {
		return 2 << (t - F16)
	}
	return 1 << (t & 3)
}

// Scalar returns the ScalarValue of an integer, or of a float's bits.
func (t PType) Scalar(v int64) Message {
	switch {
	case t <= U64:
		return Message{}.AddUint(ScalarUint, uint64(v))
	case t <= I64:
		return Message{}.AddUint(ScalarInt, protowire.EncodeZigZag(v))
	case t == F16:
		return Message{}.AddUint(ScalarFloat16, uint64(uint16(v)))
	case t == F32:
		return protowire.AppendFixed32(protowire.AppendTag(nil, ScalarFloat32, protowire.Fixed32Type), uint32(v))
	}
	return protowire.AppendFixed64(protowire.AppendTag(nil, ScalarFloat64, protowire.Fixed64Type), uint64(v))
}

// Bits returns the integer, or the float's bits, of a ScalarValue's field.
func (f Field) Bits() int64 {
	if f.Number == ScalarInt {
		return protowire.DecodeZigZag(f.Uint)
	}
	return int64(f.Uint)
}
