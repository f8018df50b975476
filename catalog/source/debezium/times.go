package debezium

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"pimento/catalog/source/document"
	"pimento/sql/types"
)

// timeEncoding is a count of units since 1970 or midnight, ISO 8601's text, or a struct of parts.
type timeEncoding struct {
	*types.Type
	// perSecond is 0 unless it is a count of parts of a second.
	perSecond int64
}

// Only the units that a pod may declare lead to those that start with Second.
var timeEncodings = map[string]timeEncoding{
	"Date": {types.Date, 0}, "IsoDate": {types.Date, 0}, "StructuredDate": {types.Date, 0},

	"SecondTime": {types.Time, 1}, "Time": {types.Time, 1e3}, "MicroTime": {types.Time, 1e6}, "NanoTime": {types.Time, 1e9},
	"IsoTime": {types.Time, 0}, "StructuredTime": {types.Time, 0}, "ZonedTime": {types.Timetz, 0}, "StructuredZonedTime": {types.Timetz, 0},

	"SecondTimestamp": {types.Timestamp, 1}, "Timestamp": {types.Timestamp, 1e3}, "MicroTimestamp": {types.Timestamp, 1e6}, "NanoTimestamp": {types.Timestamp, 1e9},
	"IsoTimestamp": {types.Timestamp, 0}, "StructuredTimestamp": {types.Timestamp, 0},
	"ZonedTimestamp": {types.Timestamptz, 0}, "StructuredZonedTimestamp": {types.Timestamptz, 0},

	"MicroDuration": {types.Interval, 1e6}, "NanoDuration": {types.Interval, 1e9}, "Interval": {types.Interval, 0}, "StructuredDuration": {types.Interval, 0},
}

// These are what Debezium makes of PostgreSQL's infinities, in a snapshot and in a stream. No date that it has is among them.
const (
	infiniteFuture, infinitePast = 9223372036825200000, -9223372036832400000
	secondsPerDay                = 24 * 60 * 60
)

var infinities = map[string]string{
	"-622191234": "infinity", "2146033979": "infinity", "-2147472692": "infinity", "-625821272": "-infinity", "-2147472691": "-infinity",
	"+292278994-08-16": "infinity", "+5877611-06-21": "infinity", "+292269055-12-02": "-infinity", "-292275055-05-16": "-infinity", "-5877611-06-22": "-infinity",
	"POSITIVE_INFINITY": "infinity", "NEGATIVE_INFINITY": "-infinity",
}

func (e timeEncoding) decode(v document.Value, f *field) (_ document.Value, err error) {
	var text string
	switch v.Kind {
	case document.String:
		text = fromISO(v.Text)
	case document.Object:
		text, err = e.fromParts(v)
	case document.Integer:
		text, err = e.fromCount(v.Text, f.isGuess)
	default:
		err = errEvent("%.40q is not a value of the type %s", v.Text, e.SQLName)
	}
	return document.StringOf(text), err
}

func (e timeEncoding) fromCount(count string, isGuess bool) (string, error) {
	n, _ := strconv.ParseInt(count, 10, 64) // an Integer fits
	switch {
	case e.Type == types.Date && n == int64(int32(n)):
		day := time.Unix(n*secondsPerDay, 0).UTC()
		return cmp.Or(infinities[count], withYear(day.Year(), day.Format("-01-02"))), nil
	case e.perSecond == 0:
		return "", errEvent("%d is not a value of the type %s", n, e.SQLName)
	case e.Type != types.Timestamp:
		sign, seconds, fraction := "", n/e.perSecond, n%e.perSecond
		if n < 0 {
			sign, seconds, fraction = "-", -seconds, -fraction
		}
		return sign + clock(seconds/3600, seconds/60%60, seconds%60, fraction*(1e9/e.perSecond)), nil
	case n >= infiniteFuture:
		return "infinity", nil
	case n <= infinitePast:
		return "-infinity", nil
	case isGuess && (n >= 1e11 && n < 1e13 || n >= 1e18): // in another unit, it is a time of this century
		return "", errEvent("%d does not look like the microseconds that Debezium gives a timestamp", n).
			WithHint("Declare the column as timestamp(3) for milliseconds, timestamp(6) for microseconds or Timestamp(Nanosecond), or send the event's schema.")
	}
	t := time.Unix(n/e.perSecond, n%e.perSecond*(1e9/e.perSecond)).UTC()
	return withYear(t.Year(), t.Format("-01-02 15:04:05.999999999")), nil
}

func clock(hours, minutes, seconds, nanoseconds int64) string {
	return strings.TrimSuffix(strings.TrimRight(fmt.Sprintf("%02d:%02d:%02d.%09d", hours, minutes, seconds, nanoseconds), "0"), ".")
}

// withYear takes ISO 8601's year, in which 0 is 1 BC.
func withYear(year int, rest string) string {
	if year < 1 {
		return fmt.Sprintf("%04d%s BC", 1-year, rest)
	}
	return fmt.Sprintf("%04d%s", year, rest)
}

var isoDateForm = regexp.MustCompile(`^([-+]?\d{4,9})(-\d\d-\d\d)(.*)$`)

func fromISO(text string) string {
	parts := isoDateForm.FindStringSubmatch(text)
	if parts == nil {
		return text
	} else if parts[3] == "Z" {
		parts[3] = ""
	}
	year, _ := strconv.Atoi(parts[1]) // it has few digits
	return cmp.Or(infinities[parts[1]+parts[2]], withYear(year, parts[2]+parts[3]))
}

func (e timeEncoding) fromParts(v document.Value) (text string, err error) {
	if special := infinities[member(v, "specialValue").Text]; special != "" {
		return special, nil
	}
	part := func(name string) int64 {
		n, failure := strconv.ParseInt(member(v, name).Text, 10, 32)
		if failure != nil && (e.Type != types.Interval || member(v, name).Kind != document.Null) {
			err = errEvent(`a value of the type %s needs a number for "%s"`, e.SQLName, name)
		}
		return n
	}
	if e.Type == types.Interval {
		seconds := strconv.FormatFloat(float64(part("nanos"))/1e9, 'f', -1, 64)
		text = fmt.Sprintf("P%dY%dM%dDT%dH%dM%dS%sS", part("years"), part("months"), part("days"), part("hours"), part("minutes"), part("seconds"), seconds)
		return text, err
	}
	if e.Type != types.Date {
		text = clock(part("hour"), part("minute"), part("second"), part("nanos"))
	}
	if e.Type == types.Timetz || e.Type == types.Timestamptz {
		sign, offset := "+", part("offsetSeconds")
		if offset < 0 {
			sign, offset = "-", -offset
		}
		text += sign + clock(offset/3600, offset/60%60, offset%60, 0)
	}
	if e.Type != types.Time && e.Type != types.Timetz {
		text = withYear(int(part("year")), strings.TrimSpace(fmt.Sprintf("-%02d-%02d %s", part("month"), part("day"), text)))
	}
	return text, err
}
