package hashtable

import (
	"math/bits"
	"sync/atomic"

	"pimento/sql/memory"
	"pimento/sql/vector"
)

// parallelBuildRows is the size from which workers share the building of a table.
const parallelBuildRows = 1 << 16

// JoinTable finds the rows of a join's build side by code. It is read-only once built.
//
// Rows with one code form a chain, in ascending order. Dense codes find their
// chain by their rank in the key set's bitmap, and others by open addressing.
type JoinTable struct {
	Keys *KeySet
	// Unique reports that no chain has two rows.
	Unique bool
	codes  []int64
	rows   []uint32
	// ranks[w] counts the bits of Keys.words[:w].
	ranks []uint32
	// heads and next hold row numbers plus one, so that zero ends a chain.
	heads, next []uint32
	shift       uint
}

// Parallel calls work with each number below n, on several goroutines if it likes, and waits.
type Parallel func(n int, work func(i int))

// NewJoinTable indexes the given rows, which are ascending, by their codes.
func NewJoinTable(codes []int64, rows []uint32, workers int, parallel Parallel) *JoinTable {
	if len(rows) < parallelBuildRows {
		workers = 1
	}
	t := &JoinTable{Keys: newKeySet(codes, rows, workers, parallel), codes: codes, rows: rows}
	insert := t.insertHashed
	if t.Keys.dense {
		t.ranks = make([]uint32, len(t.Keys.words))
		distinct := 0
		for w, word := range t.Keys.words {
			t.ranks[w] = uint32(distinct)
			distinct += bits.OnesCount64(word)
		}
		t.heads, insert = memory.Make[uint32](distinct, distinct), t.insertDense
		if t.Unique = distinct == len(rows); t.Unique {
			parallel(workers, func(i int) {
				for _, row := range partOf(rows, i, workers) {
					t.heads[t.rank(codes[row])] = row + 1
				}
			})
			return t
		}
	} else {
		log := bits.Len(uint(len(rows))) + 1
		t.heads, t.shift = memory.Make[uint32](1<<log, 1<<log), uint(64-log)
	}
	// Each worker owns a range of slots and skips the rows that fall outside it.
	workers, t.next = 1<<(bits.Len(uint(workers))-1), memory.Make[uint32](len(codes), len(codes))
	var repeats atomic.Bool
	parallel(workers, func(i int) {
		if insert(rows, uint32(len(t.heads)*i/workers), uint32(len(t.heads)*(i+1)/workers)) {
			repeats.Store(true)
		}
	})
	t.Unique = !repeats.Load()
	return t
}

func partOf[T any](all []T, i, parts int) []T { return all[len(all)*i/parts : len(all)*(i+1)/parts] }

func (t *JoinTable) rank(code int64) uint32 {
	offset := uint64(code - t.Keys.Min)
	return t.ranks[offset>>6] + uint32(bits.OnesCount64(t.Keys.words[offset>>6]&(1<<(offset&63)-1)))
}

func (t *JoinTable) insertDense(rows []uint32, from, to uint32) (repeats bool) {
	var displaced uint32
	for i := len(rows) - 1; i >= 0; i-- {
		row := rows[i]
		if slot := t.rank(t.codes[row]); slot-from < to-from {
			displaced |= t.heads[slot]
			t.next[row], t.heads[slot] = t.heads[slot], row+1
		}
	}
	return displaced != 0
}

// insertHashed probes past the end of its range, so slots are claimed atomically.
// All rows of one code still belong to one worker.
func (t *JoinTable) insertHashed(rows []uint32, from, to uint32) (repeats bool) {
	mask := uint32(len(t.heads) - 1)
	for i := len(rows) - 1; i >= 0; i-- {
		row := rows[i]
		slot := uint32(mix(uint64(t.codes[row])) >> t.shift)
		if slot-from >= to-from {
			continue
		}
		for {
			head := atomic.LoadUint32(&t.heads[slot])
			if head != 0 && t.codes[head-1] != t.codes[row] {
				slot = (slot + 1) & mask
			} else if atomic.CompareAndSwapUint32(&t.heads[slot], head, row+1) {
				t.next[row], repeats = head, repeats || head != 0
				break
			}
		}
	}
	return repeats
}

// Find returns the positions of the codes that have a match, and the first row of each.
// Both results reuse the given slices, which need the length of codes.
func (t *JoinTable) Find(codes []int64, positions, firsts []uint32) (_, _ []uint32) {
	positions = t.Keys.Select(codes, positions)
	firsts = firsts[:len(positions)]
	if t.Keys.dense && uint64(t.Keys.Max-t.Keys.Min) == uint64(len(t.heads)-1) { // a code without gaps is its own rank
		for i, position := range positions {
			firsts[i] = t.heads[codes[position]-t.Keys.Min] - 1
		}
		return positions, firsts
	} else if t.Keys.dense {
		for i, position := range positions {
			firsts[i] = t.heads[t.rank(codes[position])] - 1
		}
		return positions, firsts
	}
	// Loading every slot before looking at any lets the cache misses overlap.
	for i, position := range positions {
		firsts[i] = t.heads[mix(uint64(codes[position]))>>(t.shift&63)]
	}
	mask, kept := uint64(len(t.heads)-1), 0
	for i, position := range positions {
		code, head := codes[position], firsts[i]
		if head != 0 && t.codes[head-1] != code {
			for slot := mix(uint64(code)) >> t.shift; head != 0 && t.codes[head-1] != code; head = t.heads[slot] {
				slot = (slot + 1) & mask
			}
		}
		positions[kept], firsts[kept] = position, head-1
		if head != 0 {
			kept++
		}
	}
	return positions[:kept], firsts[:kept]
}

// Next returns the row after row in its chain, or vector.NoRow.
func (t *JoinTable) Next(row uint32) uint32 {
	if t.Unique {
		return vector.NoRow
	}
	return t.next[row] + vector.NoRow
}

// Codes returns the code of each row that can match.
func (t *JoinTable) Codes() []int64 {
	codes := make([]int64, len(t.rows))
	for i, row := range t.rows {
		codes[i] = t.codes[row]
	}
	return codes
}
