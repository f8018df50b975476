package mathfn

import (
	"pimento/sql/decimal"
	"pimento/sql/function"
	"pimento/sql/function/builtin/mathfn/internal/wrapping"
	"pimento/sql/pgerror"
	"pimento/sql/types"
	"pimento/sql/vector"
)

type integer interface{ int16 | int32 | int64 }

func registerIntegers[T integer](t *types.Type) {
	for _, op := range operators {
		kernel := integerKernel[T](op.symbol)
		if op.symbol == '/' {
			kernel = divideIntegers[T]
		}
		function.Register(binary(t.Name+op.suffix, t, kernel).As(string(op.symbol)))
	}
	shift := func(name string, f func(T, int32) T) *function.Def {
		return function.Strict(name, function.Immutable, function.Args(t, types.Int4), t, zip(f)).AsTotal()
	}
	// The count wraps as it does in the processor, where a smallint shifts as an integer.
	countMask := int32(max(wrapping.Bits[T](), 32) - 1)
	mod := binary(t.Name+"mod", t, integerRemainders[T]).As("%")
	abs := function.Pure1(t.Name+"abs", t, t, absInteger[T]).As("@")
	function.Register(mod, mod.Alias("mod"), abs, abs.Alias("abs"),
		function.Pure1(t.Name+"um", t, t, negateInteger[T]).As("-"),
		unary(t.Name+"up", t, apply(func(x T) T { return x })).As("+").AsTotal(),
		unary(t.Name+"not", t, apply(func(x T) T { return ^x })).As("~").AsTotal(),
		binary(t.Name+"and", t, zip(func(x, y T) T { return x & y })).As("&").AsTotal(),
		binary(t.Name+"or", t, zip(func(x, y T) T { return x | y })).As("|").AsTotal(),
		binary(t.Name+"xor", t, zip(func(x, y T) T { return x ^ y })).As("#").AsTotal(),
		shift(t.Name+"shl", func(x T, count int32) T { return x << (count & countMask) }).As("<<"),
		shift(t.Name+"shr", func(x T, count int32) T { return x >> (count & countMask) }).As(">>"),
	)
	if t != types.Int2 {
		function.Register(function.Pure2("gcd", t, t, t, gcd[T]), function.Pure2("lcm", t, t, t, lcm[T]))
	}
}

// apply and zip make kernels from fixed-width functions that cannot fail.
func apply[A, R any](f func(A) R) function.Kernel {
	return func(c *function.Call) error {
		out := vector.Alloc[R](c.Out, c.Result.Kind, c.Rows)
		for i, x := range vector.Values[A](c.Args[0])[:len(out)] {
			out[i] = f(x)
		}
		return nil
	}
}

func zip[A, B, R any](f func(A, B) R) function.Kernel {
	return func(c *function.Call) error {
		a, aMask := slots[A](c.Args[0])
		b, bMask := slots[B](c.Args[1])
		out := vector.Alloc[R](c.Out, c.Result.Kind, c.Rows)
		for i := range out {
			out[i] = f(a[i&aMask], b[i&bMask])
		}
		return nil
	}
}

func integerName[T integer]() string {
	return [...]string{1: "smallint", 2: "integer", 4: "bigint"}[wrapping.Bits[T]()/16]
}

func errOutOfRange[T integer]() error {
	return pgerror.New(pgerror.NumericValueOutOfRange, "%s out of range", integerName[T]())
}

func integerKernel[T integer](op operator) function.Kernel {
	loop := wrapping.Compute[T]
	if faster, ok := any(wrapping.Int64).(func(byte, []T, []T, []T) bool); ok {
		loop = faster
	}
	return func(c *function.Call) error {
		a, aMask := slots[T](c.Args[0])
		b, bMask := slots[T](c.Args[1])
		out := vector.Alloc[T](c.Out, c.Result.Kind, c.Rows)
		if loop(byte(op), out, a, b) {
			return nil
		}
		for i, wrapped := range out {
			if overflowed(op, a[i&aMask], b[i&bMask], wrapped) {
				return errOutOfRange[T]()
			}
		}
		return nil
	}
}

func overflowed[T integer](op operator, x, y, wrapped T) bool {
	switch op {
	case '+':
		return (x^wrapped)&(y^wrapped) < 0
	case '-':
		return (x^y)&(x^wrapped) < 0
	}
	return decimal.Mul64(int64(x), int64(y)) != decimal.From64(int64(wrapped))
}

func divideIntegers[T integer](c *function.Call) error {
	a, aMask := slots[T](c.Args[0])
	b, bMask := slots[T](c.Args[1])
	out := vector.Alloc[T](c.Out, c.Result.Kind, c.Rows)
	for i := range out {
		x, y := a[i&aMask], b[i&bMask]
		if y == 0 {
			return decimal.ErrDivisionByZero()
		}
		if out[i] = x / y; x&y&out[i] < 0 {
			return errOutOfRange[T]()
		}
	}
	return nil
}

func integerRemainders[T integer](c *function.Call) error {
	a, aMask := slots[T](c.Args[0])
	b, bMask := slots[T](c.Args[1])
	out := vector.Alloc[T](c.Out, c.Result.Kind, c.Rows)
	for i := range out {
		y := b[i&bMask]
		if y == 0 {
			return decimal.ErrDivisionByZero()
		}
		out[i] = a[i&aMask] % y
	}
	return nil
}

func negateInteger[T integer](x T) (T, error) {
	if x&-x < 0 {
		return 0, errOutOfRange[T]()
	}
	return -x, nil
}

func absInteger[T integer](x T) (T, error) {
	if x < 0 {
		return negateInteger(x)
	}
	return x, nil
}

func gcd[T integer](x, y T) (T, error) {
	for y != 0 {
		x, y = y, x%y
	}
	return absInteger(x)
}

func lcm[T integer](x, y T) (T, error) {
	if x == 0 || y == 0 {
		return 0, nil
	}
	divisor, err := gcd(x, y)
	if err != nil {
		return 0, err
	}
	if x /= divisor; overflowed('*', x, y, x*y) {
		return 0, errOutOfRange[T]()
	}
	return absInteger(x * y)
}
