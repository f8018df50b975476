package wire

import (
	"errors"
	"math/bits"
	"slices"

	flatbuffers "github.com/google/flatbuffers/go"
)

// The ids of the array encodings.
const (
	ALP              = "vortex.alp"
	ALPRD            = "vortex.alprd"
	BitPacked        = "fastlanes.bitpacked"
	Bool             = "vortex.bool"
	ByteBool         = "vortex.bytebool"
	Chunked          = "vortex.chunked"
	Constant         = "vortex.constant"
	DateTimeParts    = "vortex.datetimeparts"
	Decimal          = "vortex.decimal"
	DecimalByteParts = "vortex.decimal_byte_parts"
	Dict             = "vortex.dict"
	Extension        = "vortex.ext"
	FixedSizeList    = "vortex.fixed_size_list"
	FoR              = "fastlanes.for"
	FSST             = "vortex.fsst"
	List             = "vortex.list"
	ListView         = "vortex.listview"
	Map              = "vortex.map"
	Masked           = "vortex.masked"
	Null             = "vortex.null"
	OnPair           = "vortex.onpair"
	Primitive        = "vortex.primitive"
	RLE              = "fastlanes.rle"
	RunEnd           = "vortex.runend"
	Sequence         = "vortex.sequence"
	Sparse           = "vortex.sparse"
	Struct           = "vortex.struct"
	VarBin           = "vortex.varbin"
	VarBinView       = "vortex.varbinview"
	ZigZag           = "vortex.zigzag"
	Zstd             = "vortex.zstd"
)

// WrittenEncodings numbers the encodings that Marshal accepts. Every file lists
// them all, so that a segment's bytes do not depend on its file.
var WrittenEncodings = []string{
	Primitive, Constant, BitPacked, FoR, Dict, RunEnd, Sequence, Sparse, Masked, Bool, Null,
	Decimal, DecimalByteParts, Extension, DateTimeParts, ALP, VarBin, FSST, OnPair, Zstd,
	Struct, List, FixedSizeList,
}

// Node is an encoded array. Its type and length come from its parent.
type Node struct {
	Encoding string
	Metadata Message
	Buffers  []Buffer
	Children []*Node
}

// Buffer is bytes that must start at a multiple of Align, a power of two.
type Buffer struct {
	Data  []byte
	Align int
}

const (
	// nodeOverhead is about what a node adds to its segment's FlatBuffer.
	nodeOverhead   = 48
	descriptorSize = 8
	minAlign       = 8
)

// Size estimates the size of the marshalled tree in bytes.
func (n *Node) Size() int {
	size := nodeOverhead + len(n.Metadata)
	for _, b := range n.Buffers {
		size += len(b.Data)
	}
	for _, c := range n.Children {
		size += c.Size()
	}
	return size
}

// Padding is the distance from offset up to a multiple of align.
func Padding(offset int64, align int) int { return int(-offset & int64(align-1)) }

// Marshal returns the tree as a segment.
func (n *Node) Marshal() Buffer {
	segment := Buffer{Data: make([]byte, 0, n.Size()+n.Size()/64+256), Align: minAlign}
	pad := func(align int) int {
		padding := Padding(int64(len(segment.Data)), align)
		segment.Data = append(segment.Data, make([]byte, padding)...)
		return padding
	}
	var descriptors []byte
	var add func(*flatbuffers.Builder, *Node) Ref
	add = func(b *flatbuffers.Builder, n *Node) Ref {
		var indexes []byte
		for _, buffer := range n.Buffers {
			indexes = le.AppendUint16(indexes, uint16(len(descriptors)/descriptorSize))
			descriptors = le.AppendUint16(descriptors, uint16(pad(buffer.Align)))
			descriptors = append(descriptors, exponent(buffer.Align), 0)
			descriptors = le.AppendUint32(descriptors, uint32(len(buffer.Data)))
			segment = Buffer{append(segment.Data, buffer.Data...), max(segment.Align, buffer.Align)}
		}
		children := RefVector(b, n.Children, func(c *Node) Ref { return add(b, c) })
		metadata, buffers := b.CreateByteVector(n.Metadata), rawVector(b, indexes, 2, 2)
		b.StartObject(4)
		b.PrependUOffsetTSlot(1, metadata, 0)
		b.PrependUOffsetTSlot(2, children, 0)
		b.PrependUOffsetTSlot(3, buffers, 0)
		b.PrependUint16Slot(0, uint16(slices.Index(WrittenEncodings, n.Encoding)), 0)
		return b.EndObject()
	}
	tree := Build(func(b *flatbuffers.Builder) Ref {
		root := add(b, n)
		buffers := rawVector(b, descriptors, descriptorSize, 4)
		b.StartObject(2)
		b.PrependUOffsetTSlot(0, root, 0)
		b.PrependUOffsetTSlot(1, buffers, 0)
		return b.EndObject()
	})
	pad(minAlign)
	segment.Data = le.AppendUint32(append(segment.Data, tree...), uint32(len(tree)))
	return segment
}

func exponent(align int) byte { return byte(bits.TrailingZeros(uint(align))) }

var errArray = errors.New("malformed array framing")

// UnmarshalNode parses a segment. Its nodes index encodings, and point into it.
func UnmarshalNode(segment []byte, encodings []string) (*Node, error) {
	end := len(segment) - 4
	if end < 0 || uint64(le.Uint32(segment[end:])) > uint64(end) {
		return nil, errArray
	}
	start := end - int(le.Uint32(segment[end:]))
	array, rest := Root(segment[start:end]), segment[:start]
	var buffers []Buffer
	for d := range slices.Chunk(array.Vector(1, descriptorSize), descriptorSize) {
		padding, size := uint64(le.Uint16(d)), uint64(le.Uint32(d[4:]))
		if d[3] != 0 || padding+size > uint64(len(rest)) {
			return nil, errArray
		}
		buffers = append(buffers, Buffer{Data: rest[padding:][:size:size]})
		rest = rest[padding+size:]
	}
	var parse func(Table) *Node
	parse = func(t Table) *Node {
		n := &Node{Encoding: lookup(t, encodings, t.Uint(0, 2)), Metadata: t.Vector(1, 1)}
		for index := range slices.Chunk(t.Vector(3, 2), 2) {
			n.Buffers = append(n.Buffers, lookup(t, buffers, uint64(le.Uint16(index))))
		}
		for _, child := range t.Tables(2) {
			n.Children = append(n.Children, parse(child))
		}
		return n
	}
	root := parse(array.Table(0))
	return root, array.Err()
}

// lookup returns the item that a field of t refers to.
func lookup[T any](t Table, items []T, index uint64) (item T) {
	if !t.Exists() || index >= uint64(len(items)) {
		t.doc.err = errMalformed
		return item
	}
	return items[index]
}
