package datetime

import (
	"errors"

	"pimento/sql/pgerror"
)

// Faults in text input. inputError words them for the client.
var (
	errBadFormat        = errors.New("bad format")
	errFieldOverflow    = errors.New("field out of range")
	errMonthDayOverflow = errors.New("month or day out of range")
	errIntervalOverflow = errors.New("interval field out of range")
	errOffsetOverflow   = errors.New("zone offset out of range")
)

// The types' names in messages.
const (
	dateName        = "date"
	timeTZName      = "time with time zone"
	timeName        = "time without time zone"
	timestampName   = "timestamp without time zone"
	timestampTZName = "timestamp with time zone"
	intervalName    = "interval"
)

func inputError(fault error, text, typeName string) error {
	switch fault {
	case errBadFormat:
		return pgerror.New(pgerror.InvalidDatetimeFormat, "invalid input syntax for type %s: \"%s\"", typeName, text)
	case errFieldOverflow:
		return overflow("date/time field value out of range: \"%s\"", text)
	case errMonthDayOverflow:
		return overflow("date/time field value out of range: \"%s\"", text).
			WithHint("Perhaps you need a different \"datestyle\" setting.")
	case errIntervalOverflow:
		return pgerror.New(pgerror.IntervalFieldOverflow, "interval field value out of range: \"%s\"", text)
	case errOffsetOverflow:
		return pgerror.New(pgerror.InvalidTimeZoneDisplacement, "time zone displacement out of range: \"%s\"", text)
	}
	return fault
}

func overflow(format string, args ...any) *pgerror.Error {
	return pgerror.New(pgerror.DatetimeFieldOverflow, format, args...)
}

func dateOutOfRange() error      { return overflow("date out of range") }
func timestampOutOfRange() error { return overflow("timestamp out of range") }
func intervalOutOfRange() error  { return overflow("interval out of range") }

// CheckDate refuses a number that is not a date, as binary input may hold.
func CheckDate(d int32) error {
	if DateIsFinite(d) && !dateInRange(int64(d)) {
		return dateOutOfRange()
	}
	return nil
}

// CheckTime refuses a number that is not a time of day.
func CheckTime(t int64) error {
	if t < 0 || t > MicrosPerDay {
		return overflow("time out of range")
	}
	return nil
}

// CheckTimestamp refuses a number that is not a timestamp.
func CheckTimestamp(ts int64) error {
	if TimestampIsFinite(ts) && !timestampInRange(ts) {
		return timestampOutOfRange()
	}
	return nil
}

// finiteTimestamp passes on the result of a computation if it is in range.
func finiteTimestamp(ts int64) (int64, error) {
	if !timestampInRange(ts) {
		return 0, timestampOutOfRange()
	}
	return ts, nil
}

// checked does integer arithmetic and remembers whether any step overflowed.
type checked struct{ overflowed bool }

func (c *checked) add(a, b int64) int64 {
	sum := a + b
	c.overflowed = c.overflowed || (sum > a) != (b > 0)
	return sum
}

func (c *checked) sub(a, b int64) int64 {
	difference := a - b
	c.overflowed = c.overflowed || (difference < a) != (b > 0)
	return difference
}

// scale multiplies by a positive factor.
func (c *checked) scale(a, factor int64) int64 {
	product := a * factor
	c.overflowed = c.overflowed || product/factor != a
	return product
}

func (c *checked) narrow(a int64) int32 {
	c.overflowed = c.overflowed || int64(int32(a)) != a
	return int32(a)
}

// truncate drops a float's fraction.
func (c *checked) truncate(f float64) int64 {
	if f >= -(1<<63) && f < 1<<63 {
		return int64(f)
	}
	c.overflowed = true
	return 0
}

// interval builds the result of a computation, unless any step overflowed.
func (c *checked) interval(months, days, micros int64) (Interval, error) {
	iv := Interval{Micros: micros, Days: c.narrow(days), Months: c.narrow(months)}
	if c.overflowed {
		return Interval{}, intervalOutOfRange()
	}
	return iv, nil
}
