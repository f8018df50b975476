package text

import (
	"bytes"
	"strings"
	"time"
)

// centuryPivot is the first two-digit year that is of the 1900s, as in PostgreSQL.
const centuryPivot = 70

// dateOrders are the orders of a date's three numbers.
var dateOrders = [...]struct {
	name             string
	ruledOut         traits
	year, month, day int
}{{"dmy", notDMY, 2, 1, 0}, {"mdy", notMDY, 2, 0, 1}, {"ymd", notYMD, 0, 1, 2}}

const dmy, mdy, ymd = 0, 1, 2

// moment is a date, perhaps with a time, whose order may be open.
type moment struct {
	parts, widths [3]int
	// order is an index of dateOrders if the spelling settles it, or else -1.
	order     int
	separator byte
	clock     []byte
	kind      traits
}

func monthNumber(name []byte) int {
	for month := time.January; month <= time.December && len(name) >= 3; month++ {
		if full := month.String(); len(name) <= len(full) && (len(name) <= 4 || len(name) == len(full)) && strings.EqualFold(full[:len(name)], string(name)) {
			return int(month)
		}
	}
	return 0
}

// read takes text apart, and reports whether it has the shape of a moment.
func (m *moment) read(text []byte) bool {
	*m = moment{order: -1, kind: isDate}
	named := -1
	for i := range m.parts {
		n := digitsAt(text)
		for _, digit := range text[:min(n, 4)] {
			m.parts[i] = 10*m.parts[i] + int(digit-'0')
		}
		if m.widths[i] = n; n == 0 {
			for n < len(text) && (text[n]|0x20)-'a' < 26 {
				n++
			}
			if m.parts[i] = monthNumber(text[:n]); m.parts[i] == 0 || named >= 0 || i == 2 {
				return false
			}
			named = i
		}
		if text = text[n:]; i == 2 {
			break
		} else if len(text) < 2 || strings.IndexByte("-/., ", text[0]) < 0 || i == 1 && named < 0 && text[0] != m.separator {
			return false
		}
		if m.separator, text = text[0], text[1:]; text[0] == ' ' {
			text = text[1:]
		}
	}
	switch {
	case named < 0 && (m.separator == ' ' || m.separator == ','):
		return false
	case m.widths[0] == 4:
		m.order = ymd
	case named == 0:
		m.order = mdy
	case named == 1:
		m.order = dmy
	}
	return len(text) == 0 || m.readClock(text)
}

func (m *moment) readClock(text []byte) bool {
	if text[0] != 'T' && text[0] != ' ' && text[0] != ',' {
		return false
	}
	m.clock, m.kind = bytes.TrimLeft(text[1:], " "), isTimestamp
	hour := digitsAt(m.clock)
	if hour == 0 || hour > 2 || len(m.clock) < hour+3 || m.clock[hour] != ':' {
		return false
	}
	end := hour
	for end < len(m.clock) && (m.clock[end]-'0' <= 9 || m.clock[end] == ':' || m.clock[end] == '.') {
		end++
	}
	zone := bytes.TrimLeft(m.clock[end:], " ")
	if len(zone) >= 2 && zone[1]|0x20 == 'm' && (zone[0]|0x20 == 'a' || zone[0]|0x20 == 'p') {
		zone = bytes.TrimLeft(zone[2:], " ")
	}
	if len(zone) == 0 {
		return true
	}
	m.kind = isZoned
	return string(zone) == "Z" || string(zone) == "UTC" || string(zone) == "GMT" ||
		len(zone) > 1 && (zone[0] == '+' || zone[0] == '-') && len(bytes.Trim(zone[1:], "0123456789:")) == 0
}

// date returns the day that the numbers mean in an order, as the number yyyymmdd, or 0.
func (m *moment) date(order int) int {
	o := dateOrders[order]
	year, month, day := m.parts[o.year], m.parts[o.month], m.parts[o.day]
	switch {
	case m.widths[o.month] > 2 || m.widths[o.day] > 2 || m.widths[o.year] != 2 && m.widths[o.year] != 4:
		return 0
	case m.order < 0 && order == ymd && (m.widths[1] != 2 || m.widths[2] != 2):
		return 0
	case m.widths[o.year] == 2 && year < centuryPivot:
		year += 2000
	case m.widths[o.year] == 2:
		year += 1900
	}
	if year < 1 || month < 1 || month > 12 || day < 1 || day > 28 && time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC).Day() != day {
		return 0
	}
	return year*10000 + month*100 + day
}

// appendISO appends the moment, on a day that date has returned, as SQL spells it.
func (m *moment) appendISO(dst []byte, date int) []byte {
	digit := func(place int) byte { return byte('0' + date/place%10) }
	dst = append(dst, digit(1e7), digit(1e6), digit(1e5), digit(1e4), '-', digit(1e3), digit(100), '-', digit(10), digit(1))
	if m.clock != nil {
		dst = append(append(dst, ' '), m.clock...)
	}
	return dst
}
