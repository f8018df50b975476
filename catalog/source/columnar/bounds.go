package columnar

import (
	"math"
	"slices"

	"pimento/catalog/source"
	"pimento/sql/scan"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// Bounds is what statistics say of a column in some rows. The zero Bounds proves nothing.
type Bounds struct {
	// Min and Max bound the values other than NaN, and need not be among them. NULL means unknown.
	Min, Max                vector.Value
	NoNulls, AllNull, NoNaN bool
	// Nulls counts them, if that is known.
	Nulls int64
}

// SetRange converts a file's bounds, unless one is NaN or no value of the type.
func (b *Bounds) SetRange(s Scalar, low, high *vector.Vector) {
	var values [2]vector.Value
	for i, raw := range []*vector.Vector{low, high} {
		var out vector.Vector
		if s.Unordered || s.Convert(raw, &out) != nil {
			return
		}
		values[i] = out.Get(0).Clone()
	}
	if nan := nanOf(s.Type); s.Type.Compare(values[0], values[1]) <= 0 && (nan.IsNull() || s.Type.Compare(values[1], nan) != 0) {
		b.Min, b.Max = values[0], values[1]
	}
}

func nanOf(t *types.Type) vector.Value {
	switch t {
	case types.Float4:
		return vector.ValueOf(t.Kind, float32(math.NaN()))
	case types.Float8:
		return vector.ValueOf(t.Kind, math.NaN())
	}
	return vector.Value{}
}

// Excludes reports whether no row can pass a filter.
func (b Bounds) Excludes(f source.Filter) bool {
	if f.Kind == scan.IsNull {
		return b.NoNulls
	} else if b.AllNull {
		return true
	} else if b.Min.IsNull() || b.Max.IsNull() {
		return false
	}
	if nan := nanOf(f.On.Type); !nan.IsNull() && !b.NoNaN && overlaps(f, nan, nan) {
		return false
	}
	return !overlaps(f, b.Min, b.Max)
}

func overlaps(f source.Filter, low, high vector.Value) bool {
	compare := f.On.Type.Compare
	if f.Kind == scan.In {
		at, _ := slices.BinarySearchFunc(f.Values, low, compare)
		return at < len(f.Values) && compare(f.Values[at], high) <= 0
	}
	precedes := func(a, b vector.Value, orEqual bool) bool {
		order := compare(a, b)
		return order < 0 || order == 0 && orEqual
	}
	return (f.Low.IsNull() || precedes(f.Low, high, !f.LowOpen)) && (f.High.IsNull() || precedes(low, f.High, !f.HighOpen))
}
