package datetime

import "strconv"

// maxAbbreviationLength is how much of a zone's abbreviation is printed.
const maxAbbreviationLength = 10

// AppendDate appends a date's text form.
func AppendDate(dst []byte, date int32, style *Style) []byte {
	if !DateIsFinite(date) {
		return appendInfinity(dst, date < 0)
	}
	year, month, day := Civil(date)
	return appendEra(appendCivil(dst, year, month, day, style), year)
}

// AppendTime appends a time's text form.
func AppendTime(dst []byte, micros int64) []byte { return appendClock(dst, splitClock(micros)) }

// AppendTimestamp appends a timestamp's text form.
func AppendTimestamp(dst []byte, ts int64, style *Style) []byte {
	return appendTimestamp(dst, ts, style, false)
}

// AppendTimestampTZ appends a timestamptz's text form, in the style's zone.
func AppendTimestampTZ(dst []byte, ts int64, style *Style) []byte {
	return appendTimestamp(dst, ts, style, true)
}

func appendTimestamp(dst []byte, ts int64, style *Style, withZone bool) []byte {
	if !TimestampIsFinite(ts) {
		return appendInfinity(dst, ts < 0)
	}
	zone := UTC
	if withZone {
		zone = style.Zone
	}
	date, micros, p := zone.split(ts)
	year, month, day := Civil(int32(date))
	if style.DateStyle == DatePostgres {
		dst = append(append(dst, weekdayNames[weekday(date)][:3]...), ' ')
		if name := monthNames[month-1][:3]; style.DateOrder == DMY {
			dst = append(append(appendTwo(dst, day), ' '), name...)
		} else {
			dst = appendTwo(append(append(dst, name...), ' '), day)
		}
		dst = appendYear(append(AppendTime(append(dst, ' '), micros), ' '), year)
	} else {
		dst = AppendTime(append(appendCivil(dst, year, month, day, style), ' '), micros)
	}
	if withZone && style.DateStyle == DateISO {
		dst = appendOffset(dst, p.offset)
	} else if withZone {
		dst = append(append(dst, ' '), p.abbreviation[:min(len(p.abbreviation), maxAbbreviationLength)]...)
	}
	return appendEra(dst, year)
}

func appendCivil(dst []byte, year, month, day int, style *Style) []byte {
	if style.DateStyle == DateISO {
		dst = appendTwo(append(appendYear(dst, year), '-'), month)
		return appendTwo(append(dst, '-'), day)
	}
	separator := [...]byte{DateSQL: '/', DatePostgres: '-', DateGerman: '.'}[style.DateStyle]
	first, second := month, day
	if style.DateOrder == DMY || style.DateStyle == DateGerman {
		first, second = day, month
	}
	dst = appendTwo(append(appendTwo(dst, first), separator), second)
	return appendYear(append(dst, separator), year)
}

func appendInfinity(dst []byte, negative bool) []byte {
	if negative {
		dst = append(dst, '-')
	}
	return append(dst, "infinity"...)
}

func appendEra(dst []byte, year int) []byte {
	if _, bc := eraYear(year); bc {
		return append(dst, " BC"...)
	}
	return dst
}

func appendYear(dst []byte, year int) []byte {
	year, _ = eraYear(year)
	return appendTwo(appendAtLeastTwo(dst, year/100), year%100)
}

// appendTwo appends a number below 100 as two digits.
func appendTwo(dst []byte, n int) []byte {
	return append(dst, '0'+byte(n)/10, '0'+byte(n)%10)
}

func appendAtLeastTwo(dst []byte, n int) []byte {
	if n < 100 {
		return appendTwo(dst, n)
	}
	return appendInt(dst, n)
}

func appendInt(dst []byte, n int) []byte { return strconv.AppendInt(dst, int64(n), 10) }

// appendClock appends HH:MM:SS[.fff] for fields that are not negative.
func appendClock(dst []byte, c clock) []byte {
	return appendAfterHour(appendAtLeastTwo(dst, c.hour), c)
}

func appendAfterHour(dst []byte, c clock) []byte {
	dst = appendTwo(append(dst, ':'), c.minute)
	return appendFraction(appendTwo(append(dst, ':'), c.second), c.micros)
}

// appendFraction appends microseconds after a point, without trailing zeros.
func appendFraction(dst []byte, micros int) []byte {
	if micros == 0 {
		return dst
	}
	dst = appendTwo(appendTwo(appendTwo(append(dst, '.'), micros/10000), micros/100%100), micros%100)
	for dst[len(dst)-1] == '0' {
		dst = dst[:len(dst)-1]
	}
	return dst
}

func appendSign(dst []byte, negative bool) []byte {
	if negative {
		return append(dst, '-')
	}
	return append(dst, '+')
}

// appendOffset appends ±HH[:MM[:SS]].
func appendOffset(dst []byte, seconds int64) []byte {
	c := splitClock(seconds * MicrosPerSecond).abs()
	dst = appendAtLeastTwo(appendSign(dst, seconds < 0), c.hour)
	if c.minute != 0 || c.second != 0 {
		dst = appendTwo(append(dst, ':'), c.minute)
	}
	if c.second != 0 {
		dst = appendTwo(append(dst, ':'), c.second)
	}
	return dst
}

func abs(n int) int { return max(n, -n) }

func (c clock) abs() clock { return clock{abs(c.hour), abs(c.minute), abs(c.second), abs(c.micros)} }
