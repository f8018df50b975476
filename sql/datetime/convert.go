package datetime

import "pimento/sql/pgerror"

// split returns the date and the time of day that z shows at a finite instant.
func (z *Zone) split(ts int64) (date, micros int64, p *period) {
	p = z.periodAt(ts)
	date, micros = floorDivMod(ts+p.offset*MicrosPerSecond, MicrosPerDay)
	return date, micros, p
}

// instant returns the instant at which z shows a wall-clock time. It cannot
// overflow, as an int64 has over a week to spare beyond the last timestamp.
func (z *Zone) instant(local int64) int64 {
	seconds := FloorDiv(local, MicrosPerSecond)
	return local - z.offsetOfLocal(seconds)*MicrosPerSecond
}

// join returns the instant at which z shows any date and a time of day.
func (z *Zone) join(date, micros int64) (int64, error) {
	// An offset can bring a date just outside the range back into it.
	const slack = 7
	if date < minDate-slack || date > endTimestampDate {
		return 0, timestampOutOfRange()
	}
	return finiteTimestamp(z.instant(date*MicrosPerDay + micros))
}

// ToLocal returns the timestamp that z shows at a timestamptz.
func ToLocal(ts int64, z *Zone) (int64, error) {
	if !TimestampIsFinite(ts) {
		return ts, nil
	}
	return finiteTimestamp(ts + z.periodAt(ts).offset*MicrosPerSecond)
}

// FromLocal returns the timestamptz at which z shows a timestamp.
func FromLocal(local int64, z *Zone) (int64, error) {
	if !TimestampIsFinite(local) {
		return local, nil
	}
	return finiteTimestamp(z.instant(local))
}

// LocalInstant is FromLocal for comparisons: a result out of range is no
// error, and lies between the timestamps and the infinities.
func LocalInstant(local int64, z *Zone) int64 {
	if !TimestampIsFinite(local) {
		return local
	}
	return z.instant(local)
}

// DateInstant is DateToTimestamp for comparisons, as LocalInstant is.
func DateInstant(date int32, z *Zone) int64 {
	switch {
	case date == DateNegInfinity:
		return TimestampNegInfinity
	case date == DateInfinity:
		return TimestampInfinity
	case date >= endTimestampDate:
		return TimestampInfinity - 1
	}
	return z.instant(int64(date) * MicrosPerDay)
}

// DateToTimestamp returns the midnight that begins a date in z.
func DateToTimestamp(date int32, z *Zone) (int64, error) {
	ts := DateInstant(date, z)
	if CheckTimestamp(ts) != nil {
		return 0, overflow("date out of range for timestamp")
	}
	return ts, nil
}

// TimestampToDate returns the date that z shows at ts.
func TimestampToDate(ts int64, z *Zone) int32 {
	switch ts {
	case TimestampNegInfinity:
		return DateNegInfinity
	case TimestampInfinity:
		return DateInfinity
	}
	date, _, _ := z.split(ts)
	return int32(date)
}

// TimestampToTime returns the time of day that z shows at a finite ts.
func TimestampToTime(ts int64, z *Zone) int64 {
	_, micros, _ := z.split(ts)
	return micros
}

// TimeOfDay returns the time that iv is past midnight, without its whole days.
func (iv Interval) TimeOfDay() int64 {
	_, micros := iv.Span()
	return micros
}

// ZoneOffset returns the whole seconds, as microseconds, that AT TIME ZONE
// means by iv.
func (iv Interval) ZoneOffset(style *Style) (Interval, error) {
	if iv.Months != 0 || iv.Days != 0 {
		return Interval{}, pgerror.New(pgerror.InvalidParameterValue,
			"interval time zone \"%s\" must not include months or days", AppendInterval(nil, iv, style))
	}
	return iv.truncate(secondUnit), nil
}
