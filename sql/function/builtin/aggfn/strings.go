package aggfn

import (
	"pimento/sql/function"
	"pimento/sql/memory"
	"pimento/sql/pgerror"
	"pimento/sql/types"
	"pimento/sql/vector"
)

func init() {
	for _, t := range function.Args(types.Text, types.Bytea) {
		d := declare("string_agg", t, func(*function.Call) function.Aggregate { return &joinedStrings{} }, t, t)
		d.Strict, d.OrderSensitive = false, true // a NULL delimiter does not skip the row
	}
	declare("any_value", types.AnyElement, func(*function.Call) function.Aggregate { return &anyValues{} }, types.AnyElement)
}

// span is the place of one group's string in the arena.
type span struct {
	offset       int
	length, room uint32
	// skip is how many leading bytes are not part of the result.
	skip uint32
	seen bool
}

// arena holds a string for each group. One that outgrows its room moves to the
// end with twice as much, so the space left behind stays below that in use.
type arena struct {
	column[span]
	bytes []byte
}

func (a *arena) Size() int { return a.column.Size() + cap(a.bytes) }

func (a *arena) get(s *span) []byte { return a.bytes[s.offset:][:s.length] }

func (a *arena) extend(s *span, more []byte) {
	length := s.length + uint32(len(more))
	if length > s.room {
		kept := a.get(s)
		s.offset, s.room = len(a.bytes), max(length, 2*s.room)
		a.bytes = memory.Grow(a.bytes, int(s.room))[:s.offset+int(s.room)]
		copy(a.bytes[s.offset:], kept)
	}
	copy(a.bytes[s.offset+int(s.length):], more)
	s.length, s.seen = length, true
}

func (a *arena) set(s *span, value []byte) {
	s.length = 0
	a.extend(s, value)
}

// mergeInto is Merge for an aggregate that takes another state's bytes as it takes a row's.
func (a *arena) mergeInto(from, to []uint32, add func(group uint32, value []byte) error) error {
	for i, group := range from {
		if s := &a.states[group]; s.seen {
			if err := add(to[i], a.get(s)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (a *arena) Finish(from, to int, out *vector.Vector) error {
	for group := from; group < to; group++ {
		if s := &a.states[group]; s.seen {
			out.PushBytes(a.get(s)[s.skip:])
		} else {
			out.PushNull()
		}
	}
	return nil
}

// bestStrings is min or max of strings.
type bestStrings struct {
	arena
	direction int
	compare   func(x, y []byte) int
}

func stringExtremes(direction int, compare func(x, y []byte) int) func(*function.Call) function.Aggregate {
	return func(*function.Call) function.Aggregate { return &bestStrings{direction: direction, compare: compare} }
}

func (a *bestStrings) offer(group uint32, value []byte) {
	if s := &a.states[group]; !s.seen || a.compare(value, a.get(s)) == a.direction {
		a.set(s, value)
	}
}

func (a *bestStrings) Update(groups []uint32, args []*vector.Vector, rows int) error {
	views := vector.Values[vector.View](args[0])
	for row, group := range everyRow(groups, rows) {
		a.offer(group, views[row].Bytes(args[0].Buffers))
	}
	return nil
}

func (a *bestStrings) Merge(other function.Aggregate, from, to []uint32) error {
	source := other.(*bestStrings)
	for i, group := range from {
		if s := &source.states[group]; s.seen {
			a.offer(to[i], source.get(s))
		}
	}
	return nil
}

// joinedStrings is string_agg. A state keeps its first delimiter, for merging.
type joinedStrings struct{ arena }

func (a *joinedStrings) join(group uint32, delimiter, value []byte) error {
	s := &a.states[group]
	if more := len(delimiter) + len(value); int(s.length)+more > types.MaxValueBytes {
		return pgerror.New(pgerror.ProgramLimitExceeded, "out of memory").
			WithDetail("Cannot enlarge string buffer containing %d bytes by %d more bytes.", s.length, more)
	}
	if !s.seen {
		s.skip = uint32(len(delimiter))
	}
	a.extend(s, delimiter)
	a.extend(s, value)
	return nil
}

func (a *joinedStrings) Update(groups []uint32, args []*vector.Vector, rows int) error {
	for row, group := range everyRow(groups, rows) {
		if args[0].IsNull(row) {
			continue
		}
		var delimiter []byte
		if !args[1].IsNull(row) {
			delimiter = args[1].Bytes(row)
		}
		if err := a.join(group, delimiter, args[0].Bytes(row)); err != nil {
			return err
		}
	}
	return nil
}

func (a *joinedStrings) Merge(other function.Aggregate, from, to []uint32) error {
	source := other.(*joinedStrings)
	for i, group := range from {
		if s := &source.states[group]; s.seen {
			if err := a.join(to[i], source.get(s)[:s.skip], source.get(s)[s.skip:]); err != nil {
				return err
			}
		}
	}
	return nil
}

// valueBytes returns a row of a flat vector as its bytes, its slot, or a numeric's wide form.
func valueBytes(v *vector.Vector, row int, scratch *[]byte) []byte {
	switch width := v.Kind.Width(); {
	case v.Kind.HasViews():
		return v.Bytes(row)
	case v.Kind.IsDecimal():
		x, scale, _ := v.Decimal128(row)
		*scratch = x.AppendWide((*scratch)[:0], scale)
		return *scratch
	default:
		return v.Raw()[row*width:][:width]
	}
}

// pushValueBytes is the inverse of valueBytes.
func pushValueBytes(out *vector.Vector, value []byte) {
	switch {
	case out.Kind == vector.Bytes:
		out.PushBytes(value)
	case out.Kind.IsDecimal():
		out.PushValue(vector.Value{Kind: vector.DecimalWide, Data: value})
	default:
		var slot [16]byte
		copy(slot[:], value)
		out.PushValue(vector.ValueOf(out.Kind, slot))
	}
}

// anyValues keeps each group's first value.
type anyValues struct {
	arena
	scratch []byte
}

func (a *anyValues) Update(groups []uint32, args []*vector.Vector, rows int) error {
	for row, group := range everyRow(groups, rows) {
		if s := &a.states[group]; !s.seen {
			a.set(s, valueBytes(args[0], row, &a.scratch))
		}
	}
	return nil
}

func (a *anyValues) Merge(other function.Aggregate, from, to []uint32) error {
	source := other.(*anyValues)
	for i, group := range from {
		if s := &source.states[group]; s.seen && !a.states[to[i]].seen {
			a.set(&a.states[to[i]], source.get(s))
		}
	}
	return nil
}

func (a *anyValues) Finish(from, to int, out *vector.Vector) error {
	for group := from; group < to; group++ {
		if s := &a.states[group]; s.seen {
			pushValueBytes(out, a.get(s))
		} else {
			out.PushNull()
		}
	}
	return nil
}
