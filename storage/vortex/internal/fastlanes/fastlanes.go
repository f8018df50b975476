// Package fastlanes packs, unpacks and compares integers in the FastLanes bit
// order.
//
// A block holds 1,024 values. With words of T bits it has 1024/T lanes of T
// rows. Row r of lane l is value rowStart[r]+l, and takes bits r*W to r*W+W-1
// of the lane, whose word k is word k*lanes+l of the block. So one row of all
// lanes is 128 adjacent bytes in, adjacent values out, and a single shift.
//
// Unpack and Between run AVX-512 or AVX2 kernels where the processor has
// them, and portable loops elsewhere.
package fastlanes

import "unsafe"

// BlockLen is the number of values in a block.
const BlockLen = 1024

// Mask has one bit per value of a block.
type Mask [BlockLen / 64]uint64

// Format is the shape of packed data.
type Format struct {
	// Word is the size of a word in bytes: 1, 2, 4 or 8.
	Word int
	// Bits is the packed width of a value: at least 1, and less than a word.
	Bits int
}

type word interface {
	uint8 | uint16 | uint32 | uint64
}

// order is its own inverse.
var order = [8]uint{0, 4, 2, 6, 1, 5, 3, 7}

var rowStart = func() (starts [64]uint16) {
	for r := range starts {
		starts[r] = uint16(order[r/8])*16 + uint16(r%8)*128
	}
	return starts
}()

// BlockSize is the size of a packed block in bytes.
func (f Format) BlockSize() int { return f.Bits * BlockLen / 8 }

// Size is the packed size of n values in bytes.
func (f Format) Size(n int) int { return (n + BlockLen - 1) / BlockLen * f.BlockSize() }

func words[T word](b []byte) []T {
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(b))), uintptr(len(b))/unsafe.Sizeof(T(0)))
}

func wordBits[T word]() uint { return uint(unsafe.Sizeof(T(0))) * 8 }

// Pack returns the low bits of each value minus base, in whole blocks.
func (f Format) Pack(values []int64, base int64) []byte {
	size := f.Size(len(values))
	backing := make([]uint64, size/8)
	packed := unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(backing))), size)
	switch f.Word {
	case 1:
		pack(words[uint8](packed), values, uint(f.Bits), base)
	case 2:
		pack(words[uint16](packed), values, uint(f.Bits), base)
	case 4:
		pack(words[uint32](packed), values, uint(f.Bits), base)
	default:
		pack(words[uint64](packed), values, uint(f.Bits), base)
	}
	return packed
}

func pack[T word](dst []T, values []int64, bits uint, base int64) {
	t := wordBits[T]()
	lanes, mask := BlockLen/t, T(1)<<bits-1
	for ; len(values) > 0; values, dst = values[min(BlockLen, len(values)):], dst[bits*lanes:] {
		for r := range t {
			row := values[min(int(rowStart[r]), len(values)):]
			row = row[:min(int(lanes), len(row))]
			shift := r * bits % t
			lo := dst[r*bits/t*lanes:][:len(row)]
			for l, v := range row {
				lo[l] |= (T(v-base) & mask) << shift
			}
			if shift+bits > t {
				hi := dst[(r*bits/t+1)*lanes:][:len(row)]
				for l, v := range row {
					hi[l] = (T(v-base) & mask) >> ((t - shift) % t)
				}
			}
		}
	}
}

// Take sets dst to base plus the values at start plus each of rows, which it
// reads one by one from the blocks in packed. Bits may be a whole word.
func (f Format) Take(dst []int64, packed []byte, start int, rows []uint32, base int64) {
	switch f.Word {
	case 1:
		take(dst, words[uint8](packed), uint(f.Bits), start, rows, base)
	case 2:
		take(dst, words[uint16](packed), uint(f.Bits), start, rows, base)
	case 4:
		take(dst, words[uint32](packed), uint(f.Bits), start, rows, base)
	default:
		take(dst, words[uint64](packed), uint(f.Bits), start, rows, base)
	}
}

func take[T word](dst []int64, src []T, bits uint, start int, rows []uint32, base int64) {
	t := wordBits[T]()
	lanes, mask := BlockLen/t, T(1)<<bits-1
	for j, row := range rows {
		i := uint(start + int(row))
		lane := i % lanes
		bit := (order[(i%128-lane)/16%8]*8 + i%BlockLen/128) * bits
		first := i/BlockLen*bits*lanes + lane
		lo, hi := src[first+bit/t*lanes], src[first+(bit+bits-1)/t*lanes]
		dst[j] = base + int64(join(lo, hi, bit%t)&mask)
	}
}

// join returns the bits from shift upwards of two consecutive words of a lane.
// A value inside one word passes it twice, and masks the excess away.
func join[T word](lo, hi T, shift uint) T {
	t := wordBits[T]()
	return lo>>(shift%t) | hi<<1<<((t-1-shift)%t)
}

// Unpack writes base plus each value of the first block of packed to dst, as
// integers of size bytes, wrapping. Size is at least f.Word.
func (f Format) Unpack(dst []byte, size int, packed []byte, base uint64) {
	best.unpack(f, dst[:BlockLen*size], size, packed[:f.BlockSize()], base)
}

// Between sets hits to whether lo <= value <= hi, for each value of the first
// block of packed. It needs lo <= hi < 1<<f.Bits.
func (f Format) Between(hits *Mask, packed []byte, lo, hi uint64) {
	best.between(f, hits, packed[:f.BlockSize()], lo, hi)
}

// UnpackThreshold is how many rows of Take cost about as much as one Unpack.
func UnpackThreshold() int { return best.threshold }
