package mathfn

import (
	"math"
	"math/big"

	"pimento/sql/decimal"
	"pimento/sql/function"
	"pimento/sql/pgerror"
	"pimento/sql/types"
	"pimento/sql/vector"
)

func init() {
	numeric := types.Numeric
	power := function.Pure2("numeric_power", numeric, numeric, numeric, number.Pow).As("^")
	log10 := function.Pure1("log10", numeric, numeric, decimal.New(10, 0).Log)
	function.Register(power, power.Alias("power"), power.Alias("pow"), log10, log10.Alias("log"),
		function.Pure1("numeric_inc", numeric, numeric, func(n number) (number, error) { return n.Add(decimal.New(1, 0)).Checked() }),
		function.Pure1("sqrt", numeric, numeric, number.Sqrt),
		function.Pure1("exp", numeric, numeric, number.Exp),
		function.Pure1("ln", numeric, numeric, number.Ln),
		function.Pure2("log", numeric, numeric, numeric, number.Log),
		function.Pure2("div", numeric, numeric, numeric, number.DivTruncated),
		function.Pure2("gcd", numeric, numeric, numeric, func(x, y number) (number, error) { return x.GCD(y), nil }),
		function.Pure2("lcm", numeric, numeric, numeric, number.LCM),
		function.Pure1("trim_scale", numeric, numeric, func(n number) (number, error) { return n.Trimmed(), nil }),
		function.Pure1("sign", numeric, numeric, numericSign),
		function.Pure1("factorial", types.Int8, numeric, factorial),
		scaleOf("scale", func(n number) number { return n }),
		scaleOf("min_scale", number.Trimmed),
		widthBucket(numeric, func(c *function.Call, i, row int) number { return c.Args[i].Number(row) }, numericBucket),
		widthBucket(types.Float8, function.Arg[float64], floatBucket),
	)
}

func numericSign(n number) (number, error) {
	if n.Class == decimal.NaN {
		return n, nil
	}
	return decimal.New(int64(n.Sign()), 0), nil
}

func factorial(n int64) (number, error) {
	const largest = 32177 // whose factorial is a numeric
	switch {
	case n < 0:
		return number{}, pgerror.New(pgerror.NumericValueOutOfRange, "factorial of a negative number is undefined")
	case n > largest:
		return number{}, decimal.ErrOverflow()
	}
	return number{Coefficient: new(big.Int).MulRange(1, n)}, nil
}

func scaleOf(name string, prepare func(number) number) *function.Def {
	return function.Strict(name, function.Immutable, function.Args(types.Numeric), types.Int4,
		function.EachRow(func(c *function.Call, row int) error {
			if n := prepare(c.Args[0].Number(row)); n.Class == decimal.Finite {
				vector.Push(c.Out, int32(n.Scale))
			} else {
				c.Out.PushNull()
			}
			return nil
		}))
}

func errBucket(message string) error {
	return pgerror.New(pgerror.InvalidArgumentForWidthBucket, "%s", message)
}

func widthBucket[T any](t *types.Type, read func(c *function.Call, i, row int) T, bucket func(x, first, last T, count int64) (int64, error)) *function.Def {
	return function.Strict("width_bucket", function.Immutable, function.Args(t, t, t, types.Int4), types.Int4,
		function.PerRow(func(c *function.Call, row int) (int32, error) {
			count := function.Arg[int32](c, 3, row)
			if count <= 0 {
				return 0, errBucket("count must be greater than zero")
			}
			index, err := bucket(read(c, 0, row), read(c, 1, row), read(c, 2, row), int64(count))
			if index > math.MaxInt32 {
				return 0, errOutOfRange[int32]()
			}
			return int32(index), err
		}))
}

func checkBounds(anyNaN, anyInfinite, equal bool) error {
	switch {
	case anyNaN:
		return errBucket("operand, lower bound, and upper bound cannot be NaN")
	case anyInfinite:
		return errBucket("lower and upper bounds must be finite")
	case equal:
		return errBucket("lower bound cannot equal upper bound")
	}
	return nil
}

func numericBucket(x, first, last number, count int64) (int64, error) {
	direction := first.Compare(last)
	switch err := checkBounds(x.Class == decimal.NaN || first.Class == decimal.NaN || last.Class == decimal.NaN,
		first.IsInfinite() || last.IsInfinite(), direction == 0); {
	case err != nil || x.Compare(first) == direction:
		return 0, err
	case x.Compare(last) != direction:
		return count + 1, nil
	}
	index, _ := x.Sub(first).Mul(decimal.New(count, 0)).Quotient(last.Sub(first), 0, decimal.TowardZero).Int64()
	return index + 1, nil
}

func floatBucket(x, first, last float64, count int64) (int64, error) {
	if first > last {
		x, first, last = -x, -first, -last
	}
	switch err := checkBounds(math.IsNaN(x) || math.IsNaN(first) || math.IsNaN(last), isInf(first) || isInf(last), first == last); {
	case err != nil || x < first:
		return 0, err
	case x >= last:
		return count + 1, nil
	case isInf(last - first):
		x, first, last = x/2, first/2, last/2
	}
	return min(int64(float64(count)*((x-first)/(last-first))), count-1) + 1, nil
}
