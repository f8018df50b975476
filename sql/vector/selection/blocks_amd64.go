//go:build amd64 && !purego

package selection

import (
	"unsafe"

	"golang.org/x/sys/cpu"
)

var hasAVX2 = cpu.X86.HasAVX2 && cpu.X86.HasPOPCNT

// lanes has the positions of each byte's set bits.
var lanes = func() (table [256][8]uint32) {
	for b := range table {
		ones([]uint64{uint64(b)}, table[b][:])
	}
	return table
}()

//go:noescape
func whereAVX2(flags *uint8, wanted uint64, rows, dst *uint32, blocks int, lanes *[256][8]uint32) int

//go:noescape
func onesAVX2(words *uint64, dst *uint32, count int, lanes *[256][8]uint32) int

//go:noescape
func outsideAVX2(values unsafe.Pointer, width int, low, span int64, flip uint64, out *bool, blocks int)

func whereBlocks(flags []uint8, wanted uint8, rows, dst []uint32) (done, kept int) {
	const blockRows = 16
	blocks := len(rows) / blockRows
	if !hasAVX2 || blocks == 0 {
		return 0, 0
	}
	return blocks * blockRows, whereAVX2(&flags[0], uint64(wanted), &rows[0], &dst[0], blocks, &lanes)
}

func onesBlocks(words []uint64, dst []uint32) (count int, ok bool) {
	if !hasAVX2 || len(words) == 0 {
		return 0, false
	}
	return onesAVX2(&words[0], &dst[0], len(words), &lanes), true
}

func betweenBlocks(values unsafe.Pointer, width int, low, high int64, negate bool, out []bool) (done int) {
	const blockRows = 32
	blocks, flip := len(out)/blockRows, uint64(0x01010101)
	if !hasAVX2 || blocks == 0 || width == 1 {
		return 0
	} else if negate {
		flip = 0
	}
	sign := int64(1) << (8*width - 1) // AVX2 compares only signed numbers
	outsideAVX2(values, width, low^sign, (high-low)^sign, flip, &out[0], blocks)
	return blocks * blockRows
}
