package datetime

import "pimento/sql/pgerror"

// Truncation rounds values down to a unit. It is found once for many values.
type Truncation struct{ unit unit }

// FindTruncation returns the truncation of kind that name means.
func FindTruncation(name string, kind Kind) (Truncation, error) {
	name = lowerASCII(name)
	u := findUnit(name)
	if u == weekUnit && kind == IntervalKind {
		return Truncation{}, pgerror.From(checkUnit(name, u, kind, false)).WithDetail("Months usually have fractional weeks.")
	}
	return Truncation{u}, checkUnit(name, u, kind, u <= millenniumUnit)
}

// OfTimestamp truncates ts on z's wall clock.
func (t Truncation) OfTimestamp(ts int64, z *Zone) (int64, error) {
	if !TimestampIsFinite(ts) {
		return ts, nil
	}
	date, micros, _ := z.split(ts)
	if t.unit < dayUnit { // keeps the offset, so that a repeated hour stays two hours
		return finiteTimestamp(ts - micros%unitMicros[t.unit])
	}
	return z.join(t.ofDate(date), 0)
}

func (t Truncation) ofDate(date int64) int64 {
	switch t.unit {
	case dayUnit:
		return date
	case weekUnit:
		return date - int64(isoWeekday(date)-1)
	}
	year, month, day := Civil(int32(date))
	switch t.unit {
	case monthUnit:
		return date - int64(day-1)
	case quarterUnit:
		return daysFromCivil(year, month-(month-1)%3, 1)
	case decadeUnit:
		_, excess := floorDivMod(int64(year), 10)
		year -= int(excess)
	case centuryUnit, millenniumUnit: // these begin with a year that ends in 1
		_, excess := floorDivMod(int64(year-1), unitMonths[t.unit]/monthsPerYear)
		year -= int(excess)
	}
	return daysFromCivil(year, 1, 1)
}

// OfInterval truncates each part of iv toward zero.
func (t Truncation) OfInterval(iv Interval) Interval { return iv.truncate(t.unit) }

func (iv Interval) truncate(u unit) Interval {
	switch {
	case u >= monthUnit:
		return Interval{Months: iv.Months - iv.Months%int32(unitMonths[u])}
	case u == dayUnit:
		iv.Micros = 0
	case u != noUnit:
		iv.Micros -= iv.Micros % unitMicros[u]
	}
	return iv
}
