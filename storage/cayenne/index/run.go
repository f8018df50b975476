package index

import (
	"bytes"
	"sort"

	"pimento/sql/types"
	"pimento/sql/vector"
	"pimento/storage/cayenne/rowset"
	"pimento/storage/cayenne/schema"
)

// The first byte of a column's part of a key.
const (
	ValueMark = 0
	NullMark  = 1
)

// hasNull flags the position of an entry whose key has a NULL that makes it equal no other.
const hasNull = 1 << 31

// AppendKey appends one column's part of a key.
func AppendKey(dst []byte, t *types.Type, v *vector.Vector, row int) []byte {
	if v.IsNull(row) {
		return append(dst, NullMark)
	}
	return t.AppendKey(append(dst, ValueMark), v, row)
}

// Keys is a list of keys in one block of memory. The zero value is empty.
type Keys struct {
	data []byte
	ends []uint32
}

// MakeKeys returns the n keys that appendKey writes. None may be a prefix of another.
func MakeKeys(n int, appendKey func(dst []byte, i int) []byte) Keys {
	const sampleRows = 16
	keys := Keys{ends: make([]uint32, n)}
	for i := range n {
		if i == sampleRows {
			likely := min(len(keys.data)/sampleRows, 64) * n
			keys.data = append(make([]byte, 0, max(likely, len(keys.data))), keys.data...)
		}
		keys.data = appendKey(keys.data, i)
		keys.ends[i] = uint32(len(keys.data))
	}
	return keys
}

// Len returns the number of keys.
func (k *Keys) Len() int { return len(k.ends) }

// Key returns the read-only key i.
func (k *Keys) Key(i int) []byte {
	if i == 0 {
		return k.data[:k.ends[0]]
	}
	return k.data[k.ends[i-1]:k.ends[i]]
}

func (k *Keys) push(key []byte) {
	k.data = append(k.data, key...)
	k.ends = append(k.ends, uint32(len(k.data)))
}

// search returns the first index from start whose key is at least key.
func (k *Keys) search(start int, key []byte) int {
	return start + sort.Search(k.Len()-start, func(i int) bool { return bytes.Compare(k.Key(start+i), key) >= 0 })
}

// Run is a sorted list of entries in memory.
type Run struct {
	Keys
	positions []uint32
}

func newRun(entries, keyBytes int) *Run {
	return &Run{Keys{make([]byte, 0, keyBytes), make([]uint32, 0, entries)}, make([]uint32, 0, entries)}
}

// NewRun indexes a batch of a table's rows, whose positions start at first.
func NewRun(table *schema.Table, definition *schema.Index, batch *vector.Batch, first int) *Run {
	type part struct {
		typ    *types.Type
		values *vector.Vector
	}
	parts := make([]part, len(definition.Columns))
	for i, id := range definition.Columns {
		column := table.Position(id)
		parts[i] = part{table.Columns[column].Type, batch.Columns[column]}
	}
	positions := make([]uint32, batch.Rows)
	keys := MakeKeys(batch.Rows, func(dst []byte, row int) []byte {
		positions[row] = uint32(first + row)
		for i, p := range parts {
			dst = AppendKey(dst, p.typ, p.values, row)
			if p.values.IsNull(row) && i >= definition.EqualNulls {
				positions[row] |= hasNull
			}
		}
		return dst
	})
	if keys.sorted() {
		return &Run{keys, positions}
	}
	run := newRun(batch.Rows, len(keys.data))
	for _, row := range keys.Order() {
		run.add(keys.Key(int(row)), positions[row])
	}
	return run
}

func (r *Run) add(key []byte, position uint32) {
	r.push(key)
	r.positions = append(r.positions, position)
}

// Bytes returns the memory that the run holds.
func (r *Run) Bytes() int { return cap(r.data) + 4*cap(r.ends) + 4*cap(r.positions) }

// Shift adds to every position of a run that nobody else has seen.
func (r *Run) Shift(by int) {
	for i := range r.positions {
		r.positions[i] += uint32(by)
	}
}

// Stack is the index of a growing buffer: runs of falling size, oldest first.
// It is immutable, so each version of the buffer has its own without a lock.
type Stack []*Run

// Push returns the stack with a run of later positions. Runs of like size are
// merged, so each entry is copied O(log n) times, and deleted entries are then
// dropped, so a key that is updated again and again stays cheap to find.
func (s Stack) Push(run *Run, deleted rowset.Set) Stack {
	for len(s) > 0 && s[len(s)-1].Len() <= 2*run.Len() {
		run, s = mergeRuns(s[len(s)-1], run, deleted), s[:len(s)-1]
	}
	return append(s[:len(s):len(s)], run)
}

func mergeRuns(older, newer *Run, deleted rowset.Set) *Run {
	merged := newRun(older.Len()+newer.Len(), len(older.data)+len(newer.data))
	keep := func(from *Run, i int) {
		if !deleted.Has(from.positions[i] &^ hasNull) {
			merged.add(from.Key(i), from.positions[i])
		}
	}
	for i, j := 0, 0; i < older.Len() || j < newer.Len(); {
		if j == newer.Len() || i < older.Len() && bytes.Compare(older.Key(i), newer.Key(j)) <= 0 {
			keep(older, i)
			i++
		} else {
			keep(newer, j)
			j++
		}
	}
	return merged
}
