//go:build amd64 && !purego

package substring

import (
	"unsafe"

	"golang.org/x/sys/cpu"
)

// isFast reports whether findEnds may be used. That reads up to 31 bytes past a text, which must be on the page of its last.
func isFast(text []byte) bool {
	const pageBytes, overrun = 4096, 31
	last := uintptr(unsafe.Pointer(unsafe.SliceData(text))) + uintptr(len(text)) - 1
	return cpu.X86.HasAVX2 && last%pageBytes+overrun < pageBytes
}

// findEnds returns the first place where a needle's first and last bytes are in a text, apart from the ignored bits, or else -1.
//
//go:noescape
func findEnds(text, needle []byte, ignored byte) int
