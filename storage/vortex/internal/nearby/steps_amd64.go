//go:build amd64 && !purego

package nearby

import (
	"unsafe"

	"golang.org/x/sys/cpu"
)

var hasKernel = cpu.X86.HasAVX2

// gatherSteps returns how many steps it took before one whose values do not all lie in a window, or whose window starts past lastWindow.
//
//go:noescape
func gatherSteps(dst, src unsafe.Pointer, indexes *uint32, width, base, lastWindow, steps int) int
