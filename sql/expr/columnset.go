package expr

import (
	"math/bits"
	"slices"
)

// ColumnSet is a set of columns. Copies share memory, so Add and Remove need a
// set of the caller's own; see Clone.
type ColumnSet []uint64

// SetOf returns the set of the given columns.
func SetOf(ids ...ColumnID) ColumnSet {
	var s ColumnSet
	s.Add(ids...)
	return s
}

// Add puts columns into s.
func (s *ColumnSet) Add(ids ...ColumnID) {
	for _, id := range ids {
		for int(id>>6) >= len(*s) {
			*s = append(*s, 0)
		}
		(*s)[id>>6] |= 1 << (id & 63)
	}
}

// Remove takes a column out of s.
func (s ColumnSet) Remove(id ColumnID) {
	if s.Has(id) {
		s[id>>6] &^= 1 << (id & 63)
	}
}

// Has reports whether s holds a column.
func (s ColumnSet) Has(id ColumnID) bool { return s.word(int(id>>6))>>(id&63)&1 != 0 }

func (s ColumnSet) word(i int) uint64 {
	if i < len(s) {
		return s[i]
	}
	return 0
}

// Clone returns a copy that can be changed.
func (s ColumnSet) Clone() ColumnSet { return slices.Clone(s) }

// Union returns a new set with the columns of both.
func (s ColumnSet) Union(o ColumnSet) ColumnSet {
	union := make(ColumnSet, max(len(s), len(o)))
	for i := range union {
		union[i] = s.word(i) | o.word(i)
	}
	return union
}

// Within reports whether o holds every column of s.
func (s ColumnSet) Within(o ColumnSet) bool {
	for i, word := range s {
		if word&^o.word(i) != 0 {
			return false
		}
	}
	return true
}

// Overlaps reports whether the sets share a column.
func (s ColumnSet) Overlaps(o ColumnSet) bool {
	for i, word := range s {
		if word&o.word(i) != 0 {
			return true
		}
	}
	return false
}

// IsEmpty reports whether s holds no column.
func (s ColumnSet) IsEmpty() bool { return s.Within(nil) }

// List returns the columns in ascending order.
func (s ColumnSet) List() []ColumnID {
	var ids []ColumnID
	for i, word := range s {
		for ; word != 0; word &= word - 1 {
			ids = append(ids, ColumnID(i<<6+bits.TrailingZeros64(word)))
		}
	}
	return ids
}
