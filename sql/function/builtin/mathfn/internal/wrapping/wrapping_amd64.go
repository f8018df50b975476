//go:build amd64 && !purego

package wrapping

import "golang.org/x/sys/cpu"

const blockRows = 8

//go:noescape
func wrapAVX512(op byte, out, a, b *int64, aStride, bStride, blocks int, spreads *[2][blockRows]int64)

// Int64 is Compute with AVX-512, which unlike AVX2 multiplies 64-bit integers.
func Int64(op byte, out, a, b []int64) bool {
	blocks := len(out) / blockRows
	if !cpu.X86.HasAVX512DQ || blocks == 0 {
		return Compute(op, out, a, b)
	}
	var repeated [blockRows]int64 // at most one operand is a constant
	split := func(values []int64) (first *int64, stride int, tail []int64) {
		if len(values) > 1 {
			return &values[0], 8 * blockRows, values[blocks*blockRows : len(out)]
		}
		for i := range repeated {
			repeated[i] = values[0]
		}
		return &repeated[0], 0, repeated[:len(out)%blockRows]
	}
	aFirst, aStride, aTail := split(a)
	bFirst, bStride, bTail := split(b)
	var spreads [2][blockRows]int64
	wrapAVX512(op, &out[0], aFirst, bFirst, aStride, bStride, blocks, &spreads)
	var left, right int64
	for i := range blockRows {
		left, right = left|spreads[0][i], right|spreads[1][i]
	}
	needed := width(left|right) + 1
	if op == '*' {
		needed = width(left) + width(right)
	}
	return Compute(op, out[blocks*blockRows:], aTail, bTail) && needed <= 64
}
