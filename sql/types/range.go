package types

import (
	"bytes"
	"cmp"
	"math"
	"slices"
	"sync"

	"pimento/sql/datetime"
	"pimento/sql/pgerror"
	"pimento/sql/vector"
)

// Range is what a range type and its multirange type share.
//
// The values of both are lists of spans that are in order, and neither empty
// nor touching. A range has at most one. A span is a byte of flags and then its
// finite bounds, each as an array holds an element.
type Range struct {
	Single, Multi *Type
	// Subtype is the declared type of the bounds, which may be a domain.
	Subtype *Type
	// discrete ranges include their lower bound and not their upper one.
	discrete bool
}

// The flags of a span, which are those of the binary form. Only that uses emptyRange.
const (
	emptyRange = 1 << iota
	lowerInclusive
	upperInclusive
	lowerInfinite
	upperInfinite
)

// The built-in ranges.
var (
	Int4Range = registerRange("int4", Int4, true, 3904, 3905, 4451, 6150)
	NumRange  = registerRange("num", Numeric, false, 3906, 3907, 4532, 6151)
	TsRange   = registerRange("ts", Timestamp, false, 3908, 3909, 4533, 6152)
	TstzRange = registerRange("tstz", Timestamptz, false, 3910, 3911, 4534, 6153)
	DateRange = registerRange("date", Date, true, 3912, 3913, 4535, 6155)
	Int8Range = registerRange("int8", Int8, true, 3926, 3927, 4536, 6157)
)

// The pseudo-types for ranges. The first two agree with AnyElement, and the others with AnyCompatible.
var (
	AnyRange                = pseudo(3831, "anyrange", "anyrange")
	AnyMultirange           = pseudo(4537, "anymultirange", "anymultirange")
	AnyCompatibleRange      = pseudo(5080, "anycompatiblerange", "anycompatiblerange")
	AnyCompatibleMultirange = pseudo(4538, "anycompatiblemultirange", "anycompatiblemultirange")
)

func registerRange(prefix string, subtype *Type, discrete bool, oid, array, multi, multiArray uint32) *Range {
	r := &Range{Subtype: subtype, discrete: discrete}
	r.Single = register(r.single(Type{OID: oid, ArrayOID: array, Name: prefix + "range", SQLName: prefix + "range"}))
	r.Multi = register(r.multi(Type{OID: multi, ArrayOID: multiArray, Name: prefix + "multirange", SQLName: prefix + "multirange"}))
	return r
}

// DefineRange returns a range type and its multirange type, with the OIDs and the names of those described.
func DefineRange(subtype *Type, single, multi Type, arrayName func(element string) string) *Range {
	r := &Range{Subtype: subtype}
	r.Single, r.Multi = Define(r.single(single), arrayName(single.Name)), Define(r.multi(multi), arrayName(multi.Name))
	return r
}

func (r *Range) single(t Type) Type {
	return r.describe(t, Codec{ParseText: r.parser(r.parseText), ParseBinary: r.parser(r.parseBinary),
		AppendText: r.printer(r.appendText), AppendBinary: r.printer(r.appendBinary)})
}

func (r *Range) multi(t Type) Type {
	return r.describe(t, Codec{ParseText: r.parser(r.parseMultiText), ParseBinary: r.parser(r.parseMultiBinary),
		AppendText: r.printer(r.appendMultiText), AppendBinary: r.printer(r.appendMultiBinary)})
}

func (r *Range) describe(t Type, codec Codec) Type {
	t.Size, t.Kind, t.Category, t.Range, t.SortForm, t.Codec = -1, vector.Bytes, CategoryRange, r, r.sortForm, codec
	return t
}

// IsRange reports whether t is a range type, and IsMultirange whether it is a multirange type.
func (t *Type) IsRange() bool { return t.Range != nil && t.Range.Single == t }

// IsMultirange is described at IsRange.
func (t *Type) IsMultirange() bool { return t.Range != nil && t.Range.Multi == t }

// Bound is one end of a span.
type Bound struct {
	// value is as it is stored, and key is its AppendKey.
	value, key                   []byte
	Infinite, Inclusive, IsUpper bool
}

// side is -1, 0 or 1 as the bound lies before all values, among them or after them.
func (b *Bound) side() int {
	switch {
	case !b.Infinite:
		return 0
	case b.IsUpper:
		return 1
	}
	return -1
}

// offset is -1, 0 or 1 as the bound lies just before its value, at it or just after it.
func (b *Bound) offset() int {
	switch {
	case b.Inclusive || b.Infinite:
		return 0
	case b.IsUpper:
		return -1
	}
	return 1
}

// Compare orders two bounds of either kind.
func (b *Bound) Compare(other *Bound) int {
	return cmp.Or(b.side()-other.side(), bytes.Compare(b.key, other.key), b.offset()-other.offset())
}

// Meets reports whether a lower bound starts just where the upper bound b ends.
func (b *Bound) Meets(lower *Bound) bool {
	return !b.Infinite && !lower.Infinite && b.Inclusive != lower.Inclusive && bytes.Equal(b.key, lower.key)
}

// Flipped returns the bound of what lies on the other side of a finite one.
func (b *Bound) Flipped() Bound {
	return Bound{value: b.value, key: b.key, Inclusive: !b.Inclusive, IsUpper: !b.IsUpper}
}

// Span is the values between two bounds.
type Span struct{ Lower, Upper Bound }

// IsEmpty reports whether no value lies between the bounds.
func (s *Span) IsEmpty() bool { return s.Lower.Compare(&s.Upper) > 0 }

func (s *Span) flags() (flags byte) {
	for i, set := range [...]bool{s.Lower.Inclusive, s.Upper.Inclusive, s.Lower.Infinite, s.Upper.Infinite} {
		if set {
			flags |= lowerInclusive << i
		}
	}
	return flags
}

func spanWithFlags(flags byte) Span {
	return Span{Bound{Inclusive: flags&lowerInclusive != 0, Infinite: flags&lowerInfinite != 0},
		Bound{Inclusive: flags&upperInclusive != 0, Infinite: flags&upperInfinite != 0, IsUpper: true}}
}

func (s *Span) bounds() [2]*Bound { return [2]*Bound{&s.Lower, &s.Upper} }

// Normalize sorts spans that are not empty, and joins those that overlap or meet.
func Normalize(spans []Span) []Span {
	slices.SortStableFunc(spans, func(a, b Span) int { return a.Lower.Compare(&b.Lower) })
	joined := spans[:0]
	for i := range spans {
		s, last := &spans[i], len(joined)-1
		if last < 0 || joined[last].Upper.Compare(&s.Lower) < 0 && !joined[last].Upper.Meets(&s.Lower) {
			joined = append(joined, *s)
		} else if joined[last].Upper.Compare(&s.Upper) <= 0 {
			joined[last].Upper = s.Upper
		}
	}
	return joined
}

// AppendSpans appends the value that holds some normalized spans.
func AppendSpans(dst []byte, spans []Span) []byte {
	for i := range spans {
		dst = append(append(append(dst, spans[i].flags()), spans[i].Lower.value...), spans[i].Upper.value...)
	}
	return dst
}

// RangeReader takes values of one Range apart. What it returns is valid until Reset.
type RangeReader struct {
	of    *Range
	one   vector.Vector
	arena []byte
	spans []Span
	// text and result serve the functions of a Codec.
	text, result []byte
}

// Reset readies r for another row.
func (r *RangeReader) Reset(of *Range) { r.of, r.arena, r.spans = of, r.arena[:0], r.spans[:0] }

// Decode returns the spans of a range or a multirange, which refer to data.
func (r *RangeReader) Decode(data []byte) []Span {
	first := len(r.spans)
	for len(data) > 0 {
		r.spans, data = append(r.spans, spanWithFlags(data[0])), data[1:]
		for _, b := range r.spans[len(r.spans)-1].bounds() {
			if !b.Infinite {
				_, rest := cutNested(data, r.of.Subtype.Kind)
				b.value, data = data[:len(data)-len(rest)], rest
				b.key = r.keyOf(r.Value(b), 0)
			}
		}
	}
	return slices.Clip(r.spans[first:])
}

func (r *RangeReader) keyOf(v *vector.Vector, row int) []byte {
	start := len(r.arena)
	r.arena = r.of.Subtype.AppendKey(r.arena, v, row)
	return r.arena[start:]
}

// Value returns a vector with the value of a finite bound, which is valid until the next call.
func (r *RangeReader) Value(b *Bound) *vector.Vector {
	r.one.Reset(r.of.Subtype.Kind)
	r.of.Subtype.PushPacked(b.value, false, &r.one)
	return &r.one
}

// Bound returns the bound at a row of a vector. NULL is infinite.
func (r *RangeReader) Bound(v *vector.Vector, row int, inclusive, isUpper bool) Bound {
	if v.IsNull(row) {
		return Bound{Infinite: true, IsUpper: isUpper}
	}
	start := len(r.arena)
	r.arena = appendNested(r.arena, v, row)
	b := Bound{value: r.arena[start:], Inclusive: inclusive, IsUpper: isUpper}
	b.key = r.keyOf(v, row)
	return b
}

// Add appends the canonical form of a span to a list, unless it is empty.
func (r *RangeReader) Add(list []Span, s Span) ([]Span, error) {
	if !s.Lower.Infinite && !s.Upper.Infinite && bytes.Compare(s.Lower.key, s.Upper.key) > 0 {
		return nil, pgerror.New(pgerror.DataException, "range lower bound must be less than or equal to range upper bound")
	} else if s.IsEmpty() {
		return list, nil
	}
	for _, b := range s.bounds() {
		if r.of.discrete && !b.Infinite && b.Inclusive == b.IsUpper {
			if err := r.advance(b); err != nil {
				return nil, err
			}
		}
	}
	if s.IsEmpty() {
		return list, nil
	}
	return append(list, s), nil
}

// lastRangeDate is the greatest finite date, 5874897-12-31.
const lastRangeDate = 2145031948

// advance spells a bound of a discrete range with the next value.
func (r *RangeReader) advance(b *Bound) error {
	t, x := r.of.Subtype, r.Value(b).Get(0).Int()
	next, fits := vector.IntValue(t.Kind, x+1)
	switch {
	case t == Date && !datetime.DateIsFinite(int32(x)):
		return nil
	case t == Date && x >= lastRangeDate:
		return pgerror.New(pgerror.DatetimeFieldOverflow, "date out of range")
	case !fits || x == math.MaxInt64:
		return pgerror.New(pgerror.NumericValueOutOfRange, "%s out of range", t)
	}
	r.one.Reset(t.Kind)
	r.one.PushValue(next)
	*b = r.Bound(&r.one, 0, !b.Inclusive, b.IsUpper)
	return nil
}

var rangeReaders = sync.Pool{New: func() any { return new(RangeReader) }}

func (r *Range) borrowReader() *RangeReader {
	reader := rangeReaders.Get().(*RangeReader)
	reader.Reset(r)
	return reader
}

func (r *Range) sortForm(dst, value []byte) []byte {
	reader := r.borrowReader()
	defer rangeReaders.Put(reader)
	spans := reader.Decode(value)
	for i := range spans {
		for _, b := range spans[i].bounds() {
			dst = append(append(append(dst, byte(b.side()+2)), b.key...), byte(b.offset()+2))
		}
	}
	return dst
}
