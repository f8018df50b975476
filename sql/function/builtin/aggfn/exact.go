package aggfn

import (
	"math/bits"

	"pimento/sql/decimal"
	"pimento/sql/vector"
)

// exactSum is a running sum and count. Additions of 128-bit values keep the
// sum within 2^126, so additions of 64-bit values need no check.
type exactSum struct {
	sum decimal.Int128
	// tally is the count of rows above scaleBits bits of the sum's scale.
	tally uint64
}

const (
	scaleBits = 16
	oneRow    = 1 << scaleBits
)

func (s *exactSum) count() int64 { return int64(s.tally >> scaleBits) }
func (s *exactSum) scale() int   { return int(uint16(s.tally)) }

func (s *exactSum) add64(x int64) {
	lo, carry := bits.Add64(s.sum.Lo, uint64(x), 0)
	hi, _ := bits.Add64(uint64(s.sum.Hi), uint64(x>>63), carry)
	s.sum = decimal.Int128{Lo: lo, Hi: int64(hi)}
}

// wideNumbers holds numbers at arbitrary precision for the few groups that need one.
type wideNumbers struct {
	byGroup map[uint32]decimal.Number
	size    int
}

func (w *wideNumbers) get(group uint32) (n decimal.Number, ok bool) {
	if w.byGroup != nil {
		n, ok = w.byGroup[group]
	}
	return n, ok
}

func (w *wideNumbers) set(group uint32, n decimal.Number) {
	if w.byGroup == nil {
		w.byGroup = map[uint32]decimal.Number{}
	}
	if old, ok := w.byGroup[group]; ok {
		w.size -= numberSize(old)
	}
	w.byGroup[group] = n
	w.size += numberSize(n)
}

func numberSize(n decimal.Number) int {
	const overhead = 96 // a map entry and a big.Int
	if n.Class != decimal.Finite {
		return overhead
	}
	return overhead + 8*cap(n.Coefficient.Bits())
}

// exactSums adds up integers and numerics. A group's total is its state plus its wide number.
type exactSums struct {
	column[exactSum]
	wide wideNumbers
}

func (a *exactSums) Size() int { return a.column.Size() + a.wide.size }

func (a *exactSums) Update(groups []uint32, args []*vector.Vector, rows int) error {
	switch v := args[0]; v.Kind {
	case vector.Int16:
		addIntegers(a, groups, vector.Values[int16](v)[:rows], 0)
	case vector.Int32:
		addIntegers(a, groups, vector.Values[int32](v)[:rows], 0)
	case vector.Int64:
		addIntegers(a, groups, vector.Values[int64](v)[:rows], 0)
	case vector.Decimal64:
		addIntegers(a, groups, vector.Values[int64](v)[:rows], int(v.Scale))
	default:
		for row, group := range everyRow(groups, rows) {
			if x, scale, ok := v.Decimal128(row); ok {
				a.add(group, x, scale, 1)
			} else {
				a.addWide(group, v.Number(row), 1)
			}
		}
	}
	return nil
}

// add counts rows whose sum is x × 10^-scale.
func (a *exactSums) add(group uint32, x decimal.Int128, scale int, rows int64) {
	s := &a.states[group]
	if s.count() == 0 {
		s.tally = uint64(scale)
	}
	sum, aligned, common, ok := s.sum, x, scale, true
	switch have := s.scale(); {
	case have == scale:
	case have < scale:
		sum, ok = sum.ScaleUp(scale - have)
	default:
		aligned, ok = x.ScaleUp(have - scale)
		common = have
	}
	if sum, fits := sum.Add(aligned); ok && fits && sum.Hi>>62 == sum.Hi>>63 {
		s.sum, s.tally = sum, uint64(s.count()+rows)<<scaleBits|uint64(common)
		return
	}
	// Emptying the state makes room for the rows that follow.
	a.addWide(group, s.sum.Number(s.scale()).Add(x.Number(scale)), rows)
	s.sum = decimal.Int128{}
}

func (a *exactSums) addWide(group uint32, n decimal.Number, rows int64) {
	s := &a.states[group]
	if s.count() == 0 {
		s.tally = 0 // the scale of an empty state is only a guess
	}
	s.tally += uint64(rows) << scaleBits
	if sum, ok := a.wide.get(group); ok {
		n = n.Add(sum)
	}
	a.wide.set(group, n)
}

func (a *exactSums) merge(other *exactSums, from, to []uint32) {
	for i, group := range from {
		if s := &other.states[group]; s.count() > 0 {
			a.add(to[i], s.sum, s.scale(), s.count())
		}
		if n, ok := other.wide.get(group); ok {
			a.addWide(to[i], n, 0)
		}
	}
}

// total returns a group's sum at arbitrary precision.
func (a *exactSums) total(group int) decimal.Number {
	n := a.states[group].sum.Number(a.states[group].scale())
	if rest, ok := a.wide.get(uint32(group)); ok {
		return n.Add(rest)
	}
	return n
}

type integer interface{ int16 | int32 | int64 }

func addIntegers[T integer](a *exactSums, groups []uint32, values []T, scale int) {
	if groups == nil {
		if len(values) > 0 {
			a.add(0, sumAll(values), scale, int64(len(values)))
		}
		return
	}
	a.empty.tally = uint64(scale) // so that new groups take the fast path
	if worthLanes(len(a.states), len(values)) && len(values) <= vector.BatchRows {
		done := addInLanes(a, groups, values, scale)
		groups, values = groups[done:], values[done:]
	}
	for {
		done := addAtScale(a.states, groups, values, uint16(scale))
		if done == len(values) {
			return
		}
		a.add(groups[done], decimal.From64(int64(values[done])), scale, 1)
		groups, values = groups[done+1:], values[done+1:]
	}
}

// sumAll adds the high halves apart, which tells what the wrapping sum lost.
func sumAll[T integer](values []T) decimal.Int128 {
	var wrapped, high int64
	for _, x := range values {
		wrapped += int64(x)
		high += int64(x) >> 32
	}
	sum, _ := decimal.Mul64(high, 1<<32).Add(decimal.Int128{Lo: uint64(wrapped - high<<32)})
	return sum
}

// addAtScale stops at the first row whose group has another scale, and returns it.
//
//go:noinline
func addAtScale[T integer](states []exactSum, groups []uint32, values []T, scale uint16) int {
	groups = groups[:len(values)]
	for i, x := range values {
		s := &states[groups[i]]
		if uint16(s.tally) != scale {
			return i
		}
		s.add64(int64(x))
		s.tally += oneRow
	}
	return len(values)
}

// A lane's partial state is one word: a sum above laneCountBits bits of count.
// That leaves laneValueBits for each of the BatchRows/lanes values.
const (
	laneCountBits = 11
	laneValueBits = 64 - 2*laneCountBits
	_             = uint(1<<laneCountBits - 1 - vector.BatchRows/lanes) // the count fits
)

// addInLanes returns how many rows it added, which is none if a value is too large.
func addInLanes[T integer](a *exactSums, groups []uint32, values []T, scale int) int {
	var partial [lanes][fewGroups]int64
	values = values[:len(values)&^(lanes-1)]
	if !fillLanes(&partial, groups, values) {
		return 0
	}
	for group := range a.states {
		var sum, count int64
		for lane := range partial {
			sum += partial[lane][group] >> laneCountBits
			count += partial[lane][group] & (1<<laneCountBits - 1)
		}
		if count > 0 {
			a.add(uint32(group), decimal.From64(sum), scale, count)
		}
	}
	return len(values)
}

//go:noinline
func fillLanes[T integer](partial *[lanes][fewGroups]int64, groups []uint32, values []T) bool {
	const bias = 1 << (laneValueBits - 1)
	var biased int64
	groups = groups[:len(values)]
	for i := 0; i < len(values)-3; i += lanes {
		w, x, y, z := int64(values[i]), int64(values[i+1]), int64(values[i+2]), int64(values[i+3])
		partial[0][groups[i]%fewGroups] += w<<laneCountBits + 1
		partial[1][groups[i+1]%fewGroups] += x<<laneCountBits + 1
		partial[2][groups[i+2]%fewGroups] += y<<laneCountBits + 1
		partial[3][groups[i+3]%fewGroups] += z<<laneCountBits + 1
		biased |= (w + bias) | (x + bias) | (y + bias) | (z + bias)
	}
	return biased>>laneValueBits == 0
}
