package aggregate

import "slices"

// Kept is an aggregate as one table version has it. It is immutable.
type Kept struct {
	Definition *Definition
	// State is nil until it is built, and after it has failed to follow a change.
	State *State
	// Backlog is set while a new State is being built from an earlier version.
	Backlog *Backlog
	// TooManyRows, unless 0, is the size of the table when its State did not fit in memory.
	TooManyRows int
}

// NeedsBuilding reports whether a State should be built from the table's rows, of which there are so many.
func (k *Kept) NeedsBuilding(rows int) bool {
	return k.Backlog == nil && (k.State == nil || k.State.IsWorn()) && (k.TooManyRows == 0 || rows <= k.TooManyRows/2)
}

// Follows reports whether it has any use for changes.
func (k *Kept) Follows() bool { return k.State != nil || k.Backlog != nil }

// After returns what is kept after a change. It gives up whatever cannot follow within maxBytes, to be built again.
func (k *Kept) After(c Change, maxBytes int) *Kept {
	next := &Kept{Definition: k.Definition, TooManyRows: k.TooManyRows}
	if k.State != nil {
		if state, err := k.State.After(c); err == nil && state.bytes <= maxBytes {
			next.State = state
		}
	}
	if b := k.Backlog; b != nil {
		const entryBytes = 256
		if bytes := b.bytes + entryBytes + c.Removed.bytes + c.Added.bytes; bytes <= maxBytes {
			next.Backlog = &Backlog{b, c, bytes}
		}
	}
	return next
}

// Backlog is a list of changes, the latest first. The zero value starts one.
type Backlog struct {
	earlier *Backlog
	change  Change
	bytes   int
}

// Includes reports whether the list, which may be nil, has grown from a point.
func (b *Backlog) Includes(point *Backlog) bool {
	for b != nil && b != point {
		b = b.earlier
	}
	return b != nil
}

// CatchUp applies the changes that follow a point that the list includes to the state at that point.
func (b *Backlog) CatchUp(s *State, point *Backlog) (_ *State, err error) {
	var changes []Change
	for ; b != point; b = b.earlier {
		changes = append(changes, b.change)
	}
	for _, c := range slices.Backward(changes) {
		if s, err = s.After(c); err != nil {
			return nil, err
		}
	}
	return s, nil
}

// Find returns the place of the one that has a definition, or -1.
func Find(list []*Kept, d *Definition) int {
	return slices.IndexFunc(list, func(k *Kept) bool { return k.Definition.Equal(d) })
}
