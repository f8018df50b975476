package datetime

const (
	daysPerEra = 146097 // 400 years, after which the calendar repeats
	// shiftEras moves every supported date past year 0, so that conversions
	// can use unsigned division. 2000-03-01 begins era 5.
	shiftEras = 20
	shiftDays = (shiftEras+5)*daysPerEra - 60
)

var (
	monthNames = [...]string{"January", "February", "March", "April", "May", "June", "July",
		"August", "September", "October", "November", "December"}
	weekdayNames = [...]string{"Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"}
)

// Civil returns the year, month and day of a finite date. Year 0 is 1 BC.
func Civil(date int32) (year, month, day int) {
	marchYear, dayOfYear := splitMarchYear(date)
	month, day = monthAndDay(dayOfYear)
	return januaryYear(marchYear, dayOfYear), month, day
}

// The three steps of Neri and Schneider's method have no branches and are small
// enough to inline. Its years begin in March, so that leap days come last.

const daysFromMarchToJanuary = 306

func splitMarchYear(date int32) (year int, dayOfYear uint32) {
	quarterDays := 4*uint64(int64(date)+shiftDays) + 3
	parts := 2939745 * (quarterDays%daysPerEra | 3)
	return int(100*(quarterDays/daysPerEra)+parts>>32) - 400*shiftEras, uint32(parts) / (4 * 2939745)
}

// januaryYear adds one from January on.
func januaryYear(marchYear int, dayOfYear uint32) int {
	return marchYear + int((dayOfYear+512-daysFromMarchToJanuary)>>9)
}

func monthAndDay(dayOfYear uint32) (month, day int) {
	parts := 2141*dayOfYear + 197913
	return int(parts>>16) - monthsPerYear*januaryYear(0, dayOfYear), int(parts&0xffff/2141) + 1
}

// daysFromCivil is the inverse of Civil, for any year. A day beyond the end of
// the month runs on into the next.
func daysFromCivil(year, month, day int) int64 {
	if month <= 2 {
		year, month = year-1, month+monthsPerYear
	}
	era, yearOfEra := floorDivMod(int64(year), 400)
	dayOfYear := int64((153*(month-3)+2)/5 + day - 1)
	return (era-5)*daysPerEra + yearOfEra*365 + yearOfEra/4 - yearOfEra/100 + dayOfYear + 60
}

func isLeapYear(year int) bool { return year%4 == 0 && (year%100 != 0 || year%400 == 0) }

var monthLengths = [...]int{31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31}

func daysInMonth(year, month int) int {
	if month == 2 && isLeapYear(year) {
		return 29
	}
	return monthLengths[month-1]
}

// weekday counts from 0 for Sunday.
func weekday(date int64) int {
	_, day := floorDivMod(date+6, 7)
	return int(day)
}

// isoWeekday counts from 1 for Monday.
func isoWeekday(date int64) int { return (weekday(date)+6)%7 + 1 }

// isoWeek returns the ISO 8601 year and week of a date: those of the Thursday
// in its week.
func isoWeek(date int64) (year, week int) {
	thursday := date + int64(4-isoWeekday(date))
	year, _, _ = Civil(int32(thursday))
	return year, int(thursday-daysFromCivil(year, 1, 1))/7 + 1
}

// isoWeekStart returns the Monday of an ISO 8601 week.
func isoWeekStart(year, week int) int64 {
	fourth := daysFromCivil(year, 1, 4)
	return fourth - int64(isoWeekday(fourth)-1) + int64(week-1)*7
}

// eraYear returns an astronomical year as people write it.
func eraYear(year int) (number int, bc bool) {
	if year <= 0 {
		return 1 - year, true
	}
	return year, false
}

// clock is a time of day, or the time part of an interval, in fields.
type clock struct{ hour, minute, second, micros int }

func splitClock(micros int64) clock {
	seconds := int(micros / MicrosPerSecond)
	return clock{seconds / secondsPerHour, seconds / 60 % 60, seconds % 60, int(micros % MicrosPerSecond)}
}

func (c clock) total() int64 {
	return int64((c.hour*60+c.minute)*60+c.second)*MicrosPerSecond + int64(c.micros)
}

// valid allows a leap second and 24:00:00, but nothing past the day's end.
func (c clock) valid() bool {
	return uint(c.hour) <= 24 && uint(c.minute) < 60 && uint(c.second) <= 60 &&
		uint(c.micros) <= MicrosPerSecond && c.total() <= MicrosPerDay
}
