//go:build !amd64 || purego

package selection

import "unsafe"

func whereBlocks([]uint8, uint8, []uint32, []uint32) (done, kept int) { return 0, 0 }

func onesBlocks([]uint64, []uint32) (count int, ok bool) { return 0, false }

func betweenBlocks(unsafe.Pointer, int, int64, int64, bool, []bool) (done int) { return 0 }
