package datetime

import "strings"

// fieldSet records which fields the input has given. None may come twice.
type fieldSet uint16

const (
	hasYear fieldSet = 1 << iota
	hasMonth
	hasDay
	hasDayOfYear
	hasTime
	hasZone
	hasDST
	hasMeridiem
	hasEra
	hasWeekday

	hasDate = hasYear | hasMonth | hasDay
)

// decoder assigns the tokens of a date, time or timestamp to fields.
type decoder struct {
	style    *Style
	now      int64
	timeOnly bool

	seen  fieldSet
	label int64 // for the next token

	year, month, day, dayOfYear int
	clock                       clock
	meridiem                    int
	bc                          bool
	textMonth                   bool
	twoDigitYear                bool
	astronomicalYear            bool
	zone                        *Zone // if nil, offset applies
	offset                      int64 // seconds east of Greenwich

	isConstant bool // epoch or an infinity
	constant   int64
}

func (d *decoder) has(fields fieldSet) bool { return d.seen&fields == fields }

func (d *decoder) mark(fields fieldSet) error {
	if d.seen&fields != 0 {
		return errBadFormat
	}
	d.seen |= fields
	return nil
}

func (d *decoder) decode(text string) error {
	var buffer [maxTokens]token
	tokens, err := tokenize(buffer[:0], text)
	if err != nil {
		return err
	}
	for i, t := range tokens {
		// A time may follow a date, which is then ignored.
		leads := i == 0 && len(tokens) > 1
		endsInZone := tokens[len(tokens)-1].kind == dateToken
		switch t.kind {
		case dateToken:
			err = d.dateToken(t.text, leads && (endsInZone || tokens[1].kind == timeToken))
		case numberToken:
			err = d.numberToken(t.text, leads && endsInZone)
		case timeToken:
			err = d.timeToken(t.text)
		case signedToken:
			err = d.zoneOffset(t.text)
		case wordToken:
			err = d.word(t.text)
		}
		if err != nil {
			return err
		}
	}
	return d.finish()
}

func (d *decoder) dateToken(text string, dateBeforeTime bool) error {
	switch {
	case d.timeOnly && dateBeforeTime, !d.timeOnly && d.label == noLabel && !d.has(hasMonth|hasDay):
		return d.separatedDate(text)
	case d.label == noLabel && !isDigit(text[0]):
		if d.zone = findZone(text); d.zone == nil {
			return zoneNotRecognized(text)
		}
		return d.mark(hasZone)
	}
	// What remains is a number with a negative offset: 040506-08, J2451187-08.
	number, _, found := strings.Cut(text, "-")
	if !found || d.has(hasTime) || d.timeOnly && d.label != noLabel {
		return errBadFormat
	}
	if err := d.zoneOffset(text[len(number):]); err != nil {
		return err
	}
	if d.label == julianLabel {
		return d.julianDay(number + ".")
	}
	if err := d.takeTimeLabel(); err != nil {
		return err
	}
	return d.joinedNumber(number, d.timeOnly)
}

// takeTimeLabel uses up the T before a time, and refuses any other label.
func (d *decoder) takeTimeLabel() error {
	if d.label != noLabel && d.label != timeLabel {
		return errBadFormat
	}
	d.label = noLabel
	return nil
}

func (d *decoder) timeToken(text string) (err error) {
	if err = d.takeTimeLabel(); err != nil {
		return err
	}
	if d.clock, err = parseClock(text, false); err != nil {
		return err
	}
	if !d.timeOnly && !d.clock.valid() {
		return errFieldOverflow
	}
	return d.mark(hasTime)
}

func (d *decoder) zoneOffset(text string) (err error) {
	if d.offset, err = parseOffset(text); err != nil {
		return err
	}
	return d.mark(hasZone)
}

func (d *decoder) word(text string) error {
	if z := findAbbreviation(text); z != nil {
		offset, fixed := z.FixedOffset()
		if d.offset = offset; !fixed {
			d.zone = z
		} else if z.periods[0].dst {
			return d.mark(hasZone | hasDST)
		}
		return d.mark(hasZone)
	}
	k := keywords[text]
	switch k.kind {
	case notKeyword:
		if d.zone = findZone(text); d.zone == nil {
			return errBadFormat
		}
		return d.mark(hasZone)
	case noiseKeyword:
		return nil
	case meridiemKeyword:
		d.meridiem = int(k.value)
		return d.mark(hasMeridiem)
	case eraKeyword:
		d.bc = k.value == 1
		return d.mark(hasEra)
	case dstKeyword:
		d.offset += secondsPerHour
		return d.mark(hasDST)
	case labelKeyword:
		if d.label != noLabel || k.value == timeLabel && !d.timeOnly && !d.has(hasDate) {
			return errBadFormat
		}
		d.label = k.value
		return nil
	case midnightKeyword:
		return d.mark(hasTime | hasZone)
	case nowKeyword:
		date, micros, p := d.style.Zone.split(d.now)
		d.clock = splitClock(micros)
		if d.timeOnly {
			return d.mark(hasTime)
		}
		d.setDate(date)
		d.offset = p.offset
		return d.mark(hasDate | hasTime | hasZone)
	}
	if d.timeOnly {
		return errBadFormat
	}
	return d.dateKeyword(k)
}

func (d *decoder) dateKeyword(k keyword) error {
	switch k.kind {
	case monthKeyword:
		field := hasMonth
		if d.seen&(hasMonth|hasDay) == hasMonth && !d.textMonth && 1 <= d.month && d.month <= 31 {
			// The number taken for the month was the day: 8 January.
			d.day, field = d.month, hasDay
		}
		d.month, d.textMonth = int(k.value), true
		return d.mark(field)
	case dayKeyword:
		today, _, _ := d.style.Zone.split(d.now)
		d.setDate(today + k.value)
		return d.mark(hasDate)
	case constantKeyword:
		d.isConstant, d.constant = true, k.value
		return d.mark(hasDate | hasTime | hasZone)
	}
	return d.mark(hasWeekday)
}

func (d *decoder) setDate(date int64) { d.year, d.month, d.day = Civil(int32(date)) }

// finish checks the fields against each other once all are known.
func (d *decoder) finish() error {
	if d.label != noLabel {
		return errBadFormat
	}
	if d.isConstant {
		return nil
	}
	if err := d.finishDate(); err != nil {
		return err
	}
	if d.has(hasMeridiem) {
		if d.clock.hour > 12 {
			return errFieldOverflow
		}
		d.clock.hour = d.clock.hour%12 + d.meridiem
	}
	if d.timeOnly && !d.clock.valid() {
		return errFieldOverflow
	}
	if d.has(hasDST) && (d.zone != nil || !d.has(hasZone)) {
		return errBadFormat
	}
	_, fixedZone := d.zone.FixedOffset()
	dateOptional := d.timeOnly && (fixedZone || d.zone.origin != nil)
	if d.timeOnly && !d.has(hasTime) || !dateOptional && !d.has(hasDate) {
		return errBadFormat
	}
	return nil
}

func (d *decoder) finishDate() error {
	switch {
	case !d.has(hasYear) || d.astronomicalYear:
	case d.twoDigitYear && !d.bc && d.year < 70:
		d.year += 2000
	case d.twoDigitYear && !d.bc:
		d.year += 1900
	case d.year <= 0:
		return errFieldOverflow
	case d.bc:
		d.year = 1 - d.year
	}
	if d.has(hasDayOfYear) {
		d.month, d.day = 1, 1
		// A year out of range is refused later, by the type that it is for.
		if date := daysFromCivil(d.year, 1, d.dayOfYear); dateInRange(date) {
			d.setDate(date)
		}
	}
	if d.has(hasMonth) && (d.month < 1 || d.month > monthsPerYear) || d.has(hasDay) && (d.day < 1 || d.day > 31) {
		return errMonthDayOverflow
	}
	if d.has(hasDate) && d.day > daysInMonth(d.year, d.month) {
		return errFieldOverflow
	}
	return nil
}
