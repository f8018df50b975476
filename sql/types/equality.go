package types

import (
	"encoding/binary"
	"strconv"

	"pimento/sql/vector"
)

// EqualityForm returns a flat vector in which equal values of v are identical,
// for hashing. It is v itself, or a shallow result in one of scratch. Its kind
// is the same for all vectors of a type: a fixed-width one or Bytes.
func (t *Type) EqualityForm(v *vector.Vector, scratch *[2]vector.Vector) *vector.Vector {
	v = v.Flat(&scratch[0])
	out := &scratch[1]
	switch {
	case v.Kind == vector.Float32:
		floatKeys(vector.Values[float32](v), out)
	case v.Kind == vector.Float64:
		floatKeys(vector.Values[float64](v), out)
	case v.Kind.IsDecimal():
		numericForms(v, out)
	case v.Kind == vector.Fixed16 || t.SortForm != nil:
		t.sortForms(v, out)
	default:
		return v
	}
	out.Valid = v.Valid
	return out
}

func floatKeys[T float32 | float64](values []T, out *vector.Vector) {
	keys := vector.Alloc[uint64](out, vector.Int64, len(values))
	for i, x := range values {
		keys[i] = FloatKey(float64(x))
	}
}

func (t *Type) sortForms(v, out *vector.Vector) {
	views := vector.Alloc[vector.View](out, vector.Bytes, v.Len())
	var form []byte
	for row := range views {
		switch {
		case v.IsNull(row):
			form = form[:0]
		case v.Kind == vector.Bytes:
			form = t.SortForm(form[:0], v.Bytes(row))
		default:
			form = t.AppendKey(form[:0], v, row)
		}
		views[row] = out.Intern(form)
	}
}

// numericForms writes a value whose digits fit 64 bits, once trailing fractional
// zeros are gone, as an inline view. Any other value is its longer sort key.
func numericForms(v, out *vector.Vector) {
	views := vector.Alloc[vector.View](out, vector.Bytes, v.Len())
	var form []byte
	for row := range views {
		if v.IsNull(row) {
			views[row] = vector.View{}
		} else if x, scale, ok := smallNumeric(v, row); ok {
			views[row] = vector.View{Len: vector.InlineBytes, Prefix: uint32(scale), Buffer: uint32(x), Offset: uint32(x >> 32)}
		} else {
			form = binary.LittleEndian.AppendUint32(form[:0], ^uint32(0)) // no scale is this large
			views[row] = out.Intern(appendNumericKey(form, v, row))
		}
	}
}

func smallNumeric(v *vector.Vector, row int) (x int64, scale int, ok bool) {
	wide, scale, narrow := v.Decimal128(row)
	if x, ok = wide.Int64(); !narrow || !ok {
		return smallAfterTrimming(v, row)
	}
	for scale > 0 && x%10 == 0 {
		x, scale = x/10, scale-1
	}
	return x, scale, true
}

func smallAfterTrimming(v *vector.Vector, row int) (x int64, scale int, ok bool) {
	n := v.Number(row)
	if n.Coefficient == nil {
		return 0, 0, false
	}
	digits := n.Coefficient.String()
	for scale = n.Scale; scale > 0 && len(digits) > 1 && digits[len(digits)-1] == '0'; scale-- {
		digits = digits[:len(digits)-1]
	}
	x, err := strconv.ParseInt(digits, 10, 64)
	return x, scale, err == nil
}
