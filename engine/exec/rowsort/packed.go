package rowsort

import (
	"math"
	"math/bits"
	"slices"
	"sync"

	"pimento/sql/memory"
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

// field is the bits that one key has in a word: its value less low, or else whether it is NULL.
type field struct {
	Key
	column      *vector.Vector
	isNullFlag  bool
	low, high   uint64
	level, bits int
}

// pack gives each entry the first word of its key, and keeps the others, if all keys are numbers.
func (s *sorter) pack(entries []entry, keys []Key, batch *vector.Batch) bool {
	if len(keys) == 0 || slices.ContainsFunc(keys, func(key Key) bool { return !Ranks(nil, batch.Columns[key.Column], 0) }) {
		return false
	}
	var fields []field
	room := 64
	add := func(f field) {
		if room -= f.bits; room < 0 {
			s.words, room = append(s.words, memory.Make[uint64](len(entries), len(entries))), 64-f.bits
		}
		f.level = len(s.words)
		fields = append(fields, f)
	}
	for _, key := range keys {
		f := field{Key: key, column: batch.Columns[key.Column]}
		if f.column.Valid != nil {
			add(field{Key: key, column: f.column, isNullFlag: true, bits: 1})
		}
		f.low, f.high = s.rankRange(f.column)
		f.bits = bits.Len64(f.high - f.low)
		add(f)
	}
	s.eachPage(len(entries), func(from, to int) {
		var scratch [2][1024]uint64
		for ; from < to; from += len(scratch[0]) {
			n := min(len(scratch[0]), to-from)
			first := scratch[1][:n]
			clear(first)
			for i := range fields {
				words := first
				if level := fields[i].level; level > 0 {
					words = s.words[level-1][from:][:n]
				}
				fields[i].append(words, scratch[0][:n], from)
			}
			for i, word := range first {
				entries[from+i] = entry{word, uint32(from + i)}
			}
		}
	})
	return true
}

// append shifts the field of the rows from first on into their words.
func (f *field) append(words, codes []uint64, first int) {
	Ranks(codes, f.column, first)
	for i, rank := range codes {
		if codes[i] = rank - f.low; f.Descending {
			codes[i] = f.high - rank
		}
	}
	for i := 0; i < len(codes) && f.column.Valid != nil; i++ {
		if isNull := f.column.IsNull(first + i); f.isNullFlag && isNull != f.NullsFirst {
			codes[i] = 1
		} else if f.isNullFlag || isNull {
			codes[i] = 0
		}
	}
	for i, code := range codes[:len(words)] {
		words[i] = words[i]<<f.bits | code
	}
}

func (s *sorter) rankRange(column *vector.Vector) (low, high uint64) {
	var mu sync.Mutex
	low = math.MaxUint64
	s.eachPage(column.Len(), func(from, to int) {
		var scratch [1024]uint64
		least, most := uint64(math.MaxUint64), uint64(0)
		for ; from < to; from += len(scratch) {
			ranks := scratch[:min(len(scratch), to-from)]
			Ranks(ranks, column, from)
			for i, rank := range ranks {
				if column.Valid == nil || column.Valid.Has(from+i) {
					least, most = min(least, rank), max(most, rank)
				}
			}
		}
		mu.Lock()
		defer mu.Unlock()
		low, high = min(low, least), max(high, most)
	})
	return min(low, high), high
}
