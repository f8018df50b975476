package json

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"iter"

	"pimento/sql/decimal"
)

// Value is a jsonb document. Nil stands for no value.
type Value []byte

// Kind is a JSON type. Kinds are in the order in which their values sort.
type Kind uint8

// The kinds.
const (
	Null Kind = iota
	String
	Number
	Bool
	Array
	Object
)

func (k Kind) String() string {
	return [...]string{"null", "string", "number", "boolean", "array", "object"}[k]
}

// IsScalar reports whether k is neither Array nor Object.
func (k Kind) IsScalar() bool { return k < Array }

// The first byte of a Value. A container's also holds the width of its offsets.
const (
	tagNull   = 0x00
	tagFalse  = 0x01
	tagTrue   = 0x02
	tagString = 0x03
	tagNumber = 0x04
	tagArray  = 0x10
	tagObject = 0x20
	widthMask = 0x0F
)

// The values that need no building. They are read-only.
var (
	NullValue   = Value{tagNull}
	False       = Value{tagFalse}
	True        = Value{tagTrue}
	EmptyArray  = Value{tagArray | 1, 0}
	EmptyObject = Value{tagObject | 1, 0}
)

// BoolValue returns True or False.
func BoolValue(b bool) Value {
	if b {
		return True
	}
	return False
}

// StringValue returns text as a string.
func StringValue(text []byte) Value { return append(Value{tagString}, text...) }

// NumberValue returns a finite n as a number.
func NumberValue(n decimal.Number) Value { return n.AppendText([]byte{tagNumber}) }

// Kind returns v's type.
func (v Value) Kind() Kind {
	switch tag := v[0]; {
	case tag >= tagObject:
		return Object
	case tag >= tagArray:
		return Array
	default:
		return [...]Kind{tagNull: Null, tagFalse: Bool, tagTrue: Bool, tagString: String, tagNumber: Number}[tag]
	}
}

// IsTrue reports whether v is true.
func (v Value) IsTrue() bool { return v[0] == tagTrue }

// Content returns a string's characters or a number's text.
func (v Value) Content() []byte { return v[1:] }

// Number returns a number at arbitrary precision.
func (v Value) Number() decimal.Number {
	if x, scale, ok := decimal.ParsePlain(v.Content()); ok {
		return x.Number(scale)
	}
	n, _ := decimal.Parse(string(v.Content())) // it was checked on its way in
	return n
}

// word returns a container's count, which is word 0, or one of its ends.
func (v Value) word(i int) int {
	switch v[0] & widthMask {
	case 1:
		return int(v[1+i])
	case 2:
		return int(binary.LittleEndian.Uint16(v[1+2*i:]))
	}
	return int(binary.LittleEndian.Uint32(v[1+4*i:]))
}

// Len returns how many elements or members a container has.
func (v Value) Len() int { return v.word(0) }

// part returns one of a container's elements, keys and values.
func (v Value) part(i, parts int) []byte {
	base, start := 1+(1+parts)*int(v[0]&widthMask), 0
	if i > 0 {
		start = v.word(i)
	}
	end := base + v.word(i+1)
	return v[base+start : end : end]
}

// At returns an array's element or an object's value at a position below Len.
func (v Value) At(i int) Value {
	if v[0] >= tagObject {
		return v.part(2*i+1, 2*v.Len())
	}
	return v.part(i, v.Len())
}

// Key returns an object's key at a position below Len.
func (v Value) Key(i int) []byte { return v.part(2*i, 2*v.Len()) }

// Element returns the element of an array at an index, which counts from the
// end if negative. It returns nil if there is none or v is no array.
func (v Value) Element(index int) Value {
	if v.Kind() != Array {
		return nil
	}
	if index < 0 {
		index += v.Len()
	}
	if index < 0 || index >= v.Len() {
		return nil
	}
	return v.At(index)
}

// Field returns the value of a key, or nil if there is none or v is no object.
func (v Value) Field(key []byte) Value {
	if v[0] < tagObject {
		return nil
	}
	parts := 2 * v.Len()
	for low, high := 0, parts/2; low < high; {
		middle := int(uint(low+high) >> 1)
		switch order := compareKeys(v.part(2*middle, parts), key); {
		case order < 0:
			low = middle + 1
		case order > 0:
			high = middle
		default:
			return v.part(2*middle+1, parts)
		}
	}
	return nil
}

// All yields an object's keys and values, or nil keys and an array's elements.
func (v Value) All() iter.Seq2[[]byte, Value] {
	return func(yield func([]byte, Value) bool) {
		for i := range v.Len() {
			var key []byte
			if v[0] >= tagObject {
				key = v.Key(i)
			}
			if !yield(key, v.At(i)) {
				return
			}
		}
	}
}

func compareKeys(a, b []byte) int {
	if len(a) != len(b) {
		return cmp.Compare(len(a), len(b))
	}
	return bytes.Compare(a, b)
}
