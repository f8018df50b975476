package mathfn

import (
	"pimento/sql/decimal"
	"pimento/sql/function"
	"pimento/sql/types"
)

func init() {
	withScale := function.Args(types.Numeric, types.Int4)
	ceil := unary("ceil", types.Numeric, roundNumeric(decimal.Ceiling))
	abs := unary("numeric_abs", types.Numeric, setSign(1, -1, number.Abs)).As("@")
	function.Register(ceil, ceil.Alias("ceiling"), abs, abs.Alias("abs"),
		unary("floor", types.Numeric, roundNumeric(decimal.Floor)),
		unary("round", types.Numeric, roundNumeric(decimal.HalfAwayFromZero)),
		unary("trunc", types.Numeric, roundNumeric(decimal.TowardZero)),
		function.Strict("round", function.Immutable, withScale, types.Numeric, roundNumeric(decimal.HalfAwayFromZero)),
		function.Strict("trunc", function.Immutable, withScale, types.Numeric, roundNumeric(decimal.TowardZero)),
		unary("numeric_uminus", types.Numeric, setSign(-1, -1, number.Neg)).As("-"),
		unary("numeric_uplus", types.Numeric, setSign(1, 1, func(n number) number { return n })).As("+"),
	)
}

// roundNumeric rounds to the scale in the second argument, or to an integer.
func roundNumeric(rounding decimal.Rounding) function.Kernel {
	return function.EachRow(func(c *function.Call, row int) error {
		target := 0
		if len(c.Args) > 1 {
			target = min(max(int(function.Arg[int32](c, 1, row)), -decimal.MaxIntegerDigits-1), decimal.MaxScale)
		}
		if x, scale, ok := c.Args[0].Decimal128(row); ok {
			if x, ok = x.Round(scale, target, rounding); ok {
				c.Out.PushDecimal128(x, max(target, 0))
				return nil
			}
		}
		n, err := c.Args[0].Number(row).Round(target, rounding).Checked()
		if err == nil {
			c.Out.PushNumber(n)
		}
		return err
	})
}

// setSign multiplies positive and negative numbers each by its own factor, as wide does.
func setSign(ifPositive, ifNegative int64, wide func(number) number) function.Kernel {
	return function.EachRow(func(c *function.Call, row int) error {
		if x, scale, ok := c.Args[0].Decimal128(row); ok {
			factor := ifPositive
			if x.Hi < 0 {
				factor = ifNegative
			}
			if x, ok = x.Mul(decimal.From64(factor)); ok {
				c.Out.PushDecimal128(x, scale)
				return nil
			}
		}
		c.Out.PushNumber(wide(c.Args[0].Number(row)))
		return nil
	})
}
