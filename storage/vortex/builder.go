package vortex

import (
	"math"
	"slices"

	"pimento/storage/vortex/internal/bitmap"
)

// maxHeap is the size at which a builder starts another string buffer.
const maxHeap = 1 << 26

// builder concatenates vectors into a Flat one.
type builder struct {
	typ DType
	// share lets the result point into stable string buffers.
	share bool

	n, width int
	data     []uint64
	validity []uint64
	buffers  [][]byte
	heap     int // one more than the index of the buffer that takes copies
	copied   int // string bytes
	children []*builder
}

func newBuilder(t DType, share bool) *builder {
	b := &builder{typ: t, share: share, width: t.Width()}
	if t.Kind.isList() {
		b.children = []*builder{newBuilder(*t.Elem, share)}
	}
	for _, f := range t.Fields {
		b.children = append(b.children, newBuilder(f.Type, share))
	}
	return b
}

// add appends the n rows of v from start.
func (b *builder) add(v *Vector, start, n int) {
	if n == 0 {
		return
	}
	part := v.slice(b.typ, start, n)
	part = part.flattened()
	b.validity = grow(b.validity, bitmap.Words(b.n+n))
	bitmap.Copy(b.validity, b.n, part.Validity, 0, n)

	if b.typ.Kind == Decimal && part.Width > b.width {
		b.data = cast[uint64](resizeInts(b.bytes(), b.width, part.Width))
		b.width = part.Width
	} else if b.typ.Kind == Decimal && part.Width < b.width {
		part.Data = resizeInts(part.Data, part.Width, b.width)
	}
	b.n += n
	b.data = grow(b.data, (b.n*b.width+7)/8)
	added := b.bytes()[(b.n-n)*b.width:]
	copy(added, part.Data)

	switch {
	case b.typ.Kind.isString():
		b.adoptViews(cast[View](added), &part)
	case b.typ.Kind.isList():
		b.adoptSpans(cast[Span](added), &part)
	case b.typ.Kind == Struct:
		for i, child := range b.children {
			child.add(&part.Children[i], 0, n)
		}
	}
}

func grow(words []uint64, n int) []uint64 { return slices.Grow(words, n-len(words))[:n] }

func (b *builder) bytes() []byte { return cast[byte](b.data)[:b.n*b.width] }

// adoptViews points views that came from v at the builder's buffers.
func (b *builder) adoptViews(views []View, v *Vector) {
	first, shared := len(b.buffers), b.share && v.StableBuffers
	if shared {
		b.buffers = append(b.buffers, v.Buffers...)
	}
	for i := range views {
		switch view := &views[i]; {
		case !v.Valid(i):
			*view = View{}
		case view.Len <= maxInline:
		case shared:
			view.Buffer += uint32(first)
		default:
			if b.heap == 0 || len(b.buffers[b.heap-1]) >= maxHeap {
				b.buffers = append(b.buffers, nil)
				b.heap = len(b.buffers)
			}
			s, heap := view.Bytes(v.Buffers), &b.buffers[b.heap-1]
			view.Buffer, view.Offset = uint32(b.heap-1), uint32(len(*heap))
			*heap = append(*heap, s...)
			b.copied += len(s)
		}
	}
}

// adoptSpans copies the stretch of v's elements that spans cover.
func (b *builder) adoptSpans(spans []Span, v *Vector) {
	lo, hi := uint32(math.MaxUint32), uint32(0)
	for i, s := range spans {
		if !v.Valid(i) || s.Len == 0 {
			spans[i] = Span{}
		} else {
			lo, hi = min(lo, s.Offset), max(hi, s.Offset+s.Len)
		}
	}
	if hi == 0 {
		return
	}
	elements := b.children[0]
	for i := range spans {
		if spans[i].Len > 0 {
			spans[i].Offset += uint32(elements.n) - lo
		}
	}
	elements.add(&v.Children[0], int(lo), int(hi-lo))
}

// size is the memory that the rows take, in bytes.
func (b *builder) size() int {
	size := b.n*b.width + b.copied
	for _, child := range b.children {
		size += child.size()
	}
	return size
}

// vector returns the rows so far.
func (b *builder) vector() Vector {
	v := Vector{
		Len: b.n, Validity: bitmap.Slice(b.validity, 0, b.n), Width: b.width, Data: b.bytes(),
		Buffers: b.buffers, StableBuffers: true,
	}
	for _, child := range b.children {
		v.Children = append(v.Children, child.vector())
	}
	return v
}

// slice returns the n rows from start of v, a vector of type t.
func (v *Vector) slice(t DType, start, n int) Vector {
	part := *v
	part.Len, part.own = n, nil
	if v.Form == Constant {
		return part
	}
	part.Validity = bitmap.Slice(v.Validity, start, n)
	switch {
	case v.Form == Dictionary:
		part.Codes = v.Codes[start:][:n]
	case t.Kind == Struct:
		part.Width, part.Children = 0, make([]Vector, len(t.Fields))
		for i, f := range t.Fields {
			part.Children[i] = v.Children[i].slice(f.Type, start, n)
		}
	default:
		part.Data = v.Data[start*v.Width:][:n*v.Width]
	}
	return part
}
