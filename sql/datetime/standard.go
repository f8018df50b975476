package datetime

import (
	"strings"

	"pimento/sql/pgerror"
)

// Moment is a value whose type the template that read it decides.
type Moment struct {
	Dated, Timed, Zoned bool
	// Local is a date, a time of day or a timestamp, on the clock that the text shows.
	Local int64
	// Offset is that clock's, in seconds east of Greenwich.
	Offset int64
}

// CheckStandard fails if the template has a separator that the SQL standard lacks.
func (t Template) CheckStandard() error {
	for _, n := range t.nodes {
		if n.field == noField && !n.quoted && !strings.Contains("-./,':; ", n.text) {
			return badTemplateInput(`invalid datetime format separator: "%s"`, n.text)
		}
	}
	return nil
}

// ParseStandard reads text by the SQL standard's rules.
func (t Template) ParseStandard(text string) (Moment, error) {
	r := reading{cursor: cursor{text: text}, standard: true, fixed: true}
	date, micros, err := r.read(t.nodes)
	if err != nil {
		return Moment{}, err
	}
	m := Moment{Local: micros, Offset: int64(r.zoneSign) * int64(r.zoneHour*60+r.zoneMinute) * 60}
	for _, n := range t.nodes {
		switch {
		case n.field == zoneHourField || n.field == zoneMinuteField:
			m.Zoned = true
		case n.field >= hour12Field || n.field == meridiemField:
			m.Timed = true
		case n.field > fixedModeField:
			m.Dated = true
		}
	}
	switch {
	case m.Dated && m.Zoned && !m.Timed:
		return m, badTemplateInput("datetime format is zoned but not timed")
	case !m.Dated && !m.Timed:
		return m, badTemplateInput("datetime format is not dated and not timed")
	case !m.Timed && !dateInRange(date):
		return m, overflow(`date out of range: "%s"`, text)
	case !m.Timed:
		m.Local = date
	case m.Dated:
		m.Local, err = UTC.join(date, micros)
	}
	if r.precision > 0 {
		m.Local = Round(m.Local, int32(r.precision))
	}
	return m, err
}

func errUnmatched(n *node) *pgerror.Error {
	if n.quoted {
		return badTemplateInput(`unmatched format character "%s"`, n.text)
	}
	return badTemplateInput(`unmatched format separator "%s"`, n.text)
}

// checkEnd fails, in the standard's mode, unless the text and the template end together.
func (r *reading) checkEnd(unread []node) error {
	if !r.standard {
		return nil
	}
	if len(unread) > 0 {
		return badTemplateInput("input string is too short for datetime format")
	}
	if r.take(isSpace, ""); !r.done() {
		return badTemplateInput("trailing characters remain in input string after datetime format")
	}
	return nil
}

// AppendXSD appends m as XML Schema and JSON write it, with a T before the time and minutes in the offset.
func (m Moment) AppendXSD(dst []byte) []byte {
	iso := Style{DateStyle: DateISO}
	switch {
	case !m.Timed:
		return AppendDate(dst, int32(m.Local), &iso)
	case !m.Dated:
		return m.appendClock(dst, m.Local)
	}
	date, micros, _ := UTC.split(m.Local)
	year, month, day := Civil(int32(date))
	return appendEra(m.appendClock(append(appendCivil(dst, year, month, day, &iso), 'T'), micros), year)
}

func (m Moment) appendClock(dst []byte, micros int64) []byte {
	if dst = AppendTime(dst, micros); !m.Zoned {
		return dst
	}
	if dst = appendOffset(dst, m.Offset); m.Offset%3600 == 0 {
		dst = append(dst, ":00"...)
	}
	return dst
}
