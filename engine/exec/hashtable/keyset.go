package hashtable

import (
	"math"
	"math/bits"
	"slices"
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

func newKeySet(codes []int64, rows []uint32, workers int, parallel Parallel) *KeySet {
	lows, highs := make([]int64, workers), make([]int64, workers)
	parallel(workers, func(i int) {
		low, high := int64(math.MaxInt64), int64(math.MinInt64)
		for _, row := range partOf(rows, i, workers) {
			low, high = min(low, codes[row]), max(high, codes[row])
		}
		lows[i], highs[i] = low, high
	})
	s := &KeySet{Min: slices.Min(lows), Max: slices.Max(highs)}
	span, log := uint64(s.Max-s.Min), bits.Len(uint(len(rows)*bloomBitsPerRow/64))
	size := 2 << log
	if s.dense, s.shift = span < min(denseMaxBits, denseMinBits+denseBitsPerRow*uint64(len(rows))), uint(63-log); s.dense {
		size = int(span>>6 + 2)
	}
	// Each worker fills a set of its own, as long as uniting them costs less than that saves.
	sets := make([][]uint64, min(workers, max(len(rows)/size, 1)))
	s.words = make([]uint64, size)
	parallel(len(sets), func(i int) {
		if sets[i] = s.words; i > 0 {
			sets[i] = make([]uint64, size)
		}
		s.fill(sets[i], codes, partOf(rows, i, len(sets)))
	})
	for _, set := range sets[1:] {
		for w, word := range set {
			s.words[w] |= word
		}
	}
	return s
}

func (s *KeySet) fill(words []uint64, codes []int64, rows []uint32) {
	if base := s.Min; s.dense {
		for _, row := range rows {
			offset := uint64(codes[row] - base)
			words[offset>>6] |= 1 << (offset & 63)
		}
		return
	}
	for _, row := range rows {
		hash := mix(uint64(codes[row]))
		words[hash>>s.shift] |= bloomBits(hash)
	}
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
