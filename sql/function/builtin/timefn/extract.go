package timefn

import (
	"math"
	"math/big"
	"slices"

	"pimento/sql/datetime"
	"pimento/sql/decimal"
	"pimento/sql/function"
	"pimento/sql/pgerror"
	"pimento/sql/types"
	"pimento/sql/vector"
)

func init() {
	for _, t := range function.Args(types.Date, types.Time, types.Timestamp, types.Timestamptz, types.Interval, types.Timetz) {
		args := function.Args(types.Text, t)
		function.Register(
			function.Strict("extract", volatilityOf(t), args, types.Numeric, extractNumeric),
			function.Strict("date_part", volatilityOf(t), args, types.Float8, extractFloat),
		)
	}
	// Cayenne's partition expressions name a field by a function of its own.
	for _, name := range []string{"year", "quarter", "month", "week", "day", "hour", "minute", "second"} {
		for _, t := range function.Args(types.Date, types.Time, types.Timestamp, types.Timestamptz) {
			if field, err := datetime.FindField(name, kindOf(t)); err == nil {
				function.Register(function.Strict(name, volatilityOf(t), function.Args(t), types.Int4, extractInteger(field)))
			}
		}
	}
}

// source is the argument that fields are taken from.
type source struct {
	values *vector.Vector
	kind   datetime.Kind
	zone   *datetime.Zone
}

func sourceOf(c *function.Call) source {
	last := len(c.Args) - 1
	return source{c.Args[last], kindOf(c.ArgTypes[last]), zoneOf(c.ArgTypes[last], c.Env)}
}

// field returns a field of one row, or else the sign of its infinite value.
func (s *source) field(field datetime.Field, row int) (q datetime.Quantity, infinity int) {
	row &= s.values.Mask()
	switch s.kind {
	case datetime.DateKind:
		date := vector.Values[int32](s.values)[row]
		if !datetime.DateIsFinite(date) {
			return q, int(date>>31 | 1)
		}
		return datetime.Quantity{Whole: field.OfDate(date)}, 0
	case datetime.TimeKind:
		return field.OfTime(vector.Values[int64](s.values)[row]), 0
	case datetime.TimeTZKind:
		return field.OfTimeTZ(vector.Values[timeTZ](s.values)[row]), 0
	case datetime.IntervalKind:
		return field.OfInterval(vector.Values[interval](s.values)[row]), 0
	}
	ts := vector.Values[int64](s.values)[row]
	if !datetime.TimestampIsFinite(ts) {
		return q, int(ts>>63 | 1)
	}
	return field.OfTimestamp(ts, s.zone), 0
}

// calendarFields is the usual case: it fills out with a field such as the year,
// and gives up on other fields and on infinite values.
func calendarFields[T int32 | int64 | float64](s *source, field datetime.Field, out []T) bool {
	switch {
	case !field.OfCalendar() || s.values.IsConstant() || s.kind == datetime.IntervalKind:
		return false
	case s.kind == datetime.DateKind:
		return datetime.FieldOfDates(field, vector.Values[int32](s.values)[:len(out)], out)
	}
	var dates [256]int32
	for timestamps := range slices.Chunk(vector.Values[int64](s.values)[:len(out)], len(dates)) {
		datetime.TimestampsToDates(timestamps, s.zone, dates[:])
		if !datetime.FieldOfDates(field, dates[:len(timestamps)], out) {
			return false
		}
		out = out[len(timestamps):]
	}
	return true
}

// extract runs extract or date_part, whose result has slots of type T while
// its values are whole. push takes any other value.
func extract[T int64 | float64](c *function.Call, kind datetime.Kind, push func(datetime.Field, datetime.Quantity, int)) (err error) {
	s := sourceOf(c)
	find := func(name string) (datetime.Field, error) { return datetime.FindField(name, kind) }
	var field datetime.Field
	for row := range c.Rows {
		if row == 0 || !c.Args[0].IsConstant() {
			if field, err = resolved(c, 0, row, find); err != nil {
				return err
			}
		}
		if row == 0 && c.Args[0].IsConstant() {
			if calendarFields(&s, field, vector.Alloc[T](c.Out, c.Result.Kind, c.Rows)) {
				return nil
			}
			c.Out.Reset(c.Result.Kind)
		}
		if q, infinity := s.field(field, row); infinity == 0 || field.Monotonic() {
			push(field, q, infinity)
		} else {
			c.Out.PushNull()
		}
	}
	return nil
}

func extractFloat(c *function.Call) error {
	kind := kindOf(c.ArgTypes[1])
	if kind == datetime.DateKind { // date_part sees a date as its midnight
		kind = datetime.TimestampKind
		midnights, err := datesAsTimestamps(c)
		if err != nil {
			return err
		}
		c = midnights
	}
	return extract[float64](c, kind, func(field datetime.Field, q datetime.Quantity, infinity int) {
		if infinity != 0 {
			vector.Push(c.Out, math.Inf(infinity))
		} else {
			vector.Push(c.Out, float64(q.Whole)+float64(q.Part)/float64(field.Denominator()))
		}
	})
}

// datesAsTimestamps returns the call on timestamps that stands in for a call of date_part on dates.
func datesAsTimestamps(c *function.Call) (_ *function.Call, err error) {
	inner := function.State[function.Call](c)
	if inner.Args == nil {
		inner.Args, inner.ArgTypes = []*vector.Vector{nil, new(vector.Vector)}, function.Args(types.Text, types.Timestamp)
	}
	inner.Env, inner.Args[0], inner.Result, inner.Rows, inner.Out = c.Env, c.Args[0], c.Result, c.Rows, c.Out
	midnights := vector.Alloc[int64](inner.Args[1], vector.Int64, c.Rows)
	for row := range midnights {
		if midnights[row], err = datetime.DateToTimestamp(function.Arg[int32](c, 1, row), datetime.UTC); err != nil {
			return nil, err
		}
	}
	return inner, nil
}

func extractNumeric(c *function.Call) error {
	return extract[int64](c, kindOf(c.ArgTypes[1]), func(field datetime.Field, q datetime.Quantity, infinity int) {
		const safe = 1 << 42 // times a million, still leaves room for Part
		switch denominator := field.Denominator(); {
		case infinity > 0:
			c.Out.PushNumber(decimal.Number{Class: decimal.PositiveInfinity})
		case infinity < 0:
			c.Out.PushNumber(decimal.Number{Class: decimal.NegativeInfinity})
		case denominator == datetime.MicrosPerDay:
			c.Out.PushNumber(exactly(q, denominator, julianScale(q.Part)))
		case max(q.Whole, -q.Whole) < safe && -safe<<20 < q.Part && q.Part < safe<<20:
			c.Out.PushDecimal64(q.Whole*denominator+q.Part, decimals(denominator))
		default:
			c.Out.PushNumber(exactly(q, denominator, decimals(denominator)))
		}
	})
}

// decimals returns the exponent of a power of ten.
func decimals(power int64) (count int) {
	for ; power > 1; power /= 10 {
		count++
	}
	return count
}

// julianScale returns the scale that numeric division gives micros/MicrosPerDay:
// 16 significant digits, counted in groups of four.
func julianScale(micros int64) int {
	const leadingGroupOfDay = 864
	scale := 28
	for ; micros >= 10000; micros /= 10000 {
		scale -= 4
	}
	if micros > leadingGroupOfDay {
		scale -= 4
	}
	return scale
}

// exactly returns q at the given scale. Only a Part that is not negative may need rounding.
func exactly(q datetime.Quantity, denominator int64, scale int) decimal.Number {
	divisor := big.NewInt(denominator)
	n := new(big.Int).Mul(big.NewInt(q.Whole), divisor)
	n.Add(n, big.NewInt(q.Part)).Mul(n, new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(scale)), nil))
	return decimal.Number{Coefficient: n.Add(n, big.NewInt(denominator/2)).Div(n, divisor), Scale: scale}
}

// extractInteger is extract, without the fraction and cast to integer.
func extractInteger(field datetime.Field) function.Kernel {
	return func(c *function.Call) error {
		s := sourceOf(c)
		out := vector.Alloc[int32](c.Out, vector.Int32, c.Rows)
		if calendarFields(&s, field, out) {
			return nil
		}
		for row := range out {
			q, infinity := s.field(field, row)
			if out[row] = int32(q.Whole); infinity == 0 {
				continue
			}
			if field.Monotonic() {
				return pgerror.New(pgerror.FeatureNotSupported, "cannot convert infinity to integer")
			}
			c.Out.SetNull(row)
		}
		return nil
	}
}
