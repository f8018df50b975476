// Package rowsort orders rows by normalized keys: each row's sort columns
// become one byte string, and a stable radix sort orders the strings.
// Numbers whose ranges fit in one word together are sorted as that word.
package rowsort

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"slices"

	"pimento/sql/function"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// Key is one column of an ordering.
type Key struct {
	// Column is a position in the batch.
	Column                 int
	Type                   *types.Type
	Descending, NullsFirst bool
}

// AppendKey appends the bytes by which a row sorts. No row's are a prefix of another's.
func AppendKey(dst []byte, keys []Key, batch *vector.Batch, row int) []byte {
	for _, key := range keys {
		dst = function.AppendSortKey(dst, key.Type, batch.Columns[key.Column], row, key.Descending, key.NullsFirst)
	}
	return dst
}

const (
	// pageBits sizes the runs of rows whose keys one worker encodes at a time.
	pageBits = 14
	// Below comparisonRows a radix pass costs more than it saves.
	comparisonRows = 48
	parallelRows   = 1 << 15
)

type page struct {
	bytes []byte
	ends  []int
}

// entry is a row with the eight bytes of its key that are being sorted on.
type entry struct {
	window uint64
	row    uint32
}

type sorter struct {
	pages    []page
	parallel func(n int, work func(i int))
}

// Order returns the rows of batch in sorted order; equal rows keep theirs.
// parallel calls work with each number below n and waits. If it skips some,
// as it may on cancellation, the result is meaningless.
func Order(keys []Key, batch *vector.Batch, parallel func(n int, work func(i int))) []uint32 {
	s, entries := sorter{parallel: parallel}, make([]entry, batch.Rows)
	if pack(entries, keys, batch) {
		s.sortWindows(entries, make([]entry, len(entries)), 0, true)
	} else if s.encode(entries, keys, batch) {
		s.sortFrom(entries, make([]entry, len(entries)), 0, true)
	}
	order := make([]uint32, batch.Rows)
	for i, e := range entries {
		order[i] = e.row
	}
	return order
}

// encode writes the key of every row, and reports false if it was cut short.
func (s *sorter) encode(entries []entry, keys []Key, batch *vector.Batch) bool {
	s.pages = make([]page, batch.Rows>>pageBits+1)
	s.parallel(len(s.pages), func(i int) {
		from, to := i<<pageBits, min((i+1)<<pageBits, batch.Rows)
		p := page{ends: make([]int, 1, to-from+1)}
		for row := from; row < to; row++ {
			p.bytes = AppendKey(p.bytes, keys, batch, row)
			if p.ends = append(p.ends, len(p.bytes)); row == from {
				p.bytes = slices.Grow(p.bytes, min(len(p.bytes), 64)*(to-from))
			}
			entries[row].row = uint32(row)
		}
		s.pages[i] = p
	})
	return !slices.ContainsFunc(s.pages, func(p page) bool { return p.ends == nil })
}

// key returns nothing if the windows hold the whole keys.
func (s *sorter) key(row uint32) []byte {
	if s.pages == nil {
		return nil
	}
	p, i := &s.pages[row>>pageBits], row&(1<<pageBits-1)
	return p.bytes[p.ends[i]:p.ends[i+1]]
}

// sortFrom sorts entries whose keys agree before offset.
func (s *sorter) sortFrom(entries, scratch []entry, offset int, mayFork bool) {
	for ; len(entries) > 1 && len(s.key(entries[0].row)) > offset; offset += 8 {
		for i := range entries {
			var window [8]byte
			copy(window[:], s.key(entries[i].row)[offset:])
			entries[i].window = binary.BigEndian.Uint64(window[:])
		}
		if s.sortWindows(entries, scratch, offset, mayFork) {
			return
		}
	}
}

// sortWindows sorts entries whose windows hold their keys from offset on,
// unless the windows are all equal, which it reports as false.
func (s *sorter) sortWindows(entries, scratch []entry, offset int, mayFork bool) bool {
	if len(entries) <= comparisonRows {
		s.insertionSort(entries, offset)
		return true
	}
	var differing uint64
	for _, e := range entries {
		differing |= e.window ^ entries[0].window
	}
	if differing == 0 {
		return false
	}
	shift := max(bits.Len64(differing)-8, 0)
	var ends [257]int
	for _, e := range entries {
		ends[int(uint8(e.window>>shift))+1]++
	}
	for bucket := range 256 {
		ends[bucket+1] += ends[bucket]
	}
	next := ends
	for _, e := range entries {
		bucket := uint8(e.window >> shift)
		scratch[next[bucket]] = e
		next[bucket]++
	}
	copy(entries, scratch)
	if mayFork && len(entries) >= parallelRows {
		bounds := slices.Clone(ends[:])
		s.parallel(256, func(bucket int) {
			from, to := bounds[bucket], bounds[bucket+1]
			s.sortBucket(entries[from:to], scratch[from:to], offset, 4*(to-from) > len(entries))
		})
		return true
	}
	for bucket := range 256 {
		s.sortBucket(entries[ends[bucket]:ends[bucket+1]], scratch[ends[bucket]:ends[bucket+1]], offset, false)
	}
	return true
}

func (s *sorter) sortBucket(entries, scratch []entry, offset int, mayFork bool) {
	if len(entries) > 1 && !s.sortWindows(entries, scratch, offset, mayFork) {
		s.sortFrom(entries, scratch, offset+8, mayFork)
	}
}

func (s *sorter) insertionSort(entries []entry, offset int) {
	for i := 1; i < len(entries); i++ {
		e, j := entries[i], i
		for ; j > 0 && (entries[j-1].window > e.window || entries[j-1].window == e.window &&
			bytes.Compare(s.key(entries[j-1].row)[offset:], s.key(e.row)[offset:]) > 0); j-- {
			entries[j] = entries[j-1]
		}
		entries[j] = e
	}
}
