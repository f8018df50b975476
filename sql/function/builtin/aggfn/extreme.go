package aggfn

import (
	"bytes"
	"cmp"
	"math"
	"slices"

	"pimento/sql/datetime"
	"pimento/sql/decimal"
	"pimento/sql/function"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// Among equal values that print differently, min and max keep the last, as
// PostgreSQL does; for char(n) they keep the first.
func init() {
	for name, direction := range map[string]int{"min": -1, "max": 1} {
		declare(name, types.Int2, integerExtremes[int16](direction, math.MaxInt16).start, types.Int2)
		for _, t := range function.Args(types.Int4, types.Date) {
			declare(name, t, integerExtremes[int32](direction, math.MaxInt32).start, t)
		}
		for _, t := range function.Args(types.Int8, types.OID, types.TID, types.Time, types.Timetz, types.Timestamp, types.Timestamptz, types.Money, types.LSN, types.XID8) {
			declare(name, t, integerExtremes[int64](direction, math.MaxInt64).start, t)
		}
		declare(name, types.Float4, extremes(direction, compareFloats[float32]).start, types.Float4)
		declare(name, types.Float8, extremes(direction, compareFloats[float64]).start, types.Float8)
		declare(name, types.Interval, extremes(direction, datetime.Interval.Compare).start, types.Interval)
		declare(name, types.Numeric, func(*function.Call) function.Aggregate {
			return &numericExtremes{direction: direction}
		}, types.Numeric)
		for _, t := range function.Args(types.Text, types.AnyEnum, types.Inet) {
			declare(name, t, stringExtremes(direction, bytes.Compare), t)
		}
		declare(name, types.AnyArray, func(c *function.Call) function.Aggregate {
			return &bestStrings{direction: direction, compare: sortFormOrder(c.Result)}
		}, types.AnyArray)
		declare(name, types.Bpchar, stringExtremes(direction, func(x, y []byte) int {
			return bytes.Compare(bytes.TrimRight(x, " "), bytes.TrimRight(y, " "))
		}), types.Bpchar)
	}
}

// sortFormOrder compares the values of a type that has a sort form, for one worker.
func sortFormOrder(t *types.Type) func(x, y []byte) int {
	var left, right []byte
	return func(x, y []byte) int {
		left, right = t.SortForm(left[:0], x), t.SortForm(right[:0], y)
		return bytes.Compare(left, right)
	}
}

func extremes[T any](direction int, compare func(x, y T) int) rules[optional[T]] {
	return folding(func(best, x T) (T, error) {
		if compare(best, x) == direction {
			return best, nil
		}
		return x, nil
	})
}

// compareFloats puts NaN last, where cmp puts it first.
func compareFloats[T float](x, y T) int { return cmp.Compare(-y, -x) }

func integerExtremes[T integer](direction int, largest T) rules[optional[T]] {
	r := extremes(direction, cmp.Compare[T])
	// Inverting the bits reverses the order, so one loop serves both directions.
	var invert T
	if direction > 0 {
		invert = -1
	}
	r.empty.value = largest ^ invert
	r.update = func(states []optional[T], groups []uint32, args []*vector.Vector) error {
		values := vector.Values[T](args[0])[:len(groups)]
		if len(states) == 1 && len(values) > 0 {
			best := states[0].value ^ invert
			for _, x := range values {
				best = min(best, x^invert)
			}
			states[0] = optional[T]{best ^ invert, true}
			return nil
		}
		for i, x := range values {
			if s := &states[groups[i]]; x^invert <= s.value^invert {
				*s = optional[T]{x, true}
			}
		}
		return nil
	}
	return r
}

// numericExtreme is x × 10^-scale, or else the group's wide number.
type numericExtreme struct {
	x          decimal.Int128
	scale      int16
	seen, wide bool
}

type numericExtremes struct {
	column[numericExtreme]
	wide      wideNumbers
	direction int
}

func (a *numericExtremes) Size() int { return a.column.Size() + a.wide.size }

func (a *numericExtremes) Update(groups []uint32, args []*vector.Vector, rows int) error {
	v := args[0]
	if groups == nil && v.Kind == vector.Decimal64 && rows > 0 { // equal values of one scale are alike, so only the best need be offered
		values := vector.Values[int64](v)[:rows]
		best := slices.Min[[]int64]
		if a.direction > 0 {
			best = slices.Max[[]int64]
		}
		a.offer(0, decimal.From64(best(values)), int(v.Scale))
		return nil
	}
	for row, group := range everyRow(groups, rows) {
		if x, scale, ok := v.Decimal128(row); ok {
			a.offer(group, x, scale)
		} else {
			a.offerWide(group, v.Number(row))
		}
	}
	return nil
}

func (a *numericExtremes) offer(group uint32, x decimal.Int128, scale int) {
	s := &a.states[group]
	order := 0
	switch {
	case !s.seen:
	case s.wide:
		order = a.number(group).Compare(x.Number(scale))
	case int(s.scale) == scale:
		order = s.x.Compare(x)
	default:
		order = s.x.CompareScaled(int(s.scale), x, scale)
	}
	if order != a.direction {
		*s = numericExtreme{x: x, scale: int16(scale), seen: true}
	}
}

func (a *numericExtremes) offerWide(group uint32, n decimal.Number) {
	if s := &a.states[group]; !s.seen || a.number(group).Compare(n) != a.direction {
		*s = numericExtreme{seen: true, wide: true}
		a.wide.set(group, n)
	}
}

func (a *numericExtremes) number(group uint32) decimal.Number {
	if s := &a.states[group]; !s.wide {
		return s.x.Number(int(s.scale))
	}
	return a.wide.byGroup[group]
}

func (a *numericExtremes) Merge(other function.Aggregate, from, to []uint32) error {
	source := other.(*numericExtremes)
	for i, group := range from {
		if s := &source.states[group]; s.wide {
			a.offerWide(to[i], source.number(group))
		} else if s.seen {
			a.offer(to[i], s.x, int(s.scale))
		}
	}
	return nil
}

func (a *numericExtremes) Finish(from, to int, out *vector.Vector) error {
	for group := from; group < to; group++ {
		switch s := &a.states[group]; {
		case s.wide:
			out.PushNumber(a.number(uint32(group)))
		case s.seen:
			out.PushDecimal128(s.x, int(s.scale))
		default:
			out.PushNull()
		}
	}
	return nil
}
