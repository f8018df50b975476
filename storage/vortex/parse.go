package vortex

import (
	"math"
	"slices"

	"pimento/storage/vortex/internal/bitmap"
	"pimento/storage/vortex/internal/wire"
)

const (
	// Parsing a segment may allocate baseBudget bytes, and budgetPerByte more
	// for each of its own. A real chunk decodes to a few megabytes.
	baseBudget    = 256 << 20
	budgetPerByte = 256
	// maxArrayRows bounds every count in a segment.
	maxArrayRows = math.MaxInt32 / maxWidth
)

// parser turns a segment's nodes into arrays. It reports errors as failures.
type parser struct {
	budget  int64
	scratch scratch
}

func newParser(segmentSize int) *parser {
	return &parser{budget: min(baseBudget+budgetPerByte*int64(segmentSize), math.MaxInt)}
}

// charge accounts for n items of size bytes, before they are allocated.
func (p *parser) charge(n, size int) {
	p.budget -= int64(n) * int64(size)
	require(p.budget >= 0, "a segment expands beyond reason")
}

func (p *parser) alloc(n, size int) []byte {
	p.charge(n, size)
	return alloc(n * size)
}

// node is a wire node, with the type and length that its parent gives it.
type node struct {
	*wire.Node
	typ DType
	n   int
}

func parseFields(message []byte) wire.Fields {
	fields, err := wire.Parse(message)
	must(err)
	return fields
}

// metadata is a node's decoded protobuf.
type metadata struct{ wire.Fields }

func (nd node) metadata() metadata { return metadata{parseFields(nd.Metadata)} }

func (m metadata) count(number wire.FieldNumber) int {
	v := m.Get(number).Uint
	require(v <= maxArrayRows, "a count is too large")
	return int(v)
}

func (m metadata) intType(number wire.FieldNumber) DType {
	require(m.Get(number).Uint <= uint64(Int64), "an integer type is expected")
	return DType{Kind: Kind(m.Get(number).Uint)}
}

// expect checks that the node's encoding suits its type.
func (nd node) expect(ok bool) {
	if !ok {
		panic(failure{corrupt("encoding %s cannot hold type %s", nd.Encoding, nd.typ)})
	}
}

func (nd node) buffer(i int) []byte {
	require(i >= 0 && i < len(nd.Buffers), "a buffer is missing")
	return nd.Buffers[i].Data
}

// sized returns a buffer that must hold exactly n values, and aligns it.
func (p *parser) sized(buffer []byte, n, width int) []byte {
	require(int64(len(buffer)) == int64(n)*int64(width), "a buffer has the wrong size")
	if address(buffer)%uintptr(min(width, 8)) == 0 {
		return buffer
	}
	aligned := p.alloc(n, width)
	copy(aligned, buffer)
	return aligned
}

func (p *parser) child(nd node, i int, t DType, n int) *array {
	require(i < len(nd.Children), "a child array is missing")
	return p.array(node{nd.Children[i], t, n})
}

func (p *parser) array(nd node) *array {
	require(nd.n <= maxArrayRows, "an array is too long")
	p.charge(1, objectSize)
	a := p.dispatch(nd)
	if a.validity != nil && bitmap.Count(a.validity, 0, a.n) == a.n {
		a.validity = nil
	}
	return a
}

func (p *parser) dispatch(nd node) *array {
	switch nd.Encoding {
	case wire.Null:
		return p.constant(wire.Field{Number: wire.ScalarNull}, nd.typ, nd.n)
	case wire.Constant:
		if len(nd.Buffers) == 0 {
			return p.constant(parseScalar(nd.Metadata), nd.typ, nd.n)
		}
		return p.constant(parseScalar(nd.buffer(0)), nd.typ, nd.n)
	case wire.Masked:
		return p.withValidity(p.child(nd, 0, nd.typ, nd.n), nd, 1)
	case wire.Chunked:
		return p.chunked(nd)
	case wire.Dict:
		m := nd.metadata()
		return p.lookup(p.child(nd, 0, m.intType(2), nd.n), m.intType(2), p.vector(p.child(nd, 1, nd.typ, m.count(1))), nd.typ)
	case wire.RunEnd:
		return p.runEnd(nd)
	case wire.Sparse:
		return p.sparse(nd)
	case wire.Bool, wire.ByteBool:
		return p.bools(nd)
	case wire.Primitive:
		nd.expect(nd.typ.Kind <= Float64)
		return p.withValidity(p.plain(nd, nd.typ.Width()), nd, 0)
	case wire.BitPacked:
		return p.bitPacked(nd)
	case wire.FoR:
		return p.frameOfReference(nd)
	case wire.Sequence:
		return p.sequence(nd)
	case wire.ZigZag:
		return p.zigZag(nd)
	case wire.RLE:
		return p.rle(nd)
	case wire.ALP:
		return p.alp(nd)
	case wire.ALPRD:
		return p.alpRD(nd)
	case wire.Decimal, wire.DecimalByteParts:
		return p.decimal(nd)
	case wire.DateTimeParts:
		return p.dateTimeParts(nd)
	case wire.VarBin:
		return p.varBin(nd)
	case wire.VarBinView:
		return p.varBinView(nd)
	case wire.FSST:
		return p.fsst(nd)
	case wire.OnPair:
		return p.onPair(nd)
	case wire.Zstd:
		return p.zstd(nd)
	case wire.Extension, wire.Map:
		return p.fromStorage(p.child(nd, 0, nd.typ.storage(), nd.n), nd.typ)
	case wire.Struct:
		return p.structure(nd)
	case wire.List, wire.ListView:
		return p.list(nd)
	case wire.FixedSizeList:
		return p.fixedSizeList(nd)
	}
	panic(failure{unsupported("encoding %q", nd.Encoding)})
}

func (p *parser) plain(nd node, width int) *array {
	return &array{n: nd.n, width: width, values: &plain{p.sized(nd.buffer(0), nd.n, width), width}}
}

// withValidity applies the optional last child of a node that has others before it.
func (p *parser) withValidity(a *array, nd node, others int) *array {
	require(len(nd.Children) <= others+1, "an array has too many children")
	if len(nd.Children) > others {
		a.validity = bitmap.And(a.validity, p.bitmap(p.child(nd, others, DType{Kind: Bool}, nd.n)), nd.n)
	}
	return a
}

func (p *parser) newBitmap(n int) []uint64 { return cast[uint64](p.alloc(bitmap.Words(n), 8)) }

// bitmap packs an array of booleans.
func (p *parser) bitmap(bools *array) []uint64 {
	bits := p.newBitmap(bools.n)
	bitmap.FromBytes(bits, p.bytes(bools))
	return bits
}

// bytes returns all of an array's values.
func (p *parser) bytes(a *array) []byte {
	if flat, ok := a.values.(*plain); ok {
		return flat.data
	}
	out := p.alloc(a.n, a.width)
	for start := 0; start < a.n; start += ZoneRows { // in pieces, to keep temporaries small
		a.values.decode(start, out[start*a.width:min(start+ZoneRows, a.n)*a.width], &p.scratch)
	}
	return out
}

// vector returns all of an array's rows, Flat throughout and immutable.
func (p *parser) vector(a *array) *Vector {
	v := &Vector{Len: a.n, Validity: a.validity, Width: a.width, Buffers: a.buffers, StableBuffers: true, Children: a.elements}
	switch {
	case a.text != nil:
		p.charge(a.n, a.width)
		p.charge(1, a.text.size(selection{n: a.n}))
		a.text.read(selection{n: a.n}, v)
	case a.values == nil:
		for _, field := range a.fields {
			v.Children = append(v.Children, *p.vector(field))
		}
	case a.dict != nil:
		v.Width, v.Buffers, v.Data = a.dict.Width, a.dict.Buffers, p.alloc(a.n, a.dict.Width)
		gather(v.Data, a.dict.Data, v.Width, 0, cast[uint32](p.bytes(a)))
	default:
		v.Data = p.bytes(a)
	}
	v.StableBuffers, v.own = true, nil
	return v
}

// concat joins arrays of type t.
func (p *parser) concat(t DType, parts ...*array) *Vector {
	b := newBuilder(t, true)
	for _, part := range parts {
		v := p.vector(part)
		p.chargeCopy(v, v.Len)
		b.add(v, 0, v.Len)
	}
	return new(b.vector())
}

// chargeCopy accounts for copying n of the rows of v, with any list's elements.
func (p *parser) chargeCopy(v *Vector, n int) {
	p.charge(n, 2*v.Width+1)
	p.charge(1+len(v.Buffers), objectSize)
	for i := range v.Children {
		p.chargeCopy(&v.Children[i], max(n, v.Children[i].Len))
	}
}

func (p *parser) chunked(nd node) *array {
	require(len(nd.Children) > 0, "a chunked array has no offsets")
	offsets := p.offsets(nd, 0, DType{Kind: Uint64}, len(nd.Children), nd.n)
	require(offsets[0] == 0 && int(offsets[len(offsets)-1]) == nd.n, "chunks do not cover their array")
	var parts []*array
	for i := 1; i < len(offsets); i++ {
		parts = append(parts, p.child(nd, i, nd.typ, int(offsets[i]-offsets[i-1])))
	}
	return arrayOf(p.concat(nd.typ, parts...))
}

// indexes returns a child of n integers, each of which, less offset, must be
// from 0 to limit.
func (p *parser) indexes(nd node, i int, t DType, n, offset, limit int) []uint32 {
	ints := p.ints(p.child(nd, i, t, n), t)
	out := cast[uint32](p.alloc(n, 4))
	for i, v := range ints {
		require(uint64(v-int64(offset)) <= min(uint64(limit), math.MaxUint32), "an index is out of range")
		out[i] = uint32(v - int64(offset))
	}
	return out
}

// offsets returns a child of n integers that rise from at least 0 to at most limit.
func (p *parser) offsets(nd node, i int, t DType, n, limit int) []uint32 {
	offsets := p.indexes(nd, i, t, n, 0, limit)
	require(slices.IsSorted(offsets), "offsets are out of order")
	return offsets
}
