// Package stats summarizes the values of a column: bounds, which prove that a
// value is absent, and a mergeable sketch of how many are distinct.
package stats

import (
	"bytes"
	"cmp"
	"math"

	"github.com/zeebo/xxh3"

	"pimento/sql/types"
	"pimento/sql/vector"
)

// maxBoundBytes is the length at which the bounds of strings are cut.
const maxBoundBytes = 64

// Bounds describes some rows of a column, deleted ones included.
type Bounds struct {
	// Every value lies from Min to Max by Compare, though neither need be one.
	// A bound that is NULL is unknown.
	Min, Max vector.Value
	// Nulls is -1 if unknown.
	Rows, Nulls int
}

// Summary is the statistics of some rows of a column.
type Summary struct {
	Bounds
	Sketch []byte
}

// HasBounds reports whether bounds are kept for a type.
func HasBounds(t *types.Type) bool {
	return !t.Unordered && (t.Kind != vector.Bytes || t.SortForm == nil || t == types.Bpchar)
}

// Comparable returns a value as bounds hold it: a char(n) has no padding.
func Comparable(t *types.Type, value vector.Value) vector.Value {
	if t == types.Bpchar {
		value.Data = trimPadding(value.Data)
	}
	return value
}

func trimPadding(s []byte) []byte {
	for len(s) > 0 && s[len(s)-1] == ' ' {
		s = s[:len(s)-1]
	}
	return s
}

// Compare orders bounds and Comparable values that are not NULL.
func Compare(t *types.Type, a, b vector.Value) int {
	switch a.Kind {
	case vector.Bytes:
		return bytes.Compare(a.Data, b.Data)
	case vector.Float32:
		return cmp.Compare(types.FloatKey(float64(vector.As[float32](a))), types.FloatKey(float64(vector.As[float32](b))))
	case vector.Float64:
		return cmp.Compare(types.FloatKey(vector.As[float64](a)), types.FloatKey(vector.As[float64](b)))
	}
	return t.Compare(a, b)
}

// Collector merges summaries.
type Collector struct {
	typ    *types.Type
	bounds Bounds
	sketch sketch
}

// NewCollector returns a collector of no rows.
func NewCollector(t *types.Type) *Collector { return &Collector{typ: t} }

// Add takes in more rows.
func (c *Collector) Add(s Summary) {
	b := &c.bounds
	switch {
	case s.Nulls == s.Rows:
	case b.Nulls == b.Rows:
		b.Min, b.Max = s.Min, s.Max
	default:
		if !b.Min.IsNull() && (s.Min.IsNull() || Compare(c.typ, s.Min, b.Min) < 0) {
			b.Min = s.Min
		}
		if !b.Max.IsNull() && (s.Max.IsNull() || Compare(c.typ, s.Max, b.Max) > 0) {
			b.Max = s.Max
		}
	}
	b.Rows, b.Nulls = b.Rows+s.Rows, b.Nulls+s.Nulls
	c.sketch.merge(s.Sketch)
}

// Bounds returns the bounds of all the rows.
func (c *Collector) Bounds() Bounds { return c.bounds }

// Distinct estimates the number of distinct values.
func (c *Collector) Distinct() float64 { return c.sketch.estimate() }

// Summary returns the summary of all the rows.
func (c *Collector) Summary() Summary { return Summary{c.bounds, c.sketch.encode()} }

// Summarize returns the summary of a flat vector. It shares no memory with it.
func Summarize(t *types.Type, v *vector.Vector) Summary {
	summary := Summary{Bounds: Bounds{Rows: v.Len(), Nulls: v.NullCount()}}
	if summary.Nulls == summary.Rows {
		return summary
	}
	if summary.Nulls > 0 {
		present := &vector.Vector{}
		present.Gather(v, v.Valid.Select(v.Len(), nil))
		v = present
	}
	var distinct sketch
	switch v.Kind {
	case vector.Bool:
		summary.Min, summary.Max = scanIntegers[uint8](v, &distinct)
	case vector.Int16:
		summary.Min, summary.Max = scanIntegers[int16](v, &distinct)
	case vector.Int32:
		summary.Min, summary.Max = scanIntegers[int32](v, &distinct)
	case vector.Int64, vector.Decimal64:
		summary.Min, summary.Max = scanIntegers[int64](v, &distinct)
	case vector.Float32:
		summary.Min, summary.Max = scanFloats[float32](v, &distinct)
	case vector.Float64:
		summary.Min, summary.Max = scanFloats[float64](v, &distinct)
	case vector.Bytes:
		summary.Min, summary.Max = scanStrings(v, t == types.Bpchar, &distinct)
	default:
		summary.Min, summary.Max = scanKeys(t, v, &distinct)
	}
	if !HasBounds(t) {
		summary.Min, summary.Max = vector.Value{}, vector.Value{}
	}
	summary.Sketch = distinct.encode()
	return summary
}

// Repeated returns the summary of rows that all have one value.
func Repeated(t *types.Type, value vector.Value, rows int) Summary {
	one := vector.New(t.Kind)
	one.PushValue(value)
	summary := Summarize(t, one)
	summary.Rows, summary.Nulls = rows, rows*summary.Nulls
	return summary
}

func scanIntegers[T uint8 | int16 | int32 | int64](v *vector.Vector, distinct *sketch) (low, high vector.Value) {
	values := vector.Values[T](v)
	least, most := values[0], values[0]
	for _, x := range values {
		least, most = min(least, x), max(most, x)
		distinct.add(mix(uint64(x)))
	}
	low, high = vector.ValueOf(v.Kind, least), vector.ValueOf(v.Kind, most)
	low.Scale, high.Scale = v.Scale, v.Scale
	return low, high
}

func scanFloats[T float32 | float64](v *vector.Vector, distinct *sketch) (low, high vector.Value) {
	least, most := T(math.NaN()), T(math.Inf(-1))
	leastKey, mostKey := uint64(math.MaxUint64), uint64(0)
	for _, x := range vector.Values[T](v) {
		key := types.FloatKey(float64(x))
		if key < leastKey {
			least, leastKey = x, key
		}
		if key > mostKey {
			most, mostKey = x, key
		}
		distinct.add(mix(key))
	}
	return vector.ValueOf(v.Kind, least), vector.ValueOf(v.Kind, most)
}

func scanStrings(v *vector.Vector, padded bool, distinct *sketch) (low, high vector.Value) {
	// seen holds recent views, so that a column of few short values costs a comparison a row.
	var seen [64]vector.View
	var least, most []byte
	for i := range seen {
		seen[i].Len = math.MaxUint32
	}
	views := vector.Values[vector.View](v)
	for i := range views {
		view := &views[i]
		if view.Len <= vector.InlineBytes {
			slot := &seen[(view.Prefix+view.Buffer)*0x9e3779b1>>26]
			if *slot == *view {
				continue
			}
			*slot = *view
		}
		s := view.Bytes(v.Buffers)
		if padded {
			s = trimPadding(s)
		}
		if i == 0 || precedes(s, least) {
			least = s
		}
		if i == 0 || precedes(most, s) {
			most = s
		}
		distinct.add(xxh3.Hash(s))
	}
	return vector.Value{Kind: vector.Bytes, Data: bytes.Clone(least[:min(len(least), maxBoundBytes)])}, upperBound(most)
}

func precedes(a, b []byte) bool {
	if len(a) > 0 && len(b) > 0 && a[0] != b[0] {
		return a[0] < b[0]
	}
	return bytes.Compare(a, b) < 0
}

// upperBound returns a short string that is at least s, or NULL if there is none.
func upperBound(s []byte) vector.Value {
	if len(s) <= maxBoundBytes {
		return vector.Value{Kind: vector.Bytes, Data: bytes.Clone(s)}
	}
	for last := maxBoundBytes - 1; last >= 0; last-- {
		if s[last] != math.MaxUint8 {
			return vector.Value{Kind: vector.Bytes, Data: append(bytes.Clone(s[:last]), s[last]+1)}
		}
	}
	return vector.Value{}
}

// scanKeys serves any type, through its keys.
func scanKeys(t *types.Type, v *vector.Vector, distinct *sketch) (low, high vector.Value) {
	var key, least, most []byte
	var leastRow, mostRow int
	for row := range v.Len() {
		key = t.AppendKey(key[:0], v, row)
		if row == 0 || precedes(key, least) {
			least, leastRow = append(least[:0], key...), row
		}
		if row == 0 || precedes(most, key) {
			most, mostRow = append(most[:0], key...), row
		}
		distinct.add(xxh3.Hash(key))
	}
	return v.Get(leastRow).Clone(), v.Get(mostRow).Clone()
}
