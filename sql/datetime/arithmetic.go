package datetime

import "pimento/sql/pgerror"

// AddDays adds days to a date.
func AddDays(date int32, days int64) (int32, error) {
	if !DateIsFinite(date) {
		return date, nil
	}
	sum := int64(date) + days
	if !dateInRange(sum) {
		return 0, dateOutOfRange()
	}
	return int32(sum), nil
}

// SubtractDates returns the days from b to a.
func SubtractDates(a, b int32) (int32, error) {
	if !DateIsFinite(a) || !DateIsFinite(b) {
		return 0, overflow("cannot subtract infinite dates")
	}
	return a - b, nil
}

// AddInterval adds iv to ts: first the months and then the days, both on z's
// wall clock, and last the elapsed time.
func AddInterval(ts int64, iv Interval, z *Zone) (int64, error) {
	return shift(ts, int64(iv.Months), int64(iv.Days), iv.Micros, z)
}

// SubtractInterval adds the negation of iv to ts.
func SubtractInterval(ts int64, iv Interval, z *Zone) (int64, error) {
	return shift(ts, -int64(iv.Months), -int64(iv.Days), -iv.Micros, z)
}

func shift(ts, months, days, micros int64, z *Zone) (_ int64, err error) {
	if !TimestampIsFinite(ts) {
		return ts, nil
	}
	if months != 0 {
		date, timeOfDay, _ := z.split(ts)
		if ts, err = z.join(addMonths(date, months), timeOfDay); err != nil {
			return 0, err
		}
	}
	if days != 0 {
		date, timeOfDay, _ := z.split(ts)
		if ts, err = z.join(date+days, timeOfDay); err != nil {
			return 0, err
		}
	}
	var c checked
	if ts = c.add(ts, micros); c.overflowed {
		return 0, timestampOutOfRange()
	}
	return finiteTimestamp(ts)
}

// addMonths keeps the day of the month, unless the new month is too short.
func addMonths(date, months int64) int64 {
	year, month, day := Civil(int32(date))
	years, monthIndex := floorDivMod(int64(month-1)+months, monthsPerYear)
	year, month = year+int(years), int(monthIndex)+1
	return daysFromCivil(year, month, min(day, daysInMonth(year, month)))
}

// SubtractTimestamps returns the time from b to a, in days of 24 hours.
func SubtractTimestamps(a, b int64) (Interval, error) {
	if !TimestampIsFinite(a) || !TimestampIsFinite(b) {
		return Interval{}, overflow("cannot subtract infinite timestamps")
	}
	var c checked
	micros := c.sub(a, b)
	return c.interval(0, micros/MicrosPerDay, micros%MicrosPerDay)
}

// AddToTime adds microseconds to a time of day, wrapping around midnight.
func AddToTime(timeOfDay, micros int64) int64 {
	_, sum := floorDivMod(timeOfDay+micros%MicrosPerDay, MicrosPerDay)
	return sum
}

// Age returns the time from b to a in years, months and days on z's wall clock.
func Age(a, b int64, z *Zone) (Interval, error) {
	if !TimestampIsFinite(a) || !TimestampIsFinite(b) {
		return Interval{}, timestampOutOfRange()
	}
	sign := 1
	if a < b {
		a, b, sign = b, a, -1
	}
	lateDate, lateTime, _ := z.split(a)
	earlyDate, earlyTime, _ := z.split(b)
	lateYear, lateMonth, lateDay := Civil(int32(lateDate))
	year, month, day := Civil(int32(earlyDate))
	months, days, micros := (lateYear-year)*monthsPerYear+lateMonth-month, lateDay-day, lateTime-earlyTime
	if micros < 0 {
		days, micros = days-1, micros+MicrosPerDay
	}
	for days < 0 {
		months, days = months-1, days+daysInMonth(year, month)
	}
	return Interval{Micros: int64(sign) * micros, Days: int32(sign * days), Months: int32(sign * months)}, nil
}

// Bin returns the start of the stride that holds ts, counting from origin.
func Bin(stride Interval, ts, origin int64) (int64, error) {
	var c checked
	width := c.add(c.scale(int64(stride.Days), MicrosPerDay), stride.Micros)
	switch {
	case !TimestampIsFinite(ts):
		return ts, nil
	case !TimestampIsFinite(origin):
		return 0, overflow("origin out of range")
	case stride.Months != 0:
		return 0, pgerror.New(pgerror.FeatureNotSupported, "timestamps cannot be binned into intervals containing months or years")
	case !c.overflowed && width <= 0:
		return 0, overflow("stride must be greater than zero")
	}
	distance := c.sub(ts, origin)
	if c.overflowed {
		return 0, intervalOutOfRange()
	}
	_, excess := floorDivMod(distance, width)
	if ts = c.sub(ts, excess); c.overflowed {
		return 0, timestampOutOfRange()
	}
	return finiteTimestamp(ts)
}
