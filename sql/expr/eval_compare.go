package expr

import (
	"bytes"
	"math"
	"math/bits"
	"unsafe"

	"pimento/sql/function"
	"pimento/sql/types"
	"pimento/sql/vector"
	"pimento/sql/vector/selection"
)

var (
	notDef         = &function.Def{Strict: true, Total: true, Kernel: not}
	notDistinctDef = &function.Def{Kernel: notDistinct}
	nullIfDef      = &function.Def{Kernel: nullIf}
)

// comparer compares flat or constant vectors. Its results under NULLs are arbitrary.
type comparer struct {
	numbers [2][]int64
	keys    [2][]byte
	results []bool
	rows    []uint32
	best    [2]vector.Vector
}

func comparerOf(c *function.Call) *comparer {
	if c.State == nil {
		c.State = &comparer{}
	}
	return c.State.(*comparer)
}

func compareKernel(comparison function.Comparison) function.Kernel {
	return func(c *function.Call) error {
		comparerOf(c).compare(comparison, c.ArgTypes[0], c.Args[0], c.Args[1], vector.Alloc[bool](c.Out, vector.Bool, c.Rows))
		return nil
	}
}

func not(c *function.Call) error {
	results := vector.Alloc[bool](c.Out, vector.Bool, c.Rows)
	for row, b := range vector.Values[bool](c.Args[0])[:c.Rows] {
		results[row] = !b
	}
	return nil
}

func notDistinct(c *function.Call) error {
	a, b := c.Args[0], c.Args[1]
	results := vector.Alloc[bool](c.Out, vector.Bool, c.Rows)
	comparerOf(c).compare(function.Equal, c.ArgTypes[0], a, b, results)
	if a.Valid != nil || b.Valid != nil {
		for row := range results {
			if a.IsNull(row) || b.IsNull(row) {
				results[row] = a.IsNull(row) == b.IsNull(row)
			}
		}
	}
	return nil
}

func nullIf(c *function.Call) error {
	s, a, b := comparerOf(c), c.Args[0], c.Args[1]
	s.results = vector.Resize(s.results, c.Rows)
	s.compare(function.Equal, c.ArgTypes[0], a, b, s.results)
	s.rows = vector.Resize(s.rows, 2*c.Rows)
	for row, equal := range s.results {
		s.rows[row] = uint32(row)
		if equal && !b.IsNull(row) {
			s.rows[row] = vector.NoRow
		}
	}
	c.Out.GatherOuter(a, s.rows[:c.Rows], s.rows[c.Rows:])
	return nil
}

// extremeKernel is GREATEST or LEAST, which ignore NULLs.
func extremeKernel(better function.Comparison) function.Kernel {
	return func(c *function.Call) error {
		s, best := comparerOf(c), c.Args[0]
		s.results = vector.Resize(s.results, c.Rows)
		for i, arg := range c.Args[1:] {
			s.compare(better, c.ArgTypes[0], arg, best, s.results)
			next := &s.best[i&1]
			next.Reset(c.Result.Kind)
			for row, wins := range s.results {
				if best.IsNull(row) || wins && !arg.IsNull(row) {
					next.PushValue(arg.Get(row))
				} else {
					next.PushValue(best.Get(row))
				}
			}
			best = next
		}
		c.Out.AppendRows(best, vector.Identity(c.Rows))
		return nil
	}
}

func (s *comparer) compare(c function.Comparison, t *types.Type, a, b *vector.Vector, out []bool) {
	if a.IsConstant() && !b.IsConstant() {
		a, b, c = b, a, c.Mirrored()
	}
	switch {
	case a.IsConstant() && len(out) > 1:
		s.compare(c, t, a, b, out[:1])
		for row := range out {
			out[row] = out[0]
		}
	case a.Kind == vector.Bool:
		compareNumbers(c, vector.Values[int8](a), vector.Values[int8](b), out)
	case a.Kind == vector.Int16:
		compareNumbers(c, vector.Values[int16](a), vector.Values[int16](b), out)
	case a.Kind == vector.Int32:
		compareNumbers(c, vector.Values[int32](a), vector.Values[int32](b), out)
	case a.Kind == vector.Int64:
		compareNumbers(c, vector.Values[int64](a), vector.Values[int64](b), out)
	case a.Kind == vector.Float32:
		compareNumbers(c, floatKeys[float32](a, &s.numbers[0]), floatKeys[float32](b, &s.numbers[1]), out)
	case a.Kind == vector.Float64:
		compareNumbers(c, floatKeys[float64](a, &s.numbers[0]), floatKeys[float64](b, &s.numbers[1]), out)
	case a.Kind == vector.Bytes && t.SortForm == nil:
		compareBytes(c, a, b, out)
	case a.Kind == vector.Decimal64 && b.Kind == vector.Decimal64 && s.compareDecimals(c, a, b, out):
	default:
		s.compareKeys(c, t, a, b, out)
	}
}

// compareNumbers takes b to be a constant if it is shorter than out.
func compareNumbers[T selection.Integer](c function.Comparison, a, b []T, out []bool) {
	negate := c == function.NotEqual || c == function.LessOrEqual || c == function.GreaterOrEqual
	if negate {
		c = c.Negated()
	}
	a = a[:len(out)]
	if len(b) < len(out) {
		compareToConstant(c, negate, a, b[0], out)
		return
	}
	if c == function.Greater {
		a, b = b, a
	}
	a, b = a[:len(out)], b[:len(out)]
	if c == function.Equal {
		for i := range out {
			out[i] = (a[i] == b[i]) != negate
		}
		return
	}
	for i := range out {
		out[i] = (a[i] < b[i]) != negate
	}
}

func compareToConstant[T selection.Integer](c function.Comparison, negate bool, a []T, b T, out []bool) {
	switch c {
	case function.Equal:
		selection.Between(a, b, b, negate, out)
	case function.Less:
		selection.Between(a, b, selection.Greatest[T](), !negate, out)
	default:
		selection.Between(a, ^selection.Greatest[T](), b, !negate, out)
	}
}

func floatKeys[T float32 | float64](v *vector.Vector, scratch *[]int64) []int64 {
	values := vector.Values[T](v)
	*scratch = vector.Resize(*scratch, len(values))
	for i, x := range values {
		(*scratch)[i] = int64(types.FloatKey(float64(x)) ^ 1<<63)
	}
	return *scratch
}

// compareDecimals reports false if the two cannot be brought to one scale in 64 bits.
func (s *comparer) compareDecimals(c function.Comparison, a, b *vector.Vector, out []bool) bool {
	scale := max(a.Scale, b.Scale)
	x, fitsA := rescale(a, scale, &s.numbers[0])
	y, fitsB := rescale(b, scale, &s.numbers[1])
	if fitsA && fitsB {
		compareNumbers(c, x, y, out)
	}
	return fitsA && fitsB
}

func rescale(v *vector.Vector, scale int16, scratch *[]int64) ([]int64, bool) {
	const maxDigits = 18
	values := vector.Values[int64](v)
	if scale == v.Scale || scale-v.Scale > maxDigits {
		return values, scale == v.Scale
	}
	factor := int64(math.Pow10(int(scale - v.Scale)))
	limit := math.MaxInt64 / factor
	*scratch = vector.Resize(*scratch, len(values))
	for i, x := range values {
		if x > limit || x < -limit {
			return nil, false
		}
		(*scratch)[i] = x * factor
	}
	return *scratch, true
}

func compareBytes(c function.Comparison, a, b *vector.Vector, out []bool) {
	left, right, mask := vector.Values[vector.View](a), vector.Values[vector.View](b), b.Mask()
	if c == function.Equal || c == function.NotEqual {
		for row := range out {
			x, y := &left[row], &right[row&mask]
			xw, yw := (*[2]uint64)(unsafe.Pointer(x)), (*[2]uint64)(unsafe.Pointer(y))
			equal := (xw[0]^yw[0])|(xw[1]^yw[1]) == 0
			if x.Len > vector.InlineBytes && xw[0] == yw[0] {
				equal = bytes.Equal(x.Bytes(a.Buffers), y.Bytes(b.Buffers))
			}
			out[row] = equal == (c == function.Equal)
		}
		return
	}
	for row := range out {
		x, y := &left[row], &right[row&mask]
		if x.Prefix == y.Prefix {
			out[row] = c.Holds(bytes.Compare(x.Bytes(a.Buffers), y.Bytes(b.Buffers)))
		} else {
			out[row] = (bits.ReverseBytes32(x.Prefix) < bits.ReverseBytes32(y.Prefix)) == (c&function.Less != 0)
		}
	}
}

func (s *comparer) compareKeys(c function.Comparison, t *types.Type, a, b *vector.Vector, out []bool) {
	if b.IsConstant() && !b.IsNull(0) {
		s.keys[1] = t.AppendKey(s.keys[1][:0], b, 0)
	}
	for row := range out {
		if a.IsNull(row) || b.IsNull(row) {
			out[row] = false
			continue
		}
		s.keys[0] = t.AppendKey(s.keys[0][:0], a, row)
		if !b.IsConstant() {
			s.keys[1] = t.AppendKey(s.keys[1][:0], b, row)
		}
		out[row] = c.Holds(bytes.Compare(s.keys[0], s.keys[1]))
	}
}
