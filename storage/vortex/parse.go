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

// patches returns the rows and values of the patches that start at child i,
// and the index of the child after them.
func (p *parser) patches(nd node, message []byte, i int, t DType) (rows []uint32, values *array, next int) {
	m := metadata{parseFields(message)}
	require(nd.n > 0, "an empty array has patches")
	rows = p.indexes(nd, i, m.intType(3), m.count(1), m.count(2), nd.n-1)
	for j := 1; j < len(rows); j++ {
		require(rows[j-1] < rows[j], "patches are out of order")
	}
	next = i + 2
	if m.Has(5) {
		next++ // the patches' own index, which a binary search does without
	}
	return rows, p.child(nd, i+1, t, len(rows)), next
}

// patch applies any patches in a field of the metadata, and returns the index
// of the child after them.
func (p *parser) patch(a *array, nd node, field wire.Field, i int, t DType) (next int) {
	if field.Number == 0 {
		return i
	}
	rows, patches, next := p.patches(nd, field.Bytes, i, t)
	a.values = &patched{a.values, rows, plain{p.bytes(patches), a.width}}
	return next
}

func (p *parser) sparse(nd node) *array {
	rows, patches, _ := p.patches(nd, nd.metadata().Get(1).Bytes, 0, nd.typ)
	// Entry 0 is the fill, and the patches follow.
	entries := p.concat(nd.typ, p.constant(parseScalar(nd.buffer(0)), nd.typ, 1), patches)
	if nd.typ.Kind == Struct {
		codes := cast[uint32](p.alloc(nd.n, codeWidth))
		for i, row := range rows {
			codes[row] = uint32(i + 1)
		}
		return p.pick(entries, codes)
	}
	a, width := arrayOf(entries), entries.Width
	a.n, a.values = nd.n, &patched{&constant{entries.Data[:width]}, rows, plain{entries.Data[width:], width}}
	if entries.Validity != nil {
		if a.validity = p.newBitmap(nd.n); entries.Valid(0) {
			bitmap.Copy(a.validity, 0, nil, 0, nd.n)
		}
		for i, row := range rows {
			bitmap.Put(a.validity, int(row), entries.Valid(i+1))
		}
	}
	return a
}

func (p *parser) pick(entries *Vector, codes []uint32) *array {
	p.chargeCopy(entries, len(codes))
	return arrayOf(new(entries.pick(codes)))
}

// minRunLength is the mean length below which runs are slower than unpacking.
const minRunLength = 64

func (p *parser) runEnd(nd node) *array {
	m := nd.metadata()
	ends := p.offsets(nd, 0, m.intType(1), m.count(2), math.MaxInt32)
	for i, end := range ends {
		ends[i] = uint32(min(max(int(end)-m.count(3), 0), nd.n))
	}
	require(nd.n == 0 || len(ends) > 0 && int(ends[len(ends)-1]) == nd.n, "runs do not cover their array")
	entries := p.vector(p.child(nd, 1, nd.typ, len(ends)))
	if nd.n < len(ends)*minRunLength || nd.typ.Kind == Struct {
		return p.compact(p.pick(entries, p.runIndexes(ends, nd.n)), nd.typ)
	}
	a := arrayOf(entries)
	a.n, a.values = nd.n, &runs{ends, plain{entries.Data, entries.Width}}
	if entries.Validity != nil {
		a.validity = bitmap.Gather(entries.Validity, p.runIndexes(ends, nd.n))
	}
	return a
}

// runIndexes returns the run of each row, without a branch per run.
func (p *parser) runIndexes(ends []uint32, n int) []uint32 {
	indexes := cast[uint32](p.alloc(n+1, codeWidth))
	for _, end := range ends {
		indexes[end]++
	}
	run := uint32(0)
	for i, ended := range indexes {
		run += ended
		indexes[i] = run
	}
	return indexes[:n]
}

// maxExpandedBits is the widest that a dictionary of integers is repacked to,
// which makes reading it one step instead of two.
const maxExpandedBits = 16

// lookup makes an array of type t from codes and the entries that they index.
func (p *parser) lookup(codes *array, codeType DType, entries *Vector, t DType) *array {
	if entries.Len == 0 {
		require(bitmap.Count(codes.validity, 0, codes.n) == 0, "a dictionary is empty")
		return p.constant(wire.Field{Number: wire.ScalarNull}, t, codes.n)
	}
	codes, indexes := p.checkCodes(codes, codeType, entries.Len)
	validity := bitmap.And(codes.validity, bitmap.Gather(entries.Validity, indexes), codes.n)
	var ints []int64
	if t.isOrdinal() && entries.Width <= 8 {
		ints = p.ints(arrayOf(entries), t)
	}
	var a *array
	switch _, repeats := codes.values.(*runs); {
	case t.Kind.isString():
		a = codes
		if a.dict = entries; entries.Validity != nil {
			a.dict = new(*entries)
			a.dict.Validity = nil
		}
	case t.Kind == Struct, ints != nil && !repeats && uint64(slices.Max(ints)-slices.Min(ints)) < 1<<maxExpandedBits:
		a = p.compact(p.pick(entries, indexes), t)
	default:
		if !slices.IsSorted(ints) {
			ints = nil
		}
		a = arrayOf(entries)
		a.n, a.values = codes.n, &dictionary{codes.values, plain{entries.Data, entries.Width}, ints}
	}
	a.validity = bitmap.Slice(validity, 0, a.n)
	return a
}

// checkCodes returns codes of codeWidth bytes that are all below limit, even
// under nulls, both as an array and decoded.
func (p *parser) checkCodes(codes *array, t DType, limit int) (*array, []uint32) {
	if t.Width() <= codeWidth {
		wide := p.widen(codes, t, codeWidth)
		if indexes := cast[uint32](p.bytes(wide)); len(indexes) == 0 || uint64(slices.Max(indexes)) < uint64(limit) {
			return wide, indexes
		}
	}
	ints := p.ints(codes, t)
	for i, code := range ints {
		if uint64(code) >= uint64(limit) {
			require(codes.validity != nil && !bitmap.Get(codes.validity, i), "a dictionary code is out of range")
			ints[i] = 0
		}
	}
	clean := p.repack(ints, codeWidth, codes.validity)
	return clean, cast[uint32](p.bytes(clean))
}
