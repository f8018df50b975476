package datetime

// The Parse functions read a type's text form. now is the timestamptz that
// "now" and "today" refer to: the start of the transaction.

// ParseDate reads a date.
func ParseDate(text []byte, style *Style, now int64) (int32, error) {
	if len(text) == isoDateLength {
		if date, ok := parseISODate(text); ok {
			return int32(date), nil
		}
	}
	return decodeDate(string(text), style, now)
}

// ParseTime reads a time of day.
func ParseTime(text []byte, style *Style, now int64) (int64, error) {
	if micros, rest, ok := parseISOTime(text); ok && len(rest) == 0 {
		return micros, nil
	}
	return decodeTime(string(text), style, now)
}

// ParseTimestamp reads a timestamp. It checks a zone in the text, then ignores it.
func ParseTimestamp(text []byte, style *Style, now int64) (int64, error) {
	if local, _, _, ok := parseISOTimestamp(text); ok {
		return local, nil
	}
	return decodeTimestamp(string(text), style, now, false)
}

// ParseTimestampTZ reads a timestamptz, in the style's zone if the text has none.
func ParseTimestampTZ(text []byte, style *Style, now int64) (int64, error) {
	local, offset, hasOffset, ok := parseISOTimestamp(text)
	switch {
	case !ok:
		return decodeTimestamp(string(text), style, now, true)
	case hasOffset:
		return local - offset*MicrosPerSecond, nil
	}
	return style.Zone.instant(local), nil
}

func decodeDate(text string, style *Style, now int64) (int32, error) {
	d := decoder{style: style, now: now}
	if err := d.decode(text); err != nil {
		return 0, inputError(err, text, dateName)
	}
	if d.isConstant {
		return TimestampToDate(d.constant, UTC), nil
	}
	date := daysFromCivil(d.year, d.month, d.day)
	if !dateInRange(date) {
		return 0, overflow("date out of range: \"%s\"", text)
	}
	return int32(date), nil
}

func decodeTime(text string, style *Style, now int64) (int64, error) {
	d := decoder{style: style, now: now, timeOnly: true}
	if err := d.decode(text); err != nil {
		return 0, inputError(err, text, "time")
	}
	return d.clock.total(), nil
}

func decodeTimestamp(text string, style *Style, now int64, withZone bool) (int64, error) {
	d := decoder{style: style, now: now}
	if err := d.decode(text); err != nil {
		if withZone {
			return 0, inputError(err, text, timestampTZName)
		}
		return 0, inputError(err, text, "timestamp")
	}
	if d.isConstant {
		return d.constant, nil
	}
	zone, micros := d.zone, d.clock.total()
	switch {
	case !withZone:
		zone = UTC
	case !d.has(hasZone):
		zone = style.Zone
	case zone == nil:
		micros -= d.offset * MicrosPerSecond
	}
	ts, err := zone.join(daysFromCivil(d.year, d.month, d.day), micros)
	if err != nil {
		return 0, overflow("timestamp out of range: \"%s\"", text)
	}
	return ts, nil
}

const (
	isoDateLength = len("2000-01-01")
	isoTimeLength = len("00:00:00")
)

// twoDigits returns a negative number, even when scaled and added to another
// pair, if a or b is no digit.
func twoDigits(a, b byte) int {
	if !isDigit(a) || !isDigit(b) {
		return -1 << 20
	}
	return int(a-'0')*10 + int(b-'0')
}

// parseISODate reads the YYYY-MM-DD at the start of text.
func parseISODate(text []byte) (date int64, ok bool) {
	if len(text) < isoDateLength || text[4] != '-' || text[7] != '-' {
		return 0, false
	}
	year := twoDigits(text[0], text[1])*100 + twoDigits(text[2], text[3])
	month, day := twoDigits(text[5], text[6]), twoDigits(text[8], text[9])
	if year < 1 || month < 1 || month > monthsPerYear || day < 1 || day > daysInMonth(year, month) {
		return 0, false
	}
	return daysFromCivil(year, month, day), true
}

// parseISOTime reads the HH:MM:SS[.ffffff] at the start of text.
func parseISOTime(text []byte) (micros int64, rest []byte, ok bool) {
	if len(text) < isoTimeLength || text[2] != ':' || text[5] != ':' {
		return 0, nil, false
	}
	c := clock{hour: twoDigits(text[0], text[1]), minute: twoDigits(text[3], text[4]), second: twoDigits(text[6], text[7])}
	if uint(c.hour) > 23 || uint(c.minute) > 59 || uint(c.second) > 59 {
		return 0, nil, false
	}
	rest = text[isoTimeLength:]
	if len(rest) > 1 && rest[0] == '.' {
		rest = rest[1:]
		for digits := 0; digits < MaxPrecision && len(rest) > 0 && isDigit(rest[0]); digits++ {
			c.micros += int(rest[0]-'0') * int(precisionStep[digits+1])
			rest = rest[1:]
		}
	}
	return c.total(), rest, true
}

// parseISOTimestamp reads a date, perhaps with a time and then Z, ±HH or ±HH:MM.
func parseISOTimestamp(text []byte) (local, offset int64, hasOffset, ok bool) {
	date, ok := parseISODate(text)
	if !ok || len(text) == isoDateLength {
		return date * MicrosPerDay, 0, false, ok
	}
	micros, zone, ok := parseISOTime(text[isoDateLength+1:])
	if separator := text[isoDateLength]; !ok || separator != ' ' && separator != 'T' {
		return 0, 0, false, false
	}
	local = date*MicrosPerDay + micros
	minutes := 0
	switch {
	case len(zone) == 0, len(zone) == 1 && zone[0] == 'Z':
		return local, 0, len(zone) == 1, true
	case len(zone) == len("+00:00") && zone[3] == ':':
		minutes = twoDigits(zone[4], zone[5])
	case len(zone) != len("+00"):
		return 0, 0, false, false
	}
	hours := twoDigits(zone[1], zone[2])
	offset = int64(hours*secondsPerHour + minutes*60)
	if zone[0] == '-' {
		offset = -offset
	}
	return local, offset, true, (zone[0] == '+' || zone[0] == '-') && uint(hours) <= maxOffsetHours && uint(minutes) < 60
}
