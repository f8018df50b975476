// Package bitmap works on bits packed into words, lowest first. Where a
// bitmap may be nil, nil means that every bit is set.
package bitmap

import (
	"encoding/binary"
	"math/bits"
)

// Words is the number of words that hold n bits.
func Words(n int) int { return (n + 63) >> 6 }

// Get returns bit i.
func Get(b []uint64, i int) bool { return b[i>>6]>>(i&63)&1 != 0 }

// Put assigns bit i.
func Put(b []uint64, i int, on bool) {
	b[i>>6] &^= 1 << (i & 63)
	if on {
		b[i>>6] |= 1 << (i & 63)
	}
}

// low returns a word with its n lowest bits set.
func low(n int) uint64 { return 1<<uint(n) - 1 }

// window returns the n bits from i, where n is 1 to 64. b may be nil.
func window(b []uint64, i, n int) uint64 {
	if b == nil {
		return low(n)
	}
	w := b[i>>6] >> (i & 63)
	if i&63+n > 64 {
		w |= b[i>>6+1] << (64 - i&63)
	}
	return w & low(n)
}

// span is how many of the n bits from i lie in the word of bit i.
func span(i, n int) int { return min(64-i&63, n) }

// Copy assigns the n bits of dst from at, from those of src, which may be nil.
func Copy(dst []uint64, at int, src []uint64, from, n int) {
	for n > 0 {
		k := span(at, n)
		dst[at>>6] = dst[at>>6]&^(low(k)<<(at&63)) | window(src, from, k)<<(at&63)
		at, from, n = at+k, from+k, n-k
	}
}

// Keep clears each of the n bits of dst from at whose bit in src is clear.
func Keep(dst []uint64, at int, src []uint64, from, n int) {
	if (at|from)&63 == 0 {
		whole := dst[at>>6:][:n>>6]
		for i, w := range src[from>>6:][:len(whole)] {
			whole[i] &= w
		}
		at, from, n = at+n&^63, from+n&^63, n&63
	}
	for n > 0 {
		k := span(at, n)
		dst[at>>6] &^= (low(k) &^ window(src, from, k)) << (at & 63)
		at, from, n = at+k, from+k, n-k
	}
}

// Clear clears the n bits from at.
func Clear(b []uint64, at, n int) {
	for n > 0 {
		k := span(at, n)
		b[at>>6] &^= low(k) << (at & 63)
		at, n = at+k, n-k
	}
}

// Count returns how many of the n bits from at are set. b may be nil.
func Count(b []uint64, at, n int) (count int) {
	for n > 0 {
		k := span(at, n)
		count += bits.OnesCount64(window(b, at, k))
		at, n = at+k, n-k
	}
	return count
}

// Any reports whether any of the n bits from at is set.
func Any(b []uint64, at, n int) bool {
	for n > 0 {
		k := span(at, n)
		if window(b, at, k) != 0 {
			return true
		}
		at, n = at+k, n-k
	}
	return false
}

// Slice returns a copy of the n bits from at, or nil if they are all set.
func Slice(b []uint64, at, n int) []uint64 {
	if b == nil || Count(b, at, n) == n {
		return nil
	}
	out := make([]uint64, Words(n))
	Copy(out, 0, b, at, n)
	return out
}

// And returns the intersection of two bitmaps of n bits, and changes neither.
// Either may be nil, and the other is then the result.
func And(a, b []uint64, n int) []uint64 {
	if a == nil {
		return b
	}
	if b == nil {
		return a
	}
	out := make([]uint64, Words(n))
	for i := range out {
		out[i] = a[i] & b[i]
	}
	return out
}

// Gather returns the given bits of b, or nil if b is nil.
func Gather(b []uint64, indexes []uint32) []uint64 {
	if b == nil {
		return nil
	}
	out := make([]uint64, Words(len(indexes)))
	GatherInto(out, b, 0, indexes)
	return out
}

// GatherInto overwrites dst with the bits of b at base plus each index.
func GatherInto(dst, b []uint64, base int, indexes []uint32) {
	clear(dst)
	for first := 0; first < len(indexes); first += 64 {
		var word uint64 // in a register, so that no row waits for the last one's store
		for i, index := range indexes[first:min(first+64, len(indexes))] {
			j := base + int(index)
			word |= b[j>>6] >> (j & 63) & 1 << (i & 63)
		}
		dst[first>>6] = word
	}
}

// FromBytes overwrites dst with one bit for each byte, which must be 0 or 1.
func FromBytes(dst []uint64, flags []byte) {
	clear(dst)
	whole := len(flags) &^ 7
	for i := 0; i < whole; i += 8 {
		// The product gathers the eight low bits into the top byte.
		dst[i>>6] |= binary.LittleEndian.Uint64(flags[i:]) * 0x0102040810204080 >> 56 << (i & 63)
	}
	for i := whole; i < len(flags); i++ {
		dst[i>>6] |= uint64(flags[i]) << (i & 63)
	}
}
