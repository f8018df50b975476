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

// kindOf returns datetime's name for one of its types.
func kindOf(t *types.Type) datetime.Kind {
	switch t {
	case types.Date:
		return datetime.DateKind
	case types.Time:
		return datetime.TimeKind
	case types.Timetz:
		return datetime.TimeTZKind
	case types.Timestamp:
		return datetime.TimestampKind
	case types.Timestamptz:
		return datetime.TimestampTZKind
	}
	return datetime.IntervalKind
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

// resolved returns what argument i names in a row, for a call with one such argument.
func resolved[T any](c *function.Call, i, row int, resolve func(string) (T, error)) (T, error) {
	return function.State[memo[T]](c).get(c.Args[i], row, resolve)
}
