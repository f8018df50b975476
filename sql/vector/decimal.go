package vector

import "pimento/sql/decimal"

// PushDecimal64 appends x × 10^-scale to a flat numeric vector.
func (v *Vector) PushDecimal64(x int64, scale int) {
	if v.Kind == Decimal64 && int(v.Scale) == scale {
		Push(v, x)
		return
	}
	v.PushDecimal128(decimal.From64(x), scale)
}

// PushDecimal128 appends x × 10^-scale to a flat numeric vector, in the narrowest form it can.
func (v *Vector) PushDecimal128(x decimal.Int128, scale int) {
	if _, fits := x.Int64(); fits {
		v.admit(Decimal64, int16(scale))
	} else {
		v.admit(Decimal128, int16(scale))
	}
	switch v.Kind {
	case Decimal64:
		Push(v, int64(x.Lo))
	case Decimal128:
		Push(v, x)
	default:
		var wide [20]byte
		v.PushBytes(x.AppendWide(wide[:0], scale))
	}
}

// PushNumber appends n to a flat numeric vector, in the narrowest form it can.
func (v *Vector) PushNumber(n decimal.Number) {
	var wide [40]byte
	v.pushWide(n.AppendWide(wide[:0]))
}

func (v *Vector) pushWide(wide []byte) {
	if v.Kind != DecimalWide {
		if x, scale, ok := decimal.NarrowWide(wide); ok {
			v.PushDecimal128(x, scale)
			return
		}
		v.admit(DecimalWide, 0)
	}
	v.PushBytes(wide)
}

// admit changes v's form, if it must, to one that also holds values of the given form.
func (v *Vector) admit(kind Kind, scale int16) {
	switch {
	case v.Kind == DecimalWide || v.Kind >= kind && v.Scale == scale:
	case v.NullCount() == v.rows:
		rows := v.rows
		v.Reset(kind)
		v.Scale = scale
		for range rows {
			v.PushNull()
		}
	case v.Scale == scale:
		v.widen(kind)
	default:
		v.widen(DecimalWide)
	}
}

func (v *Vector) widen(kind Kind) {
	var narrow Vector
	narrow.Share(v)
	v.Kind, v.data, v.ownData = kind, nil, nil
	v.extend(16 * v.rows)
	var wide [20]byte
	for row := range v.rows {
		x, scale, _ := narrow.Decimal128(row)
		if kind == Decimal128 {
			Values[decimal.Int128](v)[row] = x
		} else {
			Values[View](v)[row] = v.Intern(x.AppendWide(wide[:0], scale))
		}
	}
	if kind == DecimalWide {
		v.Scale = 0
	}
}

// Decimal128 returns a row of a flat or constant numeric vector, if it is finite and fits.
func (v *Vector) Decimal128(row int) (x decimal.Int128, scale int, ok bool) {
	switch v.Kind {
	case Decimal64:
		return decimal.From64(Values[int64](v)[row&v.Mask()]), int(v.Scale), true
	case Decimal128:
		return Values[decimal.Int128](v)[row&v.Mask()], int(v.Scale), true
	}
	return decimal.NarrowWide(v.Bytes(row))
}

// Number returns a row of a numeric vector at arbitrary precision.
func (v *Vector) Number(row int) decimal.Number { return v.Get(row).Number() }
