package aggregate

import (
	"math"
	"math/big"
	"math/bits"
	"slices"

	"pimento/sql/datetime"
	"pimento/sql/decimal"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// integer is small + wide. Nothing changes wide, which is nil for most.
type integer struct {
	small decimal.Int128
	wide  *big.Int
}

func (x integer) big() *big.Int {
	if x.wide == nil {
		return x.small.Big()
	}
	return new(big.Int).Add(x.small.Big(), x.wide)
}

func (x integer) plus(y integer) integer {
	if sum, fits := x.small.Add(y.small); fits && y.wide == nil {
		return integer{sum, x.wide}
	}
	return integer{wide: new(big.Int).Add(x.big(), y.big())}
}

func (x integer) minus(y integer) integer {
	if difference, fits := x.small.Sub(y.small); fits && y.wide == nil {
		return integer{difference, x.wide}
	}
	return integer{wide: new(big.Int).Sub(x.big(), y.big())}
}

// term is the sum of the values of one class. Classes are kept apart so that a value leaves no
// trace when it goes: the scale of a numeric sum is the greatest among the values that remain.
type term struct {
	class int
	count int64
	sum   integer
}

// A class from 0 up is a numeric's scale, or the count of a float's bits after the point.
const (
	// magnitudes has the absolute values, for the types whose sums can overflow or round on the way.
	magnitudes = -1 - iota
	// irregular counts the floats that are not whole numbers of floatUnits.
	irregular
	months
	days
	notANumber
	plusInfinity
	minusInfinity
)

// Floats are added as multiples of 2^-floatUnits.
const floatUnits = 16

// terms is a sum that values can be taken out of again.
type terms []term

// of returns the term of a class, which it adds if need be.
func (s *terms) of(class int) *term {
	for i := range *s {
		if (*s)[i].class == class {
			return &(*s)[i]
		}
	}
	*s = append(*s, term{class: class})
	return &(*s)[len(*s)-1]
}

func (s terms) find(class int) term {
	if i := slices.IndexFunc(s, func(t term) bool { return t.class == class }); i >= 0 {
		return s[i]
	}
	return term{}
}

func (s *terms) add(class int, x integer) {
	t := s.of(class)
	t.count, t.sum = t.count+1, t.sum.plus(x)
}

func (s *terms) add64(class int, x int64) { s.add(class, integer{small: decimal.From64(x)}) }

func magnitude(x int64) uint64 {
	if x < 0 {
		return -uint64(x)
	}
	return uint64(x)
}

func (s *terms) addMagnitude(x uint64) { s.add(magnitudes, integer{small: decimal.Int128{Lo: x}}) }

// addRow takes a row that is not NULL, of a flat vector.
func (s *terms) addRow(t *types.Type, v *vector.Vector, row int) {
	switch v.Kind {
	case vector.Int16, vector.Int32, vector.Int64:
		x := v.Get(row).Int()
		if s.add64(0, x); t == types.Money {
			s.addMagnitude(magnitude(x))
		}
	case vector.Float32, vector.Float64:
		s.addFloat(floatAt(v, row))
	case vector.Fixed16:
		x := vector.Values[datetime.Interval](v)[row]
		s.add64(0, x.Micros)
		s.add64(days, int64(x.Days))
		s.add64(months, int64(x.Months))
		s.addMagnitude(max(magnitude(x.Micros), magnitude(int64(x.Days)<<32), magnitude(int64(x.Months)<<32)))
	default:
		if x, scale, ok := v.Decimal128(row); ok {
			s.add(scale, integer{small: x})
		} else {
			s.addNumber(v.Number(row))
		}
	}
}

func (s *terms) addFloat(x float64) {
	units := x * (1 << floatUnits)
	if units != math.Trunc(units) || math.Abs(units) >= 1<<63 || x == 0 && math.Signbit(x) {
		s.add64(irregular, 0)
		return
	}
	s.add64(max(floatUnits-bits.TrailingZeros64(uint64(int64(units))), 0), int64(units))
	s.addMagnitude(magnitude(int64(units)))
}

func (s *terms) addNumber(n decimal.Number) {
	switch {
	case n.Class == decimal.Finite:
		s.add(n.Scale, integer{wide: n.Coefficient})
	case !n.IsInfinite():
		s.add64(notANumber, 0)
	case n.Sign() > 0:
		s.add64(plusInfinity, 0)
	default:
		s.add64(minusInfinity, 0)
	}
}

// merged returns a new sum, with the values of other added or taken out.
func (s terms) merged(other terms, sign int64) terms {
	s = slices.Clone(s)
	for _, o := range other {
		t := s.of(o.class)
		if t.count += sign * o.count; sign > 0 {
			t.sum = t.sum.plus(o.sum)
		} else {
			t.sum = t.sum.minus(o.sum)
		}
	}
	return slices.DeleteFunc(s, func(t term) bool { return t.count == 0 })
}

// headroom tells whether values can be added in any order without rounding or overflow.
type headroom struct {
	magnitude    integer
	fractionBits int
	isIrregular  bool
}

func (h *headroom) take(s terms) {
	for _, t := range s {
		if t.class == magnitudes {
			h.magnitude = h.magnitude.plus(t.sum)
		}
		h.fractionBits, h.isIrregular = max(h.fractionBits, t.class), h.isIrregular || t.class == irregular
	}
}

// suffices takes the type in which the values are added.
func (h *headroom) suffices(t *types.Type) bool {
	const float4Bits, float8Bits, integerBits = 24, 53, 63
	length := bits.Len64(h.magnitude.small.Lo)
	if high := h.magnitude.small.Hi; high != 0 {
		length = 64 + bits.Len64(uint64(high))
	}
	switch t {
	case types.Float4:
		return !h.isIrregular && length <= float4Bits+floatUnits-h.fractionBits
	case types.Float8:
		return !h.isIrregular && length <= float8Bits+floatUnits-h.fractionBits
	}
	return length <= integerBits
}

// push appends a sum that has values to a vector, and reports whether it fits. The caller checks its headroom.
func (s terms) push(out *vector.Vector) bool {
	low := func(class int) int64 { return int64(s.find(class).sum.small.Lo) }
	switch out.Kind {
	case vector.Int64:
		x, fits := s.find(0).sum.small.Int64()
		vector.Push(out, x)
		return fits
	case vector.Fixed16:
		vector.Push(out, datetime.Interval{Micros: low(0), Days: int32(low(days)), Months: int32(low(months))})
	case vector.Float32, vector.Float64:
		var sum float64
		for _, t := range s {
			if units, fits := t.sum.small.Int64(); t.class >= 0 && fits {
				sum += float64(units)
			} else if t.class >= 0 {
				sum += t.sum.small.Number(0).Float64()
			}
		}
		pushFloat(out, sum/(1<<floatUnits))
	default:
		return s.pushNumeric(out)
	}
	return true
}

var specialNumbers = map[int]string{notANumber: "NaN", plusInfinity: "Infinity", minusInfinity: "-Infinity"}

func (s terms) pushNumeric(out *vector.Vector) bool {
	if t := s[0]; len(s) == 1 && t.class >= 0 && t.sum.wide == nil {
		out.PushDecimal128(t.sum.small, t.class)
		return true
	}
	sum := decimal.New(0, 0)
	for _, t := range s {
		n := decimal.Number{Coefficient: t.sum.big(), Scale: t.class}
		if t.class < 0 {
			n, _ = decimal.Parse(specialNumbers[t.class]) // it takes each of them
		}
		sum = sum.Add(n)
	}
	sum, err := sum.Checked()
	if err == nil {
		out.PushNumber(sum)
	}
	return err == nil
}
