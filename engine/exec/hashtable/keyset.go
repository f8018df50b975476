package hashtable

import (
	"math"
	"math/bits"
)

// A range of codes is kept as a bitmap while that takes at most this many bits
// per row, which is still less than a hash table's cache misses cost.
const (
	denseBitsPerRow = 512
	denseMinBits    = 1 << 16
	denseMaxBits    = 1 << 30
	bloomBitsPerRow = 16
)

// KeySet tells cheaply which codes a join cannot match. It is an exact bitmap
// if the codes are dense, and a Bloom filter otherwise.
type KeySet struct {
	// Min and Max bound the codes. Min exceeds Max if there are none.
	Min, Max int64
	dense    bool
	// words ends with a zero word if dense, where out-of-range codes look.
	words []uint64
	shift uint
}

func newKeySet(codes []int64, rows []uint32) *KeySet {
	s := &KeySet{Min: math.MaxInt64, Max: math.MinInt64}
	for _, row := range rows {
		s.Min, s.Max = min(s.Min, codes[row]), max(s.Max, codes[row])
	}
	span := uint64(s.Max - s.Min)
	if s.dense = span < min(denseMaxBits, denseMinBits+denseBitsPerRow*uint64(len(rows))); s.dense {
		s.words = make([]uint64, span>>6+2)
		for _, row := range rows {
			offset := uint64(codes[row] - s.Min)
			s.words[offset>>6] |= 1 << (offset & 63)
		}
		return s
	}
	log := bits.Len(uint(len(rows) * bloomBitsPerRow / 64))
	s.words, s.shift = make([]uint64, 2<<log), uint(63-log)
	for _, row := range rows {
		hash := mix(uint64(codes[row]))
		s.words[hash>>s.shift] |= bloomBits(hash)
	}
	return s
}

func bloomBits(hash uint64) uint64 {
	return 1<<(hash>>8&63) | 1<<(hash>>14&63) | 1<<(hash>>20&63)
}

// Select writes to dst the positions of the codes that may be in the set.
func (s *KeySet) Select(codes []int64, dst []uint32) []uint32 {
	dst = dst[:len(codes)]
	words, kept := s.words, 0
	if s.dense {
		base, last := s.Min, uint64(len(words)-1)
		for i, code := range codes {
			offset := uint64(code - base)
			dst[kept] = uint32(i)
			kept += int(words[min(offset>>6, last)] >> (offset & 63) & 1)
		}
		return dst[:kept]
	}
	shift := s.shift & 63
	for i, code := range codes {
		hash := mix(uint64(code))
		dst[kept] = uint32(i)
		if bloomBits(hash)&^words[hash>>shift] == 0 {
			kept++
		}
	}
	return dst[:kept]
}
