package rangefn

import (
	"unsafe"

	"pimento/sql/function"
	"pimento/sql/types"
	"pimento/sql/vector"
)

func init() {
	aggregate := func(name string, arg, result *types.Type, intersects bool) *function.Def {
		return &function.Def{Name: name, Args: function.Args(arg), Result: result, Strict: true,
			NewAggregate: func(c *function.Call) function.Aggregate { return &folded{of: c.Result.Range, intersects: intersects} }}
	}
	for _, t := range function.Args(single, multi) {
		function.Register(aggregate("range_agg", t, multi, false), aggregate("range_intersect_agg", t, t, true))
	}
}

// folded is the union or the intersection of the values of each group.
type folded struct {
	of         *types.Range
	intersects bool
	states     []foldedState
	held       int
	scratch
}

type foldedState struct {
	// spans is normalized up to settled. A union lets it double before it sorts again.
	spans   []byte
	settled int
	seen    bool
}

func (a *folded) Grow(n int) {
	a.states = append(a.states, make([]foldedState, max(n-len(a.states), 0))...)
}

func (a *folded) Size() int { return a.held + cap(a.states)*int(unsafe.Sizeof(foldedState{})) }

func (a *folded) add(s *foldedState, value []byte) error {
	before := cap(s.spans)
	settle := func(list spans) {
		a.bytes = types.AppendSpans(a.bytes[:0], list)
		s.spans, s.settled = append(s.spans[:0], a.bytes...), len(a.bytes)
	}
	if a.Reset(a.of); a.intersects && s.seen {
		a.result = intersection(a.result[:0], a.Decode(s.spans), a.Decode(value))
		settle(a.result)
	} else if s.spans = append(s.spans, value...); len(s.spans) > 2*s.settled {
		settle(types.Normalize(a.Decode(s.spans)))
	}
	if s.seen, a.held = true, a.held+cap(s.spans)-before; s.settled > types.MaxValueBytes {
		return errTooLarge()
	}
	return nil
}

func (a *folded) Update(groups []uint32, args []*vector.Vector, rows int) error {
	for row := range rows {
		var group uint32
		if groups != nil {
			group = groups[row]
		}
		if err := a.add(&a.states[group], args[0].Bytes(row)); err != nil {
			return err
		}
	}
	return nil
}

func (a *folded) Merge(other function.Aggregate, from, to []uint32) error {
	for i, group := range from {
		if s := other.(*folded).states[group]; s.seen {
			if err := a.add(&a.states[to[i]], s.spans); err != nil {
				return err
			}
		}
	}
	return nil
}

func (a *folded) Finish(from, to int, out *vector.Vector) error {
	var own scratch
	for _, s := range a.states[from:to] {
		if !s.seen {
			out.PushNull()
			continue
		}
		own.Reset(a.of)
		own.bytes = types.AppendSpans(own.bytes[:0], types.Normalize(own.Decode(s.spans)))
		out.PushBytes(own.bytes)
	}
	return nil
}
