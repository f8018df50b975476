// Package selection turns values into flags, and flags into lists of rows.
// AVX2 takes the whole blocks where the processor has it, and the portable twins take the rest.
package selection

import (
	"math/bits"
	"unsafe"
)

// Integer is what Between compares.
type Integer interface{ int8 | int16 | int32 | int64 }

// Where writes to dst, which may be rows, those rows whose flag is the wanted one. Flags are 0 or 1.
func Where(flags []uint8, wanted uint8, rows, dst []uint32) []uint32 {
	flags, dst = flags[:len(rows)], dst[:len(rows)]
	done, kept := whereBlocks(flags, wanted, rows, dst)
	return dst[:kept+where(flags[done:], wanted, rows[done:], dst[kept:])]
}

func where(flags []uint8, wanted uint8, rows, dst []uint32) (kept int) {
	flags = flags[:len(rows)]
	for i, row := range rows {
		dst[kept] = row
		kept += int(flags[i] ^ wanted ^ 1)
	}
	return kept
}

// Ones writes the positions of the set bits to dst, which has room for all, and counts them.
func Ones(words []uint64, dst []uint32) int {
	if count, ok := onesBlocks(words, dst[:64*len(words)]); ok {
		return count
	}
	return ones(words, dst)
}

func ones(words []uint64, dst []uint32) (count int) {
	for i, word := range words {
		for ; word != 0; word &= word - 1 {
			dst[count] = uint32(i<<6 + bits.TrailingZeros64(word))
			count++
		}
	}
	return count
}

// Between says of each value whether it is from low to high, or else the opposite. low must not be above high.
func Between[T Integer](values []T, low, high T, negate bool, out []bool) {
	out = out[:len(values)]
	done := betweenBlocks(unsafe.Pointer(unsafe.SliceData(values)), int(unsafe.Sizeof(low)), int64(low), int64(high), negate, out)
	between(values[done:], low, high, negate, out[done:])
}

func between[T Integer](values []T, low, high T, negate bool, out []bool) {
	out = out[:len(values)]
	span := uint64(high) - uint64(low)
	for i, x := range values {
		out[i] = (uint64(x)-uint64(low) <= span) != negate
	}
}

// Greatest returns the largest value of a type. Its complement is the smallest.
func Greatest[T Integer]() (greatest T) {
	return T(uint64(1)<<(8*unsafe.Sizeof(greatest)-1) - 1)
}
