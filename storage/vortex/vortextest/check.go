package vortextest

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"

	"pimento/storage/vortex"
)

// Check reads a file in every way, and reports the first difference from the table.
func (t Table) Check(f *vortex.File) error {
	if len(f.Fields()) != len(t.Fields) || f.Rows() != t.Columns[0].Len {
		return fmt.Errorf("the file has %d columns of %d rows", len(f.Fields()), f.Rows())
	}
	c := checker{rng: rand.New(rand.NewPCG(5, 6))}
	for i, field := range t.Fields {
		if got := f.Fields()[i]; got.Name != field.Name || got.Type.String() != field.Type.String() {
			return fmt.Errorf("column %d is %v, want %v", i, got, field)
		}
		c.column, c.typ, c.want = f.Column(i), field.Type, &t.Columns[i]
		for _, check := range []func() error{c.reads, c.takes, c.filters, c.statistics} {
			if err := check(); err != nil {
				return fmt.Errorf("column %s %s: %w", field.Name, field.Type, err)
			}
		}
	}
	return nil
}

type checker struct {
	rng    *rand.Rand
	column *vortex.Column
	typ    vortex.DType
	want   *vortex.Vector
	got    vortex.Vector // shared by all types, as a caller may
	a, b   []byte
}

func (c *checker) randomRange() (start, n int) {
	start = c.rng.IntN(c.want.Len + 1)
	if c.rng.IntN(2) == 0 {
		start &^= 1023
	}
	return start, c.rng.IntN(min(c.want.Len-start, 6000) + 1)
}

// compare checks the n rows that were read, as they are and then flattened.
func (c *checker) compare(err error, n int, rowOf func(int) int) error {
	if err != nil || c.got.Len != n {
		return cmp.Or(err, fmt.Errorf("read %d rows, want %d", c.got.Len, n))
	}
	for i := range n {
		if i == n/2 {
			c.got.Flatten()
		}
		c.a, c.b = AppendRow(c.a[:0], &c.got, c.typ, i), AppendRow(c.b[:0], c.want, c.typ, rowOf(i))
		if !bytes.Equal(c.a, c.b) {
			return fmt.Errorf("row %d is %x, want %x", rowOf(i), c.a, c.b)
		}
		if c.got.Form == vortex.Flat && c.typ.Kind == vortex.Utf8 && c.got.Valid(i) {
			got, want := vortex.Values[vortex.View](&c.got)[i], vortex.Values[vortex.View](c.want)[rowOf(i)]
			if got.Prefix != want.Prefix || got.Len <= 12 && got != want {
				return fmt.Errorf("row %d has view %v, want %v", rowOf(i), got, want)
			}
		}
	}
	return nil
}

func (c *checker) reads() error {
	read := func(start, n int) error {
		return c.compare(c.column.Read(start, n, &c.got), n, func(i int) int { return start + i })
	}
	return cmp.Or(read(0, c.want.Len), read(c.randomRange()), read(c.randomRange()))
}

func (c *checker) takes() error {
	for _, gap := range []int{2, 20, 700, 30000} {
		start, _ := c.randomRange()
		var rows []uint32
		for row := c.rng.IntN(gap); start+row < c.want.Len && len(rows) < 1500; row += c.rng.IntN(gap + 1) {
			rows = append(rows, uint32(row))
		}
		if err := c.compare(c.column.Take(start, rows, &c.got), len(rows), func(i int) int { return start + int(rows[i]) }); err != nil {
			return fmt.Errorf("take: %w", err)
		}
	}
	return nil
}

// scalar returns a row of the table as the reader should, but for a Float16's value.
func (c *checker) scalar(row int) vortex.Scalar {
	if !c.want.Valid(row) {
		return vortex.Scalar{}
	}
	s, value := vortex.Scalar{Valid: true}, c.want.Data[row*c.want.Width:][:c.want.Width]
	switch k := c.typ.Kind; k {
	case vortex.Utf8, vortex.Binary:
		s.Bytes = c.want.Bytes(row)
	case vortex.UUID:
		s.Bytes = value
	case vortex.Float32:
		s.Float = float64(vortex.Values[float32](c.want)[row])
	case vortex.Float64:
		s.Float = vortex.Values[float64](c.want)[row]
	default:
		var wide [16]byte
		if k > vortex.Uint64 && value[len(value)-1] >= 0x80 {
			wide = [16]byte(bytes.Repeat([]byte{0xff}, 16))
		}
		copy(wide[:], value)
		s.Int, s.High = int64(binary.LittleEndian.Uint64(wide[:])), int64(binary.LittleEndian.Uint64(wide[8:]))
	}
	return s
}

func compareScalars(a, b vortex.Scalar) int {
	return cmp.Or(cmp.Compare(a.High, b.High), cmp.Compare(uint64(a.Int), uint64(b.Int)), cmp.Compare(a.Float, b.Float), bytes.Compare(a.Bytes, b.Bytes))
}

func (c *checker) filters() error {
	if k := c.typ.Kind; c.want.Len == 0 || k > vortex.Int64 && k != vortex.Decimal && (k < vortex.Date || k > vortex.Timestamp) {
		return nil
	}
	for range 6 {
		a, b := c.scalar(c.rng.IntN(c.want.Len)).Int, c.scalar(c.rng.IntN(c.want.Len)).Int
		bounds := [][2]int64{{min(a, b), max(a, b)}, {a, a}, {a + 1, math.MaxInt64}, {math.MinInt64, a - 1}, {a, b}}[c.rng.IntN(5)]
		start, n := c.randomRange()
		before := make([]uint64, n/64+1)
		for i := range before {
			before[i] = (c.rng.Uint64() | c.rng.Uint64()) * uint64(min(i/16%4, 1)^n&1)
		}
		mask := append([]uint64{}, before...)
		if err := c.column.Filter(start, n, bounds[0], bounds[1], mask); err != nil {
			return err
		}
		for i := range 64 * len(mask) {
			want := before[i/64]>>(i%64)&1 == 1
			if i < n {
				s := c.scalar(start + i)
				want = want && s.Valid && s.High == s.Int>>63 && bounds[0] <= s.Int && s.Int <= bounds[1]
			}
			if (mask[i/64]>>(i%64)&1 == 1) != want {
				return fmt.Errorf("filter %v of %d rows from %d: bit %d is not %v", bounds, n, start, i, want)
			}
		}
	}
	return nil
}

func (c *checker) statistics() error {
	zones, err := c.column.Zones()
	if err != nil {
		return err
	}
	if len(zones.Stats) != (c.want.Len+zones.Rows-1)/zones.Rows {
		return fmt.Errorf("%d zones of %d rows", len(zones.Stats), zones.Rows)
	}
	for i, stats := range zones.Stats {
		if err := c.describes(stats, i*zones.Rows, min((i+1)*zones.Rows, c.want.Len)); err != nil {
			return fmt.Errorf("zone %d: %w", i, err)
		}
	}
	return c.describes(c.column.Stats(), 0, c.want.Len)
}

func (c *checker) describes(stats vortex.Stats, start, end int) error {
	k := c.typ.Kind
	scalars := k != vortex.Float16 && k < vortex.Struct
	nulls, nans, hasMin, hasMax := 0, 0, false, false
	for row := start; row < end; row++ {
		if !c.want.Valid(row) {
			nulls++
		} else if scalars {
			s := c.scalar(row)
			if math.IsNaN(s.Float) {
				nans++
				continue
			}
			below, above := compareScalars(s, stats.Min), compareScalars(s, stats.Max)
			if stats.Min.Valid && below < 0 || stats.Max.Valid && above > 0 {
				return fmt.Errorf("row %d, %v, is outside %+v", row, s, stats)
			}
			hasMin, hasMax = hasMin || below == 0, hasMax || above == 0
		}
	}
	if stats.NullCount >= 0 && stats.NullCount != nulls ||
		scalars && (stats.NaNCount >= 0 && stats.NaNCount != nans || stats.Exact && (!hasMin || !hasMax)) {
		return fmt.Errorf("%+v does not describe rows with %d nulls and %d NaNs", stats, nulls, nans)
	}
	if scalars && start < end {
		if got, err := c.column.Value(end - 1); err != nil || got.Valid != c.want.Valid(end-1) || compareScalars(got, c.scalar(end-1)) != 0 {
			return cmp.Or(err, fmt.Errorf("the value of row %d is %v", end-1, got))
		}
	}
	return nil
}
