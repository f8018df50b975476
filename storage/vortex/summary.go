package vortex

import (
	"bytes"
	"cmp"
	"math"
	"math/bits"
	"unicode/utf8"

	"pimento/storage/vortex/internal/bitmap"
	"pimento/storage/vortex/internal/wire"
)

// maxBoundLen is the length that strings' bounds are cut to.
const maxBoundLen = 64

// summary is the statistics of some rows, as the writer holds them. A bound is
// a value's bytes, and is nil if there is none. Decimals have 16.
type summary struct {
	min, max    []byte
	nulls, nans int
	// cut reports that a bound was shortened; max may then be nil beside a min.
	cut bool
}

// summarize describes a normalized vector.
func summarize(v *Vector, t DType) summary {
	s := summary{nulls: v.Len - bitmap.Count(v.Validity, 0, v.Len)}
	switch {
	case s.nulls == v.Len || !t.hasBounds():
	case t.Kind.isString():
		s.boundStrings(v, t)
	case t.Kind == UUID:
		s.min, s.max = extremes(v, func(a, b *[uuidSize]byte) int { return bytes.Compare(a[:], b[:]) })
	case v.Width > 8:
		s.min, s.max = extremes(v, func(a, b *Int128) int { return cmp.Or(cmp.Compare(a.Hi, b.Hi), cmp.Compare(a.Lo, b.Lo)) })
	case t.Kind.isFloat():
		s.boundFloats(v)
	default:
		s.boundInts(v, t)
	}
	return s
}

func extremes[T any](v *Vector, compare func(a, b *T) int) (least, most []byte) {
	values := Values[T](v)
	var lo, hi *T
	for i := range values {
		switch value := &values[i]; {
		case !v.Valid(i):
		case lo == nil:
			lo, hi = value, value
		case compare(value, lo) < 0:
			lo = value
		case compare(value, hi) > 0:
			hi = value
		}
	}
	return cast[byte]([]T{*lo}), cast[byte]([]T{*hi})
}

func intBounds[T integer](v *Vector) (least, most []byte) {
	values, first := Values[T](v), 0
	for !v.Valid(first) {
		first++
	}
	lo, hi := values[first], values[first]
	if v.Validity == nil {
		for _, value := range values {
			lo, hi = min(lo, value), max(hi, value)
		}
	} else {
		for i, value := range values {
			if bitmap.Get(v.Validity, i) {
				lo, hi = min(lo, value), max(hi, value)
			}
		}
	}
	return cast[byte]([]T{lo}), cast[byte]([]T{hi})
}

var intBounders = [...]func(*Vector) (least, most []byte){
	Uint8: intBounds[uint8], Uint16: intBounds[uint16], Uint32: intBounds[uint32], Uint64: intBounds[uint64],
	Int8: intBounds[int8], Int16: intBounds[int16], Int32: intBounds[int32], Int64: intBounds[int64],
	Bool: intBounds[uint8], Decimal: intBounds[int64],
}

func (s *summary) boundInts(v *Vector, t DType) {
	if s.min, s.max = intBounders[t.physical()](v); t.Kind == Decimal {
		s.min, s.max = resizeInts(s.min, 8, 16), resizeInts(s.max, 8, 16)
	}
}

func (s *summary) boundFloats(v *Vector) {
	values := make([]int64, v.Len)
	loadInts(values, v.Data, v.Width, true)
	magnitude := int64(math.MaxInt64) >> (64 - 8*v.Width)
	infinity := map[int]int64{2: 0x7c00, 4: 0x7f800000, 8: 0x7ff0 << 48}[v.Width]
	// Flipping a negative float's magnitude orders it as an integer, and undoes itself.
	order := func(bits int64) int64 { return bits ^ bits>>63&magnitude }
	lo, hi := int64(math.MaxInt64), int64(math.MinInt64)
	for i, bits := range values {
		switch {
		case !v.Valid(i):
		case bits&magnitude > infinity:
			s.nans++
		default:
			lo, hi = min(lo, order(bits)), max(hi, order(bits))
		}
	}
	if lo <= hi {
		s.min, s.max = constantInt(order(lo), v.Width).value, constantInt(order(hi), v.Width).value
	}
}

func (s *summary) boundStrings(v *Vector, t DType) {
	views, first := Values[View](v), 0
	for !v.Valid(first) {
		first++
	}
	lo, hi := first, first
	for i := nextContender(views, first, lo, hi); i < len(views); i = nextContender(views, i+1, lo, hi) {
		if !v.Valid(i) {
			continue
		}
		if text := views[i].Bytes(v.Buffers); bytes.Compare(text, views[lo].Bytes(v.Buffers)) < 0 {
			lo = i
		} else if bytes.Compare(text, views[hi].Bytes(v.Buffers)) > 0 {
			hi = i
		}
	}
	least, most := views[lo].Bytes(v.Buffers), views[hi].Bytes(v.Buffers)
	s.cut = max(len(least), len(most)) > maxBoundLen
	s.min, s.max = append([]byte{}, truncate(least, t)...), upperBound(most, t)
}

// nextContender returns the first row from i that may be outside the strings
// of rows lo and hi, going by views alone. The test is arithmetic, since a
// branch for each of its parts would mispredict in a column of few values.
func nextContender(views []View, i, lo, hi int) int {
	words := cast[[2]uint64](views)
	order := func(head uint64) int64 { return int64(bits.ReverseBytes32(uint32(head >> 32))) }
	lo0, lo1, hi0, hi1 := words[lo][0], words[lo][1], words[hi][0], words[hi][1]
	floor, ceiling := order(lo0)+1, order(hi0)-1
	for ; i < len(words); i++ {
		head, tail := words[i][0], words[i][1]
		low := uint64((order(head)-floor)>>63) & ((head ^ lo0) | (tail ^ lo1))
		high := uint64((ceiling-order(head))>>63) & ((head ^ hi0) | (tail ^ hi1))
		if low|high != 0 {
			break
		}
	}
	return i
}

// truncate returns a prefix of at most maxBoundLen bytes that splits no character.
func truncate(s []byte, t DType) []byte {
	n := min(len(s), maxBoundLen)
	for t.Kind == Utf8 && n > 0 && n < len(s) && !utf8.RuneStart(s[n]) {
		n--
	}
	return s[:n]
}

// upperBound returns a string of at most maxBoundLen bytes that is not below s, or nil.
func upperBound(s []byte, t DType) []byte {
	bound := append([]byte{}, truncate(s, t)...)
	if len(s) <= maxBoundLen {
		return bound
	}
	for len(bound) > 0 {
		if last := len(bound) - 1; t.Kind == Binary {
			if bound[last]++; bound[last] != 0 {
				return bound
			}
			bound = bound[:last]
			continue
		}
		r, size := utf8.DecodeLastRune(bound)
		if bound = bound[:len(bound)-size]; utf8.RuneLen(r+1) == size {
			return utf8.AppendRune(bound, r+1)
		}
	}
	return nil
}

// boundVector returns a vector of type t with the given bounds, null where nil.
func boundVector(t DType, bounds [][]byte) *Vector {
	validity := make([]uint64, bitmap.Words(len(bounds)))
	for i, bound := range bounds {
		bitmap.Put(validity, i, bound != nil)
	}
	if t.Kind.isString() {
		return new(NewStrings(bounds, validity))
	}
	v := &Vector{Len: len(bounds), Validity: validity, Width: t.Width()}
	if t.Kind == Decimal {
		v.Width = 16
	}
	v.Data = alloc(v.Len * v.Width)
	for i, bound := range bounds {
		copy(v.Data[i*v.Width:], bound)
	}
	return v
}

func collect[T any](zones []summary, field func(summary) T) []T {
	values := make([]T, len(zones))
	for i, z := range zones {
		values[i] = field(z)
	}
	return values
}

func (s summary) lower() []byte { return s.min }
func (s summary) upper() []byte { return s.max }

// unbounded reports that the rows have values but no upper bound.
func (s summary) unbounded() bool { return s.min != nil && s.max == nil }

// fileStats merges a column's zones.
func fileStats(zones []summary, t DType) wire.Stats {
	stats, bounded := wire.Stats{Exact: true}, true
	for _, z := range zones {
		stats.NullCount, stats.NaNCount = stats.NullCount+int64(z.nulls), stats.NaNCount+int64(z.nans)
		stats.Exact, bounded = stats.Exact && !z.cut, bounded && !z.unbounded()
	}
	if !t.Kind.isFloat() {
		stats.NaNCount = -1
	}
	if !t.hasBounds() {
		return stats
	}
	merge := func(side func(summary) []byte) wire.Message {
		if bound := side(summarize(boundVector(t, collect(zones, side)), t)); bound != nil {
			return marshalScalar(boundVector(t, [][]byte{bound}), t, 0)
		}
		return nil
	}
	if stats.Min = merge(summary.lower); bounded {
		stats.Max = merge(summary.upper)
	}
	return stats
}

// zoneTable returns a column's zone table, and the metadata of its layout.
func zoneTable(zones []summary, t DType) (piece, []byte) {
	table, tableType := Vector{Len: len(zones)}, DType{Kind: Struct}
	metadata := wire.Message{zonedVersion}.AddInt(1, ZoneRows)
	add := func(id string, options []byte, t DType, v *Vector) {
		metadata = metadata.AddBytes(2, wire.Message{}.AddBytes(1, []byte(id)).AddBytes(2, options))
		table.Children, tableType.Fields = append(table.Children, *v), append(tableType.Fields, Field{id, t})
	}
	counts := func(count func(summary) int64) *Vector { return new(NewVector(collect(zones, count), nil)) }
	skipNaNs := wire.Message{}.AddInt(1, 1)
	if t.Nullable = true; t.Kind.isString() {
		limit := le.AppendUint64(nil, maxBoundLen)
		bounds := Vector{Len: len(zones), Validity: boundVector(t, collect(zones, summary.lower)).Validity, Children: []Vector{
			*boundVector(t, collect(zones, summary.upper)), NewVector(collect(zones, summary.unbounded), nil),
		}}
		add(aggBoundedMax, limit, boundedMaxType(t), &bounds)
		add(aggBoundedMin, limit, t, boundVector(t, collect(zones, summary.lower)))
	} else if t.hasBounds() {
		add(aggMax, skipNaNs, t, boundVector(t, collect(zones, summary.upper)))
		add(aggMin, skipNaNs, t, boundVector(t, collect(zones, summary.lower)))
	}
	if t.Kind.isFloat() {
		add(aggNaNCount, nil, countType, counts(func(s summary) int64 { return int64(s.nans) }))
	}
	add(aggNullCount, nil, countType, counts(func(s summary) int64 { return int64(s.nulls) }))
	return encoder{}.piece(&table, tableType), metadata
}
