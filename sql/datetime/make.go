package datetime

import (
	"math"
	"strconv"
	"strings"

	"pimento/sql/pgerror"
)

// dateOfFields takes a negative year to be BC. Its result may be out of range.
func dateOfFields(year, month, day int32) (int64, error) {
	y, m, d := int(year), int(month), int(day)
	if y < 0 {
		y++
	}
	if year == 0 || m < 1 || m > monthsPerYear || d < 1 || d > daysInMonth(y, m) {
		return 0, overflow("date field value out of range: %d-%02d-%02d", y, m, d)
	}
	return daysFromCivil(y, m, d), nil
}

// MakeDate builds a date. A negative year is BC.
func MakeDate(year, month, day int32) (int32, error) {
	date, err := dateOfFields(year, month, day)
	if err == nil && !dateInRange(date) {
		return 0, overflow("date out of range: %d-%02d-%02d", max(year, min(year+1, 0)), month, day)
	}
	return int32(date), err
}

// MakeTime builds a time of day.
func MakeTime(hour, minute int32, second float64) (int64, error) {
	if micros := math.RoundToEven(second * MicrosPerSecond); micros >= 0 && micros <= MicrosPerMinute {
		c := splitClock(int64(micros))
		c.hour, c.minute, c.second = int(hour), int(minute), c.minute*60+c.second
		if c.valid() {
			return c.total(), nil
		}
	}
	return 0, overflow("time field value out of range: %d:%02d:%02s", hour, minute, formatFloat(second))
}

// MakeTimestamp builds the instant at which z shows the given fields.
func MakeTimestamp(year, month, day, hour, minute int32, second float64, z *Zone) (int64, error) {
	date, err := MakeDate(year, month, day)
	if err != nil {
		return 0, err
	}
	micros, err := MakeTime(hour, minute, second)
	if err != nil {
		return 0, err
	}
	local, err := UTC.join(int64(date), micros)
	if err != nil {
		return 0, overflow("timestamp out of range: %d-%02d-%02d %d:%02d:%02s", year, month, day, hour, minute, formatFloat(second))
	}
	return FromLocal(local, z)
}

// ResolveZoneOrOffset is ResolveZone, except that a signed number is east of
// Greenwich, as it is in a timestamp's text.
func ResolveZoneOrOffset(name string) (*Zone, error) {
	if name != "" && isDigit(name[0]) {
		return nil, pgerror.New(pgerror.InvalidParameterValue, "invalid input syntax for type numeric time zone: \"%s\"", name).
			WithHint("Numeric time zones must have \"-\" or \"+\" as first character.")
	}
	switch offset, err := parseOffset(name); err {
	case nil:
		return FixedZone(offset), nil
	case errOffsetOverflow:
		return nil, pgerror.New(pgerror.InvalidParameterValue, "numeric time zone \"%s\" out of range", name)
	}
	return ResolveZone(name)
}

// MakeInterval builds an interval.
func MakeInterval(years, months, weeks, days, hours, minutes int32, seconds float64) (Interval, error) {
	var c checked
	micros := int64(hours)*MicrosPerHour + int64(minutes)*MicrosPerMinute
	return c.interval(int64(years)*monthsPerYear+int64(months), int64(weeks)*7+int64(days),
		c.add(micros, c.truncate(math.RoundToEven(seconds*MicrosPerSecond))))
}

// FromUnixSeconds returns the timestamptz that is seconds after 1970 began.
func FromUnixSeconds(seconds float64) (int64, error) {
	switch {
	case math.IsNaN(seconds):
		return 0, overflow("timestamp cannot be NaN")
	case math.IsInf(seconds, 1):
		return TimestampInfinity, nil
	case math.IsInf(seconds, -1):
		return TimestampNegInfinity, nil
	}
	var c checked
	ts := c.truncate(math.RoundToEven((seconds - unixEpochSeconds) * MicrosPerSecond))
	if c.overflowed || !timestampInRange(ts) {
		return 0, overflow("timestamp out of range: \"%s\"", formatFloat(seconds))
	}
	return ts, nil
}

// formatFloat writes f in a message, as C's %g does.
func formatFloat(f float64) string {
	return strings.NewReplacer("+Inf", "Infinity", "Inf", "Infinity").Replace(strconv.FormatFloat(f, 'g', 6, 64))
}
