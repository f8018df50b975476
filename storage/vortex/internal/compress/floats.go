package compress

import (
	"math"
	"unsafe"

	"pimento/storage/vortex/internal/alp"
	"pimento/storage/vortex/internal/wire"
)

// floats encodes the bits of floats with ALP, or returns nil if that does not pay.
func floats(values, sampled []int64, t wire.PType, allowed schemes) *wire.Node {
	sampled = sample(sampled, 64)
	if t == wire.F32 {
		return scale(asFloats[float32](convert[uint32](values)), asFloats[float32](convert[uint32](sampled)), values, t, allowed)
	}
	return scale(asFloats[float64](values), asFloats[float64](sampled), values, t, allowed)
}

func asFloats[F alp.Float, I integer](values []I) []F {
	return unsafe.Slice((*F)(unsafe.Pointer(unsafe.SliceData(values))), len(values))
}

func scale[F alp.Float](values, sampled []F, raw []int64, t wire.PType, allowed schemes) *wire.Node {
	width := 8 * t.Size()
	limit := F(math.Ldexp(1, width-2))
	encoded := make([]int64, len(values))
	best, bestBits := alp.Exponents{}, len(sampled)*width
	for e := range min(alp.MaxExponent(t.Size()), 18) + 1 {
		for f := range e + 1 {
			const indexBits = 16
			x, trial := alp.Exponents{E: e, F: f}, encoded[:len(sampled)]
			exceptions := alp.Encode(trial, sampled, x, limit)
			// Among equals, larger exponents have fewer exceptions outside the sample.
			size := len(trial)*profile(trial).bits() + len(exceptions)*(width+indexBits)
			if size <= bestBits {
				best, bestBits = x, size
			}
		}
	}
	if !worthwhile(bestBits, len(sampled)*width) {
		return nil
	}
	rows := alp.Encode(encoded, values, best, limit)
	node := &wire.Node{
		Encoding: wire.ALP, Metadata: wire.Message{}.AddInt(1, best.E).AddInt(2, best.F),
		Children: []*wire.Node{profile(encoded).compress(t-wire.F32+wire.I32, allowed&patchScheme)},
	}
	if len(rows) > 0 {
		exceptions := make([]int64, len(rows))
		for i, row := range rows {
			exceptions[i] = raw[row]
		}
		addPatches(node, 3, rows, primitive(exceptions, t))
	}
	if node.Size() >= len(values)*t.Size() {
		return nil
	}
	return node
}
