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
	"math/bits"
	"slices"

	"pimento/storage/vortex/internal/bitmap"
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
