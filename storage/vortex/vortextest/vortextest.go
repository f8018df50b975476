// Package vortextest generates tables of every type, in shapes that call for
// every encoding, and renders their rows for comparison.
package vortextest

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"

	"pimento/storage/vortex"
)

// Table is Flat columns in memory.
type Table struct {
	Fields  []vortex.Field
	Columns []vortex.Vector
}

// Types lists every kind, with the variants that are stored differently.
func Types() []vortex.DType {
	var types []vortex.DType
	for k := vortex.Uint8; k <= vortex.Bool; k++ {
		types = append(types, vortex.DType{Kind: k})
	}
	interval := vortex.DType{Kind: vortex.Struct, Fields: []vortex.Field{
		{Name: "days", Type: vortex.DType{Kind: vortex.Int32}},
		{Name: "note", Type: vortex.DType{Kind: vortex.Utf8, Nullable: true}},
	}}
	return append(types,
		vortex.DType{Kind: vortex.Decimal, Precision: 18, Scale: 2},
		vortex.DType{Kind: vortex.Decimal, Precision: 38, Scale: 10},
		vortex.DType{Kind: vortex.Utf8}, vortex.DType{Kind: vortex.Binary}, vortex.DType{Kind: vortex.UUID},
		vortex.DType{Kind: vortex.Date, Unit: vortex.Days},
		vortex.DType{Kind: vortex.Time, Unit: vortex.Microseconds},
		vortex.DType{Kind: vortex.Timestamp, Unit: vortex.Microseconds},
		vortex.DType{Kind: vortex.Timestamp, Unit: vortex.Microseconds, TimeZone: "UTC"},
		interval,
		vortex.DType{Kind: vortex.List, Elem: &vortex.DType{Kind: vortex.Int32, Nullable: true}},
		vortex.DType{Kind: vortex.List, Elem: &interval},
		vortex.DType{Kind: vortex.FixedSizeList, Elem: &vortex.DType{Kind: vortex.Float32}, Size: 3},
	)
}

// A shape gives the number behind row i; salt is fixed for a column.
type shape struct {
	name  string
	value func(rng *rand.Rand, i, salt int64) int64
}

func mix(v int64) int64 {
	x := uint64(v+1) * 0x9e3779b97f4a7c15
	return int64((x ^ x>>29) * 0xbf58476d1ce4e5b9)
}

func rarely(rng *rand.Rand, rare, usual int64) int64 {
	if rng.IntN(200) == 0 {
		return rare
	}
	return usual
}

var shapes = []shape{
	{"constant", func(_ *rand.Rand, _, salt int64) int64 { return salt % 100 }},
	{"rising", func(_ *rand.Rand, i, salt int64) int64 { return salt%1000 + 3*i }},
	{"falling", func(_ *rand.Rand, i, _ int64) int64 { return 1000 - i }},
	{"narrow", func(rng *rand.Rand, _, _ int64) int64 { return 40 + rng.Int64N(50) }},
	{"signs", func(rng *rand.Rand, _, _ int64) int64 { return rng.Int64N(30000) - 15000 }},
	{"outliers", func(rng *rand.Rand, _, _ int64) int64 { return 9 + rarely(rng, rng.Int64N(1<<30), rng.Int64N(16)) }},
	{"short_runs", func(_ *rand.Rand, i, salt int64) int64 { return mix(i/7+salt) >> 44 }},
	{"long_runs", func(_ *rand.Rand, i, salt int64) int64 { return mix(i/300+salt) >> 30 }},
	{"sparse", func(rng *rand.Rand, _, _ int64) int64 { return rarely(rng, rng.Int64()>>20, 7) }},
	{"few", func(rng *rand.Rand, _, salt int64) int64 { return mix(rng.Int64N(20) + salt) }},
	{"steps", func(rng *rand.Rand, _, _ int64) int64 { return 100 * rng.Int64N(50) }},
	{"seconds", func(rng *rand.Rand, _, _ int64) int64 { return 1e6 * (rng.Int64N(1e9) - 1e8) }},
	{"random", func(rng *rand.Rand, _, _ int64) int64 { return int64(rng.Uint64()) }},
	{"extremes", func(rng *rand.Rand, _, _ int64) int64 {
		return []int64{math.MinInt64, math.MaxInt64, -1, 0, 1, 1 << 31, 1<<31 - 1, 127, 128}[rng.IntN(9)]
	}},
}

// nullPatterns say which rows of a nullable column are null.
var nullPatterns = []func(rng *rand.Rand, i int) bool{
	func(*rand.Rand, int) bool { return false },
	func(rng *rand.Rand, _ int) bool { return rng.IntN(5) == 0 },
	func(rng *rand.Rand, _ int) bool { return rng.IntN(300) != 0 },
	func(_ *rand.Rand, i int) bool { return i/9000%2 == 0 },
	func(rng *rand.Rand, _ int) bool { return rng.IntN(500) == 0 },
	func(*rand.Rand, int) bool { return true },
}

// Generate returns a column of each of the types in every shape. The seed also
// decides which columns have nulls, and where.
func Generate(seed uint64, rows int, types ...vortex.DType) Table {
	rng := rand.New(rand.NewPCG(seed, 0))
	var table Table
	for i, t := range types {
		for _, s := range shapes {
			t.Nullable = t.Kind == vortex.Null || rng.IntN(3) > 0
			table.Fields = append(table.Fields, vortex.Field{Name: fmt.Sprintf("%s_%d_%s", t.Kind, i, s.name), Type: t})
			table.Columns = append(table.Columns, column(rng, t, s, rows))
		}
	}
	return table
}

func column(rng *rand.Rand, t vortex.DType, s shape, rows int) vortex.Vector {
	v := vortex.Vector{Len: rows, Width: t.Width()}
	if t.Precision > 18 {
		v.Width = 16
	}
	if t.Nullable {
		isNull := nullPatterns[rng.IntN(len(nullPatterns))]
		v.Validity = make([]uint64, (rows+63)/64)
		for i := range rows {
			if !isNull(rng, i) && t.Kind != vortex.Null {
				v.Validity[i/64] |= 1 << (i % 64)
			}
		}
	}
	v.Data = vortex.NewVector(make([]uint64, rows*2), nil).Data[:0]
	salt, elements := rng.Int64N(1<<40), 0
	var texts []string
	for i := range rows {
		switch n := s.value(rng, int64(i), salt); t.Kind {
		case vortex.Utf8, vortex.Binary:
			texts = append(texts, text(n, t.Kind))
		case vortex.List, vortex.FixedSizeList:
			size := t.Size
			if t.Kind == vortex.List {
				size = int(n & 3)
			}
			v.Data = binary.LittleEndian.AppendUint64(v.Data, uint64(size)<<32|uint64(elements))
			elements += size
		default:
			lo, hi := number(n, t)
			v.Data = binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(v.Data, uint64(lo)), uint64(hi))[:(i+1)*v.Width]
		}
	}
	if t.Kind == vortex.Utf8 || t.Kind == vortex.Binary {
		return vortex.NewStrings(texts, v.Validity)
	}
	if t.Elem != nil {
		v.Children = []vortex.Vector{column(rng, *t.Elem, s, elements)}
	}
	for _, f := range t.Fields {
		v.Children = append(v.Children, column(rng, f.Type, s, rows))
	}
	return v
}

// number makes the bits of a valid value of a fixed-width type from n.
func number(n int64, t vortex.DType) (lo, hi int64) {
	f := float64(n) / 100
	if odd := []float64{math.NaN(), math.Inf(1), math.Inf(-1), math.Copysign(0, -1), math.Pi}; mix(n)>>8&255 < int64(len(odd)) {
		f = odd[mix(n)>>8&255]
	}
	switch t.Kind {
	case vortex.Bool:
		return n & 1, 0
	case vortex.Float32:
		return int64(math.Float32bits(float32(f))), 0
	case vortex.Float64:
		return int64(math.Float64bits(f)), 0
	case vortex.Decimal:
		if t.Precision <= 18 {
			return n % 1e18, 0
		}
		return n, n >> 50
	case vortex.Date:
		return n % 700000, 0
	case vortex.Time:
		return int64(uint64(n) % 86400e6), 0
	case vortex.Timestamp:
		return n % 6e16, 0
	}
	return n, mix(n)
}

var words = strings.Fields("the quick brown fox jumps over lazy dogs while naïve 数据库 engines scan columns of compressed text é a")

func text(n int64, k vortex.Kind) string {
	rng := rand.New(rand.NewPCG(uint64(n), 0))
	var b strings.Builder
	for range rng.IntN(4) * rng.IntN(8) {
		if b.WriteString(words[rng.IntN(len(words))] + " "); k == vortex.Binary {
			b.WriteByte([]byte{0, 0xff, 0xff, byte(rng.IntN(256))}[rng.IntN(4)])
		}
	}
	if rng.IntN(20) > 0 {
		fmt.Fprint(&b, n%100000)
	}
	return b.String()
}

// File returns the table as a Vortex file.
func (t Table) File(opts vortex.WriteOptions) ([]byte, error) {
	var out bytes.Buffer
	w, err := vortex.NewWriter(&out, t.Fields, opts)
	if err != nil {
		return nil, err
	}
	if err := w.Append(t.Columns); err != nil {
		return nil, err
	}
	err = w.Close()
	return out.Bytes(), err
}

// AppendRow renders a row of a vector of any form. A null is a zero byte. A
// value is a one, then its bytes (16 for a decimal), its length as a varint and
// its bytes or elements, or its fields.
func AppendRow(dst []byte, v *vortex.Vector, t vortex.DType, row int) []byte {
	if !v.Valid(row) {
		return append(dst, 0)
	}
	switch v.Form {
	case vortex.Dictionary:
		return AppendRow(dst, v.Dict, t, int(v.Codes[row]))
	case vortex.Constant:
		row = 0
	}
	dst = append(dst, 1)
	switch t.Kind {
	case vortex.Utf8, vortex.Binary:
		return append(binary.AppendUvarint(dst, uint64(len(v.Bytes(row)))), v.Bytes(row)...)
	case vortex.List, vortex.FixedSizeList:
		span := vortex.Values[vortex.Span](v)[row]
		dst = binary.AppendUvarint(dst, uint64(span.Len))
		for i := range span.Len {
			dst = AppendRow(dst, &v.Children[0], *t.Elem, int(span.Offset+i))
		}
	case vortex.Struct:
		for i, f := range t.Fields {
			dst = AppendRow(dst, &v.Children[i], f.Type, row)
		}
	default:
		if dst = append(dst, v.Data[row*v.Width:][:v.Width]...); t.Kind == vortex.Decimal && v.Width == 8 {
			dst = binary.LittleEndian.AppendUint64(dst, uint64(vortex.Values[int64](v)[row]>>63))
		}
	}
	return dst
}
