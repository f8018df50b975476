package pathexec

import (
	"cmp"

	"pimento/sql/datetime"
	"pimento/sql/json"
	"pimento/sql/jsonpath"
	"pimento/sql/pgerror"
)

// isoTemplates are tried in turn by datetime() without a template.
var isoTemplates = func() []datetime.Template {
	const date = "yyyy-mm-dd"
	list := []datetime.Template{datetime.CompileTemplate(date)}
	for _, prefix := range []string{"", date + " ", date + `"T"`} {
		for _, suffix := range []string{".USTZH:TZM", ".USTZH", "TZH:TZM", "TZH", ".US", ""} {
			list = append(list, datetime.CompileTemplate(prefix+"HH24:MI:SS"+suffix))
		}
	}
	return list
}()

func (e *Executor) datetime(item *jsonpath.Item, v value, g goal) error {
	if !v.is(json.String) {
		return errNotApplicable(pgerror.InvalidJSONDatetimeArgument, item.Op, "a string")
	}
	m, err := e.parseMoment(string(v.Content()), item.Text)
	if err != nil {
		return err
	}
	return e.run(item.Next, value{json.StringValue(m.AppendXSD(nil)), &m}, g)
}

func (e *Executor) parseMoment(text string, pattern []byte) (m datetime.Moment, err error) {
	if pattern == nil {
		for _, template := range isoTemplates {
			if m, err = template.ParseStandard(text); err == nil {
				return m, nil
			}
		}
		return m, fault{pgerror.New(pgerror.InvalidJSONDatetimeArgument, `datetime format is not recognized: "%s"`, text).
			WithHint("Use a datetime template argument to specify the input data format.")}
	}
	template, ok := e.templates[string(pattern)]
	if !ok {
		template = datetime.CompileTemplate(string(pattern))
		if err := template.CheckStandard(); err != nil {
			return m, err
		}
		if e.templates == nil {
			e.templates = map[string]datetime.Template{}
		}
		e.templates[string(pattern)] = template
	}
	if m, err = template.ParseStandard(text); err != nil {
		return m, fault{err}
	}
	return m, nil
}

func typeName(v value) string {
	switch m := v.moment; {
	case m == nil:
		return v.Kind().String()
	case m.Zoned:
		return localTypeName(*m) + " with time zone"
	case m.Timed:
		return localTypeName(*m) + " without time zone"
	}
	return "date"
}

func localTypeName(m datetime.Moment) string {
	switch {
	case !m.Timed:
		return "date"
	case !m.Dated:
		return "time"
	}
	return "timestamp"
}

// compareMoments orders two values that both have a date, or both have none.
func (e *Executor) compareMoments(x, y datetime.Moment) (int, error) {
	zone := datetime.UTC
	switch {
	case !x.Timed && !y.Timed:
		return cmp.Compare(x.Local, y.Local), nil
	case x.Zoned && !y.Zoned:
		order, err := e.compareMoments(y, x)
		return -order, err
	case x.Zoned == y.Zoned:
	case !e.UseZone:
		return 0, pgerror.New(pgerror.FeatureNotSupported, "cannot convert value from %s to %stz without time zone usage",
			localTypeName(x), localTypeName(y)).WithHint("Use *_tz() function for time zone support.")
	case x.Dated:
		zone = e.Env.Zone
	default:
		x.Offset = e.offsetToday(x.Local)
	}
	order := cmp.Compare(instant(x, zone), instant(y, zone))
	if !x.Dated {
		order = cmp.Or(order, cmp.Compare(y.Offset, x.Offset))
	}
	return order, nil
}

// offsetToday returns the session's offset at a time of the current day.
func (e *Executor) offsetToday(timeOfDay int64) int64 {
	today := int64(datetime.TimestampToDate(e.Env.Now(), e.Env.Zone))
	seconds, _, _ := e.Env.Zone.At(datetime.LocalInstant(today*datetime.MicrosPerDay+timeOfDay, e.Env.Zone))
	return seconds
}

func instant(m datetime.Moment, zone *datetime.Zone) int64 {
	switch {
	case !m.Timed:
		return datetime.DateInstant(int32(m.Local), zone)
	case m.Dated && !m.Zoned:
		return datetime.LocalInstant(m.Local, zone)
	}
	return m.Local - m.Offset*datetime.MicrosPerSecond
}
