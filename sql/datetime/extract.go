package datetime

import "pimento/sql/pgerror"

// Kind is one of the types, where units must be checked against it.
type Kind uint8

// The types.
const (
	DateKind Kind = iota
	TimeKind
	TimestampKind
	TimestampTZKind
	IntervalKind
	TimeTZKind
)

func (k Kind) String() string {
	return [...]string{dateName, timeName, timestampName, timestampTZName, intervalName, timeTZName}[k]
}

// Field is a part of a value that can be extracted. It is found once for many
// values. The Of methods take finite values of the kind that it was found for.
type Field struct {
	unit unit
	kind Kind
}

// Quantity is the exact value of a field: Whole + Part/Field.Denominator(). The
// split is PostgreSQL's, so that the sum rounds as date_part's does.
type Quantity struct{ Whole, Part int64 }

// FindField returns the field of kind that name means.
func FindField(name string, kind Kind) (Field, error) {
	name = lowerASCII(name)
	u := findUnit(name)
	if u == noUnit {
		u = extractOnlyUnits[name]
	}
	ofZone := zoneUnit <= u && u <= zoneMinuteUnit
	supported := [...]bool{
		DateKind:        u >= dayUnit && !ofZone,
		TimeKind:        u <= hourUnit,
		TimeTZKind:      u <= hourUnit || ofZone,
		TimestampKind:   !ofZone,
		TimestampTZKind: true,
		IntervalKind:    u <= millenniumUnit && u != weekUnit,
	}[kind] || u == epochUnit
	return Field{u, kind}, checkUnit(name, u, kind, supported)
}

func checkUnit(name string, u unit, kind Kind, supported bool) error {
	switch {
	case u == noUnit:
		return pgerror.New(pgerror.InvalidParameterValue, "unit \"%s\" not recognized for type %s", name, kind)
	case !supported:
		return pgerror.New(pgerror.FeatureNotSupported, "unit \"%s\" not supported for type %s", name, kind)
	}
	return nil
}

// Denominator is 1 for a field that is always whole, a power of ten for one
// with a fixed number of decimals, and MicrosPerDay for a Julian day.
func (f Field) Denominator() int64 {
	switch {
	case f.kind == DateKind:
	case f.unit == secondUnit || f.unit == epochUnit:
		return MicrosPerSecond
	case f.unit == millisecondUnit:
		return 1000
	case f.unit == julianUnit:
		return MicrosPerDay
	}
	return 1
}

// Monotonic reports whether the field never falls as time goes on. Such a
// field of an infinite value is infinite; any other is NULL.
func (f Field) Monotonic() bool {
	return yearUnit <= f.unit && f.unit <= millenniumUnit || f.unit >= isoYearUnit
}

// OfDate extracts the field from a date.
func (f Field) OfDate(date int32) int64 {
	year, month, day := Civil(date)
	switch f.unit {
	case yearUnit:
		return skipZero(int64(year))
	case monthUnit:
		return int64(month)
	case dayUnit:
		return int64(day)
	case quarterUnit:
		return int64(month+2) / 3
	case weekUnit:
		_, week := isoWeek(int64(date))
		return int64(week)
	case isoYearUnit:
		year, _ = isoWeek(int64(date))
		return skipZero(int64(year))
	case decadeUnit:
		decade := FloorDiv(int64(year), 10)
		return decade
	case centuryUnit, millenniumUnit:
		before := FloorDiv(int64(year-1), unitMonths[f.unit]/monthsPerYear)
		return skipZero(before + 1)
	case dowUnit:
		return int64(weekday(int64(date)))
	case isoDowUnit:
		return int64(isoWeekday(int64(date)))
	case doyUnit:
		return int64(date) - daysFromCivil(year, 1, 0)
	case julianUnit:
		return int64(date) + epochJulianDay
	}
	return (int64(date) + UnixEpochDays) * secondsPerDay
}

// skipZero numbers years and centuries so that -1 comes just before 1.
func skipZero(n int64) int64 {
	if n <= 0 {
		return n - 1
	}
	return n
}

// OfTime extracts the field from a time of day.
func (f Field) OfTime(micros int64) Quantity {
	switch f.unit {
	case hourUnit:
		return Quantity{Whole: micros / MicrosPerHour}
	case minuteUnit:
		return Quantity{Whole: micros / MicrosPerMinute % 60}
	case secondUnit:
		return Quantity{micros / MicrosPerSecond % 60, micros % MicrosPerSecond}
	case millisecondUnit:
		return Quantity{micros / MicrosPerSecond % 60 * 1000, micros % MicrosPerSecond}
	case microsecondUnit:
		return Quantity{Whole: micros % MicrosPerMinute}
	}
	return Quantity{Part: micros}
}

// OfTimestamp extracts the field from what z shows at ts.
func (f Field) OfTimestamp(ts int64, z *Zone) Quantity {
	date, micros, p := z.split(ts)
	switch f.unit {
	case microsecondUnit, millisecondUnit, secondUnit, minuteUnit, hourUnit:
		return f.OfTime(micros)
	case zoneUnit, zoneHourUnit, zoneMinuteUnit:
		return f.ofOffset(p.offset)
	case julianUnit:
		return Quantity{date + epochJulianDay, micros}
	case epochUnit:
		if ts > TimestampInfinity-UnixEpochMicros {
			return Quantity{unixEpochSeconds, ts}
		}
		return Quantity{Part: ts + UnixEpochMicros}
	}
	return Quantity{Whole: f.OfDate(int32(date))}
}

// OfInterval extracts the field from an interval.
func (f Field) OfInterval(iv Interval) Quantity {
	months := int64(iv.Months)
	switch f.unit {
	case dayUnit:
		return Quantity{Whole: int64(iv.Days)}
	case monthUnit:
		return Quantity{Whole: months % monthsPerYear}
	case quarterUnit:
		return Quantity{Whole: months%monthsPerYear/3 + 1}
	case yearUnit, decadeUnit, centuryUnit, millenniumUnit:
		return Quantity{Whole: months / unitMonths[f.unit]}
	case epochUnit:
		const secondsPerYear = 365.25 * secondsPerDay
		days := months%monthsPerYear*daysPerMonth + int64(iv.Days)
		return Quantity{months/monthsPerYear*secondsPerYear + days*secondsPerDay, iv.Micros}
	}
	return f.OfTime(iv.Micros)
}
