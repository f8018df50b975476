// Package filter tests a scan's filters against bounds and against values.
package filter

import (
	"sort"
	"sync/atomic"

	"pimento/sql/scan"
	"pimento/sql/vector"
	"pimento/storage/cayenne/index"
	"pimento/storage/cayenne/schema"
	"pimento/storage/cayenne/stats"
)

// Verdict is what bounds prove about the rows that they describe.
type Verdict uint8

// The verdicts.
const (
	Some Verdict = iota // nothing is proved
	None                // no row passes
	All                 // every row passes
)

// Predicate is a filter on a column. It is safe for concurrent use.
type Predicate struct {
	scan.Filter
	Target *schema.Column

	lastIntegers atomic.Pointer[integerForm]
	ranges       atomic.Pointer[[]index.Range]
}

// New prepares a filter on a column.
func New(f scan.Filter, column *schema.Column) *Predicate {
	return &Predicate{Filter: f, Target: column}
}

// TestsNullness reports whether the predicate is IS NULL or IS NOT NULL.
func (p *Predicate) TestsNullness() bool {
	return p.Kind == scan.IsNull || p.Kind == scan.Range && p.Low.IsNull() && p.High.IsNull()
}

// Evaluable reports whether Keep can apply the predicate. Strings and floats
// are left to the executor, which tests a dictionary's values only once.
func (p *Predicate) Evaluable() bool {
	kind := p.Target.Type.Kind
	return p.TestsNullness() || p.Target.Type.SortForm == nil &&
		(kind == vector.Int16 || kind == vector.Int32 || kind == vector.Int64 || kind.IsDecimal())
}

// Check judges rows by their bounds.
func (p *Predicate) Check(b stats.Bounds) Verdict {
	switch {
	case p.Kind == scan.IsNull && b.Nulls == 0, p.Kind != scan.IsNull && b.Nulls == b.Rows:
		return None
	case p.Kind == scan.IsNull && b.Nulls == b.Rows:
		return All
	case p.Kind == scan.IsNull:
		return Some
	}
	if verdict := p.checkValues(b.Min, b.Max); verdict != All || b.Nulls == 0 {
		return verdict
	}
	return Some
}

// checkValues judges the values from low to high. A NULL bound is unknown.
func (p *Predicate) checkValues(low, high vector.Value) Verdict {
	if isInteger(low) && low.Kind == high.Kind && low.Scale == high.Scale {
		return p.integers(int(low.Scale)).check(low.Int(), high.Int())
	}
	if p.Kind == scan.In {
		first := sort.Search(len(p.Values), func(i int) bool { return low.IsNull() || p.compare(low, p.Values[i]) <= 0 })
		switch {
		case first == len(p.Values), !high.IsNull() && p.compare(high, p.Values[first]) < 0:
			return None
		case !low.IsNull() && !high.IsNull() && stats.Compare(p.Target.Type, low, high) == 0:
			return All
		}
		return Some
	}
	switch {
	case !high.IsNull() && !p.reachesLow(high), !low.IsNull() && !p.withinHigh(low):
		return None
	case (p.Low.IsNull() || !low.IsNull() && p.reachesLow(low)) && (p.High.IsNull() || !high.IsNull() && p.withinHigh(high)):
		return All
	}
	return Some
}

func isInteger(v vector.Value) bool {
	return v.Kind == vector.Int16 || v.Kind == vector.Int32 || v.Kind == vector.Int64 || v.Kind == vector.Decimal64
}

// compare orders a bound and one of the filter's values.
func (p *Predicate) compare(bound, value vector.Value) int {
	return stats.Compare(p.Target.Type, bound, stats.Comparable(p.Target.Type, value))
}

func (p *Predicate) reachesLow(bound vector.Value) bool {
	if p.Low.IsNull() {
		return true
	}
	order := p.compare(bound, p.Low)
	return order > 0 || order == 0 && !p.LowOpen
}

func (p *Predicate) withinHigh(bound vector.Value) bool {
	if p.High.IsNull() {
		return true
	}
	order := p.compare(bound, p.High)
	return order < 0 || order == 0 && !p.HighOpen
}

// Keep shortens rows to those that pass, in place. v, which is flat or
// constant, has the value of rows[i] at i. The predicate must be Evaluable.
func (p *Predicate) Keep(v *vector.Vector, rows []uint32) []uint32 {
	switch {
	case v.IsConstant():
		if p.passes(v, 0) {
			return rows
		}
		return rows[:0]
	case p.TestsNullness():
	case v.Kind == vector.Int16:
		return keepIntegers[int16](p.integers(0), v, rows)
	case v.Kind == vector.Int32:
		return keepIntegers[int32](p.integers(0), v, rows)
	case v.Kind == vector.Int64, v.Kind == vector.Decimal64:
		return keepIntegers[int64](p.integers(int(v.Scale)), v, rows)
	default:
		return p.keepByKey(v, rows)
	}
	kept := rows[:0]
	for i, row := range rows {
		if v.IsNull(i) == (p.Kind == scan.IsNull) {
			kept = append(kept, row)
		}
	}
	return kept
}

func (p *Predicate) passes(v *vector.Vector, row int) bool {
	if v.IsNull(row) || p.TestsNullness() {
		return v.IsNull(row) == (p.Kind == scan.IsNull)
	}
	value := v.Get(row)
	return p.checkValues(value, value) == All
}

// keepByKey serves the numerics that are not scaled 64-bit integers.
func (p *Predicate) keepByKey(v *vector.Vector, rows []uint32) []uint32 {
	ranges := p.KeyRanges()
	var key []byte
	kept := rows[:0]
	for i, row := range rows {
		if v.IsNull(i) {
			continue
		}
		key = index.AppendKey(key[:0], p.Target.Type, v, i)
		if contains(ranges, key) {
			kept = append(kept, row)
		}
	}
	return kept
}
