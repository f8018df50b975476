package datetime

import (
	"math"

	"pimento/sql/pgerror"
)

// Add returns iv + other.
func (iv Interval) Add(other Interval) (Interval, error) {
	var c checked
	return c.interval(int64(iv.Months)+int64(other.Months), int64(iv.Days)+int64(other.Days), c.add(iv.Micros, other.Micros))
}

// Sub returns iv - other.
func (iv Interval) Sub(other Interval) (Interval, error) {
	var c checked
	return c.interval(int64(iv.Months)-int64(other.Months), int64(iv.Days)-int64(other.Days), c.sub(iv.Micros, other.Micros))
}

// Neg returns -iv.
func (iv Interval) Neg() (Interval, error) { return Interval{}.Sub(iv) }

// Mul returns iv * factor.
func (iv Interval) Mul(factor float64) (Interval, error) {
	return spill(float64(iv.Months)*factor, float64(iv.Days)*factor, float64(iv.Micros)*factor)
}

// Div returns iv / divisor.
func (iv Interval) Div(divisor float64) (Interval, error) {
	if divisor == 0 {
		return Interval{}, pgerror.New(pgerror.DivisionByZero, "division by zero")
	}
	return spill(float64(iv.Months)/divisor, float64(iv.Days)/divisor, float64(iv.Micros)/divisor)
}

// spill moves fractions of months into days, and fractions of days into the
// time. The conversions to float64 forbid fused multiply-adds, whose results
// would differ between processors.
func spill(months, days, micros float64) (Interval, error) {
	round := func(f float64) float64 { return math.RoundToEven(f*MicrosPerSecond) / MicrosPerSecond }
	var c checked
	wholeMonths, monthFraction := math.Modf(months)
	wholeDays, dayFraction := math.Modf(days)
	monthDays := round(monthFraction * daysPerMonth)
	seconds := round((dayFraction + monthDays - math.Trunc(monthDays)) * secondsPerDay)
	secondDays := math.Trunc(seconds / secondsPerDay)
	seconds -= float64(secondDays * secondsPerDay)
	return c.interval(
		c.truncate(wholeMonths),
		c.truncate(wholeDays+secondDays+math.Trunc(monthDays)),
		c.truncate(math.RoundToEven(micros+float64(seconds*MicrosPerSecond))))
}

// carry moves whole multiples of size from low to high, and leaves the two
// with one sign.
func carry(high, low, size int64) (newHigh, newLow int64) {
	high, low = high+low/size, low%size
	switch {
	case high > 0 && low < 0:
		return high - 1, low + size
	case high < 0 && low > 0:
		return high + 1, low - size
	}
	return high, low
}

// JustifyHours turns each 24 hours into a day.
func (iv Interval) JustifyHours() (Interval, error) {
	days, micros := carry(int64(iv.Days), iv.Micros, MicrosPerDay)
	return new(checked).interval(int64(iv.Months), days, micros)
}

// JustifyDays turns each 30 days into a month.
func (iv Interval) JustifyDays() (Interval, error) {
	months, days := carry(int64(iv.Months), int64(iv.Days), daysPerMonth)
	return new(checked).interval(months, days, iv.Micros)
}

// Justify does both, and gives all three parts one sign.
func (iv Interval) Justify() (Interval, error) {
	days, micros := carry(int64(iv.Months)*daysPerMonth+int64(iv.Days), iv.Micros, MicrosPerDay)
	return new(checked).interval(days/daysPerMonth, days%daysPerMonth, micros)
}
