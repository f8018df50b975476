// Package rowsort orders rows by normalized keys: each row's sort columns become a sequence of words, which
// a stable radix sort takes one at a time. Numbers share words as their ranges allow. Other keys are byte strings.
package rowsort

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"slices"

	"pimento/sql/function"
	"pimento/sql/memory"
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
	comparisonRows = 40
	parallelRows   = 1 << 15
	// parallelPieces is how many parts of a large pass workers share.
	parallelPieces = 16
)

type page struct {
	bytes []byte
	ends  []int
}

// entry is a row with the word of its key that is being sorted on.
type entry struct {
	word uint64
	row  uint32
}

type sorter struct {
	// The keys are in pages, or else their words after the first are in words, by level and row.
	pages    []page
	words    [][]uint64
	parallel func(n int, work func(i int))
}

// span is some entries, as much room beside them, and where their rows go in order.
type span struct {
	entries, spare []entry
	order          []uint32
}

func (p span) part(from, to int) span {
	return span{p.entries[from:to], p.spare[from:to], p.order[from:to]}
}

func (p span) finish() {
	for i, e := range p.entries {
		p.order[i] = e.row
	}
}

// Order returns the rows of batch in sorted order; equal rows keep theirs.
// parallel calls work with each number below n and waits. If it skips some,
// as it may on cancellation, the result is meaningless.
func Order(keys []Key, batch *vector.Batch, parallel func(n int, work func(i int))) []uint32 {
	n := batch.Rows
	s, all := sorter{parallel: parallel}, span{memory.Make[entry](n, n), memory.Make[entry](n, n), memory.Make[uint32](n, n)}
	if s.pack(all.entries, keys, batch) {
		s.sortLevel(all, 0, true)
	} else if s.encode(all.entries, keys, batch) {
		s.sortFrom(all, 0, true)
	}
	return all.order
}

// eachPage visits ranges of so many rows, on any workers.
func (s *sorter) eachPage(rows int, visit func(from, to int)) {
	s.parallel(rows>>pageBits+1, func(i int) { visit(i<<pageBits, min((i+1)<<pageBits, rows)) })
}

// encode writes the key of every row, and reports false if it was cut short.
func (s *sorter) encode(entries []entry, keys []Key, batch *vector.Batch) bool {
	s.pages = make([]page, batch.Rows>>pageBits+1)
	s.eachPage(batch.Rows, func(from, to int) {
		p := page{ends: make([]int, 1, to-from+1)}
		for row := from; row < to; row++ {
			p.bytes = AppendKey(p.bytes, keys, batch, row)
			if p.ends = append(p.ends, len(p.bytes)); row == from {
				p.bytes = slices.Grow(p.bytes, min(len(p.bytes), 64)*(to-from))
			}
			entries[row].row = uint32(row)
		}
		s.pages[from>>pageBits] = p
	})
	return !slices.ContainsFunc(s.pages, func(p page) bool { return p.ends == nil })
}

func (s *sorter) key(row uint32) []byte {
	p, i := &s.pages[row>>pageBits], row&(1<<pageBits-1)
	return p.bytes[p.ends[i]:p.ends[i+1]]
}

// load gives entries whose keys agree before a level their word of that, and reports false if they have none.
func (s *sorter) load(entries []entry, level int) bool {
	if s.pages == nil && level <= len(s.words) {
		words := s.words[level-1]
		for i := range entries {
			entries[i].word = words[entries[i].row]
		}
		return true
	} else if s.pages == nil || len(s.key(entries[0].row)) <= 8*level {
		return false
	}
	for i := range entries {
		var word [8]byte
		copy(word[:], s.key(entries[i].row)[8*level:])
		entries[i].word = binary.BigEndian.Uint64(word[:])
	}
	return true
}

// sortFrom sorts entries whose keys agree before a level.
func (s *sorter) sortFrom(p span, level int, mayFork bool) {
	if len(p.entries) == 2 && s.pages != nil && bytes.Compare(s.key(p.entries[0].row), s.key(p.entries[1].row)) > 0 {
		p.order[0], p.order[1] = p.entries[1].row, p.entries[0].row
		return
	}
	for ; len(p.entries) > 1 && (len(p.entries) > 2 || s.pages == nil) && s.load(p.entries, level); level++ {
		if differing(p.entries) != 0 {
			s.sortLevel(p, level, mayFork)
			return
		}
	}
	p.finish()
}

func differing(entries []entry) (mask uint64) {
	for _, e := range entries {
		mask |= e.word ^ entries[0].word
	}
	return mask
}

func isAscending(entries []entry) bool {
	for i := 1; i < len(entries); i++ {
		if entries[i-1].word > entries[i].word {
			return false
		}
	}
	return true
}

// sortLevel sorts entries that have their words of a level.
func (s *sorter) sortLevel(p span, level int, mayFork bool) {
	n := len(p.entries)
	mayFork = mayFork && n >= parallelRows
	if n <= comparisonRows {
		insertionSort(p.entries)
	}
	if n <= comparisonRows || (!mayFork || s.pages == nil && level == len(s.words)) && isAscending(p.entries) {
		s.sortTies(p, level)
		return
	}
	mask := differing(p.entries)
	if mask == 0 {
		s.sortFrom(p, level+1, mayFork)
		return
	}
	shift, moved := uint(max(bits.Len64(mask)-8, 0)), span{p.spare, p.entries, p.order}
	if mayFork {
		starts := s.distributeInParallel(p, shift)
		s.parallel(256, func(digit int) {
			s.sortLevel(moved.part(starts[digit], starts[digit+1]), level, 4*(starts[digit+1]-starts[digit]) > n)
		})
		return
	}
	var next [256]int
	count(&next, p.entries, shift)
	for digit, start := 0, 0; digit < len(next); digit++ {
		next[digit], start = start, start+next[digit]
	}
	distribute(&next, p.entries, p.spare, shift)
	for digit, start := 0, 0; digit < len(next); digit, start = digit+1, next[digit] {
		if size := next[digit] - start; size == 1 {
			p.order[start] = p.spare[start].row
		} else if size > 1 {
			s.sortLevel(moved.part(start, next[digit]), level, false)
		}
	}
}

func count(counts *[256]int, entries []entry, shift uint) {
	for _, e := range entries {
		counts[uint8(e.word>>(shift&63))]++
	}
}

func distribute(next *[256]int, entries, to []entry, shift uint) {
	for _, e := range entries {
		digit := uint8(e.word >> (shift & 63))
		to[next[digit]] = e
		next[digit]++
	}
}

// distributeInParallel returns where each digit's entries start.
func (s *sorter) distributeInParallel(p span, shift uint) (starts [257]int) {
	next := make([][256]int, parallelPieces)
	piece := func(i int) []entry {
		return p.entries[i*len(p.entries)/parallelPieces : (i+1)*len(p.entries)/parallelPieces]
	}
	s.parallel(parallelPieces, func(i int) { count(&next[i], piece(i), shift) })
	start := 0
	for digit := range 256 {
		for i := range next {
			next[i][digit], start = start, start+next[i][digit]
		}
		starts[digit+1] = start
	}
	if start == len(p.entries) { // or else it has been cancelled
		s.parallel(parallelPieces, func(i int) { distribute(&next[i], piece(i), p.spare, shift) })
	}
	return starts
}

// sortTies takes entries in the order of a level, and sorts each run of equal ones by the rest of their keys.
func (s *sorter) sortTies(p span, level int) {
	if s.pages == nil && level == len(s.words) {
		p.finish()
		return
	}
	for start, end := 0, 0; start < len(p.entries); start = end {
		for end++; end < len(p.entries) && p.entries[end].word == p.entries[start].word; {
			end++
		}
		if p.order[start] = p.entries[start].row; end-start > 1 {
			s.sortFrom(p.part(start, end), level+1, false)
		}
	}
}

func insertionSort(entries []entry) {
	for i := 1; i < len(entries); i++ {
		e, j := entries[i], i
		for ; j > 0 && entries[j-1].word > e.word; j-- {
			entries[j] = entries[j-1]
		}
		entries[j] = e
	}
}
