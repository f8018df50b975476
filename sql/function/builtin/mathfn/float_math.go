package mathfn

import (
	"cmp"
	"math"

	"pimento/sql/decimal"
	"pimento/sql/function"
	"pimento/sql/pgerror"
	"pimento/sql/types"
	"pimento/sql/vector"
)

func init() {
	float8 := types.Float8
	for name, f := range map[string]func(float64) float64{
		"ceil": math.Ceil, "ceiling": math.Ceil, "floor": math.Floor, "round": math.RoundToEven, "trunc": math.Trunc,
		"sign": func(x float64) float64 { return float64(floatSign(x)) },
	} {
		function.Register(unary(name, float8, apply(f)).AsTotal())
	}
	for name, f := range map[string]libmUnary{
		"atan": libmAtan, "sinh": libmSinh, "cosh": libmCosh, "tanh": libmTanh, "asinh": libmAsinh, "erf": libmErf, "erfc": libmErfc,
	} {
		function.Register(checked(name, f.apply, nil))
	}
	sqrt := checked("dsqrt", squareRoots, checkRoot).As("|/")
	cbrt := checked("dcbrt", libmCbrt.apply, nil).As("||/")
	log10 := checked("log10", libmLog10.apply, checkLogarithm)
	power := binary("dpow", float8, powers).As("^")
	function.Register(sqrt, sqrt.Alias("sqrt"), cbrt, cbrt.Alias("cbrt"), log10, log10.Alias("log"),
		power, power.Alias("power"), power.Alias("pow"),
		checked("ln", libmLog.apply, checkLogarithm),
		checked("exp", libmExp.apply, checkExp),
		checked("sin", libmSin.apply, checkDomain),
		checked("cos", libmCos.apply, checkDomain),
		checked("tan", libmTan.apply, checkDomain),
		checked("cot", cotangents, checkDomain),
		checked("asin", libmAsin.apply, checkDomain),
		checked("acos", libmAcos.apply, checkDomain),
		checked("acosh", libmAcosh.apply, checkDomain),
		checked("atanh", libmAtanh.apply, checkDomain),
		binary("atan2", float8, func(c *function.Call) error { libmAtan2.run(c); return nil }),
		function.Strict("pi", function.Immutable, nil, float8,
			function.PerRow(func(*function.Call, int) (float64, error) { return math.Pi, nil })),
	)
}

// floatSign is 0 for NaN.
func floatSign(x float64) int {
	if math.IsNaN(x) {
		return 0
	}
	return cmp.Compare(x, 0)
}

// checked declares a function from its loop and a judge of each result that is zero or not finite.
func checked(name string, loop func(out, x []float64), check func(x, result float64) error) *function.Def {
	return unary(name, types.Float8, func(c *function.Call) error {
		out, x := vector.Alloc[float64](c.Out, vector.Float64, c.Rows), vector.Values[float64](c.Args[0])
		loop(out, x)
		for i, result := range out {
			if check != nil && (result == 0 || result*0 != 0) && !math.IsNaN(x[i]) {
				if err := check(x[i], result); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

func squareRoots(out, x []float64) {
	for i := range out {
		out[i] = math.Sqrt(x[i])
	}
}

func cotangents(out, x []float64) {
	libmTan.apply(out, x)
	for i, tangent := range out {
		out[i] = 1 / tangent
	}
}

func checkRoot(x, _ float64) error {
	if x < 0 {
		return decimal.ErrNegativeRoot()
	}
	return nil
}

func checkLogarithm(x, _ float64) error { return decimal.CheckLogarithm(floatSign(x)) }

func checkExp(x, result float64) error { return checkFloat('*', x, x, result) }

func checkDomain(_, result float64) error {
	if math.IsNaN(result) {
		return pgerror.New(pgerror.NumericValueOutOfRange, "input is out of range")
	}
	return nil
}

func (b libmBinary) run(c *function.Call) []float64 {
	x, xMask := slots[float64](c.Args[0])
	y, yMask := slots[float64](c.Args[1])
	out := vector.Alloc[float64](c.Out, vector.Float64, c.Rows)
	b.zip(out, x, xMask, y, yMask)
	return out
}

func powers(c *function.Call) error {
	for row, result := range libmPow.run(c) {
		x, y := function.Arg[float64](c, 0, row), function.Arg[float64](c, 1, row)
		if result != 0 && result*0 == 0 || math.IsNaN(x) || math.IsNaN(y) {
			continue
		}
		err := decimal.CheckPower(floatSign(x), floatSign(y), math.Floor(y) != y)
		if err == nil && x != 0 {
			err = checkFloat('*', x, y, result)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
