package datetime

import (
	"math"
	"time"
)

// Lengths of time units.
const (
	MicrosPerSecond = 1_000_000
	MicrosPerMinute = 60 * MicrosPerSecond
	MicrosPerHour   = 60 * MicrosPerMinute
	MicrosPerDay    = 24 * MicrosPerHour

	secondsPerHour = 3600
	secondsPerDay  = 24 * secondsPerHour
	monthsPerYear  = 12
	// daysPerMonth is the length that intervals assume when they must.
	daysPerMonth = 30
)

// The infinite dates and timestamps.
const (
	DateInfinity         = math.MaxInt32
	DateNegInfinity      = math.MinInt32
	TimestampInfinity    = math.MaxInt64
	TimestampNegInfinity = math.MinInt64
)

// The distance from 1970-01-01 to 2000-01-01. Add it to a finite value to
// count from the Unix epoch.
const (
	UnixEpochDays   = 10957
	UnixEpochMicros = UnixEpochDays * MicrosPerDay

	unixEpochSeconds = UnixEpochDays * secondsPerDay
)

// Finite values run from Julian day 0 up to, but not including, these ends.
const (
	epochJulianDay   = 2451545
	minDate          = -epochJulianDay
	endDate          = 2147483494 - epochJulianDay // 5874898-01-01
	endTimestampDate = 109203528 - epochJulianDay  // 294277-01-01
	minTimestamp     = minDate * MicrosPerDay
	endTimestamp     = endTimestampDate * MicrosPerDay
)

// MaxPrecision is the most fractional digits of a second that a value holds.
const MaxPrecision = 6

// Interval is a span of time. Its parts stay apart because months and days
// vary in length. Intervals with different parts can be equal; see Compare.
type Interval struct {
	Micros       int64
	Days, Months int32
}

// DateIsFinite reports whether d is neither infinity.
func DateIsFinite(d int32) bool { return d != DateInfinity && d != DateNegInfinity }

// TimestampIsFinite reports whether ts is neither infinity.
func TimestampIsFinite(ts int64) bool { return ts != TimestampInfinity && ts != TimestampNegInfinity }

func dateInRange(d int64) bool { return minDate <= d && d < endDate }

func timestampInRange(ts int64) bool { return minTimestamp <= ts && ts < endTimestamp }

// FromTime returns t as a timestamptz.
func FromTime(t time.Time) int64 { return t.UnixMicro() - UnixEpochMicros }

// ToTime returns a finite timestamptz as a time in UTC.
func ToTime(ts int64) time.Time {
	seconds, micros := floorDivMod(ts, MicrosPerSecond)
	return time.Unix(seconds+unixEpochSeconds, micros*1000).UTC()
}

// Span returns the length by which intervals are ordered and hashed, counting
// a month as 30 days and a day as 24 hours. micros is in [0, MicrosPerDay).
func (iv Interval) Span() (days, micros int64) {
	days, micros = floorDivMod(iv.Micros, MicrosPerDay)
	return days + int64(iv.Days) + int64(iv.Months)*daysPerMonth, micros
}

// Compare orders intervals by their Span, returning -1, 0 or 1.
func (iv Interval) Compare(other Interval) int {
	aDays, aMicros := iv.Span()
	bDays, bMicros := other.Span()
	switch {
	case aDays < bDays, aDays == bDays && aMicros < bMicros:
		return -1
	case aDays == bDays && aMicros == bMicros:
		return 0
	}
	return 1
}

// FloorDiv counts whole units of a positive size, so that an instant before the epoch falls into the unit that holds it.
func FloorDiv(count, size int64) int64 {
	units, _ := floorDivMod(count, size)
	return units
}

// floorDivMod divides by a positive b, leaving a remainder in [0, b).
func floorDivMod(a, b int64) (quotient, remainder int64) {
	quotient, remainder = a/b, a%b
	if remainder < 0 {
		return quotient - 1, remainder + b
	}
	return quotient, remainder
}
