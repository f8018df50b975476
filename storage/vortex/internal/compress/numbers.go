// Package compress chooses a cascade of encodings for a chunk of values, in
// the manner of BtrBlocks.
//
// One pass gathers exact statistics, and a sample estimates the rest. A scheme
// is built only if its estimate is clearly below the best size so far, and its
// children are compressed the same way, with no scheme repeated along a path.
// The choice is deterministic.
//
// Everything here is free of nulls. The caller keeps them in a mask above the
// cascade, and FillNulls gives their slots values that cost nothing.
package compress

import (
	"math"
	"math/bits"
	"slices"
	"unsafe"

	"pimento/storage/vortex/internal/bitmap"
	"pimento/storage/vortex/internal/fastlanes"
	"pimento/storage/vortex/internal/wire"
)

// schemes is a set of the schemes that have children of their own values.
type schemes uint8

const (
	sparseScheme schemes = 1 << iota
	runScheme
	dictScheme
	patchScheme
	allSchemes = sparseScheme | runScheme | dictScheme | patchScheme
)

const (
	sampleSize = 1024
	// childOverhead is about the framing of a scheme's nodes, in bytes.
	childOverhead = 150
)

// worthwhile reports whether a size justifies a scheme that is slower to read.
func worthwhile(size, best int) bool { return size < best-best/8 }

// FillNulls gives each null the value before it, or else the first one.
func FillNulls[T any](values []T, validity []uint64) {
	if validity == nil {
		return
	}
	last := 0
	for last < len(values)-1 && !bitmap.Get(validity, last) {
		last++
	}
	for i := range values {
		if bitmap.Get(validity, i) {
			last = i
		}
		values[i] = values[last]
	}
}

// Numbers compresses integers, or the bits of floats, of type t.
func Numbers(values []int64, t wire.PType) *wire.Node { return profile(values).compress(t, allSchemes) }

// Bytes compresses an array of u8.
func Bytes(data []byte) *wire.Node {
	if compressible(data) {
		return Numbers(convert[int64](data), wire.U8)
	}
	return &wire.Node{Encoding: wire.Primitive, Buffers: []wire.Buffer{{Data: data, Align: 1}}}
}

// Indexes compresses integers that are not negative, as the narrowest type.
func Indexes(values []int64) (*wire.Node, wire.PType) { return indexes(values, allSchemes) }

func indexes(values []int64, allowed schemes) (*wire.Node, wire.PType) {
	p, t := profile(values), wire.U8
	for p.max>>(8*t.Size()) != 0 {
		t++
	}
	return p.compress(t, allowed), t
}

// Signed compresses integers as a narrow signed type. It leaves room above
// them, so that a reader sees that adding the base cannot overflow.
func Signed(values []int64) (*wire.Node, wire.PType) {
	p, t := profile(values), wire.I8
	for ; t < wire.I64; t++ {
		limit := int64(1) << (8*t.Size() - 1)
		if p.min >= -limit && p.max < limit && p.min+1<<p.bits() <= limit && p.bits() < 8*t.Size() {
			break
		}
	}
	return p.compress(t, allSchemes), t
}

// numbers are values with their exact statistics.
type numbers struct {
	values   []int64
	min, max int64
	runs     int
}

func profile(values []int64) numbers {
	if len(values) == 0 {
		return numbers{}
	}
	least, most, last, runs := values[0], values[0], values[0], 1
	for _, v := range values {
		change := uint64(v ^ last)
		least, most, last, runs = min(least, v), max(most, v), v, runs+int((change|-change)>>63)
	}
	return numbers{values, least, most, runs}
}

func (p numbers) bits() int { return bits.Len64(uint64(p.max - p.min)) }

// sample returns values from all over, at uneven steps that suit no period.
func sample[T any](values []T, size int) []T {
	if len(values) <= size {
		return slices.Clone(values)
	}
	out, stride := make([]T, size), len(values)/size
	for i := range out {
		out[i] = values[i*len(values)/size+int(uint32(i)*0x9e3779b9>>16)%stride]
	}
	return out
}

func (p numbers) compress(t wire.PType, allowed schemes) *wire.Node {
	n := len(p.values)
	switch {
	case n == 0:
		return primitive(nil, t)
	case p.runs == 1:
		return Constant(t.Scalar(p.min))
	}
	// Arithmetic schemes need the values' order, which large u64s do not keep.
	ordered := t < wire.F16 && (t >= wire.I8 || p.min >= 0)
	if step, ok := p.step(); ok && ordered && (step > 0 || t >= wire.I8) && p.bits() < 8*t.Size() {
		return &wire.Node{Encoding: wire.Sequence, Metadata: wire.Message{}.AddBytes(1, t.Scalar(p.values[0])).AddBytes(2, t.Scalar(step))}
	}
	sampled := sample(p.values, sampleSize)
	var best *wire.Node
	size, packing := n*t.Size(), packing{}
	if ordered {
		packing = p.planPacking(sampled, t, allowed)
		size = packing.size
	} else if t > wire.F16 {
		if best = floats(p.values, sampled, t, allowed); best != nil {
			size = best.Size()
		}
	}
	valueSize := float64(size) / float64(n)
	try := func(scheme schemes, estimate float64, build func(schemes) *wire.Node) {
		if allowed&scheme == 0 || !worthwhile(int(estimate)+childOverhead, size) {
			return
		}
		if node := build(allowed &^ scheme); node != nil && worthwhile(node.Size(), size) {
			best, size = node, node.Size()
		}
	}
	indexSize := float64(bits.Len(uint(n))) / 8
	try(runScheme, float64(p.runs)*(valueSize+indexSize), func(rest schemes) *wire.Node { return p.runEnd(t, rest) })
	if allowed&(sparseScheme|dictScheme) != 0 {
		distinct, mode, share := frequencies(sampled, n)
		try(sparseScheme, (1-share)*float64(n)*(valueSize+indexSize), func(rest schemes) *wire.Node { return p.sparse(mode, t, rest) })
		codeSize := float64(bits.Len(uint(distinct-1))) / 8
		try(dictScheme, float64(n)*codeSize+float64(distinct)*valueSize, func(rest schemes) *wire.Node { return p.dictionary(t, rest) })
	}
	switch {
	case best != nil:
		return best
	case packing.format.Bits > 0:
		return p.pack(packing, t)
	}
	return primitive(p.values, t)
}

// step returns the difference between consecutive values, if there is only one.
func (p numbers) step() (step int64, ok bool) {
	step = p.values[1] - p.values[0]
	for i, v := range p.values[1:] {
		if v-p.values[i] != step {
			return 0, false
		}
	}
	return step, true
}

// frequencies estimates, from a sample of n values, how many are distinct,
// and the most common one with its share. It sorts the sample.
func frequencies(sampled []int64, n int) (distinct int, mode int64, share float64) {
	slices.Sort(sampled)
	seen, once, twice, longest := 0, 0, 0, 0
	for i, j := 0, 0; i < len(sampled); i = j {
		for j < len(sampled) && sampled[j] == sampled[i] {
			j++
		}
		switch seen++; j - i {
		case 1:
			once++
		case 2:
			twice++
		}
		if j-i > longest {
			mode, longest = sampled[i], j-i
		}
	}
	if len(sampled) < n { // Chao's estimate of the values that the sample missed
		seen = min(seen+once*(once-1)/(2*(twice+1)), n)
	}
	return seen, mode, float64(longest) / float64(len(sampled))
}

// Constant returns the array that repeats a ScalarValue.
func Constant(scalar wire.Message) *wire.Node {
	return &wire.Node{Encoding: wire.Constant, Buffers: []wire.Buffer{{Data: scalar, Align: 1}}}
}

func bytesOf[T any](values []T) []byte {
	var zero T
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), uintptr(len(values))*unsafe.Sizeof(zero))
}

type integer interface {
	uint8 | uint16 | uint32 | int64
}

func convert[To, From integer](values []From) []To {
	out := make([]To, len(values))
	for i, v := range values {
		out[i] = To(v)
	}
	return out
}

func primitive(values []int64, t wire.PType) *wire.Node {
	data := bytesOf(values)
	switch t.Size() {
	case 1:
		data = convert[uint8](values)
	case 2:
		data = bytesOf(convert[uint16](values))
	case 4:
		data = bytesOf(convert[uint32](values))
	}
	return &wire.Node{Encoding: wire.Primitive, Buffers: []wire.Buffer{{Data: data, Align: t.Size()}}}
}

// packing is a plan to bit-pack values less a base; with no bits, not to.
type packing struct {
	format fastlanes.Format
	base   int64
	size   int
}

func (p numbers) planPacking(sampled []int64, t wire.PType, allowed schemes) packing {
	n, full := len(p.values), p.bits()
	best := packing{size: n * t.Size()}
	if t >= wire.I8 && full >= 8*t.Size() { // the differences would be negative
		return best
	}
	base := p.min
	if p.min >= 0 && bits.Len64(uint64(p.max)) == full && p.min <= p.max/64 {
		base = 0
	}
	var needing [65]int
	for _, v := range sampled {
		needing[bits.Len64(uint64(v-base))]++
	}
	// An exception costs its value and its index, and slows every read.
	const exceptionPenalty = 4
	for width, wider := full, 0; width > 0; width, wider = width-1, wider+needing[width] {
		format := fastlanes.Format{Word: t.Size(), Bits: width}
		size := format.Size(n)
		if width < full {
			size += childOverhead + (wider+1)*n/len(sampled)*(t.Size()+exceptionPenalty)
		}
		if width < 8*t.Size() && size < best.size && (width == full || allowed&patchScheme != 0) {
			best = packing{format, base, size}
		}
	}
	return best
}

// vectorAlign lets the kernels load whole cache lines.
const vectorAlign = 64

func (p numbers) pack(plan packing, t wire.PType) *wire.Node {
	node := &wire.Node{
		Encoding: wire.BitPacked, Metadata: wire.Message{}.AddInt(1, plan.format.Bits),
		Buffers: []wire.Buffer{{Data: plan.format.Pack(p.values, plan.base), Align: vectorAlign}},
	}
	if uint64(p.max-plan.base)>>plan.format.Bits != 0 {
		var rows, wide []int64
		for i, v := range p.values {
			if uint64(v-plan.base)>>plan.format.Bits != 0 {
				rows, wide = append(rows, int64(i)), append(wide, v-plan.base)
			}
		}
		addPatches(node, 3, rows, profile(wide).compress(t, 0))
	}
	if plan.base == 0 {
		return node
	}
	return &wire.Node{Encoding: wire.FoR, Metadata: t.Scalar(plan.base), Children: []*wire.Node{node}}
}

// addPatches gives a node exceptions, described in a field of its metadata.
func addPatches(node *wire.Node, field wire.FieldNumber, rows []int64, values *wire.Node) {
	positions, t := indexes(rows, 0)
	node.Metadata = node.Metadata.AddBytes(field, wire.Message{}.AddInt(1, len(rows)).AddInt(3, int(t)))
	node.Children = append(node.Children, positions, values)
}

func (p numbers) sparse(fill int64, t wire.PType, allowed schemes) *wire.Node {
	var rows, others []int64
	for i, v := range p.values {
		if v != fill {
			rows, others = append(rows, int64(i)), append(others, v)
		}
	}
	node := Constant(t.Scalar(fill))
	node.Encoding = wire.Sparse
	addPatches(node, 1, rows, profile(others).compress(t, allowed))
	return node
}

func (p numbers) runEnd(t wire.PType, allowed schemes) *wire.Node {
	ends, values := make([]int64, p.runs), make([]int64, p.runs)
	run, last := 0, p.values[0]
	for i, v := range p.values {
		change := uint64(v ^ last)
		run += int((change | -change) >> 63)
		ends[run], values[run], last = int64(i+1), v, v
	}
	return runEndNode(ends, profile(values).compress(t, allowed))
}

func runEndNode(ends []int64, values *wire.Node) *wire.Node {
	positions, t := indexes(ends, 0)
	return &wire.Node{
		Encoding: wire.RunEnd, Metadata: wire.Message{}.AddInt(1, int(t)).AddInt(2, len(ends)),
		Children: []*wire.Node{positions, values},
	}
}

const (
	golden = 0x9e3779b97f4a7c15
	// maxEntries bounds a dictionary, whose hash table holds 16-bit codes.
	maxEntries = math.MaxUint16 / 2
)

// hashTable returns empty slots for up to limit entries, and the shift that
// turns a hash into a slot. A slot holds its entry's code plus one.
func hashTable(limit int) (slots []uint16, shift int) {
	size := bits.Len(uint(limit)) + 1
	return make([]uint16, 1<<size), 64 - size
}

// dictionary sorts its entries, so that a range of values is a range of codes.
// It returns nil if there are too many.
func (p numbers) dictionary(t wire.PType, allowed schemes) *wire.Node {
	limit := min(len(p.values)/2, maxEntries)
	slots, shift := hashTable(limit)
	var entries []int64
	codes := make([]int64, len(p.values))
	for i, v := range p.values {
		slot := int(uint64(v^v>>32) * golden >> shift)
		for slots[slot] != 0 && entries[slots[slot]-1] != v {
			slot = (slot + 1) & (len(slots) - 1)
		}
		if slots[slot] == 0 {
			if entries = append(entries, v); len(entries) > limit {
				return nil
			}
			slots[slot] = uint16(len(entries))
		}
		codes[i] = int64(slots[slot] - 1)
	}
	sorted := slices.Sorted(slices.Values(entries))
	for i, v := range entries {
		rank, _ := slices.BinarySearch(sorted, v)
		entries[i] = int64(rank)
	}
	for i, code := range codes {
		codes[i] = entries[code]
	}
	return dictNode(codes, len(sorted), profile(sorted).compress(t, allowed&patchScheme), allowed)
}

func dictNode(codes []int64, count int, entries *wire.Node, allowed schemes) *wire.Node {
	node, t := indexes(codes, allowed&^dictScheme)
	const codesAreNullable = 3
	return &wire.Node{
		Encoding: wire.Dict, Metadata: wire.Message{}.AddInt(1, count).AddInt(2, int(t)).AddInt(codesAreNullable, 0),
		Children: []*wire.Node{node, entries},
	}
}

// Bits compresses n booleans.
func Bits(words []uint64, n int) *wire.Node {
	flag := func(i int) wire.Message {
		return wire.Message{}.AddUint(wire.ScalarBool, words[i/64]>>(i%64)&1)
	}
	plain := func(words []uint64, n int) *wire.Node {
		return &wire.Node{Encoding: wire.Bool, Buffers: []wire.Buffer{{Data: bytesOf(words)[:(n+7)/8], Align: 1}}}
	}
	if count := bitmap.Count(words, 0, n); n > 0 && (count == 0 || count == n) {
		return Constant(flag(0))
	}
	var ends []int64
	const runBits = 32 // with room to spare
	for i := 1; i < n && len(ends)*runBits < n; i++ {
		if bitmap.Get(words, i) != bitmap.Get(words, i-1) {
			ends = append(ends, int64(i))
		}
	}
	if len(ends)*runBits+childOverhead*8 >= n {
		return plain(words, n)
	}
	ends = append(ends, int64(n))
	alternating := slices.Repeat([]uint64{0xaaaaaaaaaaaaaaaa >> (words[0] & 1)}, bitmap.Words(len(ends)))
	return runEndNode(ends, plain(alternating, len(ends)))
}

// Timestamps splits timestamps into days, seconds and the rest, which pays
// when they are coarser than their unit. It returns nil if they are not.
func Timestamps(values []int64, perSecond int64) *wire.Node {
	const secondsPerDay = 86400
	coarse := max(perSecond/1000, 10)
	if slices.ContainsFunc(sample(values, sampleSize), func(v int64) bool { return v%coarse != 0 }) {
		return nil
	}
	days, seconds, rest := make([]int64, len(values)), make([]int64, len(values)), make([]int64, len(values))
	for i, v := range values {
		days[i], seconds[i], rest[i] = v/perSecond/secondsPerDay, v/perSecond%secondsPerDay, v%perSecond
	}
	node := &wire.Node{Encoding: wire.DateTimeParts}
	for i, part := range [][]int64{days, seconds, rest} {
		child, t := Signed(part)
		node.Metadata, node.Children = node.Metadata.AddInt(wire.FieldNumber(i+1), int(t)), append(node.Children, child)
	}
	return node
}

// Smaller returns the plainer node, unless the other exists and is clearly smaller.
func Smaller(plainer, other *wire.Node) *wire.Node {
	if other != nil && worthwhile(other.Size(), plainer.Size()) {
		return other
	}
	return plainer
}
