//go:build !amd64 || purego

package nearby

import "unsafe"

const hasKernel = false

func gatherSteps(_, _ unsafe.Pointer, _ *uint32, _, _, _, _ int) int { return 0 }
