package datetime

import (
	"math"
	"strings"

	"pimento/sql/pgerror"
)

const fixedWidthHint = "If your source string is not fixed-width, try using the \"FM\" modifier."

// reading holds the fields that a template found in a text. As in PostgreSQL,
// zero means that a field was not given.
type reading struct {
	cursor
	// standard is the SQL standard's mode, in which the text must match the whole template and nothing else.
	standard bool
	fixed    bool // FX: spaces and separators match one for one
	// skipped counts the bytes passed since the last field, less those that the template asked for.
	skipped        int
	gregorian, iso bool

	century, year, yearDigits, bc         int
	month, week, weekOfMonth              int
	day, dayOfYear, weekday, julian       int
	hour, pm, minute, second, secondOfDay int
	millis, micros, precision             int
	zoneSign, zoneHour, zoneMinute        int
	twelveHour                            bool
}

// ParseDate is to_date.
func (t Template) ParseDate(text string) (int32, error) {
	r := reading{cursor: cursor{text: text}}
	date, _, err := r.read(t.nodes)
	if err == nil && !dateInRange(date) {
		return 0, overflow("date out of range: \"%s\"", text)
	}
	return int32(date), err
}

// ParseTimestampTZ is to_timestamp. z applies unless the text has an offset.
func (t Template) ParseTimestampTZ(text string, z *Zone) (int64, error) {
	r := reading{cursor: cursor{text: text}}
	date, micros, err := r.read(t.nodes)
	if err != nil {
		return 0, err
	}
	if r.zoneSign != 0 {
		z, micros = UTC, micros-int64(r.zoneSign)*clock{hour: r.zoneHour, minute: r.zoneMinute}.total()
	}
	ts, err := z.join(date, micros)
	if r.precision > 0 {
		ts = Round(ts, int32(r.precision))
	}
	return ts, err
}

func (r *reading) read(nodes []node) (date, micros int64, err error) {
	i := 0
	for ; i < len(nodes) && !r.done(); i++ {
		n := &nodes[i]
		if r.standard && n.field == noField && !strings.HasPrefix(r.rest(), n.text) {
			return 0, 0, errUnmatched(n)
		}
		if n.field != fixedModeField && (n.field != noField || i == 0) {
			r.skipSpaces()
		}
		if n.field == noField {
			r.matchCharacter(n)
			continue
		}
		if err := r.readField(n, nodes[i+1:]); err != nil {
			return 0, 0, err
		}
		r.skipped = 0
		r.skipSpaces()
	}
	if err := r.checkEnd(nodes[i:]); err != nil {
		return 0, 0, err
	}
	if micros, err = r.timeOfDay(); err == nil {
		date, err = r.date()
	}
	if err == nil && (uint(r.zoneHour) > maxOffsetHours || uint(r.zoneMinute) > 59) {
		err = errOffsetOverflow
	}
	return date, micros, inputError(err, r.text, "timestamp")
}

func (r *reading) skipSpaces() {
	if !r.fixed {
		r.skipped += len(r.take(isSpace, ""))
	}
}

func isSeparator(c byte) bool { return isSpace(c) || ' ' < c && c <= '~' && !isAlphanum(c) }

// matchCharacter passes the input that a template's plain character stands for.
// It need not be the same character.
func (r *reading) matchCharacter(n *node) {
	switch {
	case r.fixed:
		r.character()
	case !n.quoted && isSeparator(n.text[0]):
		if isSeparator(r.peek()) {
			r.pos++
		} else {
			r.skipped--
		}
	case r.skipped > 0:
		r.skipped--
	default:
		r.character()
	}
}

func badTemplateInput(format string, args ...any) *pgerror.Error {
	return pgerror.New(pgerror.InvalidDatetimeFormat, format, args...)
}

func (r *reading) readField(n *node, following []node) error {
	switch n.field {
	case yearField, commaYearField, monthField, monthNameField, romanMonthField,
		weekField, weekOfMonthField, dayOfYearField, dayField, weekdayField:
		r.gregorian = true
	case isoYearField, isoWeekField, isoDayOfYearField, isoWeekdayField:
		r.iso = true
	}
	if r.gregorian && r.iso {
		return badTemplateInput("invalid combination of date conventions").
			WithHint("Do not mix Gregorian and ISO week date conventions in a formatting template.")
	}
	switch n.field {
	case fixedModeField:
		r.fixed = true
		return nil
	case zoneNameField, zoneOffsetField:
		return pgerror.New(pgerror.FeatureNotSupported, "formatting field \"%s\" is only supported in to_char", n.text)
	case eraField:
		words := n.choices()
		return r.readWord(n, words[:], 0, &r.bc)
	case meridiemField:
		words := n.choices()
		r.twelveHour = true
		return r.readWord(n, words[:], 0, &r.pm)
	case monthNameField:
		return r.readWord(n, monthNames[:], 1, &r.month)
	case romanMonthField:
		return r.readWord(n, romanMonths[:], 1, &r.month)
	case weekdayNameField:
		err := r.readWord(n, weekdayNames[:], 0, &r.weekday)
		r.weekday++
		return err
	}
	err := r.readNumber(n, following)
	if n.ordinal != "" && n.field != zoneHourField && n.field != zoneMinuteField {
		r.character()
		r.character()
	}
	return err
}

func (n *node) set(field *int, value int) error {
	if *field != 0 && *field != value {
		return badTemplateInput("conflicting values for \"%s\" field in formatting string", n.text).
			WithDetail("This value contradicts a previous setting for the same field type.")
	}
	*field = value
	return nil
}

// readWord sets field to the number, counting from first, of the longest of words that comes next.
func (r *reading) readWord(n *node, words []string, first int, field *int) error {
	found, length, rest := 0, 0, r.rest()
	for i, word := range words {
		if n.width > 0 {
			word = n.shorten(word)
		}
		if len(word) > length && len(word) <= len(rest) && strings.EqualFold(word, rest[:len(word)]) {
			found, length = i, len(word)
		}
	}
	if length == 0 {
		return badTemplateInput("invalid value \"%s\" for \"%s\"", r.take(func(c byte) bool { return !isSpace(c) }, ""), n.text).
			WithDetail("The given value did not match any of the allowed values for this field.")
	}
	r.pos += length
	return n.set(field, found+first)
}

func (r *reading) readNumber(n *node, following []node) error {
	switch n.field {
	case commaYearField:
		return r.readCommaYear(n)
	case zoneHourField:
		r.zoneSign = 1
		// A minus sign may already have passed for a separator.
		if r.accept('-') || r.acceptAny("+", " ") == "" && r.skipped > 0 && r.text[r.pos-1] == '-' {
			r.zoneSign = -1
		}
	case zoneMinuteField:
		r.zoneSign |= 1
	case hour12Field:
		r.twelveHour = true
	case precisionField:
		r.precision = n.width
	}
	start := r.pos
	value, err := r.digits(n, following)
	field := r.destination(n)
	if err != nil || field == nil {
		return err
	}
	if err := n.set(field, value); err != nil {
		return err
	}
	switch length := r.pos - start; n.field {
	case fractionField, precisionField: // ".5" is half a second in any of them
		if field == &r.millis {
			length += 3
		}
		*field *= int(precisionStep[min(length, MaxPrecision)])
	case isoWeekdayField:
		if r.weekday++; r.weekday > 7 {
			r.weekday = 1
		}
	case yearField, isoYearField:
		if r.yearDigits = n.width; n.width < 4 && length < 4 {
			r.year = nearestTo2020(r.year)
		}
	}
	return nil
}

// destination returns where a numeric field is kept, or nil if it is ignored.
func (r *reading) destination(n *node) *int {
	if n.field == fractionField && n.width < MaxPrecision {
		return &r.millis
	}
	return [...]*int{
		zoneHourField: &r.zoneHour, zoneMinuteField: &r.zoneMinute,
		centuryField: &r.century, yearField: &r.year, isoYearField: &r.year, monthField: &r.month,
		weekField: &r.week, isoWeekField: &r.week, weekOfMonthField: &r.weekOfMonth,
		dayOfYearField: &r.dayOfYear, isoDayOfYearField: &r.dayOfYear, dayField: &r.day,
		weekdayField: &r.weekday, isoWeekdayField: &r.weekday, julianField: &r.julian,
		hour12Field: &r.hour, hour24Field: &r.hour, minuteField: &r.minute, secondField: &r.second,
		secondOfDayField: &r.secondOfDay, fractionField: &r.micros, precisionField: &r.micros,
	}[n.field]
}

func nearestTo2020(year int) int {
	switch {
	case year < 70, 100 <= year && year < 520:
		return year + 2000
	case year < 100:
		return year + 1900
	case year < 1000:
		return year + 1000
	}
	return year
}

// digits reads a number: exactly the field's width if more digits follow in
// the template, and otherwise all that there are.
func (r *reading) digits(n *node, following []node) (int, error) {
	r.take(isSpace, "")
	source := cursor{text: r.rest()}
	field := source.text[:min(len(source.text), n.width)]
	exact := !n.unpadded && n.ordinal == "" && len(following) > 0 &&
		(following[0].field >= firstNumberField || isDigit(following[0].text[0]))
	if exact {
		source.text = field
	}
	value, err := source.integer(32)
	r.pos += source.pos
	invalid := func() *pgerror.Error {
		return badTemplateInput("invalid value \"%s\" for \"%s\"", strings.ToValidUTF8(field, ""), n.text)
	}
	switch {
	case exact && len(field) < n.width:
		return 0, badTemplateInput("source string too short for \"%s\" formatting field", n.text).
			WithDetail("Field requires %d characters, but only %d remain.", n.width, len(field)).WithHint(fixedWidthHint)
	case source.pos == 0:
		return 0, invalid().WithDetail("Value must be an integer.")
	case exact && !source.done():
		return 0, invalid().
			WithDetail("Field requires %d characters, but only %d could be parsed.", n.width, source.pos).WithHint(fixedWidthHint)
	case err != nil:
		return 0, overflow("value for \"%s\" in source string is out of range", n.text).
			WithDetail("Value must be in the range %d to %d.", math.MinInt32, math.MaxInt32)
	}
	return int(value), nil
}

func (r *reading) readCommaYear(n *node) error {
	start := r.pos
	thousands, err := r.integer(32)
	if err == nil && r.pos > start && r.accept(',') {
		rest := cursor{text: r.rest()[:min(len(r.rest()), 3)]}
		if years, err := rest.integer(32); err == nil && rest.pos > 0 {
			r.pos += rest.pos
			r.yearDigits = n.width
			return n.set(&r.year, int(thousands*1000+years))
		}
	}
	return badTemplateInput("invalid input string for \"Y,YYY\"")
}
