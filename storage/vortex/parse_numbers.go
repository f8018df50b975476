package vortex

import (
	"math"
	"math/bits"
	"slices"

	"pimento/storage/vortex/internal/alp"
	"pimento/storage/vortex/internal/bitmap"
	"pimento/storage/vortex/internal/fastlanes"
	"pimento/storage/vortex/internal/wire"
)

func (p *parser) bools(nd node) *array {
	nd.expect(nd.typ.Kind == Bool)
	src, out := nd.buffer(0), p.alloc(nd.n, 1)
	if nd.Encoding == wire.ByteBool {
		for i, b := range p.sized(src, nd.n, 1) {
			out[i] = min(b, 1)
		}
	} else {
		offset := nd.metadata().count(1)
		require((offset+nd.n+7)/8 <= len(src), "a bitmap is too short")
		for i := range out {
			out[i] = src[(offset+i)>>3] >> ((offset + i) & 7) & 1
		}
	}
	return p.withValidity(&array{n: nd.n, width: 1, values: &plain{out, 1}}, nd, 0)
}

// ints returns a copy of the values of an array of type t, as integers.
func (p *parser) ints(a *array, t DType) []int64 {
	if _, shared := a.values.(*plain); a.width == 8 && !shared {
		return cast[int64](p.bytes(a))
	}
	ints := cast[int64](p.alloc(a.n, 8))
	loadInts(ints, p.bytes(a), a.width, t.isSigned())
	return ints
}

func (p *parser) plainInts(ints []int64, width int) plain {
	out := p.alloc(len(ints), width)
	storeInts(out, width, ints)
	return plain{out, width}
}

func constantInt(v int64, width int) *constant { return &constant{cast[byte]([]int64{v})[:width]} }

// repack makes an array of integers of width bytes, as small as bit-packing can.
func (p *parser) repack(ints []int64, width int, validity []uint64) *array {
	a := &array{n: len(ints), width: width, validity: validity}
	least, most := int64(math.MaxInt64), int64(math.MinInt64)
	for i, v := range ints {
		if validity == nil || bitmap.Get(validity, i) {
			least, most = min(least, v), max(most, v)
		}
	}
	if validity != nil { // keep the values under nulls within the others' range
		least, most = min(least, max(most, 0)), max(most, min(least, 0))
		for i, v := range ints {
			ints[i] = min(max(v, least), most)
		}
	}
	format := fastlanes.Format{Word: 1, Bits: bits.Len64(uint64(most - least))}
	for format.Word*8 <= format.Bits {
		format.Word *= 2
	}
	switch {
	case format.Bits == 0:
		a.values = constantInt(least, width)
	case format.Word > width || format.Size(a.n) >= a.n*width:
		a.values = new(p.plainInts(ints, width))
	default:
		a.values = &packed{format: format, data: format.Pack(ints, least), base: least, width: width}
	}
	return a
}

// compact repacks an array that has been expanded, if it holds integers. It may
// overwrite the array's memory.
func (p *parser) compact(a *array, t DType) *array {
	if !t.isOrdinal() || a.width > 8 {
		return a
	}
	if a.width == 8 {
		return p.repack(cast[int64](p.bytes(a)), a.width, a.validity)
	}
	return p.repack(p.ints(a, t), a.width, a.validity)
}

// widen returns integers of type t as ones of width bytes, still encoded.
func (p *parser) widen(a *array, t DType, width int) *array {
	if a.width == width {
		return a
	}
	widenPlain := func(narrow plain) plain { return p.plainInts(p.ints(narrow.array(), t), width) }
	wide := &array{n: a.n, width: width, validity: a.validity}
	switch v := a.values.(type) {
	case *packed:
		wide.values = &packed{v.format, v.data, v.offset, v.base, width}
	case *constant:
		wide.values = &constant{widenPlain(plain{v.value, a.width}).data}
	case *sequence:
		wide.values = &sequence{v.base, v.step, width}
	case *runs:
		wide.values = &runs{v.ends, widenPlain(v.values)}
	case *dictionary:
		wide.values = &dictionary{v.codes, widenPlain(v.entries), v.sorted}
	case *patched:
		inner := p.widen(&array{n: a.n, width: a.width, values: v.inner}, t, width)
		wide.values = &patched{inner.values, v.rows, widenPlain(v.patches)}
	default:
		return p.repack(p.ints(a, t), width, a.validity)
	}
	return wide
}

func (p *plain) array() *array { return &array{n: p.len(), width: p.width, values: p} }

func (p *parser) bitPacked(nd node) *array {
	nd.expect(nd.typ.Kind.isInteger())
	m, width := nd.metadata(), nd.typ.Width()
	format, offset := fastlanes.Format{Word: width, Bits: m.count(1)}, m.count(2)
	require(format.Bits <= 8*width && offset < blockLen, "bit-packing is out of range")
	data := p.sized(nd.buffer(0), format.Size(offset+nd.n)/width, width)
	a := &array{n: nd.n, width: width}
	switch format.Bits {
	case 0:
		a.values = constantInt(0, width)
	case 8 * width: // only reordered, and too wide for the kernels
		ints := cast[int64](p.alloc(nd.n, 8))
		for i := range ints {
			format.Take(ints[i:], data, offset+i, []uint32{0}, 0)
		}
		a.values = new(p.plainInts(ints, width))
	default:
		a.values = &packed{format: format, data: data, offset: offset, width: width}
	}
	return p.withValidity(a, nd, p.patch(a, nd, m.Get(3), 0, nd.typ))
}

// scalarInt returns the integer of a ScalarValue message.
func scalarInt(message []byte) int64 {
	field := parseScalar(message)
	require(field.Number == wire.ScalarInt || field.Number == wire.ScalarUint, "an integer is expected")
	return field.Bits()
}

func (p *parser) frameOfReference(nd node) *array {
	nd.expect(nd.typ.Kind.isInteger())
	a, base := p.child(nd, 0, nd.typ, nd.n), scalarInt(nd.Metadata)
	shifted := func(a *array) *plain {
		ints := p.ints(a, nd.typ)
		for i := range ints {
			ints[i] += base
		}
		return new(p.plainInts(ints, a.width))
	}
	inner := a.values
	exceptions, isPatched := inner.(*patched)
	if isPatched {
		inner = exceptions.inner
	}
	least, most := intRange(nd.typ)
	v, ok := inner.(*packed)
	if !ok || v.base != 0 || base < least || base > most-(1<<v.format.Bits-1) { // the sum may wrap
		a.values = shifted(a)
		return p.compact(a, nd.typ)
	}
	if v.base = base; isPatched {
		exceptions.patches = *shifted(exceptions.patches.array())
	}
	return a
}

func (p *parser) sequence(nd node) *array {
	nd.expect(nd.typ.Kind.isInteger())
	m := nd.metadata()
	q := &sequence{scalarInt(m.Get(1).Bytes), scalarInt(m.Get(2).Bytes), nd.typ.Width()}
	a := &array{n: nd.n, width: q.width, values: q}
	least, most := intRange(nd.typ)
	room, stride := uint64(most-q.base), uint64(q.step)
	if q.step < 0 {
		room, stride = uint64(q.base-least), -stride
	}
	if q.base < least || q.base > most || nd.n > 1 && stride > room/uint64(nd.n-1) { // it wraps
		a.values = &plain{p.bytes(a), a.width}
	}
	return a
}

func (p *parser) zigZag(nd node) *array {
	nd.expect(nd.typ.Kind.isSigned())
	unsigned := DType{Kind: nd.typ.Kind - Int8}
	a := p.child(nd, 0, unsigned, nd.n)
	ints := p.ints(a, unsigned)
	for i, v := range ints {
		ints[i] = int64(uint64(v)>>1) ^ -(v & 1)
	}
	return p.repack(ints, a.width, a.validity)
}

func (p *parser) rle(nd node) *array {
	nd.expect(nd.typ.Kind <= Float64)
	m := nd.metadata()
	entries, offset := p.vector(p.child(nd, 0, nd.typ, m.count(1))), m.count(6)
	local := p.child(nd, 1, m.intType(3), m.count(2))
	blocks := append(p.offsets(nd, 2, m.intType(5), m.count(4), math.MaxInt32), 0)
	require(offset+nd.n <= min(local.n, (len(blocks)-1)*blockLen), "run indexes do not cover their array")
	blocks[len(blocks)-1] = blocks[0] + uint32(entries.Len)

	codes := p.ints(local, m.intType(3))[offset:][:nd.n]
	for i := range codes {
		block := (offset + i) / blockLen
		if blocks[block+1]-blocks[block] <= 1 {
			codes[i] = 0
		}
		codes[i] += int64(blocks[block] - blocks[0])
	}
	indexes := &array{n: nd.n, width: 8, values: &plain{cast[byte](codes), 8}, validity: bitmap.Slice(local.validity, offset, nd.n)}
	a := p.lookup(indexes, DType{Kind: Int64}, entries, nd.typ)
	if _, ok := a.values.(*dictionary); ok {
		return p.compact(a, nd.typ)
	}
	return a
}

// floatInts returns the unsigned type as wide as a node's floats.
func (nd node) floatInts() DType {
	nd.expect(nd.typ.Kind == Float32 || nd.typ.Kind == Float64)
	return DType{Kind: nd.typ.Kind - Float32 + Uint32}
}

func (p *parser) alp(nd node) *array {
	m := nd.metadata()
	a := p.child(nd, 0, DType{Kind: nd.floatInts().Kind + Int8}, nd.n)
	x := alp.Exponents{E: m.count(1), F: m.count(2)}
	require(max(x.E, x.F) <= alp.MaxExponent(a.width), "an exponent is out of range")
	a.values = &scaled{a.values, x, a.width}
	p.patch(a, nd, m.Get(3), 1, nd.typ)
	return a
}

func (p *parser) alpRD(nd node) *array {
	m, rightType := nd.metadata(), nd.floatInts()
	shift, dict, leftType := m.count(1), m.Uints(3), m.intType(4)
	require(shift < 64 && m.count(2) <= len(dict), "a split float's parts are out of range")
	left := p.child(nd, 0, leftType, nd.n)
	ints := p.ints(left, leftType)
	for i, code := range ints {
		if ints[i] = 0; uint64(code) < uint64(m.count(2)) { // others are null or patched
			ints[i] = int64(dict[code])
		}
	}
	if m.Has(5) {
		rows, patches, _ := p.patches(nd, m.Get(5).Bytes, 2, leftType)
		for i, v := range p.ints(patches, leftType) {
			ints[rows[i]] = v
		}
	}
	for i, right := range p.ints(p.child(nd, 1, rightType, nd.n), rightType) {
		ints[i] = ints[i]<<shift | right
	}
	return &array{n: nd.n, width: nd.typ.Width(), validity: left.validity, values: new(p.plainInts(ints, nd.typ.Width()))}
}

func (p *parser) decimal(nd node) *array {
	nd.expect(nd.typ.Kind == Decimal)
	m := nd.metadata()
	if nd.Encoding == wire.DecimalByteParts {
		if m.count(2) != 0 {
			panic(failure{unsupported("encoding %q with several parts", nd.Encoding)})
		}
		return p.widen(p.child(nd, 0, m.intType(1), nd.n), m.intType(1), 8)
	}
	require(m.count(1) <= bits.TrailingZeros(maxWidth), "a decimal is too wide")
	a := p.withValidity(p.plain(nd, 1<<m.count(1)), nd, 0)
	return p.widen(a, nd.typ, max(a.width, 8))
}

const secondsPerDay = 86400

// perSecond is the number of a timestamp's units in a second.
func (u TimeUnit) perSecond() int64 { return [...]int64{1e9, 1e6, 1e3, 1}[u] }

func (p *parser) dateTimeParts(nd node) *array {
	nd.expect(nd.typ.Kind.isExtended() && nd.typ.physical() == Int64)
	m := nd.metadata()
	days := p.child(nd, 0, m.intType(1), nd.n)
	ints := p.ints(days, m.intType(1))
	seconds := p.ints(p.child(nd, 1, m.intType(2), nd.n), m.intType(2))
	for i, rest := range p.ints(p.child(nd, 2, m.intType(3), nd.n), m.intType(3)) {
		ints[i] = (ints[i]*secondsPerDay+seconds[i])*nd.typ.Unit.perSecond() + rest
	}
	return p.repack(ints, 8, days.validity)
}

// constant makes an array of type t that repeats a ScalarValue's field.
func (p *parser) constant(value wire.Field, t DType, n int) *array {
	null := value.Number == wire.ScalarNull
	p.charge(1, objectSize)
	a := &array{n: n, width: t.Width()}
	if null {
		a.validity, a.allNull = p.newBitmap(n), true
	}
	switch k := t.physical(); {
	case k == Struct, k.isList(), k == UUID && !null:
		require(null || value.Number == wire.ScalarList, "a list is expected")
		p.nestedConstant(a, parseFields(value.Bytes).All(1), t)
	case null:
		a.values = &constant{alloc(a.width)}
	case k.isString():
		require(value.Number == wire.ScalarString || value.Number == wire.ScalarBytes, "a string is expected")
		a.buffers, a.values = [][]byte{value.Bytes}, &constant{cast[byte]([]View{makeView(value.Bytes, 0, 0)})}
	case k == Decimal && value.Number == wire.ScalarBytes:
		size := len(value.Bytes)
		require(size >= 1 && size <= maxWidth && size&(size-1) == 0, "a decimal has the wrong size")
		if _, fits := loadInt(value.Bytes, true); !fits {
			a.width = size
		}
		a.values = &constant{resizeInts(value.Bytes, size, a.width)}
	default:
		require(slices.Contains(scalarFields(k), value.Number), "a scalar has the wrong type")
		if k == Bool {
			value.Uint = min(value.Uint, 1)
		}
		a.values = constantInt(value.Bits(), a.width)
	}
	return a
}
