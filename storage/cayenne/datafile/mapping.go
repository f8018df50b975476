package datafile

import (
	"math"

	"pimento/sql/datetime"
	"pimento/sql/decimal"
	"pimento/sql/types"
	"pimento/sql/vector"
	"pimento/storage/cayenne/schema"
	"pimento/storage/cayenne/stats"
	"pimento/storage/vortex"
)

const maxDecimalDigits = 38

// Other readers of Vortex handle the years 1 to 9999. The reference stops
// timestamps a day and two hours sooner, to leave room for any time zone.
const (
	firstDate     = -730119 // 0001-01-01
	lastDate      = 2921939 // 9999-12-31
	lastTimestamp = lastDate*datetime.MicrosPerDay - 2*datetime.MicrosPerHour
)

// storedType chooses the Vortex type for some values of a column, given their bounds.
func storedType(column *schema.Column, values *vector.Vector, bounds stats.Bounds) vortex.DType {
	stored := vortex.DType{Kind: plainKind(column.Type)}
	within := func(low, high int64) bool { return bounds.Min.Int() >= low && bounds.Max.Int() <= high }
	switch t := column.Type; {
	case t == types.Date && within(firstDate, lastDate):
		stored = vortex.DType{Kind: vortex.Date, Unit: vortex.Days}
	case t == types.Time && within(0, datetime.MicrosPerDay-1):
		stored = vortex.DType{Kind: vortex.Time, Unit: vortex.Microseconds}
	case (t == types.Timestamp || t == types.Timestamptz) && within(firstDate*datetime.MicrosPerDay, lastTimestamp):
		stored = vortex.DType{Kind: vortex.Timestamp, Unit: vortex.Microseconds}
		if t == types.Timestamptz {
			stored.TimeZone = "UTC"
		}
	case t.Kind.IsDecimal():
		stored = numericType(column.Mod, values, bounds)
	}
	stored.Nullable = !column.NotNull || bounds.Nulls > 0
	return stored
}

// plainKind is the Vortex kind that holds every value of a type.
func plainKind(t *types.Type) vortex.Kind {
	switch {
	case t == types.UUID:
		return vortex.UUID
	case t.Kind.IsDecimal(), t.Kind == vector.Bytes && t.Category == types.CategoryString, t == types.JSON, t == types.JSONPath:
		return vortex.Utf8
	case t.Kind >= vector.Fixed16:
		return vortex.Binary
	}
	return [...]vortex.Kind{vector.Bool: vortex.Bool, vector.Int16: vortex.Int16, vector.Int32: vortex.Int32,
		vector.Int64: vortex.Int64, vector.Float32: vortex.Float32, vector.Float64: vortex.Float64}[t.Kind]
}

func numericType(mod int32, values *vector.Vector, bounds stats.Bounds) vortex.DType {
	precision, scale := maxDecimalDigits, int(values.Scale)
	if mod != types.NoMod {
		declaredPrecision, declaredScale := types.SplitNumericMod(mod)
		if bounds.Nulls == bounds.Rows {
			scale = max(declaredScale, 0)
		}
		if scale == declaredScale && scale <= declaredPrecision {
			precision = min(declaredPrecision, precision)
		}
	}
	if values.Kind == vector.DecimalWide || scale > precision || digits(bounds.Min) > precision || digits(bounds.Max) > precision {
		return vortex.DType{Kind: vortex.Utf8}
	}
	return vortex.DType{Kind: vortex.Decimal, Precision: uint8(precision), Scale: int8(scale)}
}

// digits counts those of the coefficient of a finite numeric, or none for NULL.
func digits(value vector.Value) int {
	if value.IsNull() {
		return 0
	}
	coefficient := value.Number().Coefficient
	return len(coefficient.String()) + min(coefficient.Sign(), 0)
}

// holds reports whether storedType may choose a Vortex type for a SQL type.
func holds(stored vortex.DType, t *types.Type) bool {
	switch stored.Kind {
	case vortex.List:
		return t.IsPlainArray() && holds(*stored.Elem, t.Element)
	case vortex.Date:
		return t == types.Date && stored.Unit == vortex.Days
	case vortex.Time:
		return t == types.Time && stored.Unit == vortex.Microseconds
	case vortex.Timestamp:
		return (t == types.Timestamp || t == types.Timestamptz) && stored.Unit == vortex.Microseconds
	case vortex.Decimal:
		return t.Kind.IsDecimal() && stored.Scale >= 0 && stored.Precision <= maxDecimalDigits
	}
	return stored.Kind == plainKind(t)
}

// epochShift is a stored value less ours: Vortex counts time from 1970, and we from 2000.
func epochShift(stored vortex.Kind) int64 {
	switch stored {
	case vortex.Date:
		return datetime.UnixEpochDays
	case vortex.Timestamp:
		return datetime.UnixEpochMicros
	}
	return 0
}

// shiftBound adds an epochShift to a filter's bound. A sum that overflows is above every stored value.
func shiftBound(bound, shift int64) int64 { return min(bound, math.MaxInt64-shift) + shift }

// narrowed returns a numeric vector in the narrowest form that holds its values,
// which may differ from the form that other values once forced on it.
func narrowed(v *vector.Vector) *vector.Vector {
	if v.Kind != vector.DecimalWide && v.Kind != vector.Decimal128 {
		return v
	}
	narrow := vector.New(vector.Decimal64)
	for row := 0; row < v.Len() && narrow.Kind != vector.DecimalWide; row++ {
		narrow.PushValue(v.Get(row))
	}
	if narrow.Kind == vector.DecimalWide {
		return v
	}
	return narrow
}

// export returns a flat vector in a stored type. It may share v's memory.
func export(v *vector.Vector, stored vortex.DType) vortex.Vector {
	valid := validity(v)
	switch shift := epochShift(stored.Kind); {
	case stored.Kind == vortex.Date:
		return vortex.NewVector(shifted(make([]int32, v.Len()), vector.Values[int32](v), shift), valid)
	case stored.Kind == vortex.Timestamp:
		return vortex.NewVector(shifted(make([]int64, v.Len()), vector.Values[int64](v), shift), valid)
	case stored.Kind == vortex.Utf8 && v.Kind.IsDecimal():
		v = numericTexts(v)
	case stored.Kind == vortex.Binary && v.Kind == vector.Fixed16:
		strings := vector.New(vector.Bytes)
		for slots := v.Raw(); len(slots) > 0; slots = slots[v.Kind.Width():] {
			strings.PushBytes(slots[:v.Kind.Width()])
		}
		v = strings
	}
	return vortex.Vector{Len: v.Len(), Validity: valid, Width: v.Kind.Width(), Data: v.Raw(), Buffers: v.Buffers}
}

func validity(v *vector.Vector) vector.Bitmap {
	if v.NullCount() == 0 {
		return nil
	}
	return v.Valid
}

func shifted[T int32 | int64](dst, src []T, by int64) []T {
	for i, x := range src[:len(dst)] {
		dst[i] = x + T(by)
	}
	return dst
}

func numericTexts(v *vector.Vector) *vector.Vector {
	texts := vector.New(vector.Bytes)
	var text []byte
	for row := range v.Len() {
		if text = text[:0]; !v.IsNull(row) {
			text = types.Numeric.AppendText(nil, text, v, row)
		}
		texts.PushBytes(text)
	}
	return texts
}

// boundOf converts a zone's bound. It is NULL where the stored order is not the type's.
func boundOf(s *vortex.Scalar, stored *vortex.DType, t *types.Type) vector.Value {
	switch {
	case !s.Valid:
	case stored.Kind == vortex.Decimal && s.High == s.Int>>63:
		return vector.Value{Kind: vector.Decimal64, Scale: int16(stored.Scale), Bits: [2]uint64{uint64(s.Int)}}
	case stored.Kind == vortex.Decimal:
		value := vector.ValueOf(vector.Decimal128, decimal.Int128{Lo: uint64(s.Int), Hi: s.High})
		value.Scale = int16(stored.Scale)
		return value
	case t.Kind == vector.Bool:
		return vector.BoolValue(s.Int != 0)
	case t.Kind <= vector.Int64:
		value, _ := vector.IntValue(t.Kind, s.Int-epochShift(stored.Kind))
		return value
	case t.Kind == vector.Float32:
		return vector.ValueOf(t.Kind, float32(s.Float))
	case t.Kind == vector.Float64:
		return vector.ValueOf(t.Kind, s.Float)
	case t.Kind == vector.Bytes && stats.HasBounds(t):
		return vector.Value{Kind: vector.Bytes, Data: s.Bytes}
	case stored.Kind == vortex.UUID && len(s.Bytes) == t.Kind.Width():
		return vector.ValueOf(t.Kind, [16]byte(s.Bytes))
	}
	return vector.Value{}
}
