package refresh

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"time"

	"pimento/sql/pgerror"
	"pimento/sql/types"
)

// timeColumn is a dataset's time_column. Times are compared in its own type and unit, so none is rounded.
type timeColumn struct {
	name string
	// value is the column as an expression of the type compared.
	value    string
	compared *types.Type
	// unit is what a number counts, or 0.
	unit time.Duration
}

var timeUnits = map[string]time.Duration{"unix_seconds": time.Second, "unix_millis": time.Millisecond, "unix_nanos": time.Nanosecond}

func (t *definition) findTime(written, format string) (c timeColumn, err error) {
	if c.name, err = t.match("time_column", written); err != nil {
		return c, err
	}
	c.value, c.compared, c.unit = quoteName(c.name), t.column(c.name).Type, timeUnits[format]
	is := func(list ...*types.Type) bool { return slices.Contains(list, c.compared) }
	switch {
	case c.unit != 0 && is(types.Int2, types.Int4, types.Int8):
		c.compared = types.Int8
	case c.unit != 0 && is(types.Numeric, types.Float4, types.Float8):
	case c.unit == 0 && is(types.Timestamp, types.Timestamptz, types.Date): // a file's text may have been read as one of them
	case format == "iso8601" && is(types.Text, types.Varchar):
		c.value, c.compared = c.value+"::timestamptz", types.Timestamptz
	default:
		return c, pgerror.New(pgerror.DatatypeMismatch, `time_column "%s" has the type %s, which does not fit time_format %s`, c.name, c.compared, format).
			WithHint("Set time_format to unix_seconds, unix_millis or unix_nanos for a number, or to ISO8601 for text.")
	}
	return c, nil
}

// minus returns an expression for a time that is at least some duration before another.
func (c timeColumn) minus(instant string, duration time.Duration) string {
	units := func(unit time.Duration) int64 { return int64((duration + unit - 1) / unit) }
	switch {
	case c.unit != 0:
		return fmt.Sprintf("%s - %d::bigint", instant, units(c.unit))
	case c.compared == types.Date:
		return fmt.Sprintf("%s - %d", instant, units(24*time.Hour))
	}
	return fmt.Sprintf("%s - interval '%d microseconds'", instant, units(time.Microsecond))
}

// ago returns an expression for the time that is some duration before now.
func (c timeColumn) ago(duration time.Duration) string {
	then := time.Now().Add(-duration).UTC()
	if c.unit != 0 {
		return fmt.Sprint(then.UnixNano() / int64(c.unit))
	}
	return quoteText(then.Format("2006-01-02 15:04:05.999999Z07")) + "::" + c.compared.SQLName
}

// instant evaluates an expression to a constant, which a source can be given as a filter. It returns "" for NULL.
func (j *job) instant(c timeColumn, expression string) (string, error) {
	text, isNull, err := j.queryText("SELECT (" + expression + ")::text")
	if err != nil || isNull {
		return "", err
	}
	return quoteText(text) + "::" + c.compared.SQLName, nil
}

// newest returns the copy's latest time, if its column has statistics that tell it without a scan.
func (j *job) newest(c timeColumn) (time.Time, error) {
	if c.value != quoteName(c.name) || c.name == "" || j.isEmbedded() {
		return time.Time{}, nil
	}
	latest, unit := "max("+c.value+")", c.unit
	if unit == 0 {
		latest, unit = "extract(epoch FROM "+latest+")", time.Second
	}
	text, _, err := j.queryText("SELECT " + latest + "::text FROM " + qualified(j.name))
	count, _ := strconv.ParseFloat(text, 64) // 0 for NULL
	if milliseconds := count * float64(unit) / float64(time.Millisecond); count != 0 && math.Abs(milliseconds) < 1<<53 {
		return time.UnixMilli(int64(milliseconds)), err
	}
	return time.Time{}, err
}
