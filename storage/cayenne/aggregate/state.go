package aggregate

import (
	"errors"
	"slices"
	"unsafe"

	"github.com/tidwall/btree"
)

// measured is a Measure of one group.
type measured struct {
	count int64
	sum   terms
	extremes
}

// group is immutable once it is in a State.
type group struct {
	rows     int64
	measures []measured
}

// treeEntryBytes is about what a tree takes for an entry.
const treeEntryBytes = 40

func (g *group) bytes(name string) int {
	size := treeEntryBytes + len(name) + int(unsafe.Sizeof(*g)) + len(g.measures)*int(unsafe.Sizeof(measured{}))
	for i := range g.measures {
		m := &g.measures[i]
		size += cap(m.sum)*int(unsafe.Sizeof(term{})) + cap(m.best)*int(unsafe.Sizeof(candidate{}))
		for _, c := range m.best {
			size += len(c.text)
		}
	}
	return size
}

// merged returns a new group, with the rows of other added or taken out.
func (g *group) merged(other *group, sign int64) *group {
	next := &group{g.rows + sign*other.rows, slices.Clone(g.measures)}
	for i := range next.measures {
		m, o := &next.measures[i], &other.measures[i]
		if o.count == 0 {
			continue
		}
		if m.count, m.sum = m.count+sign*o.count, m.sum.merged(o.sum, sign); sign > 0 {
			m.extremes = m.plus(o.extremes)
		} else {
			m.extremes = m.minus(o.extremes)
		}
	}
	return next
}

// State is the groups of some rows. It is immutable, and the zero value has none.
type State struct {
	groups btree.Map[string, *group]
	// failing counts the rows for which an expression raises an error. They are in no group.
	failing int64
	// lost counts the groups that have run out of candidates for a min or a max.
	lost  int
	bytes int
}

// Bytes estimates the memory that the state takes.
func (s *State) Bytes() int { return s.bytes }

// IsWorn reports whether a State that is built from the same rows would know more.
func (s *State) IsWorn() bool { return s.lost > 0 }

// note adds a group, which may be nil, to the totals or takes it out.
func (s *State) note(name string, g *group, sign int) {
	if g == nil {
		return
	}
	if s.bytes += sign * g.bytes(name); slices.ContainsFunc(g.measures, func(m measured) bool { return m.isLost() }) {
		s.lost += sign
	}
}

// Change is what a transaction does to the rows of a table.
type Change struct{ Removed, Added *State }

var errNotCounted = errors.New("a deleted row is missing from a maintained aggregate")

// After returns the state that follows a change. Its cost follows the groups that change.
func (s *State) After(c Change) (*State, error) {
	if s.groups.Len() == 0 && s.failing == 0 && c.Removed.groups.Len() == 0 {
		return c.Added, nil
	}
	next := *s
	next.groups, next.failing = *next.groups.Copy(), s.failing-c.Removed.failing+c.Added.failing // Copy writes to its receiver, which must not be shared
	var err error
	c.Removed.groups.Scan(func(name string, removed *group) bool {
		old, _ := next.groups.Get(name)
		if old == nil || old.rows < removed.rows {
			err = errNotCounted
		} else if old.rows == removed.rows {
			next.note(name, old, -1)
			next.groups.Delete(name)
		} else {
			next.replace(name, old, old.merged(removed, -1))
		}
		return err == nil
	})
	c.Added.groups.Scan(func(name string, added *group) bool {
		old, _ := next.groups.Get(name)
		if old != nil {
			added = old.merged(added, 1)
		}
		next.replace(name, old, added)
		return true
	})
	if err != nil {
		return nil, err
	}
	return &next, nil
}

func (s *State) replace(name string, old, g *group) {
	s.note(name, old, -1)
	s.note(name, g, 1)
	s.groups.Set(name, g)
}
