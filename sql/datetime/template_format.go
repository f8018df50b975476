package datetime

import (
	"strconv"

	"pimento/sql/pgerror"
)

// subject is a timestamp or an interval, split up for a template.
type subject struct {
	clock
	year, month, day, dayOfYear int
	date                        int64
	zone                        period
	isInterval                  bool
}

// AppendTimestamp appends a finite timestamp, which has no zone to name.
func (t Template) AppendTimestamp(dst []byte, ts int64) []byte {
	s := timestampSubject(ts, UTC)
	s.zone.abbreviation = ""
	return t.append(dst, &s)
}

// AppendTimestampTZ appends a finite timestamptz as z shows it.
func (t Template) AppendTimestampTZ(dst []byte, ts int64, z *Zone) []byte {
	s := timestampSubject(ts, z)
	return t.append(dst, &s)
}

// AppendInterval appends an interval.
func (t Template) AppendInterval(dst []byte, iv Interval) ([]byte, error) {
	for i := range t.nodes {
		switch t.nodes[i].field {
		case eraField, monthNameField, weekdayNameField, weekdayField, isoWeekdayField,
			zoneNameField, zoneOffsetField, zoneHourField, zoneMinuteField:
			return dst, pgerror.New(pgerror.InvalidDatetimeFormat, "invalid format specification for an interval value").
				WithHint("Intervals are not tied to specific calendar dates.")
		}
	}
	f := iv.fields()
	return t.append(dst, &subject{
		clock: f.clock, year: f.years, month: f.months, day: f.days, dayOfYear: int(iv.Months)*daysPerMonth + f.days,
		date: addMonths(daysFromCivil(0, 0, 1), int64(iv.Months)) + int64(f.days-1), isInterval: true,
	}), nil
}

func timestampSubject(ts int64, z *Zone) subject {
	date, micros, p := z.split(ts)
	s := subject{clock: splitClock(micros), date: date, zone: *p}
	s.year, s.month, s.day = Civil(int32(date))
	s.dayOfYear = int(date - daysFromCivil(s.year, 1, 0))
	return s
}

func (t Template) append(dst []byte, s *subject) []byte {
	for i := range t.nodes {
		n := &t.nodes[i]
		switch n.field {
		case noField:
			dst = append(dst, n.text...)
		case fixedModeField:
		case eraField:
			dst = n.appendChoice(dst, s.year <= 0)
		case meridiemField:
			dst = n.appendChoice(dst, s.hour%24 >= 12)
		case monthNameField:
			dst = n.appendName(dst, n.shorten(monthNames[s.month-1]))
		case weekdayNameField:
			dst = n.appendName(dst, n.shorten(weekdayNames[weekday(s.date)]))
		case romanMonthField:
			dst = n.appendRomanMonth(dst, s)
		case zoneNameField:
			dst = n.appendName(dst, s.zone.abbreviation)
		case zoneOffsetField, zoneHourField, zoneMinuteField:
			dst = n.appendOffset(dst, s.zone.offset)
		case commaYearField:
			year := s.shownYear(s.year)
			dst = n.appendOrdinal(appendPadded(append(appendInt(dst, year/1000), ','), year%1000, 3), len(dst))
		case precisionField, fractionField:
			dst = n.appendOrdinal(appendPadded(dst, s.micros/int(precisionStep[n.width]), n.width), len(dst))
		default:
			if n.field != quarterField || s.month != 0 {
				dst = n.appendNumber(dst, s)
			}
		}
	}
	return dst
}

func (n *node) appendNumber(dst []byte, s *subject) []byte {
	value, signTakesRoom := s.number(n)
	width := n.width
	switch {
	case n.unpadded || n.field == secondOfDayField:
		width = 0
	case signTakesRoom:
		width++
	}
	return n.appendOrdinal(appendPadded(dst, value, width), len(dst))
}

// number returns a field's value, and whether PostgreSQL widens the field for a minus sign.
func (s *subject) number(n *node) (value int, signTakesRoom bool) {
	switch n.field {
	case hour12Field:
		if s.hour%12 == 0 {
			return 12, s.hour < 0
		}
		return s.hour % 12, s.hour < 0
	case hour24Field:
		return s.hour, s.hour < 0
	case minuteField:
		return s.minute, s.minute < 0
	case secondField:
		return s.second, s.second < 0
	case secondOfDayField:
		return (s.hour*60+s.minute)*60 + s.second, false
	case yearField, isoYearField:
		year := s.year
		if n.field == isoYearField {
			year, _ = isoWeek(s.date)
		}
		if year = s.shownYear(year); n.width < len("YYYY") {
			year %= int(precisionStep[MaxPrecision-n.width])
		}
		return year, s.isInterval && s.year < 0 && n.width > 1
	case centuryField:
		century := s.year / 100
		if !s.isInterval {
			century = int(Field{unit: centuryUnit}.OfDate(int32(s.date)))
		}
		return century, century < 0
	case quarterField:
		return (s.month-1)/3 + 1, false
	case monthField:
		return s.month, s.month < 0
	case weekField:
		return (s.dayOfYear-1)/7 + 1, false
	case isoWeekField:
		_, week := isoWeek(s.date)
		return week, false
	case weekOfMonthField:
		return (s.day-1)/7 + 1, false
	case dayOfYearField:
		return s.dayOfYear, false
	case isoDayOfYearField:
		_, week := isoWeek(s.date)
		return (week-1)*7 + isoWeekday(s.date), false
	case weekdayField:
		return weekday(s.date) + 1, false
	case isoWeekdayField:
		return isoWeekday(s.date), false
	case julianField:
		return int(s.date + epochJulianDay), false
	}
	return s.day, false
}

func (s *subject) shownYear(year int) int {
	if !s.isInterval {
		year, _ = eraYear(year)
	}
	return year
}

// appendPadded pads with zeros to width, which counts a minus sign.
func appendPadded(dst []byte, n, width int) []byte {
	if n < 0 {
		dst, width = append(dst, '-'), width-1
	}
	var buffer [20]byte
	digits := strconv.AppendInt(buffer[:0], int64(abs(n)), 10)
	for range width - len(digits) {
		dst = append(dst, '0')
	}
	return append(dst, digits...)
}

// appendOrdinal appends the suffix for the number that dst ends in, which begins at start.
func (n *node) appendOrdinal(dst []byte, start int) []byte {
	if n.ordinal == "" {
		return dst
	}
	suffix, last := "TH", dst[len(dst)-1]
	if teen := len(dst)-start > 1 && dst[len(dst)-2] == '1'; !teen && '1' <= last && last <= '3' {
		suffix = [...]string{"ST", "ND", "RD"}[last-'1']
	}
	return appendInCaseOf(dst, suffix, n.ordinal)
}

// appendInCaseOf appends word in the letter case of model: upper, lower, or as it is.
func appendInCaseOf(dst []byte, word, model string) []byte {
	for _, letter := range []byte(word) {
		switch {
		case !isLetter(letter):
		case model[0] >= 'a':
			letter |= 0x20
		case model[1] < 'a':
			letter &^= 0x20
		}
		dst = append(dst, letter)
	}
	return dst
}

func (n *node) appendName(dst []byte, name string) []byte {
	dst = appendInCaseOf(dst, name, n.text)
	if !n.unpadded && (!n.localize || n.field == romanMonthField) {
		for range n.width - len(name) {
			dst = append(dst, ' ')
		}
	}
	return dst
}

func (n *node) appendChoice(dst []byte, second bool) []byte {
	if second {
		return n.appendName(dst, n.choices()[1])
	}
	return n.appendName(dst, n.choices()[0])
}

// appendRomanMonth counts an interval's negative months back from December.
func (n *node) appendRomanMonth(dst []byte, s *subject) []byte {
	switch {
	case s.month > 0:
		return n.appendName(dst, romanMonths[s.month-1])
	case s.month < 0:
		return n.appendName(dst, romanMonths[monthsPerYear+s.month])
	case s.year > 0:
		return n.appendName(dst, romanMonths[monthsPerYear-1])
	case s.year < 0:
		return n.appendName(dst, romanMonths[0])
	}
	return dst
}

func (n *node) appendOffset(dst []byte, seconds int64) []byte {
	c := splitClock(seconds * MicrosPerSecond).abs()
	if n.field == zoneMinuteField {
		return appendTwo(dst, c.minute)
	}
	width := n.width
	if n.unpadded && n.field == zoneOffsetField {
		width = 0
	}
	dst = appendPadded(appendSign(dst, seconds < 0), c.hour, width)
	if n.field == zoneOffsetField && c.minute != 0 {
		dst = appendTwo(append(dst, ':'), c.minute)
	}
	return dst
}
