package vector

import (
	"math/bits"

	"pimento/sql/memory"
	"pimento/sql/vector/selection"
)

// Bitmap is one bit per row, lowest bit first. Bits past the last row are unspecified.
type Bitmap []uint64

// Words returns how many words hold n bits.
func Words(n int) int { return (n + 63) >> 6 }

// Has reports whether bit i is set.
func (b Bitmap) Has(i int) bool { return b[i>>6]>>(uint(i)&63)&1 != 0 }

// Set sets bit i.
func (b Bitmap) Set(i int) { b[i>>6] |= 1 << (uint(i) & 63) }

// Clear clears bit i.
func (b Bitmap) Clear(i int) { b[i>>6] &^= 1 << (uint(i) & 63) }

// word returns word w without the bits past n.
func (b Bitmap) word(w, n int) uint64 {
	if rest := n - w<<6; rest < 64 {
		return b[w] & (1<<uint(rest) - 1)
	}
	return b[w]
}

// Count returns how many of the first n bits are set.
func (b Bitmap) Count(n int) int {
	count := 0
	for w := range Words(n) {
		count += bits.OnesCount64(b.word(w, n))
	}
	return count
}

// Select returns the positions of the set bits among the first n, reusing dst.
func (b Bitmap) Select(n int, dst []uint32) []uint32 {
	dst = Resize(dst, n)
	count := selection.Ones(b[:n>>6], dst)
	for w := n >> 6; w < Words(n); w++ {
		for word := b.word(w, n); word != 0; word &= word - 1 {
			dst[count] = uint32(w<<6 + bits.TrailingZeros64(word))
			count++
		}
	}
	return dst[:count]
}

// Resize returns a non-nil slice of length n with unspecified contents, reusing s if it can.
func Resize[T any](s []T, n int) []T {
	if s == nil || cap(s) < n {
		return memory.Make[T](n, max(n, min(2*cap(s), BatchRows)))
	}
	return s[:n]
}

var identity = sequence(BatchRows)

func sequence(n int) []uint32 {
	rows := make([]uint32, n)
	for i := range rows {
		rows[i] = uint32(i)
	}
	return rows
}

// Identity returns the read-only selection 0, 1, … n-1.
func Identity(n int) []uint32 {
	if n <= len(identity) {
		return identity[:n:n]
	}
	return sequence(n)
}
