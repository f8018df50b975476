package datetime

import (
	"strings"
	"unicode/utf8"
)

// Template is a compiled pattern of to_char, to_date or to_timestamp.
type Template struct{ nodes []node }

// node is a field of a template, or one character of other text.
type node struct {
	pattern         // zero for a character
	text     string // the field's name as written, or the character
	quoted   bool
	unpadded bool   // FM
	localize bool   // TM, which in the C locale only drops the padding of names
	ordinal  string // "TH", "th" or empty
}

// pattern is what a field's name stands for.
type pattern struct {
	field templateField
	// width is the digits of a number, or the letters of a padded name.
	width int
}

type templateField uint8

// The fields. Those from firstNumberField on are written as plain digits.
const (
	noField templateField = iota
	fixedModeField
	eraField
	meridiemField
	monthNameField
	weekdayNameField
	romanMonthField
	zoneNameField
	zoneOffsetField
	zoneHourField

	zoneMinuteField
	centuryField
	yearField
	commaYearField
	isoYearField
	quarterField
	monthField
	weekField
	isoWeekField
	weekOfMonthField
	dayOfYearField
	isoDayOfYearField
	dayField
	weekdayField
	isoWeekdayField
	julianField
	hour12Field
	hour24Field
	minuteField
	secondField
	secondOfDayField
	fractionField  // MS and US
	precisionField // FF1 to FF6

	firstNumberField = zoneMinuteField
)

const (
	longestPatternName = len("SSSSS")
	abbreviatedName    = 3
	fullName           = len("September")
)

// patterns has each name in upper and in lower case, and a few capitalized.
var patterns = func() map[string]pattern {
	byName := map[string]pattern{}
	for name, p := range map[string]pattern{
		"FX": {fixedModeField, 0},
		"AD": {eraField, 0}, "BC": {eraField, 0}, "A.D.": {eraField, 0}, "B.C.": {eraField, 0},
		"AM": {meridiemField, 0}, "PM": {meridiemField, 0}, "A.M.": {meridiemField, 0}, "P.M.": {meridiemField, 0},
		"Month": {monthNameField, fullName}, "Mon": {monthNameField, abbreviatedName}, "RM": {romanMonthField, 4},
		"Day": {weekdayNameField, fullName}, "Dy": {weekdayNameField, abbreviatedName},
		"TZ": {zoneNameField, 0}, "OF": {zoneOffsetField, 2}, "TZH": {zoneHourField, 2}, "TZM": {zoneMinuteField, 2},
		"CC": {centuryField, 2}, "Y,YYY": {commaYearField, 4},
		"YYYY": {yearField, 4}, "YYY": {yearField, 3}, "YY": {yearField, 2}, "Y": {yearField, 1},
		"IYYY": {isoYearField, 4}, "IYY": {isoYearField, 3}, "IY": {isoYearField, 2}, "I": {isoYearField, 1},
		"Q": {quarterField, 1}, "MM": {monthField, 2},
		"WW": {weekField, 2}, "IW": {isoWeekField, 2}, "W": {weekOfMonthField, 1},
		"DDD": {dayOfYearField, 3}, "IDDD": {isoDayOfYearField, 3}, "DD": {dayField, 2},
		"D": {weekdayField, 1}, "ID": {isoWeekdayField, 1}, "J": {julianField, 1},
		"HH": {hour12Field, 2}, "HH12": {hour12Field, 2}, "HH24": {hour24Field, 2},
		"MI": {minuteField, 2}, "SS": {secondField, 2}, "SSSS": {secondOfDayField, 4}, "SSSSS": {secondOfDayField, 5},
		"MS": {fractionField, 3}, "US": {fractionField, 6},
		"FF1": {precisionField, 1}, "FF2": {precisionField, 2}, "FF3": {precisionField, 3},
		"FF4": {precisionField, 4}, "FF5": {precisionField, 5}, "FF6": {precisionField, 6},
	} {
		byName[name], byName[strings.ToUpper(name)], byName[strings.ToLower(name)] = p, p, p
	}
	return byName
}()

var romanMonths = [...]string{"I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX", "X", "XI", "XII"}

// CompileTemplate reads a template. Whatever names no field is plain text.
func CompileTemplate(text string) Template {
	var nodes []node
	c := cursor{text: text}
	for !c.done() {
		n := node{unpadded: c.acceptAny("FM", "fm") != ""}
		n.localize = !n.unpadded && c.acceptAny("TM", "tm") != ""
		for length := min(longestPatternName, len(c.rest())); length > 0 && n.field == noField; length-- {
			n.text = c.rest()[:length]
			n.pattern = patterns[n.text]
		}
		switch {
		case n.field != noField:
			c.pos += len(n.text)
			if n.ordinal = c.acceptAny("TH", "th"); n.ordinal == "" {
				c.acceptAny("SP") // spell mode, which PostgreSQL accepts and lacks
			}
			nodes = append(nodes, n)
		case c.accept('"'):
			for !c.done() && !c.accept('"') {
				if len(c.rest()) > 1 {
					c.accept('\\')
				}
				nodes = append(nodes, node{text: c.character(), quoted: true})
			}
		case c.acceptAny(`\"`) != "":
			nodes = append(nodes, node{text: `"`})
		case !c.done():
			nodes = append(nodes, node{text: c.character()})
		}
	}
	return Template{nodes}
}

// acceptAny passes and returns the first of words that comes next, if any does.
func (c *cursor) acceptAny(words ...string) string {
	for _, word := range words {
		if strings.HasPrefix(c.rest(), word) {
			c.pos += len(word)
			return word
		}
	}
	return ""
}

// character passes and returns the next character.
func (c *cursor) character() string {
	_, size := utf8.DecodeRuneInString(c.rest())
	c.pos += size
	return c.text[c.pos-size : c.pos]
}

// choices returns the two words of an era or meridiem field, with dots if its name has them.
func (n *node) choices() [2]string {
	switch dotted := n.text[1] == '.'; {
	case n.field == eraField && dotted:
		return [2]string{"A.D.", "B.C."}
	case n.field == eraField:
		return [2]string{"AD", "BC"}
	case dotted:
		return [2]string{"A.M.", "P.M."}
	}
	return [2]string{"AM", "PM"}
}

// shorten cuts a month's or a weekday's name to the field's length.
func (n *node) shorten(name string) string { return name[:min(len(name), n.width)] }
