package timefn

import (
	"pimento/sql/datetime"
	"pimento/sql/function"
	"pimento/sql/types"
	"pimento/sql/vector"
)

const (
	immutable = function.Immutable
	stable    = function.Stable
)

type interval = datetime.Interval

// zoneOf returns the zone in which values of t are seen.
func zoneOf(t *types.Type, env *types.Env) *datetime.Zone {
	if t == types.Timestamptz {
		return env.Zone
	}
	return datetime.UTC
}

// volatilityOf returns the volatility of a function that uses zoneOf.
func volatilityOf(t *types.Type) function.Volatility {
	if t == types.Timestamptz {
		return stable
	}
	return immutable
}

// kindOf returns datetime's name for one of its five types.
func kindOf(t *types.Type) datetime.Kind {
	switch t {
	case types.Date:
		return datetime.DateKind
	case types.Time:
		return datetime.TimeKind
	case types.Timestamp:
		return datetime.TimestampKind
	case types.Timestamptz:
		return datetime.TimestampTZKind
	}
	return datetime.IntervalKind
}

// pure1 and pure2 declare immutable functions that need no settings.
func pure1[A, R any](name string, a, result *types.Type, f func(A) (R, error)) *function.Def {
	return function.Strict1(name, immutable, a, result, func(_ *types.Env, x A) (R, error) { return f(x) })
}

func pure2[A, B, R any](name string, a, b, result *types.Type, f func(A, B) (R, error)) *function.Def {
	return function.Strict2(name, immutable, a, b, result, func(_ *types.Env, x A, y B) (R, error) { return f(x, y) })
}

// arg returns a row of a fixed-width argument.
func arg[T any](c *function.Call, i, row int) T {
	return vector.Values[T](c.Args[i])[row&c.Args[i].Mask()]
}

// perRow makes a kernel with a fixed-width result from its logic for one row.
func perRow[R any](f func(c *function.Call, row int) (R, error)) function.Kernel {
	return func(c *function.Call) (err error) {
		out := vector.Alloc[R](c.Out, c.Result.Kind, c.Rows)
		for row := range out {
			if out[row], err = f(c, row); err != nil {
				return err
			}
		}
		return nil
	}
}

// memo keeps what a text argument, such as a unit or a zone, last resolved to.
type memo[T any] struct {
	text  string
	value T
	known bool
}

func (m *memo[T]) get(v *vector.Vector, row int, resolve func(string) (T, error)) (_ T, err error) {
	if text := v.Bytes(row); !m.known || m.text != string(text) {
		m.text = string(text)
		m.value, err = resolve(m.text)
		m.known = err == nil
	}
	return m.value, err
}

// state returns the call's own S, which starts out as its zero value.
func state[S any](c *function.Call) *S {
	s, ok := c.State.(*S)
	if !ok {
		s = new(S)
		c.State = s
	}
	return s
}

// resolved returns what argument i names in a row, for a call with one such argument.
func resolved[T any](c *function.Call, i, row int, resolve func(string) (T, error)) (T, error) {
	return state[memo[T]](c).get(c.Args[i], row, resolve)
}
