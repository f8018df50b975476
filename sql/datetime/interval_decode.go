package datetime

import (
	"math"
	"slices"
	"strconv"
	"strings"
)

// ParseInterval reads an interval and applies typmod, or -1 for none. The
// modifier also gives the unit of a bare number, as in INTERVAL '3' DAY.
func ParseInterval(text []byte, typmod int32, style *Style) (Interval, error) {
	input := string(text)
	fields, _ := splitTypmod(typmod)
	var sum intervalSum
	err := sum.decode(input, fields, style.IntervalStyle == IntervalSQLStandard)
	if err == errBadFormat {
		sum = intervalSum{}
		err = sum.decodeISO8601(input)
	}
	if err == errFieldOverflow || sum.overflowed {
		err = errIntervalOverflow
	}
	if err != nil {
		return Interval{}, inputError(err, input, intervalName)
	}
	iv, err := sum.interval(int64(sum.years)*monthsPerYear+int64(sum.months), int64(sum.days), sum.micros)
	if err != nil {
		return Interval{}, err
	}
	return iv.ApplyTypmod(typmod)
}

// intervalSum adds up the quantities in an interval's text.
type intervalSum struct {
	checked
	years, months, days int32
	micros              int64
}

// add adds whole+fraction of u. A fraction spills into the shorter units,
// except that a fraction of years is rounded to months.
func (s *intervalSum) add(whole int64, fraction float64, u unit) error {
	addTo := func(field *int32, n int64) { *field = s.narrow(int64(*field) + int64(s.narrow(n))) }
	addFractionOfDays := func(days float64) {
		addTo(&s.days, int64(days))
		s.addMicros(0, days-math.Trunc(days), MicrosPerDay)
	}
	switch u {
	case microsecondUnit, millisecondUnit, secondUnit, minuteUnit, hourUnit:
		s.addMicros(whole, fraction, unitMicros[u])
	case dayUnit:
		addTo(&s.days, whole)
		addFractionOfDays(fraction)
	case weekUnit:
		addTo(&s.days, s.scale(whole, 7))
		addFractionOfDays(fraction * 7)
	case monthUnit:
		addTo(&s.months, whole)
		addFractionOfDays(fraction * daysPerMonth)
	case yearUnit, decadeUnit, centuryUnit, millenniumUnit:
		years := unitMonths[u] / monthsPerYear
		addTo(&s.years, s.scale(whole, years))
		addTo(&s.months, int64(math.RoundToEven(fraction*float64(years)*monthsPerYear)))
	default:
		return errBadFormat
	}
	if s.overflowed {
		return errFieldOverflow
	}
	return nil
}

func (s *intervalSum) addMicros(whole int64, fraction float64, scale int64) {
	micros, left := math.Modf(fraction * float64(scale))
	if math.Abs(left) > 0.5 {
		micros += math.Copysign(1, left)
	}
	s.micros = s.checked.add(s.checked.add(s.micros, s.scale(whole, scale)), int64(micros))
}

// Sets of units, of which the text may give each only once.
const (
	secondUnits = 1<<microsecondUnit | 1<<millisecondUnit | 1<<secondUnit
	clockUnits  = secondUnits | 1<<minuteUnit | 1<<hourUnit
)

// decode reads PostgreSQL's and the SQL standard's forms. It goes backwards,
// to meet each unit before its number.
func (s *intervalSum) decode(text string, fields int32, sqlStandard bool) error {
	var buffer [maxTokens]token
	tokens, err := tokenize(buffer[:0], text)
	if err != nil {
		return err
	}
	// In the standard, a leading minus with no other sign covers all fields.
	allNegative := sqlStandard && len(tokens) > 0 && tokens[0].text[0] == '-' &&
		!slices.ContainsFunc(tokens[1:], func(t token) bool { return t.kind == signedToken })
	next, ago := fieldRanges[fields].last, false
	var seen uint32
	for _, t := range slices.Backward(tokens) {
		var given uint32
		negative := allNegative || t.text[0] == '-'
		unsigned := strings.TrimLeft(t.text, "+-")
		switch {
		case t.kind == wordToken:
			ago = ago || t.text == "ago"
			if next = findUnit(t.text); next == noUnit && t.text != "ago" {
				return errBadFormat
			}
		case t.kind == timeToken || t.kind == signedToken && strings.Contains(t.text, ":"):
			given, next = clockUnits, dayUnit
			if err = s.setClock(unsigned, negative, fields == minuteBit|secondBit); err != nil && t.kind == signedToken {
				return errBadFormat
			}
		default:
			given, next, err = s.addQuantity(t.text, negative, next)
		}
		if err != nil {
			return err
		}
		if seen&given != 0 {
			return errBadFormat
		}
		seen |= given
	}
	if seen == 0 {
		return errBadFormat
	}
	if ago {
		s.years, s.months, s.days = s.narrow(-int64(s.years)), s.narrow(-int64(s.months)), s.narrow(-int64(s.days))
		s.micros = s.sub(0, s.micros)
	}
	return nil
}

func (s *intervalSum) setClock(text string, negative, minutesFirst bool) error {
	parts, err := parseClock(text, minutesFirst)
	if err != nil {
		return err
	}
	var c checked
	hours := c.scale(int64(parts.hour), MicrosPerHour)
	parts.hour = 0
	if s.micros = c.add(hours, parts.total()); c.overflowed {
		return errFieldOverflow
	}
	if negative {
		s.micros = -s.micros
	}
	return nil
}

// addQuantity adds a number of u, or years-months. It returns the units that
// this uses up, and the unit of a bare number before it.
func (s *intervalSum) addQuantity(text string, negative bool, u unit) (given uint32, before unit, err error) {
	c := cursor{text: text}
	whole, err := c.integer(64)
	if err != nil {
		return 0, noUnit, err
	}
	if negative && whole > 0 {
		whole = -whole
	}
	var fraction float64
	if c.accept('-') {
		months, err := c.integer(32)
		if err != nil || months < 0 || months >= monthsPerYear {
			return 0, noUnit, errFieldOverflow
		}
		if !c.done() {
			return 0, noUnit, errBadFormat
		}
		if negative {
			months = -months
		}
		whole, u = s.checked.add(s.scale(whole, monthsPerYear), months), monthUnit
	} else if fraction, err = c.fraction(); err != nil {
		return 0, noUnit, err
	}
	if negative {
		fraction = -fraction
	}
	given, before = 1<<u, u
	if u == secondUnit && fraction != 0 {
		given = secondUnits
	} else if u == hourUnit {
		before = dayUnit
	}
	return given, before, s.add(whole, fraction, u)
}

// isoPart describes the date part or the time part of an ISO 8601 duration.
type isoPart struct {
	designators map[byte]unit
	// The alternative formats give these three units by position, either with
	// separator between them or run together in joinedWidth digits.
	positions   [3]unit
	separator   byte
	joinedWidth int
}

var (
	isoDatePart = isoPart{
		map[byte]unit{'Y': yearUnit, 'M': monthUnit, 'W': weekUnit, 'D': dayUnit},
		[3]unit{yearUnit, monthUnit, dayUnit}, '-', len("YYYYMMDD"),
	}
	isoTimePart = isoPart{
		map[byte]unit{'H': hourUnit, 'M': minuteUnit, 'S': secondUnit},
		[3]unit{hourUnit, minuteUnit, secondUnit}, ':', len("HHMMSS"),
	}
)

// decodeISO8601 reads P1Y2M3DT4H5M6S, P0001-02-03T04:05:06 or P00010203T040506.
func (s *intervalSum) decodeISO8601(text string) error {
	if len(text) < 2 || text[0] != 'P' {
		return errBadFormat
	}
	date, time, _ := strings.Cut(text[1:], "T")
	if err := s.decodeISOPart(&cursor{text: date}, &isoDatePart); err != nil {
		return err
	}
	return s.decodeISOPart(&cursor{text: time}, &isoTimePart)
}

func (s *intervalSum) decodeISOPart(c *cursor, part *isoPart) error {
	for !c.done() {
		first := c.pos == 0
		whole, fraction, width, err := isoNumber(c)
		if err != nil {
			return err
		}
		u, designated := part.designators[c.peek()]
		switch {
		case designated:
			c.pos++
			err = s.add(whole, fraction, u)
		case first && c.done() && width == part.joinedWidth:
			return s.addISOJoined(whole, fraction, part)
		case first && (c.done() || c.peek() == part.separator):
			return s.addISOSeparated(&cursor{text: c.text}, part)
		default:
			return errBadFormat
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *intervalSum) addISOJoined(whole int64, fraction float64, part *isoPart) error {
	for i, n := range [...]int64{whole / 10000, whole / 100 % 100, whole % 100} {
		if err := s.add(n, 0, part.positions[i]); err != nil {
			return err
		}
	}
	if part == &isoTimePart { // PostgreSQL takes this fraction as microseconds
		return s.add(0, fraction, microsecondUnit)
	}
	return s.add(0, fraction, dayUnit)
}

func (s *intervalSum) addISOSeparated(c *cursor, part *isoPart) error {
	for _, u := range part.positions {
		whole, fraction, _, err := isoNumber(c)
		if err != nil {
			return err
		}
		if err := s.add(whole, fraction, u); err != nil || c.done() {
			return err
		}
		if !c.accept(part.separator) {
			break
		}
	}
	return errBadFormat
}

// maxISONumber keeps a number's whole part exact in a float64.
const maxISONumber = 1e15

// isoNumber reads a decimal number. width counts its digits before the point.
func isoNumber(c *cursor) (whole int64, fraction float64, width int, err error) {
	start := c.pos
	c.accept('-')
	width = len(c.take(isDigit, ""))
	if c.accept('.') {
		c.take(isDigit, "")
	}
	if c.accept('e') || c.accept('E') {
		_ = c.accept('-') || c.accept('+')
		c.take(isDigit, "")
	}
	f, err := strconv.ParseFloat(c.text[start:c.pos], 64)
	if err != nil {
		return 0, 0, 0, errBadFormat
	}
	if math.Abs(f) > maxISONumber {
		return 0, 0, 0, errFieldOverflow
	}
	integer, fraction := math.Modf(f)
	return int64(integer), fraction, width, nil
}
