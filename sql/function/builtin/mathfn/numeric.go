package mathfn

import (
	"pimento/sql/decimal"
	"pimento/sql/function"
	"pimento/sql/function/builtin/mathfn/internal/wrapping"
	"pimento/sql/types"
	"pimento/sql/vector"
)

type number = decimal.Number

func init() {
	mod := binary("numeric_mod", types.Numeric, numericRows(narrowMod, number.Mod)).As("%")
	function.Register(mod, mod.Alias("mod"),
		binary("numeric_add", types.Numeric, numericKernel('+', number.Add)).As("+"),
		binary("numeric_sub", types.Numeric, numericKernel('-', number.Sub)).As("-"),
		binary("numeric_mul", types.Numeric, numericKernel('*', number.Mul)).As("*"),
		binary("numeric_div", types.Numeric, numericRows(decimal.Int128.Div, number.Div)).As("/"),
	)
}

// narrowOperation computes with two scaled 128-bit numbers, or declines.
type narrowOperation func(x decimal.Int128, xScale int, y decimal.Int128, yScale int) (z decimal.Int128, scale int, ok bool)

// numericRows is the kernel for vectors of any form.
func numericRows(narrow narrowOperation, wide func(x, y number) (number, error)) function.Kernel {
	return func(c *function.Call) error {
		a, b := c.Args[0], c.Args[1]
		for row := range c.Rows {
			x, xScale, xOK := a.Decimal128(row)
			y, yScale, yOK := b.Decimal128(row)
			if xOK && yOK {
				if z, scale, ok := narrow(x, xScale, y, yScale); ok {
					c.Out.PushDecimal128(z, scale)
					continue
				}
			}
			z, err := wide(a.Number(row), b.Number(row))
			if err == nil {
				err = c.CheckCancelled(row)
			}
			if err != nil {
				return err
			}
			c.Out.PushNumber(z)
		}
		return nil
	}
}

// align brings two numbers to the larger of their scales.
func align(x decimal.Int128, xScale int, y decimal.Int128, yScale int) (_, _ decimal.Int128, scale int, ok bool) {
	if xScale < yScale {
		x, ok = x.ScaleUp(yScale - xScale)
		return x, y, yScale, ok
	}
	y, ok = y.ScaleUp(xScale - yScale)
	return x, y, xScale, ok
}

func narrowMod(x decimal.Int128, xScale int, y decimal.Int128, yScale int) (decimal.Int128, int, bool) {
	x, y, scale, ok := align(x, xScale, y, yScale)
	if !ok || y.IsZero() {
		return x, 0, false
	}
	return x.Mod(y), scale, true
}

// narrow is the narrowOperation of + - and *.
func (op operator) narrow(x decimal.Int128, xScale int, y decimal.Int128, yScale int) (z decimal.Int128, scale int, ok bool) {
	if op == '*' {
		z, ok = x.Mul(y)
		return z, xScale + yScale, ok && xScale+yScale <= decimal.MaxScale
	}
	x, y, scale, aligned := align(x, xScale, y, yScale)
	if op == '+' {
		z, ok = x.Add(y)
	} else {
		z, ok = x.Sub(y)
	}
	return z, scale, ok && aligned
}

func numericKernel(op operator, wide func(x, y number) number) function.Kernel {
	rows := numericRows(op.narrow, func(x, y number) (number, error) { return wide(x, y).Checked() })
	return func(c *function.Call) error {
		widest := max(c.Args[0].Kind, c.Args[1].Kind)
		if widest == vector.Decimal64 && compute64(op, c) || widest <= vector.Decimal128 && compute128(op, c) {
			return nil
		}
		c.Out.Reset(vector.Decimal64)
		return rows(c)
	}
}

func compute64(op operator, c *function.Call) bool {
	operands := [2][]int64{vector.Values[int64](c.Args[0]), vector.Values[int64](c.Args[1])}
	scale := int(c.Args[0].Scale) + int(c.Args[1].Scale)
	if op != '*' {
		scale = int(max(c.Args[0].Scale, c.Args[1].Scale))
		for i, arg := range c.Args {
			if digits := scale - int(arg.Scale); digits > 0 {
				scratch := function.State[[]int64](c)
				*scratch = vector.Resize(*scratch, len(operands[i]))
				if !scaleUp(*scratch, operands[i], digits) {
					return false
				}
				operands[i] = *scratch
			}
		}
	}
	out := vector.Alloc[int64](c.Out, vector.Decimal64, c.Rows)
	c.Out.Scale = int16(scale)
	return scale <= decimal.MaxScale && wrapping.Int64(byte(op), out, operands[0], operands[1])
}

// scaleUp multiplies by 10^digits, and reports whether it is certain that no row overflowed.
func scaleUp(out, values []int64, digits int) bool {
	return digits <= decimal.MaxDigits64 && wrapping.Int64('*', out, values, []int64{decimal.Pow10(digits)})
}

func compute128(op operator, c *function.Call) bool {
	a, b := c.Args[0], c.Args[1]
	out := vector.Alloc[decimal.Int128](c.Out, vector.Decimal128, c.Rows)
	scale := int(a.Scale) + int(b.Scale)
	if op == '*' && max(a.Kind, b.Kind) == vector.Decimal64 && scale <= decimal.MaxScale {
		x, xMask := slots[int64](a)
		y, yMask := slots[int64](b)
		for i := range out {
			out[i] = decimal.Mul64(x[i&xMask], y[i&yMask])
		}
	} else {
		for i := range out {
			x, xScale, _ := a.Decimal128(i)
			y, yScale, _ := b.Decimal128(i)
			var ok bool
			if out[i], scale, ok = op.narrow(x, xScale, y, yScale); !ok {
				return false
			}
		}
	}
	c.Out.Scale = int16(scale)
	return true
}
