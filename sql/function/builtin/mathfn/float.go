package mathfn

import (
	"math"

	"pimento/sql/decimal"
	"pimento/sql/function"
	"pimento/sql/pgerror"
	"pimento/sql/types"
	"pimento/sql/vector"
)

type float interface{ float32 | float64 }

func registerFloats[T float](t *types.Type) {
	for _, op := range operators {
		function.Register(binary(t.Name+op.suffix, t, floatKernel[T](op.symbol)).As(string(op.symbol)))
	}
	abs := unary(t.Name+"abs", t, apply(func(x T) T { return T(math.Abs(float64(x))) })).As("@").AsTotal()
	function.Register(abs, abs.Alias("abs"),
		unary(t.Name+"um", t, apply(func(x T) T { return -x })).As("-").AsTotal(),
		unary(t.Name+"up", t, apply(func(x T) T { return x })).As("+").AsTotal(),
	)
}

// ErrFloatOverflow reports an infinite result from finite floats.
func ErrFloatOverflow() error {
	return pgerror.New(pgerror.NumericValueOutOfRange, "value out of range: overflow")
}

func errFloatUnderflow() error {
	return pgerror.New(pgerror.NumericValueOutOfRange, "value out of range: underflow")
}

func isInf[T float](x T) bool { return math.IsInf(float64(x), 0) }

func floatKernel[T float](op operator) function.Kernel {
	return func(c *function.Call) error {
		scratch := function.State[vector.Vector](c) // at most one operand is a constant of many rows
		out := vector.Alloc[T](c.Out, c.Result.Kind, c.Rows)
		a, b := vector.Values[T](c.Args[0]), vector.Values[T](c.Args[1])
		if len(a) < len(out) {
			a = vector.Values[T](c.Args[0].Flat(scratch))
		} else if len(b) < len(out) {
			b = vector.Values[T](c.Args[1].Flat(scratch))
		}
		for i := 0; ; i++ {
			if i += floatLoop(op, out[i:], a[i:], b[i:]); i == len(out) {
				return nil
			}
			if err := checkFloat(op, a[i], b[i], out[i]); err != nil {
				return err
			}
		}
	}
}

// floatLoop stops after a result that may be an error, and returns its row.
func floatLoop[T float](op operator, out, a, b []T) int {
	a, b = a[:len(out)], b[:len(out)]
	switch op {
	case '+':
		for i, x := range a {
			if out[i] = x + b[i]; out[i]*0 != 0 {
				return i
			}
		}
	case '-':
		for i, x := range a {
			if out[i] = x - b[i]; out[i]*0 != 0 {
				return i
			}
		}
	case '*':
		for i, x := range a {
			if out[i] = x * b[i]; out[i]*0 != 0 || out[i] == 0 && x != 0 && b[i] != 0 {
				return i
			}
		}
	default:
		for i, x := range a {
			if out[i] = x / b[i]; out[i]*0 != 0 || out[i] == 0 && x != 0 {
				return i
			}
		}
	}
	return len(out)
}

// checkFloat judges a result at which floatLoop stopped.
func checkFloat[T float](op operator, x, y, result T) error {
	switch {
	case op == '/' && y == 0 && !math.IsNaN(float64(x)):
		return decimal.ErrDivisionByZero()
	case isInf(x) || isInf(y):
	case isInf(result):
		return ErrFloatOverflow()
	case result == 0:
		return errFloatUnderflow()
	}
	return nil
}
