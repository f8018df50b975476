package vortex

import (
	"unsafe"

	"pimento/storage/vortex/internal/bitmap"
)

// Form is how a Vector holds its rows.
type Form uint8

const (
	// Flat vectors hold one value per row in Data.
	Flat Form = iota
	// Constant vectors hold one value, and at most one validity bit, for all
	// rows. The reader gives no constant structs or lists.
	Constant
	// Dictionary vectors hold one index into Dict per row in Codes. The
	// reader gives them only for Utf8 and Binary; the writer takes any.
	Dictionary
)

// Vector is a run of one column's rows in Arrow's layout. It does not know
// its type; [Kind] lists the Go type of each kind's values.
//
// The reader fills a caller's Vector, whose zero value is ready for use, and
// keeps its memory for the next read. The slices that it sets are read-only,
// since they may point into a cached segment, and they last until the next
// read into the same Vector or a copy of it. To keep a result, read into a
// new Vector next time.
type Vector struct {
	Form Form
	// Len is the number of rows.
	Len int
	// Validity has a set bit, lowest first, for each row that is not null. Nil
	// means that no row is null. A null row's value is arbitrary, but the
	// reader's views, spans and codes are always safe to follow.
	Validity []uint64

	// Width is the size of one value in Data. It follows from the type, except
	// that each Decimal vector chooses 8 or 16 (the reader, also 32). The
	// reader chooses 8 for chunks whose values are stored in 8 bytes or less,
	// which the writer does whenever they fit.
	Width int
	// Data holds the values, aligned for their Go type.
	Data []byte
	// Buffers hold the bytes of views that are not inline.
	Buffers [][]byte
	// StableBuffers is set by the reader when Buffers are immutable, so that
	// views copied out of the vector outlive the next read.
	StableBuffers bool

	// Codes index Dict, in a Dictionary vector.
	Codes []uint32
	// Dict is a Flat vector. The reader's is immutable, is not empty, has no
	// nulls, and is the same pointer for every read of a cached chunk.
	Dict *Vector

	// Children are a Struct's fields, each of Len rows, or a list's elements.
	Children []Vector

	own *scratch
}

// Int128 is a two's complement 128-bit integer.
type Int128 struct {
	Lo uint64
	Hi int64
}

// Span is one list: the rows from Offset of the elements' vector.
type Span struct {
	Offset, Len uint32
}

// View is Arrow's 16-byte string view. A string of up to 12 bytes is inline:
// it starts at Prefix and is padded with zeros. A longer one is at Offset in
// the vector's buffer number Buffer, and Prefix repeats its first four bytes.
type View struct {
	Len, Prefix, Buffer, Offset uint32
}

const maxInline = 12

// Bytes returns the string without a copy.
func (v *View) Bytes(buffers [][]byte) []byte {
	if v.Len <= maxInline {
		return (*[maxInline]byte)(unsafe.Pointer(&v.Prefix))[:v.Len]
	}
	return buffers[v.Buffer][v.Offset:][:v.Len]
}

// NewVector returns a Flat vector over values, without a copy. T is any type
// with the layout of the column's values. For views, also set Buffers.
func NewVector[T any](values []T, validity []uint64) Vector {
	var zero T
	return Vector{Len: len(values), Validity: validity, Width: int(unsafe.Sizeof(zero)), Data: cast[byte](values)}
}

// NewStrings returns a Flat Utf8 or Binary vector with a copy of values.
func NewStrings[S string | []byte](values []S, validity []uint64) Vector {
	views := make([]View, len(values))
	var heap []byte
	for i, s := range values {
		views[i] = makeView([]byte(s), 0, len(heap))
		if len(s) > maxInline {
			heap = append(heap, s...)
		}
	}
	v := NewVector(views, validity)
	v.Buffers = [][]byte{heap}
	return v
}

// Values returns v.Data as a slice of T, without a copy. T is any
// pointer-free type of v.Width bytes.
func Values[T any](v *Vector) []T { return cast[T](v.Data) }

// Valid reports whether a row is not null.
func (v *Vector) Valid(row int) bool {
	if v.Form == Constant {
		row = 0
	}
	return v.Validity == nil || bitmap.Get(v.Validity, row)
}

// Bytes returns a row of a Utf8 or Binary vector of any form, without a copy.
func (v *Vector) Bytes(row int) []byte {
	v, row = v.locate(row)
	return Values[View](v)[row].Bytes(v.Buffers)
}

// locate finds the vector and index whose Data holds a row's value.
func (v *Vector) locate(row int) (*Vector, int) {
	switch v.Form {
	case Constant:
		return v, 0
	case Dictionary:
		return v.Dict, int(v.Codes[row])
	}
	return v, row
}

// makeView returns the view of s, which lies at offset in a buffer.
func makeView(s []byte, buffer, offset int) View {
	v := View{Len: uint32(len(s))}
	if len(s) <= maxInline {
		copy(v.Bytes(nil), s)
		return v
	}
	v.Prefix = uint32(s[0]) | uint32(s[1])<<8 | uint32(s[2])<<16 | uint32(s[3])<<24
	v.Buffer, v.Offset = uint32(buffer), uint32(offset)
	return v
}

// Flatten turns a Constant or Dictionary vector into a Flat one.
func (v *Vector) Flatten() {
	if v.Form == Flat {
		return
	}
	s, source, codes := v.scratch(), v, []uint32(nil)
	if v.Form == Dictionary {
		source, codes = v.Dict, v.safeCodes()
		if source.Form != Flat {
			source = new(source.flattened())
		}
	}
	flat := Vector{
		Len: v.Len, Width: source.Width, Data: reuse(&s.flat, v.Len*source.Width), Buffers: source.Buffers,
		StableBuffers: source.StableBuffers, Children: source.Children, own: s,
	}
	switch {
	case v.Form == Constant && !v.Valid(0):
		flat.Validity = make([]uint64, bitmap.Words(v.Len))
	case v.Form == Dictionary:
		flat.Validity = bitmap.And(v.Validity, bitmap.Gather(source.Validity, codes), v.Len)
	}
	switch {
	case source.Width == 0: // a struct, whose fields repeat as it does
		flat.Children = make([]Vector, len(source.Children))
		if codes == nil {
			codes = make([]uint32, v.Len)
		}
		for i := range flat.Children {
			flat.Children[i] = source.Children[i].pick(codes)
		}
	case len(source.Data) == 0: // all rows are null
		clear(flat.Data)
	case v.Form == Constant:
		fill(flat.Data, source.Data[:source.Width])
	default:
		gather(flat.Data, source.Data, source.Width, 0, codes)
	}
	*v = flat
}

// flattened returns v as a Flat vector, and leaves v and its memory alone.
func (v *Vector) flattened() Vector {
	if v.Form == Flat {
		return *v
	}
	flat := *v
	flat.own = nil
	flat.Flatten()
	return flat
}

// pick returns a new Flat vector of the given rows, which may be in any order.
func (v *Vector) pick(rows []uint32) Vector {
	picked := Vector{Form: Dictionary, Len: len(rows), Codes: rows, Dict: v}
	picked.Flatten()
	return picked
}

// safeCodes returns a Dictionary's codes, with zeros for null rows.
func (v *Vector) safeCodes() []uint32 {
	if v.Validity == nil {
		return v.Codes[:v.Len]
	}
	codes := make([]uint32, v.Len)
	for i := range codes {
		if bitmap.Get(v.Validity, i) {
			codes[i] = v.Codes[i]
		}
	}
	return codes
}

func (v *Vector) scratch() *scratch {
	if v.own == nil {
		v.own = new(scratch)
	}
	return v.own
}
