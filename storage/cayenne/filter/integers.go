package filter

import (
	"math"
	"math/big"
	"unsafe"

	"pimento/sql/decimal"
	"pimento/sql/scan"
	"pimento/sql/vector"
	"pimento/sql/vector/selection"
)

// maxBitmapSpan is the widest list of values that is tested with a bitmap.
const maxBitmapSpan = 1 << 16

// minWideRows is the fewest rows that are worth clearing a batch of flags for.
const minWideRows = 64

// Interval is the integers from Low to High, both included.
type Interval struct{ Low, High int64 }

// integerForm is a predicate as it applies to 64-bit integers of one scale.
type integerForm struct {
	scale     int
	intervals []Interval // ascending, and neither empty nor adjacent
	// members has a bit for each integer from the first Low, if they are few.
	members vector.Bitmap
}

// Intervals returns the ascending intervals of the 64-bit integers x for which
// x × 10^-scale passes a Range or an In.
func (p *Predicate) Intervals(scale int) []Interval { return p.integers(scale).intervals }

func (p *Predicate) integers(scale int) *integerForm {
	if form := p.lastIntegers.Load(); form != nil && form.scale == scale {
		return form
	}
	form := &integerForm{scale: scale}
	if p.Kind == scan.Range {
		form.add(p.Low, p.LowOpen, p.High, p.HighOpen)
	}
	for _, value := range p.Values {
		form.add(value, false, value, false)
	}
	if n := len(form.intervals); n > 1 {
		first := form.intervals[0].Low
		if span := uint64(form.intervals[n-1].High - first); span < maxBitmapSpan {
			form.members = make(vector.Bitmap, vector.Words(int(span)+1))
			for _, interval := range form.intervals {
				for bit := interval.Low - first; bit <= interval.High-first; bit++ {
					form.members.Set(int(bit))
				}
			}
		}
	}
	p.lastIntegers.Store(form)
	return form
}

// add appends the integers between two values, of which a NULL is no bound.
func (f *integerForm) add(low vector.Value, lowOpen bool, high vector.Value, highOpen bool) {
	interval := Interval{math.MinInt64, math.MaxInt64}
	if !low.IsNull() {
		switch floor, exact, beyond := locate(low, f.scale); {
		case beyond < 0:
		case beyond == 0 && exact && !lowOpen:
			interval.Low = floor
		case beyond > 0 || floor == math.MaxInt64:
			return
		default:
			interval.Low = floor + 1
		}
	}
	if !high.IsNull() {
		switch floor, exact, beyond := locate(high, f.scale); {
		case beyond > 0:
		case beyond == 0 && (!exact || !highOpen):
			interval.High = floor
		case beyond < 0 || floor == math.MinInt64:
			return
		default:
			interval.High = floor - 1
		}
	}
	switch last := len(f.intervals) - 1; {
	case interval.Low > interval.High:
	case last >= 0 && f.intervals[last].High == interval.Low-1:
		f.intervals[last].High = interval.High
	default:
		f.intervals = append(f.intervals, interval)
	}
}

// locate returns the floor of value × 10^scale and whether that is its exact
// value, or else whether the floor is beyond 64 bits: below (-1) or above (1).
func locate(value vector.Value, scale int) (floor int64, exact bool, beyond int) {
	if isInteger(value) && int(value.Scale) == scale {
		return value.Int(), true, 0
	}
	n := value.Number()
	switch n.Class {
	case decimal.NegativeInfinity:
		return 0, false, -1
	case decimal.PositiveInfinity, decimal.NaN:
		return 0, false, 1
	}
	scaled, remainder := new(big.Int).Mul(n.Coefficient, powerOfTen(scale)), new(big.Int)
	scaled.DivMod(scaled, powerOfTen(n.Scale), remainder)
	if !scaled.IsInt64() {
		return 0, false, scaled.Sign()
	}
	return scaled.Int64(), remainder.Sign() == 0, 0
}

func powerOfTen(n int) *big.Int { return new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(n)), nil) }

// search returns the first interval that ends at or after x, or their number.
func (f *integerForm) search(x int64) int {
	low, high := 0, len(f.intervals)
	for low < high {
		if middle := int(uint(low+high) / 2); f.intervals[middle].High < x {
			low = middle + 1
		} else {
			high = middle
		}
	}
	return low
}

func (f *integerForm) check(low, high int64) Verdict {
	switch i := f.search(low); {
	case i == len(f.intervals) || f.intervals[i].Low > high:
		return None
	case f.intervals[i].Low <= low && high <= f.intervals[i].High:
		return All
	}
	return Some
}

func keepIntegers[T int16 | int32 | int64](f *integerForm, v *vector.Vector, rows []uint32) []uint32 {
	if len(f.intervals) == 0 {
		return rows[:0]
	} else if len(f.intervals) == 1 && v.Valid == nil && len(rows) >= minWideRows && len(rows) <= vector.BatchRows {
		return keepInterval(f.intervals[0], vector.Values[T](v), rows)
	}
	first := f.intervals[0].Low
	span, single := uint64(f.intervals[len(f.intervals)-1].High-first), len(f.intervals) == 1
	count := 0
	for i, x := range vector.Values[T](v)[:len(rows)] {
		offset := uint64(int64(x) - first)
		passes := offset <= span
		if !single && passes {
			if f.members != nil {
				passes = f.members.Has(int(offset))
			} else {
				passes = f.intervals[f.search(int64(x))].Low <= int64(x)
			}
		}
		if v.Valid != nil && !v.Valid.Has(i) {
			passes = false
		}
		if rows[count] = rows[i]; passes {
			count++
		}
	}
	return rows[:count]
}

// keepInterval compares many values at a time. It takes at most a batch.
func keepInterval[T selection.Integer](interval Interval, values []T, rows []uint32) []uint32 {
	greatest := int64(selection.Greatest[T]())
	low, high := max(interval.Low, ^greatest), min(interval.High, greatest)
	if low > high {
		return rows[:0]
	}
	var passes [vector.BatchRows]bool
	selection.Between(values[:len(rows)], T(low), T(high), false, passes[:])
	return selection.Where(unsafe.Slice((*uint8)(unsafe.Pointer(&passes[0])), len(rows)), 1, rows, rows)
}
