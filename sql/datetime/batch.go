package datetime

// The loops here serve the operations that analytical queries apply to whole
// columns. They avoid a call and a zone lookup for each value.

// OfCalendar reports whether the field depends only on the date.
func (f Field) OfCalendar() bool {
	return dayUnit <= f.unit && f.unit <= millenniumUnit || dowUnit <= f.unit && f.unit <= isoYearUnit
}

// FieldOfDates sets out[i] to f.OfDate(dates[i]), unless a date is infinite.
func FieldOfDates[T int32 | int64 | float64](f Field, dates []int32, out []T) (finite bool) {
	for _, date := range dates {
		if !DateIsFinite(date) {
			return false
		}
	}
	out = out[:len(dates)]
	switch f.unit {
	case yearUnit:
		for i, date := range dates {
			out[i] = T(skipZero(int64(januaryYear(splitMarchYear(date)))))
		}
	case monthUnit:
		for i, date := range dates {
			_, dayOfYear := splitMarchYear(date)
			month, _ := monthAndDay(dayOfYear)
			out[i] = T(month)
		}
	default:
		for i, date := range dates {
			out[i] = T(f.OfDate(date))
		}
	}
	return true
}

// TimestampsToDates sets out[i] to TimestampToDate(timestamps[i], z).
func TimestampsToDates(timestamps []int64, z *Zone, out []int32) {
	offset, fixed := z.FixedOffset()
	out = out[:len(timestamps)]
	for i, ts := range timestamps {
		if fixed && timestampInRange(ts) {
			date := FloorDiv(ts+offset*MicrosPerSecond, MicrosPerDay)
			out[i] = int32(date)
		} else {
			out[i] = TimestampToDate(ts, z)
		}
	}
}

// DateInstants sets out[i] to DateInstant(dates[i], z).
func DateInstants(dates []int32, z *Zone, out []int64) {
	offset, fixed := z.FixedOffset()
	out = out[:len(dates)]
	for i, date := range dates {
		if fixed && minDate <= date && date < endTimestampDate {
			out[i] = int64(date)*MicrosPerDay - offset*MicrosPerSecond
		} else {
			out[i] = DateInstant(date, z)
		}
	}
}
