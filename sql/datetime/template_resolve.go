package datetime

import "cmp"

func (r *reading) timeOfDay() (int64, error) {
	c := splitClock(int64(r.secondOfDay) * MicrosPerSecond)
	c = clock{cmp.Or(r.hour, c.hour), cmp.Or(r.minute, c.minute), cmp.Or(r.second, c.second), r.millis*1000 + r.micros}
	if r.twelveHour {
		if c.hour < 1 || c.hour > 12 {
			return 0, badTemplateInput("hour \"%d\" is invalid for the 12-hour clock", c.hour).
				WithHint("Use the 24-hour clock, or give an hour between 1 and 12.")
		}
		c.hour = c.hour%12 + 12*r.pm
	}
	if uint(c.hour) > 23 || uint(c.minute) > 59 || uint(c.second) > 59 || uint(c.micros) >= MicrosPerSecond {
		return 0, errFieldOverflow
	}
	return c.total(), nil
}

// fullYear returns the astronomical year that the year, century and era give.
func (r *reading) fullYear() int {
	year, century := r.year, r.century
	if r.bc != 0 {
		year, century = -year, -century
	}
	switch inCentury := r.year % 100; {
	case century == 0 || year != 0 && r.yearDigits > 2:
		return max(year, min(year+1, 0))
	case century > 0 && year == 0:
		return (century-1)*100 + 1
	case century > 0:
		return (century-1)*100 + cmp.Or(inCentury, 100)
	default:
		return (century+1)*100 - cmp.Or(inCentury, 100) + 1
	}
}

// date puts the date together. The more specific fields win over the others.
func (r *reading) date() (int64, error) {
	d := decoder{year: r.fullYear(), month: 1, day: 1, astronomicalYear: true}
	if r.year != 0 || r.century != 0 {
		d.seen = hasYear
	}
	var outOfRange bool
	setDate := func(date int64) {
		outOfRange = outOfRange || date != int64(int32(date)) || date < -shiftDays
		d.setDate(date)
		d.seen = hasDate
	}
	if r.julian != 0 {
		setDate(int64(r.julian) - epochJulianDay)
	}
	if r.week != 0 && r.iso {
		daysAfterMonday := r.weekday - 2
		if r.weekday < 2 {
			daysAfterMonday = 6 * min(abs(r.weekday), 1)
		}
		setDate(isoWeekStart(d.year, r.week) + int64(daysAfterMonday))
	} else if r.week != 0 {
		r.dayOfYear = (r.week-1)*7 + 1
	}
	if r.weekOfMonth != 0 {
		r.day = (r.weekOfMonth-1)*7 + 1
	}
	if r.day != 0 {
		d.day, d.seen = r.day, d.seen|hasDay
	}
	if r.month != 0 {
		d.month, d.seen = r.month, d.seen|hasMonth
	}
	switch {
	case r.dayOfYear == 0 || d.month > 1 && d.day > 1:
	case d.year == 0 && r.bc == 0:
		return 0, badTemplateInput("cannot calculate day of year without year information")
	case r.iso:
		setDate(isoWeekStart(d.year, 1) + int64(r.dayOfYear-1))
	default:
		month, day := 1, r.dayOfYear
		for ; month <= monthsPerYear && day > daysInMonth(d.year, month); month++ {
			day -= daysInMonth(d.year, month)
		}
		if d.month <= 1 {
			d.month = month
		}
		if d.day <= 1 {
			d.day = day
		}
		d.seen |= hasMonth | hasDay
	}
	if outOfRange || d.finishDate() != nil {
		return 0, errFieldOverflow
	}
	return daysFromCivil(d.year, d.month, d.day), nil
}
