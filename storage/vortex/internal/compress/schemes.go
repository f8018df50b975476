package compress

import (
	"math"
	"math/bits"
	"slices"
	"unsafe"

	"pimento/storage/vortex/internal/fastlanes"
	"pimento/storage/vortex/internal/wire"
)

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
