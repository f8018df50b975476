package memory

import "unsafe"

// hugePageBytes is the size of a huge page on the common systems.
const hugePageBytes = 2 << 20

// Make is make for a slice that may be large. It asks for huge
// pages, which spare most of the page faults, and most TLB misses of a hash table.
func Make[T any](length, capacity int) []T {
	s := make([]T, length, capacity)
	var one T
	if size := capacity * int(unsafe.Sizeof(one)); size >= hugePageBytes {
		adviseHuge(unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(s))), size))
	}
	return s
}

// Grow makes room for n more elements, and at least doubles a slice that has to move.
func Grow[T any](s []T, n int) []T {
	if len(s)+n <= cap(s) {
		return s
	}
	grown := Make[T](len(s), max(len(s)+n, 2*len(s)))
	copy(grown, s)
	return grown
}
