package mathfn

import (
	"pimento/sql/decimal"
	"pimento/sql/function"
	"pimento/sql/pgerror"
	"pimento/sql/types"
	"pimento/sql/vector"
)

func init() {
	declare := func(t *types.Type, start func(*function.Call, []vector.Value) (function.Series, error)) {
		for _, args := range [][]*types.Type{{t, t}, {t, t, t}} {
			function.Register(&function.Def{Name: "generate_series", Args: args, Result: t, Strict: true, NewSeries: start})
		}
	}
	declare(types.Int4, newIntegerSeries[int32])
	declare(types.Int8, newIntegerSeries[int64])
	declare(types.Numeric, newNumericSeries)
}

func errZeroStep() error {
	return pgerror.New(pgerror.InvalidParameterValue, "step size cannot equal zero")
}

type integerSeries[T integer] struct {
	next, step T
	// following counts the values after next, since all of them may number 2^64.
	following uint64
	done      bool
}

func newIntegerSeries[T integer](_ *function.Call, args []vector.Value) (function.Series, error) {
	first, last, step := args[0].Int(), args[1].Int(), int64(1)
	if len(args) > 2 {
		step = args[2].Int()
	}
	s := &integerSeries[T]{next: T(first), step: T(step)}
	switch {
	case step == 0:
		return nil, errZeroStep()
	case step > 0:
		s.following, s.done = uint64(last-first)/uint64(step), first > last
	default:
		s.following, s.done = uint64(first-last)/uint64(-step), first < last
	}
	return s, nil
}

func (s *integerSeries[T]) Next(out *vector.Vector, limit int) error {
	if s.done {
		return nil
	}
	if s.following < uint64(limit) {
		limit, s.done = int(s.following)+1, true
	}
	s.following -= uint64(limit)
	if out.Len() > 0 {
		for range limit {
			vector.Push(out, s.next)
			s.next += s.step
		}
		return nil
	}
	next, step, values := s.next, s.step, vector.Alloc[T](out, out.Kind, limit)
	for i := range values {
		values[i] = next
		next += step
	}
	s.next = next
	return nil
}

type numericSeries struct{ next, last, step number }

func newNumericSeries(_ *function.Call, args []vector.Value) (function.Series, error) {
	values := [3]number{2: decimal.New(1, 0)}
	for i, arg := range args {
		role := [...]string{"start value", "stop value", "step size"}[i]
		if values[i] = arg.Number(); values[i].Class == decimal.NaN {
			return nil, pgerror.New(pgerror.InvalidParameterValue, "%s cannot be NaN", role)
		} else if values[i].IsInfinite() {
			return nil, pgerror.New(pgerror.InvalidParameterValue, "%s cannot be infinity", role)
		}
	}
	if values[2].IsZero() {
		return nil, errZeroStep()
	}
	return &numericSeries{next: values[0], last: values[1], step: values[2]}, nil
}

func (s *numericSeries) Next(out *vector.Vector, limit int) error {
	for ; limit > 0 && s.next.Compare(s.last) != s.step.Sign(); limit-- {
		out.PushNumber(s.next)
		s.next = s.next.Add(s.step)
	}
	return nil
}
