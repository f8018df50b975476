package datetime

import (
	"strings"

	"pimento/sql/pgerror"
)

// Style holds the settings that decide how values are read and written. Its
// zero value is PostgreSQL's default: UTC, "ISO, MDY" and "postgres".
type Style struct {
	Zone          *Zone
	DateStyle     DateStyle
	DateOrder     DateOrder
	IntervalStyle IntervalStyle
}

// DateStyle is the output half of the DateStyle setting.
type DateStyle uint8

// The output formats of dates and timestamps.
const (
	DateISO DateStyle = iota
	DateSQL
	DatePostgres
	DateGerman
)

func (s DateStyle) String() string { return [...]string{"ISO", "SQL", "Postgres", "German"}[s] }

// DateOrder is the half of the DateStyle setting that orders ambiguous fields.
type DateOrder uint8

// The orders of month, day and year.
const (
	MDY DateOrder = iota
	DMY
	YMD
)

func (o DateOrder) String() string { return [...]string{"MDY", "DMY", "YMD"}[o] }

// IntervalStyle is the IntervalStyle setting.
type IntervalStyle uint8

// The output formats of intervals.
const (
	IntervalPostgres IntervalStyle = iota
	IntervalPostgresVerbose
	IntervalSQLStandard
	IntervalISO8601
)

var intervalStyleNames = [...]string{"postgres", "postgres_verbose", "sql_standard", "iso_8601"}

func (s IntervalStyle) String() string { return intervalStyleNames[s] }

// DateStyleSetting returns the DateStyle setting as SHOW prints it.
func (s *Style) DateStyleSetting() string { return s.DateStyle.String() + ", " + s.DateOrder.String() }

// SetTimeZone applies a value of the TimeZone setting.
func (s *Style) SetTimeZone(value string) error {
	zone, err := LoadZone(value)
	if err == nil {
		s.Zone = zone
	}
	return err
}

// SetIntervalStyle applies a value of the IntervalStyle setting.
func (s *Style) SetIntervalStyle(value string) error {
	for i, name := range intervalStyleNames {
		if strings.EqualFold(value, name) {
			s.IntervalStyle = IntervalStyle(i)
			return nil
		}
	}
	return invalidSetting("IntervalStyle", value).
		WithHint("Available values: %s.", strings.Join(intervalStyleNames[:], ", "))
}

// SetDateStyle applies a value of the DateStyle setting. The half that value
// does not name stays as it is.
func (s *Style) SetDateStyle(value string) error {
	if strings.TrimSpace(value) == "" {
		return nil
	}
	style, order := s.DateStyle, s.DateOrder
	var haveStyle, haveOrder, conflict bool
	setStyle := func(to DateStyle) {
		conflict = conflict || haveStyle && style != to
		style, haveStyle = to, true
	}
	setOrder := func(to DateOrder) {
		conflict = conflict || haveOrder && order != to
		order, haveOrder = to, true
	}
	for item := range strings.SplitSeq(value, ",") {
		switch word := strings.ToLower(strings.Trim(item, " \t\n\r\"")); {
		case word == "" || strings.ContainsAny(word, " \t\n\r"):
			return invalidSetting("DateStyle", value).WithDetail("List syntax is invalid.")
		case word == "iso":
			setStyle(DateISO)
		case word == "sql":
			setStyle(DateSQL)
		case strings.HasPrefix(word, "postgres"):
			setStyle(DatePostgres)
		case word == "german":
			setStyle(DateGerman)
			if !haveOrder {
				order = DMY
			}
		case word == "ymd":
			setOrder(YMD)
		case word == "dmy" || strings.HasPrefix(word, "euro"):
			setOrder(DMY)
		case word == "mdy" || word == "us" || strings.HasPrefix(word, "noneuro"):
			setOrder(MDY)
		case word == "default":
			if !haveStyle {
				style = DateISO
			}
			if !haveOrder {
				order = MDY
			}
		default:
			return invalidSetting("DateStyle", value).WithDetail("Unrecognized key word: \"%s\".", word)
		}
	}
	if conflict {
		return invalidSetting("DateStyle", value).WithDetail("Conflicting \"datestyle\" specifications.")
	}
	s.DateStyle, s.DateOrder = style, order
	return nil
}

func invalidSetting(name, value string) *pgerror.Error {
	return pgerror.New(pgerror.InvalidParameterValue, "invalid value for parameter \"%s\": \"%s\"", name, value)
}
