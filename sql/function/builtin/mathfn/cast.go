package mathfn

import (
	"math"
	"strconv"

	"pimento/sql/decimal"
	"pimento/sql/function"
	"pimento/sql/function/builtin/mathfn/internal/wrapping"
	"pimento/sql/pgerror"
	"pimento/sql/types"
	"pimento/sql/vector"
)

func init() {
	registerIntegerCasts[int16](types.Int2)
	registerIntegerCasts[int32](types.Int4)
	registerIntegerCasts[int64](types.Int8)
	registerResize[int16, int32](types.Int2, types.Int4)
	registerResize[int16, int64](types.Int2, types.Int8)
	registerResize[int32, int64](types.Int4, types.Int8)
	registerFloatCasts[float32](types.Float4, 6, 1<<24, 10)
	registerFloatCasts[float64](types.Float8, 15, 1<<53, 22)
	function.RegisterCast(function.Implicit, cast(types.Float4, types.Float8, convert[float32, float64]).AsTotal())
	function.RegisterCast(function.Assignment, function.Pure1("float4", types.Float8, types.Float4, narrowFloat))
	function.RegisterCast(function.Explicit, cast(types.Bool, types.Int4, convert[uint8, int32]).AsTotal())
	function.RegisterCast(function.Explicit, cast(types.Int4, types.Bool, apply(func(x int32) bool { return x != 0 })).AsTotal())
	function.RegisterModifier(function.Strict("numeric", function.Immutable,
		function.Args(types.Numeric, types.Int4, types.Bool), types.Numeric, applyNumericMod))
}

func cast(from, to *types.Type, kernel function.Kernel) *function.Def {
	return function.Strict(to.Name, function.Immutable, function.Args(from), to, kernel)
}

func registerIntegerCasts[T integer](t *types.Type) {
	function.RegisterCast(function.Implicit, cast(t, types.Float4, convert[T, float32]).AsTotal())
	function.RegisterCast(function.Implicit, cast(t, types.Float8, convert[T, float64]).AsTotal())
	function.RegisterCast(function.Implicit, cast(t, types.Numeric, convert[T, int64]).AsTotal())
	function.RegisterCast(function.Assignment, cast(types.Float4, t, floatToInteger[float32, T]))
	function.RegisterCast(function.Assignment, cast(types.Float8, t, floatToInteger[float64, T]))
	function.RegisterCast(function.Assignment, cast(types.Numeric, t, function.PerRow(numericToInteger[T])))
}

func registerResize[Narrow, Wide integer](narrow, wide *types.Type) {
	function.RegisterCast(function.Implicit, cast(narrow, wide, convert[Narrow, Wide]).AsTotal())
	function.RegisterCast(function.Assignment, cast(wide, narrow, narrowInteger[Wide, Narrow]))
}

// registerFloatCasts takes the digits that a float keeps as a numeric, and the
// largest integer and power of ten up to which all are exact in it.
func registerFloatCasts[T float](t *types.Type, digits int, exactInteger int64, exactPower int) {
	function.RegisterCast(function.Assignment, cast(t, types.Numeric, function.EachRow(func(c *function.Call, row int) error {
		text := function.State[[]byte](c)
		*text = strconv.AppendFloat((*text)[:0], float64(function.Arg[T](c, 0, row)), 'g', digits, 64)
		return types.Numeric.ParseText(c.Env, *text, types.NoMod, c.Out)
	})))
	function.RegisterCast(function.Implicit, cast(types.Numeric, t, func(c *function.Call) error {
		v, text := c.Args[0], function.State[[]byte](c)
		if v.Kind == vector.Decimal64 && int(v.Scale) <= exactPower {
			if divideExactly(vector.Alloc[T](c.Out, t.Kind, c.Rows), vector.Values[int64](v), int(v.Scale), exactInteger) {
				return nil
			}
			c.Out.Reset(t.Kind)
		}
		for row := range c.Rows {
			*text = types.Numeric.AppendText(c.Env, (*text)[:0], v, row)
			if err := t.ParseText(c.Env, *text, types.NoMod, c.Out); err != nil {
				return err
			}
		}
		return nil
	}))
}

// divideExactly relies on the quotient of two exact floats being correctly rounded.
func divideExactly[T float](out []T, coefficients []int64, scale int, exactInteger int64) bool {
	divisor := T(math.Pow10(scale))
	for i, x := range coefficients[:len(out)] {
		if x > exactInteger || x < -exactInteger {
			return false
		}
		out[i] = T(x) / divisor
	}
	return true
}

func convert[From uint8 | integer | float, To integer | float](c *function.Call) error {
	out := vector.Alloc[To](c.Out, c.Result.Kind, c.Rows)
	for i, x := range vector.Values[From](c.Args[0])[:len(out)] {
		out[i] = To(x)
	}
	return nil
}

func narrowInteger[From, To integer](c *function.Call) error {
	var lost From
	out := vector.Alloc[To](c.Out, c.Result.Kind, c.Rows)
	for i, x := range vector.Values[From](c.Args[0])[:len(out)] {
		out[i] = To(x)
		lost |= x ^ From(To(x))
	}
	if lost != 0 {
		return errOutOfRange[To]()
	}
	return nil
}

func floatToInteger[From float, To integer](c *function.Call) error {
	limit := math.Ldexp(1, wrapping.Bits[To]()-1)
	out := vector.Alloc[To](c.Out, c.Result.Kind, c.Rows)
	for i, x := range vector.Values[From](c.Args[0])[:len(out)] {
		rounded := math.RoundToEven(float64(x))
		if math.IsNaN(rounded) || rounded < -limit || rounded >= limit {
			return errOutOfRange[To]()
		}
		out[i] = To(rounded)
	}
	return nil
}

func narrowFloat(x float64) (float32, error) {
	switch narrow := float32(x); {
	case isInf(narrow) && !isInf(x):
		return 0, ErrFloatOverflow()
	case narrow == 0 && x != 0:
		return 0, errFloatUnderflow()
	default:
		return narrow, nil
	}
}

func numericToInteger[T integer](c *function.Call, row int) (T, error) {
	x, scale, ok := c.Args[0].Decimal128(row)
	if ok {
		x, ok = x.Round(scale, 0, decimal.HalfAwayFromZero)
	}
	whole, fits := x.Int64()
	if !ok {
		n := c.Args[0].Number(row)
		switch {
		case n.Class == decimal.NaN:
			return 0, pgerror.New(pgerror.FeatureNotSupported, "cannot convert NaN to %s", integerName[T]())
		case n.IsInfinite():
			return 0, pgerror.New(pgerror.FeatureNotSupported, "cannot convert infinity to %s", integerName[T]())
		}
		whole, fits = n.Int64()
	}
	if !fits || int64(T(whole)) != whole {
		return 0, errOutOfRange[T]()
	}
	return T(whole), nil
}

func applyNumericMod(c *function.Call) (err error) {
	v := c.Args[0]
	if c.Args[1].IsConstant() && widenToMod(c.Out, v, c.Rows, function.Arg[int32](c, 1, 0)) {
		return nil
	}
	c.Out.Reset(vector.Decimal64)
	for row := 0; row < c.Rows && err == nil; row++ {
		mod := function.Arg[int32](c, 1, row)
		if x, scale, ok := v.Decimal128(row); ok {
			err = types.PushNarrowNumeric(c.Out, x, scale, mod)
		} else {
			err = types.PushNumeric(c.Out, v.Number(row), mod)
		}
	}
	return err
}

// widenToMod applies a modifier that rounds nothing to 64-bit values that all fit it.
func widenToMod(out, v *vector.Vector, rows int, mod int32) bool {
	precision, scale := types.SplitNumericMod(mod)
	if v.Kind != vector.Decimal64 || precision <= 0 || scale < int(v.Scale) {
		return false
	}
	values := vector.Alloc[int64](out, vector.Decimal64, rows)
	out.Scale = int16(scale)
	if !scaleUp(values, vector.Values[int64](v), scale-int(v.Scale)) {
		return false
	}
	limit := decimal.Pow10(min(precision, decimal.MaxDigits64))
	for _, x := range values {
		if x >= limit || x <= -limit {
			return false
		}
	}
	return true
}
