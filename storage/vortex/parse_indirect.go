package vortex

import (
	"math"
	"slices"

	"pimento/storage/vortex/internal/bitmap"
	"pimento/storage/vortex/internal/wire"
)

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
