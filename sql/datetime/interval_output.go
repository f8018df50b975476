package datetime

// intervalFields is an interval as it is written. Years and months share a
// sign, and so do the clock's fields.
type intervalFields struct {
	years, months, days int
	clock
}

func (iv Interval) fields() intervalFields {
	return intervalFields{int(iv.Months / monthsPerYear), int(iv.Months % monthsPerYear), int(iv.Days), splitClock(iv.Micros)}
}

// quantity is a number of some unit. Only seconds have micros.
type quantity struct {
	whole, micros int
	unit          string
}

func (q quantity) isZero() bool     { return q.whole == 0 && q.micros == 0 }
func (q quantity) isNegative() bool { return q.whole < 0 || q.micros < 0 }

func (q quantity) appendNumber(dst []byte, negative bool) []byte {
	if negative {
		dst = append(dst, '-')
	}
	return appendFraction(appendInt(dst, abs(q.whole)), abs(q.micros))
}

func (q quantity) appendUnit(dst []byte, singular bool) []byte {
	dst = append(append(dst, ' '), q.unit...)
	if singular {
		return dst
	}
	return append(dst, 's')
}

// AppendInterval appends an interval's text form.
func AppendInterval(dst []byte, iv Interval, style *Style) []byte {
	switch style.IntervalStyle {
	case IntervalPostgresVerbose:
		return appendVerboseInterval(dst, iv)
	case IntervalSQLStandard:
		return appendStandardInterval(dst, iv)
	case IntervalISO8601:
		return appendISOInterval(dst, iv)
	}
	return appendPostgresInterval(dst, iv)
}

func appendPostgresInterval(dst []byte, iv Interval) []byte {
	f, start, afterNegative := iv.fields(), len(dst), false
	begin := func(negative bool) {
		if len(dst) > start {
			dst = append(dst, ' ')
		}
		if negative || afterNegative {
			dst = appendSign(dst, negative)
		}
		afterNegative = negative
	}
	for _, q := range [...]quantity{{f.years, 0, "year"}, {f.months, 0, "mon"}, {f.days, 0, "day"}} {
		if !q.isZero() {
			begin(q.isNegative())
			dst = q.appendUnit(q.appendNumber(dst, false), q.whole == 1)
		}
	}
	if iv.Micros != 0 || len(dst) == start {
		begin(iv.Micros < 0)
		dst = appendClock(dst, f.abs())
	}
	return dst
}

// appendVerboseInterval writes a negative first field as "ago", which then
// turns the signs of all the others.
func appendVerboseInterval(dst []byte, iv Interval) []byte {
	if iv == (Interval{}) {
		return append(dst, "@ 0"...)
	}
	dst = append(dst, '@')
	f, first, ago := iv.fields(), true, false
	for _, q := range [...]quantity{
		{f.years, 0, "year"}, {f.months, 0, "mon"}, {f.days, 0, "day"},
		{f.hour, 0, "hour"}, {f.minute, 0, "min"}, {f.second, f.micros, "sec"},
	} {
		if q.isZero() {
			continue
		}
		if first {
			first, ago = false, q.isNegative()
		}
		negative := q.isNegative() != ago
		singular := abs(q.whole) == 1 && q.micros == 0 && (!negative || q.unit == "sec")
		dst = q.appendUnit(q.appendNumber(append(dst, ' '), negative), singular)
	}
	if ago {
		return append(dst, " ago"...)
	}
	return dst
}

func appendStandardInterval(dst []byte, iv Interval) []byte {
	if iv == (Interval{}) {
		return append(dst, '0')
	}
	f := iv.fields()
	yearMonth := func(dst []byte) []byte { return appendInt(append(appendInt(dst, abs(f.years)), '-'), abs(f.months)) }
	timeOfDay := func(dst []byte) []byte { return appendAfterHour(appendInt(dst, abs(f.hour)), f.abs()) }
	anyNegative := iv.Months < 0 || iv.Days < 0 || iv.Micros < 0
	anyPositive := iv.Months > 0 || iv.Days > 0 || iv.Micros > 0
	if anyNegative && anyPositive || iv.Months != 0 && (iv.Days != 0 || iv.Micros != 0) {
		// The standard has no form for this value, so each part gets a sign.
		dst = append(yearMonth(appendSign(dst, iv.Months < 0)), ' ')
		dst = append(appendInt(appendSign(dst, iv.Days < 0), abs(f.days)), ' ')
		return timeOfDay(appendSign(dst, iv.Micros < 0))
	}
	if anyNegative {
		dst = append(dst, '-')
	}
	if iv.Months != 0 {
		return yearMonth(dst)
	}
	if iv.Days != 0 {
		dst = append(appendInt(dst, abs(f.days)), ' ')
	}
	return timeOfDay(dst)
}

func appendISOInterval(dst []byte, iv Interval) []byte {
	if iv == (Interval{}) {
		return append(dst, "PT0S"...)
	}
	f := iv.fields()
	part := func(letter byte, quantities [3]quantity) {
		dst = append(dst, letter)
		for _, q := range quantities {
			if !q.isZero() {
				dst = append(q.appendNumber(dst, q.isNegative()), q.unit...)
			}
		}
	}
	part('P', [...]quantity{{f.years, 0, "Y"}, {f.months, 0, "M"}, {f.days, 0, "D"}})
	if iv.Micros != 0 {
		part('T', [...]quantity{{f.hour, 0, "H"}, {f.minute, 0, "M"}, {f.second, f.micros, "S"}})
	}
	return dst
}
