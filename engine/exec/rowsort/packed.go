package rowsort

import (
	"math"
	"math/bits"

	"pimento/sql/types"
	"pimento/sql/vector"
)

// Ranks fills dst with an integer for each row from first on, in a flat column of numbers. They
// order the rows that are not NULL ascending. It reports false for a column of another kind.
func Ranks(dst []uint64, column *vector.Vector, first int) bool {
	if !column.IsFlat() {
		return false
	}
	switch column.Kind {
	case vector.Bool:
		integerRanks(dst, vector.Values[int8](column)[first:])
	case vector.Int16:
		integerRanks(dst, vector.Values[int16](column)[first:])
	case vector.Int32:
		integerRanks(dst, vector.Values[int32](column)[first:])
	case vector.Int64, vector.Decimal64:
		integerRanks(dst, vector.Values[int64](column)[first:])
	case vector.Float32:
		floatRanks(dst, vector.Values[float32](column)[first:])
	case vector.Float64:
		floatRanks(dst, vector.Values[float64](column)[first:])
	default:
		return false
	}
	return true
}

func integerRanks[T int8 | int16 | int32 | int64](dst []uint64, values []T) {
	for i, x := range values[:len(dst)] {
		dst[i] = uint64(x) ^ 1<<63
	}
}

func floatRanks[T float32 | float64](dst []uint64, values []T) {
	for i, x := range values[:len(dst)] {
		dst[i] = types.FloatKey(float64(x))
	}
}

// pack puts each row's whole key into its window, if the keys are numbers whose ranges fit together.
func pack(entries []entry, keys []Key, batch *vector.Batch) bool {
	for _, key := range keys {
		if !Ranks(nil, batch.Columns[key.Column], 0) {
			return false
		}
	}
	ranks, room := make([]uint64, min(len(entries), vector.BatchRows)), 64
	for _, key := range keys {
		column := batch.Columns[key.Column]
		low, high := rankRange(ranks, column)
		// NULLs take a code of their own, before or after the values.
		span, first, null := high-low, uint64(0), uint64(0)
		if column.Valid != nil {
			if span++; span == 0 {
				return false
			}
			if key.NullsFirst {
				first = 1
			} else {
				null = span
			}
		}
		width := bits.Len64(span)
		if room -= width; room < 0 {
			return false
		}
		eachRun(ranks, column, func(from int, ranks []uint64) {
			for i, rank := range ranks {
				code := first + rank - low
				if column.IsNull(from + i) {
					code = null
				} else if key.Descending {
					code = first + high - rank
				}
				e := &entries[from+i]
				e.window, e.row = e.window<<width|code, uint32(from+i)
			}
		})
	}
	return len(keys) > 0
}

func rankRange(scratch []uint64, column *vector.Vector) (low, high uint64) {
	low = math.MaxUint64
	eachRun(scratch, column, func(from int, ranks []uint64) {
		for i, rank := range ranks {
			if !column.IsNull(from + i) {
				low, high = min(low, rank), max(high, rank)
			}
		}
	})
	return min(low, high), high
}

// eachRun visits a column's ranks, as many at a time as scratch holds.
func eachRun(scratch []uint64, column *vector.Vector, visit func(from int, ranks []uint64)) {
	for from := 0; from < column.Len(); from += len(scratch) {
		ranks := scratch[:min(len(scratch), column.Len()-from)]
		Ranks(ranks, column, from)
		visit(from, ranks)
	}
}
