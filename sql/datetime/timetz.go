package datetime

import "pimento/sql/pgerror"

// TimeTZ is a time with time zone. The high bits hold the time in UTC, without
// wrapping at midnight, and the low bits the offset west of Greenwich, so values
// compare as integers the way they do in SQL.
type TimeTZ int64

const (
	offsetBits = 21
	// maxTimeOffset, in seconds, is about twelve days.
	maxTimeOffset = 1<<(offsetBits-1) - 1
)

// MakeTimeTZ joins a time of day and a zone's offset in seconds east of Greenwich.
func MakeTimeTZ(micros, offset int64) TimeTZ {
	return TimeTZ((micros-offset*MicrosPerSecond)<<offsetBits | (maxTimeOffset - offset))
}

// Offset returns the seconds east of Greenwich.
func (t TimeTZ) Offset() int64 { return maxTimeOffset - int64(t)&(1<<offsetBits-1) }

// Epoch returns the microseconds since midnight in UTC, which may be negative or over a day.
func (t TimeTZ) Epoch() int64 { return int64(t) >> offsetBits }

// Time returns the time of day in the value's own zone.
func (t TimeTZ) Time() int64 { return t.Epoch() + t.Offset()*MicrosPerSecond }

// Add moves the time around the clock.
func (t TimeTZ) Add(micros int64) TimeTZ { return MakeTimeTZ(AddToTime(t.Time(), micros), t.Offset()) }

// Round rounds the time to a precision.
func (t TimeTZ) Round(precision int32) TimeTZ {
	return MakeTimeTZ(Round(t.Time(), precision), t.Offset())
}

// At returns the same instant at another offset.
func (t TimeTZ) At(offset int64) (TimeTZ, error) {
	if offset > maxTimeOffset || offset < -maxTimeOffset {
		return 0, errTimeOffset()
	}
	return MakeTimeTZ(AddToTime(t.Epoch(), offset*MicrosPerSecond), offset), nil
}

func errTimeOffset() error {
	return pgerror.New(pgerror.InvalidTimeZoneDisplacement, "time zone displacement out of range")
}

// CheckTimeTZ checks the parts of a binary form.
func CheckTimeTZ(micros, offset int64) error {
	const limit = (maxOffsetHours + 1) * secondsPerHour
	if err := CheckTime(micros); err != nil {
		return err
	} else if offset <= -limit || offset >= limit {
		return errTimeOffset()
	}
	return nil
}

// TimeInZone gives a time of day the offset that z has at that time, on the day that it shows at now.
func TimeInZone(micros int64, z *Zone, now int64) TimeTZ {
	today, _, _ := z.split(now)
	return timeOnDate(micros, today, z)
}

func timeOnDate(micros, date int64, z *Zone) TimeTZ {
	return MakeTimeTZ(micros, z.offsetOfLocal(date*secondsPerDay+micros/MicrosPerSecond))
}

// TimestampToTimeTZ returns the time and the offset that z shows at a finite ts.
func TimestampToTimeTZ(ts int64, z *Zone) TimeTZ {
	_, micros, p := z.split(ts)
	return MakeTimeTZ(micros, p.offset)
}

// ParseTimeTZ reads a time with time zone, in the style's zone if the text has none.
func ParseTimeTZ(text []byte, style *Style, now int64) (TimeTZ, error) {
	d := decoder{style: style, now: now, timeOnly: true}
	err := d.decode(string(text))
	if err == nil && !d.has(hasDate) && d.seen&hasDate != 0 && (d.zone != nil || !d.has(hasZone)) {
		err = errBadFormat // the offset depends on the date
	}
	if err != nil {
		return 0, inputError(err, string(text), timeTZName)
	}
	zone, micros := d.zone, d.clock.total()
	if !d.has(hasZone) {
		zone = style.Zone
	} else if zone == nil {
		return MakeTimeTZ(micros, d.offset), nil
	}
	if d.has(hasDate) {
		return timeOnDate(micros, daysFromCivil(d.year, d.month, d.day), zone), nil
	}
	today, _, _ := style.Zone.split(now)
	return timeOnDate(micros, today, zone), nil
}

// AppendTimeTZ appends the text form of a time with time zone.
func AppendTimeTZ(dst []byte, t TimeTZ) []byte {
	return appendOffset(AppendTime(dst, t.Time()), t.Offset())
}

// OfTimeTZ extracts the field from a time with time zone.
func (f Field) OfTimeTZ(t TimeTZ) Quantity {
	switch f.unit {
	case zoneUnit, zoneHourUnit, zoneMinuteUnit:
		return f.ofOffset(t.Offset())
	case epochUnit:
		return Quantity{-t.Offset(), t.Time()}
	}
	return f.OfTime(t.Time())
}

func (f Field) ofOffset(seconds int64) Quantity {
	switch f.unit {
	case zoneHourUnit:
		return Quantity{Whole: seconds / secondsPerHour}
	case zoneMinuteUnit:
		return Quantity{Whole: seconds / 60 % 60}
	}
	return Quantity{Whole: seconds}
}
