// Package nearby gathers values whose indexes lie close together, as those of a scan that drops few rows do.
package nearby

import "unsafe"

// A step fills stepBytes of the result from windowBytes of the source.
const stepBytes, windowBytes = 32, 64

// Gather copies the values of src at base plus each index to dst. Any indexes will do, but dense ascending ones are fastest.
func Gather[T uint32 | uint64](dst, src []T, base int, indexes []uint32) {
	width := int(unsafe.Sizeof(src[0]))
	step, lastWindow := stepBytes/width, len(src)-windowBytes/width
	dst = dst[:len(indexes)]
	if n := len(indexes); hasKernel && n >= step && lastWindow >= 0 && 2*uint64(indexes[n-1]-indexes[0]) < 3*uint64(n) {
		for len(indexes) >= step {
			done := step * gatherSteps(unsafe.Pointer(&dst[0]), unsafe.Pointer(&src[0]), &indexes[0], width, base, lastWindow, len(indexes)/step)
			end := min(done+step, len(indexes))
			gather(dst[done:], src, base, indexes[done:end])
			dst, indexes = dst[end:], indexes[end:]
		}
	}
	gather(dst, src, base, indexes)
}

func gather[T uint32 | uint64](dst, src []T, base int, indexes []uint32) {
	dst = dst[:len(indexes)]
	for i, index := range indexes {
		dst[i] = src[base+int(index)]
	}
}
