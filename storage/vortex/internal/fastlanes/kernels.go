package fastlanes

import "math/bits"

// A kernel works on one block. Its caller has checked the slices' lengths.
type (
	unpackKernel  func(dst, packed *byte, bits, base uint64)
	betweenKernel func(hits *Mask, packed *byte, bits, lo, hi uint64)
)

// kernels are the routines of one instruction set, indexed by the logarithms
// of the word size and the output size. A missing one runs the portable loop.
type kernels struct {
	name      string
	threshold int
	unpackers [4][4]unpackKernel
	comparers [4]betweenKernel
}

var (
	// available lists what this processor can run, best first.
	available = append(accelerated(), &kernels{name: "portable", threshold: 256})
	best      = available[0]
)

func log2(size int) int { return bits.TrailingZeros(uint(size)) }

func (k *kernels) unpack(f Format, dst []byte, size int, packed []byte, base uint64) {
	if kernel := k.unpackers[log2(f.Word)][log2(size)]; kernel != nil {
		kernel(&dst[0], &packed[0], uint64(f.Bits), base)
		return
	}
	switch size {
	case 1:
		unpackTo(f, words[uint8](dst), packed, base)
	case 2:
		unpackTo(f, words[uint16](dst), packed, base)
	case 4:
		unpackTo(f, words[uint32](dst), packed, base)
	default:
		unpackTo(f, words[uint64](dst), packed, base)
	}
}

func unpackTo[O word](f Format, dst []O, packed []byte, base uint64) {
	switch f.Word {
	case 1:
		unpack(dst, words[uint8](packed), uint(f.Bits), O(base))
	case 2:
		unpack(dst, words[uint16](packed), uint(f.Bits), O(base))
	case 4:
		unpack(dst, words[uint32](packed), uint(f.Bits), O(base))
	default:
		unpack(dst, words[uint64](packed), uint(f.Bits), O(base))
	}
}

// row returns the words that hold row r of every lane, and its shift.
func row[T word](src []T, bits, r uint) (lo, hi []T, shift uint) {
	t := wordBits[T]()
	lanes, bit := BlockLen/t, r*bits
	return src[bit/t*lanes:][:lanes], src[(bit+bits-1)/t*lanes:][:lanes], bit % t
}

func unpack[O, T word](dst []O, src []T, bits uint, base O) {
	mask := T(1)<<bits - 1
	for r := range wordBits[T]() {
		lo, hi, shift := row(src, bits, r)
		out := dst[rowStart[r]:][:len(lo)]
		for l := range out {
			out[l] = O(join(lo[l], hi[l], shift)&mask) + base
		}
	}
}

func (k *kernels) between(f Format, hits *Mask, packed []byte, lo, hi uint64) {
	if kernel := k.comparers[log2(f.Word)]; kernel != nil {
		kernel(hits, &packed[0], uint64(f.Bits), lo, hi)
		return
	}
	switch f.Word {
	case 1:
		between(hits, words[uint8](packed), uint(f.Bits), lo, hi)
	case 2:
		between(hits, words[uint16](packed), uint(f.Bits), lo, hi)
	case 4:
		between(hits, words[uint32](packed), uint(f.Bits), lo, hi)
	default:
		between(hits, words[uint64](packed), uint(f.Bits), lo, hi)
	}
}

func between[T word](hits *Mask, src []T, bits uint, least, most uint64) {
	*hits = Mask{}
	mask := T(1)<<bits - 1
	for r := range wordBits[T]() {
		lo, hi, shift := row(src, bits, r)
		for l := range lo {
			// Values are below 1<<63, so both differences are negative only inside the range.
			v, i := uint64(join(lo[l], hi[l], shift)&mask), uint(rowStart[r])+uint(l)
			hits[i/64] |= ((least - 1 - v) & (v - most - 1)) >> 63 << (i % 64)
		}
	}
}
