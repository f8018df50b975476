package vortex

import (
	"encoding/binary"
	"unsafe"

	"pimento/storage/vortex/internal/fastlanes"
	"pimento/storage/vortex/internal/nearby"
)

var le = binary.LittleEndian

func checkByteOrder() error {
	if binary.NativeEndian.Uint16([]byte{1, 0}) != 1 {
		return unsupported("big-endian processors")
	}
	return nil
}

const (
	blockLen = fastlanes.BlockLen
	maxWidth = 32 // a 256-bit decimal
)

// scratch is the memory that a Vector owns.
type scratch struct {
	data, flat, validity []uint64
	heap                 [1][]byte
	children             []Vector
	// blocks is a stack of temporaries, of which borrowed are in use.
	blocks   [][]uint64
	borrowed int
	// pin keeps the last segment alive even if no cache does.
	pin *Segment
}

// borrow returns size bytes, which last until the matching release.
func (s *scratch) borrow(size int) []byte {
	if s.borrowed == len(s.blocks) {
		s.blocks = append(s.blocks, nil)
	}
	s.borrowed++
	return reuse(&s.blocks[s.borrowed-1], size)
}

func (s *scratch) release() { s.borrowed-- }

// reuse returns size aligned bytes of *backing, which it replaces if need be.
func reuse(backing *[]uint64, size int) []byte {
	if words := (size + 7) / 8; words > len(*backing) {
		*backing = make([]uint64, max(words, len(*backing)*3/2))
	}
	return cast[byte](*backing)[:size]
}

// alloc returns size zero bytes that are aligned for any value.
func alloc(size int) []byte { return reuse(new([]uint64), size) }

// cast reinterprets a slice's memory.
func cast[To, From any](s []From) []To {
	var from From
	var to To
	n := uintptr(len(s)) * unsafe.Sizeof(from) / unsafe.Sizeof(to)
	if n == 0 {
		return nil
	}
	return unsafe.Slice((*To)(unsafe.Pointer(unsafe.SliceData(s))), n)
}

func address(b []byte) uintptr { return uintptr(unsafe.Pointer(unsafe.SliceData(b))) }

// gather copies the values of src at base plus each index to dst.
func gather(dst, src []byte, width, base int, indexes []uint32) {
	switch width {
	case 1:
		gatherOf(dst, src, base, indexes)
	case 2:
		gatherOf(cast[uint16](dst), cast[uint16](src), base, indexes)
	case 4:
		nearby.Gather(cast[uint32](dst), cast[uint32](src), base, indexes)
	case 8:
		nearby.Gather(cast[uint64](dst), cast[uint64](src), base, indexes)
	case 16:
		gatherOf(cast[[16]byte](dst), cast[[16]byte](src), base, indexes)
	default:
		gatherOf(cast[[maxWidth]byte](dst), cast[[maxWidth]byte](src), base, indexes)
	}
}

func gatherOf[T any](dst, src []T, base int, indexes []uint32) {
	dst = dst[:len(indexes)]
	for i, index := range indexes {
		dst[i] = src[base+int(index)]
	}
}

// fill repeats value over dst.
func fill(dst, value []byte) {
	for done := copy(dst, value); done < len(dst); {
		done += copy(dst[done:], dst[:done])
	}
}

type integer interface {
	int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64
}

func convert[To, From integer](dst []To, src []From) {
	dst = dst[:len(src)]
	for i, v := range src {
		dst[i] = To(v)
	}
}

// loadInts widens integers of up to 8 bytes. Uint64 values keep their bits.
func loadInts(dst []int64, src []byte, width int, signed bool) {
	switch {
	case width == 8:
		copy(dst, cast[int64](src))
	case width == 4 && signed:
		convert(dst, cast[int32](src))
	case width == 4:
		convert(dst, cast[uint32](src))
	case width == 2 && signed:
		convert(dst, cast[int16](src))
	case width == 2:
		convert(dst, cast[uint16](src))
	case signed:
		convert(dst, cast[int8](src))
	default:
		convert(dst, src)
	}
}

// storeInts truncates integers to width bytes.
func storeInts(dst []byte, width int, src []int64) {
	switch width {
	case 1:
		convert(dst, src)
	case 2:
		convert(cast[uint16](dst), src)
	case 4:
		convert(cast[uint32](dst), src)
	default:
		copy(cast[int64](dst), src)
	}
}

// loadInt returns the integer that is all of b, and whether it fits.
func loadInt(b []byte, signed bool) (v int64, fits bool) {
	var word [8]byte
	spare := 64 - 8*copy(word[:], b)
	if v = int64(le.Uint64(word[:])); signed {
		v = v << spare >> spare
	}
	return v, len(b) <= 8 || isSignFill(b[8:], v)
}

// isSignFill reports whether every byte of b merely extends the sign of v.
func isSignFill(b []byte, v int64) bool {
	for _, c := range b {
		if c != byte(v>>63) {
			return false
		}
	}
	return true
}

// resizeInts converts two's complement integers from one width to another.
func resizeInts(src []byte, from, to int) []byte {
	dst := alloc(len(src) / from * to)
	for i := range len(src) / from {
		out := dst[i*to:][:to]
		for j := copy(out, src[i*from:][:from]); j < to; j++ {
			out[j] = byte(int8(out[from-1]) >> 7)
		}
	}
	return dst
}
