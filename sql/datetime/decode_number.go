package datetime

import "strings"

// maxOffsetHours bounds an offset written in a value.
const maxOffsetHours = 15

func (d *decoder) numberToken(text string, dateBeforeZone bool) error {
	switch label := d.label; {
	case label == julianLabel:
		return d.julianDay(text)
	case label != noLabel:
		if err := d.takeTimeLabel(); err != nil {
			return err
		}
		return d.joinedNumber(text, true)
	}
	point := strings.IndexByte(text, '.')
	if d.timeOnly {
		if point >= 0 && dateBeforeZone {
			return d.separatedDate(text)
		}
		return d.joinedNumber(text, true)
	}
	noDate := d.seen&hasDate == 0
	switch {
	case point >= 0 && noDate:
		return d.separatedDate(text)
	case point > 2, len(text) >= 6 && (noDate || !d.has(hasTime)):
		return d.joinedNumber(text, false)
	}
	return d.loneNumber(text, d.textMonth)
}

// julianDay reads a Julian day, whose fraction is the time of day.
func (d *decoder) julianDay(text string) error {
	c := cursor{text: text}
	day, err := c.integer(32)
	if err != nil {
		return err
	}
	d.setDate(day - epochJulianDay)
	d.label, d.astronomicalYear = noLabel, true
	if c.done() {
		return d.mark(hasDate)
	}
	fraction, err := c.fraction()
	if err != nil {
		return err
	}
	d.clock = splitClock(int64(fraction * MicrosPerDay))
	return d.mark(hasDate | hasTime)
}

// separatedDate reads a whole date whose parts are set off by punctuation.
func (d *decoder) separatedDate(text string) error {
	var buffer [4]string
	numbers, textMonth := buffer[:0], false
	for c := (cursor{text: text}); !c.done(); c.pos++ {
		c.take(func(b byte) bool { return !isAlphanum(b) }, "")
		if digits := c.take(isDigit, ""); digits != "" {
			numbers = append(numbers, digits)
			continue
		}
		k := keywords[c.take(isLetter, "")]
		if k.kind != monthKeyword || d.mark(hasMonth) != nil {
			return errBadFormat
		}
		d.month, textMonth = int(k.value), true
	}
	for _, digits := range numbers {
		if err := d.loneNumber(digits, textMonth); err != nil {
			return err
		}
	}
	if d.seen&^(hasDayOfYear|hasZone) != hasDate {
		return errBadFormat
	}
	return nil
}

// loneNumber gives a number to the date field that should come next.
func (d *decoder) loneNumber(text string, textMonth bool) error {
	c := cursor{text: text}
	parsed, err := c.integer(32)
	switch {
	case err != nil:
		return err
	case c.pos == 0:
		return errBadFormat
	case d.has(hasDate):
		return d.joinedNumber(text, true)
	case !c.done():
		if d.clock.micros, err = c.fractionalSecond(); err != nil {
			return err
		}
	}
	n, known := int(parsed), d.seen&hasDate
	yearFirst := len(text) >= 3 || d.style.DateOrder == YMD
	switch {
	case known == hasYear && len(text) == 3 && 1 <= n && n <= 366:
		d.dayOfYear = n
		return d.mark(hasDayOfYear | hasMonth | hasDay)
	case known == 0 && yearFirst, known == hasMonth && textMonth && yearFirst, known == hasMonth|hasDay:
		d.year, d.twoDigitYear = n, len(text) <= 2
		return d.mark(hasYear)
	case known == hasYear|hasMonth && textMonth && len(text) >= 3 && d.twoDigitYear:
		// The number taken for the year was the day: 08-Jan-1999 in YMD order.
		d.day, d.year, d.twoDigitYear = d.year, n, false
		return d.mark(hasDay)
	case known == 0 && d.style.DateOrder == DMY, known == hasMonth, known == hasYear|hasMonth:
		d.day = n
		return d.mark(hasDay)
	case known == 0, known == hasYear, known == hasDay:
		d.month = n
		return d.mark(hasMonth)
	}
	return errBadFormat
}

// joinedNumber reads fields without separators: YYYYMMDD, HHMMSS.fff or HHMM.
func (d *decoder) joinedNumber(text string, mustBeTime bool) (err error) {
	c := cursor{text: text}
	digits := c.take(isDigit, "")
	pair := func(at int) int { return twoDigits(digits[at], digits[at+1]) }
	if n := len(digits); c.done() && n >= 6 && !mustBeTime && !d.has(hasDate) {
		year, err := (&cursor{text: digits[:n-4]}).integer(32)
		if err != nil {
			return err
		}
		d.year, d.month, d.day, d.twoDigitYear = int(year), pair(n-4), pair(n-2), n == 6
		return d.mark(hasDate)
	}
	switch len(digits) {
	case 6:
		d.clock.second = pair(4)
	case 4:
	default:
		return errBadFormat
	}
	d.clock.hour, d.clock.minute = pair(0), pair(2)
	if d.clock.micros, err = c.fractionalSecond(); err != nil {
		return err
	}
	return d.mark(hasTime)
}

// parseClock reads H:M, H:M:S.fff or M:S.fff. The hour has no limit. With
// minutesFirst, two plain numbers are M:S.
func parseClock(text string, minutesFirst bool) (clock, error) {
	c := cursor{text: text}
	var parts [3]int64
	count := 0
	for bits := 64; count < len(parts) && (count == 0 || c.accept(':')); count, bits = count+1, 32 {
		var err error
		if parts[count], err = c.integer(bits); err != nil {
			return clock{}, err
		}
	}
	micros, err := c.fractionalSecond()
	if err != nil || count < 2 {
		return clock{}, errBadFormat
	}
	if count == 2 && (minutesFirst || !c.done()) {
		parts = [3]int64{0, parts[0], parts[1]}
	}
	if parts[0] < 0 || uint64(parts[1]) > 59 || uint64(parts[2]) > 60 {
		return clock{}, errFieldOverflow
	}
	return clock{int(parts[0]), int(parts[1]), int(parts[2]), micros}, nil
}

// parseOffset reads ±H, ±HHMM or ±H:M[:S] as seconds east of Greenwich.
func parseOffset(text string) (int64, error) {
	c := cursor{text: text}
	if !c.accept('+') && !c.accept('-') {
		return 0, errBadFormat
	}
	var parts [3]int64
	count := 0
	for ; count < len(parts) && (count == 0 || c.accept(':')); count++ {
		var err error
		if parts[count], err = c.integer(32); err != nil {
			return 0, errOffsetOverflow
		}
	}
	if count == 1 && c.done() && len(text) > len("+HH") {
		parts[0], parts[1] = parts[0]/100, parts[0]%100
	}
	if uint64(parts[0]) > maxOffsetHours || uint64(parts[1]) > 59 || uint64(parts[2]) > 59 {
		return 0, errOffsetOverflow
	}
	if !c.done() {
		return 0, errBadFormat
	}
	seconds := parts[0]*secondsPerHour + parts[1]*60 + parts[2]
	if text[0] == '-' {
		return -seconds, nil
	}
	return seconds, nil
}
