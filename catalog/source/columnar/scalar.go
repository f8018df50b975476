package columnar

import (
	"math"

	"pimento/sql/datetime"
	"pimento/sql/pgerror"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// Scalar says how a file's values, when they are not nested, become SQL values.
type Scalar struct {
	Type    *types.Type
	Mod     int32
	Foreign string
	Untyped bool
	// Unordered is set if the file's order of values is not the type's.
	Unordered bool
	// Convert resets out to the values of a flat vector, whose memory it may share.
	Convert func(in, out *vector.Vector) error
}

// Same is for values that need no conversion.
func Same(t *types.Type) Scalar {
	return Scalar{Type: t, Mod: types.NoMod, Convert: func(in, out *vector.Vector) error { out.Share(in); return nil }}
}

// Untyped is for a column of NULLs.
func Untyped() Scalar {
	return Scalar{Type: types.Text, Mod: types.NoMod, Untyped: true, Unordered: true, Convert: func(in, out *vector.Vector) error {
		out.Reset(types.Text.Kind)
		for range in.Len() {
			out.PushNull()
		}
		return nil
	}}
}

// Text checks the encoding of strings.
func Text() Scalar {
	return Scalar{Type: types.Text, Mod: types.NoMod, Convert: func(in, out *vector.Vector) error {
		views := vector.Values[vector.View](in)
		for row := range views {
			if err := types.CheckText(views[row].Bytes(in.Buffers)); err != nil && !in.IsNull(row) {
				return err
			}
		}
		out.Share(in)
		return nil
	}}
}

// FromBytes converts byte strings one at a time.
func FromBytes(t *types.Type, push func(value []byte, out *vector.Vector) error) Scalar {
	return Scalar{Type: t, Mod: types.NoMod, Unordered: true, Convert: func(in, out *vector.Vector) error {
		out.Reset(t.Kind)
		views := vector.Values[vector.View](in)
		for row := range views {
			if in.IsNull(row) {
				out.PushNull()
			} else if err := push(views[row].Bytes(in.Buffers), out); err != nil {
				return err
			}
		}
		return nil
	}}
}

// Parsed reads values from their text.
func Parsed(t *types.Type) Scalar {
	env := types.DefaultEnv()
	return FromBytes(t, func(text []byte, out *vector.Vector) error {
		if err := types.CheckText(text); err != nil {
			return err
		}
		return t.ParseText(env, text, types.NoMod, out)
	})
}

// Foreign gives the text of values whose type Pimento lacks, and which are stored as s.
func Foreign(name string, s Scalar) Scalar {
	env := types.DefaultEnv()
	return Scalar{Type: types.Text, Mod: types.NoMod, Foreign: name, Unordered: true, Convert: func(in, out *vector.Vector) error {
		var values vector.Vector
		if err := s.Convert(in, &values); err != nil {
			return err
		}
		return throughText(env, s.Type, types.Text, types.NoMod, &values, out)
	}}
}

func throughText(env *types.Env, from, to *types.Type, mod int32, in, out *vector.Vector) error {
	in = in.Flat(new(vector.Vector))
	out.Reset(to.Kind)
	var text []byte
	for row := range in.Len() {
		if in.IsNull(row) {
			out.PushNull()
			continue
		}
		text = from.AppendText(env, text[:0], in, row)
		if err := to.ParseText(env, text, mod, out); err != nil {
			return err
		}
	}
	return nil
}

// Mapped converts fixed-width values. f reports whether a value is in the type's range.
func Mapped[From, To any](t *types.Type, f func(From) (To, bool)) Scalar {
	return Scalar{Type: t, Mod: types.NoMod, Convert: func(in, out *vector.Vector) error {
		slots := vector.Alloc[To](out, t.Kind, in.Len())
		for row, x := range vector.Values[From](in)[:len(slots)] {
			var fits bool
			if slots[row], fits = f(x); fits {
				continue
			} else if !in.IsNull(row) {
				return outOfRange(t)
			}
			clear(slots[row : row+1])
		}
		out.Valid = in.Valid
		return nil
	}}
}

func outOfRange(t *types.Type) error {
	code := pgerror.NumericValueOutOfRange
	if t.Category == types.CategoryDatetime {
		code = pgerror.DatetimeFieldOverflow
	}
	return pgerror.New(code, "%s out of range", t.SQLName)
}

// Integer widens or narrows integers.
func Integer[From int8 | uint8 | uint16 | int32 | uint32, To int16 | int32 | int64](t *types.Type) Scalar {
	return Mapped(t, func(x From) (To, bool) { return To(x), From(To(x)) == x })
}

// Half returns the value of a 16-bit float.
func Half(bits uint16) float32 {
	exponent, fraction := int(bits>>10&0x1f), float64(bits&0x3ff)
	x := math.Ldexp(fraction+0x400, exponent-25)
	switch {
	case exponent == 0:
		x = math.Ldexp(fraction, -24)
	case exponent == 0x1f && fraction == 0:
		x = math.Inf(1)
	case exponent == 0x1f:
		return float32(math.NaN())
	}
	return float32(math.Copysign(x, float64(int16(bits))))
}

// Date is for counts since 1970, of which a day has perDay. The greatest int32 and its negative are infinite, as DuckDB writes them.
func Date[T int32 | int64](perDay int64) Scalar {
	return Mapped(types.Date, func(x T) (int32, bool) {
		days := int64(x)
		switch {
		case perDay != 1:
			days = datetime.FloorDiv(days, perDay)
		case days == math.MaxInt32:
			return datetime.DateInfinity, true
		case days == -math.MaxInt32:
			return datetime.DateNegInfinity, true
		}
		days -= datetime.UnixEpochDays
		return int32(days), days > datetime.DateNegInfinity && days < datetime.DateInfinity && datetime.CheckDate(int32(days)) == nil
	})
}

// Time is for counts since midnight, of which a second has perSecond.
func Time[T int32 | int64](perSecond int64) Scalar {
	return Mapped(types.Time, func(x T) (int64, bool) {
		micros, fits := InMicros(int64(x), perSecond)
		return micros, fits && datetime.CheckTime(micros) == nil
	})
}

// Timestamp is for counts since 1970. The greatest int64 and its negative are infinite, as DuckDB writes them.
func Timestamp(perSecond int64, zoned bool) Scalar {
	t := types.Timestamp
	if zoned {
		t = types.Timestamptz
	}
	return Mapped(t, func(x int64) (int64, bool) {
		switch x {
		case math.MaxInt64:
			return datetime.TimestampInfinity, true
		case -math.MaxInt64:
			return datetime.TimestampNegInfinity, true
		}
		micros, fits := InMicros(x, perSecond)
		fits = fits && micros > datetime.TimestampNegInfinity+datetime.UnixEpochMicros
		return micros - datetime.UnixEpochMicros, fits && datetime.CheckTimestamp(micros-datetime.UnixEpochMicros) == nil
	})
}

// InMicros converts a count of which a second has perSecond. It rounds halves to even.
func InMicros(x, perSecond int64) (micros int64, fits bool) {
	switch perSecond {
	case 1e6:
		return x, true
	case 1e9:
		micros = datetime.FloorDiv(x, 1000)
		if rest := x - micros*1000; rest > 500 || rest == 500 && micros&1 == 1 {
			micros++
		}
		return micros, true
	}
	factor := 1e6 / perSecond
	return x * factor, x*factor/factor == x
}
