package aggfn

import (
	"unsafe"

	"pimento/sql/function"
	"pimento/sql/memory"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// declare registers a strict aggregate.
func declare(name string, result *types.Type, start func(*function.Call) function.Aggregate, args ...*types.Type) *function.Def {
	d := &function.Def{Name: name, Args: args, Result: result, Strict: true, NewAggregate: start}
	function.Register(d)
	return d
}

// column is the states of all groups.
type column[S any] struct {
	states []S
	empty  S
}

func (c *column[S]) Grow(n int) {
	used := len(c.states)
	if n <= used {
		return
	}
	c.states = memory.Grow(c.states, n-used)[:n]
	for i := used; i < n; i++ {
		c.states[i] = c.empty
	}
}

func (c *column[S]) Size() int { return cap(c.states) * int(unsafe.Sizeof(c.empty)) }

var zeroGroups [vector.BatchRows]uint32

// everyRow returns a group for each row, where nil stands for group 0.
func everyRow(groups []uint32, rows int) []uint32 {
	switch {
	case groups != nil:
		return groups[:rows]
	case rows <= len(zeroGroups):
		return zeroGroups[:rows]
	}
	return make([]uint32, rows)
}

// rules define an aggregate whose whole state is an S.
type rules[S any] struct {
	empty S
	// update adds row i of args to states[groups[i]].
	update func(states []S, groups []uint32, args []*vector.Vector) error
	merge  func(into, from *S) error
	// finish pushes one result.
	finish func(s *S, out *vector.Vector) error
}

func (r rules[S]) start(*function.Call) function.Aggregate {
	return &ruled[S]{column: column[S]{empty: r.empty}, rules: r}
}

type ruled[S any] struct {
	column[S]
	rules rules[S]
}

func (a *ruled[S]) Update(groups []uint32, args []*vector.Vector, rows int) error {
	return a.rules.update(a.states, everyRow(groups, rows), args)
}

func (a *ruled[S]) Merge(other function.Aggregate, from, to []uint32) error {
	source := other.(*ruled[S]).states
	for i, group := range from {
		if err := a.rules.merge(&a.states[to[i]], &source[group]); err != nil {
			return err
		}
	}
	return nil
}

func (a *ruled[S]) Finish(from, to int, out *vector.Vector) error {
	for group := from; group < to; group++ {
		if err := a.rules.finish(&a.states[group], out); err != nil {
			return err
		}
	}
	return nil
}

// optional is a result that is NULL until a row is seen.
type optional[T any] struct {
	value T
	seen  bool
}

func (o *optional[T]) push(out *vector.Vector) error {
	if o.seen {
		vector.Push(out, o.value)
	} else {
		out.PushNull()
	}
	return nil
}

// folding defines an aggregate that combines values of its own result type.
func folding[T any](combine func(state, x T) (T, error)) rules[optional[T]] {
	add := func(s *optional[T], x T) (err error) {
		if s.seen {
			x, err = combine(s.value, x)
		}
		*s = optional[T]{x, true}
		return err
	}
	return rules[optional[T]]{
		update: func(states []optional[T], groups []uint32, args []*vector.Vector) error {
			for i, x := range vector.Values[T](args[0])[:len(groups)] {
				if err := add(&states[groups[i]], x); err != nil {
					return err
				}
			}
			return nil
		},
		merge: func(into, from *optional[T]) error {
			if !from.seen {
				return nil
			}
			return add(into, from.value)
		},
		finish: (*optional[T]).push,
	}
}
