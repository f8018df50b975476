// Package bitfn is the functions, operators and casts of bit strings.
package bitfn

import (
	"bytes"
	"math"

	"pimento/sql/function"
	"pimento/sql/pgerror"
	"pimento/sql/types"
	"pimento/sql/vector"
)

func init() {
	bit, varbit, int4 := types.Bit, types.Varbit, types.Int4
	function.RegisterRelabel(function.Implicit, bit, varbit)
	function.RegisterRelabel(function.Implicit, varbit, bit)
	registerModifier(bit, types.PushBit)
	registerModifier(varbit, types.PushVarbit)
	registerIntegerCasts[int32](int4, 32)
	registerIntegerCasts[int64](types.Int8, 64)

	length := func(digits []byte) (int32, error) { return int32(len(digits)), nil }
	function.Register(
		function.Pure1("length", bit, int4, length),
		function.Pure1("bit_length", bit, int4, length),
		function.Pure1("octet_length", bit, int4, func(digits []byte) (int32, error) { return int32((len(digits) + 7) / 8), nil }),
		function.Pure1("bit_count", bit, types.Int8, func(digits []byte) (int64, error) { return int64(bytes.Count(digits, []byte("1"))), nil }),
		function.Pure2("position", bit, bit, int4, func(digits, part []byte) (int32, error) {
			return int32(min(bytes.Index(digits, part)+1, len(digits))), nil
		}),
		function.Pure2("get_bit", bit, int4, int4, func(digits []byte, i int32) (int32, error) {
			if err := checkIndex(digits, i); err != nil {
				return 0, err
			}
			return int32(digits[i] & 1), nil
		}),
		producing("set_bit", bit, setBit, bit, int4, int4),
		producing("bitcat", varbit, concatenate, varbit, varbit).As("||"),
		producing("bitnot", bit, invert, bit).As("~"),
		producing("bitand", bit, bitwise("AND", func(x, y byte) byte { return x & y }), bit, bit).As("&"),
		producing("bitor", bit, bitwise("OR", func(x, y byte) byte { return x | y }), bit, bit).As("|"),
		producing("bitxor", bit, bitwise("XOR", func(x, y byte) byte { return x ^ y }), bit, bit).As("#"),
		producing("bitshiftleft", bit, shift(1), bit, int4).As("<<"),
		producing("bitshiftright", bit, shift(-1), bit, int4).As(">>"),
		producing("substring", bit, substring, bit, int4),
		producing("substring", bit, substring, bit, int4, int4),
		producing("overlay", bit, overlay, bit, bit, int4),
		producing("overlay", bit, overlay, bit, bit, int4, int4),
	)
}

// builder appends one row's digits to dst, which is empty.
type builder func(dst []byte, c *function.Call, row int) ([]byte, error)

func producing(name string, result *types.Type, build builder, args ...*types.Type) *function.Def {
	return function.Strict(name, function.Immutable, args, result, function.EachRow(func(c *function.Call, row int) (err error) {
		digits := function.State[[]byte](c)
		if *digits, err = build((*digits)[:0], c, row); err != nil {
			return err
		} else if len(*digits) > types.MaxValueBytes {
			return pgerror.New(pgerror.ProgramLimitExceeded, "bit string length exceeds the maximum allowed (%d)", types.MaxValueBytes)
		}
		c.Out.PushBytes(*digits)
		return c.CheckCancelled(row)
	}))
}

func registerModifier(t *types.Type, push func(*vector.Vector, []byte, int32, bool) error) {
	function.RegisterModifier(function.Strict(t.Name, function.Immutable, function.Args(t, types.Int4, types.Bool), t,
		function.EachRow(func(c *function.Call, row int) error {
			return push(c.Out, c.Args[0].Bytes(row), function.Arg[int32](c, 1, row), function.Arg[bool](c, 2, row))
		})))
}

// registerIntegerCasts adds the casts of an integer type. The one to bit keeps the rightmost bits, so it takes the modifier.
func registerIntegerCasts[T int32 | int64](t *types.Type, width int) {
	function.RegisterCast(function.Explicit, function.Pure1(t.Name, types.Bit, t, func(digits []byte) (x T, err error) {
		if len(digits) > width {
			return 0, pgerror.New(pgerror.NumericValueOutOfRange, "%s out of range", t)
		}
		for _, digit := range digits {
			x = x<<1 | T(digit&1)
		}
		return x, nil
	}))
	function.RegisterCast(function.Explicit, producing("bit", types.Bit, func(dst []byte, c *function.Call, row int) ([]byte, error) {
		x, length := function.Arg[T](c, 0, row), int32(1)
		if len(c.Args) > 1 && function.Arg[int32](c, 1, row) <= types.MaxValueBytes {
			length = max(function.Arg[int32](c, 1, row), 1)
		}
		for place := length - 1; place >= 0; place-- {
			dst = append(dst, '0'+byte(x>>place&1))
		}
		return dst, nil
	}, t, types.Int4))
}

func checkIndex(digits []byte, i int32) error {
	if i < 0 || int(i) >= len(digits) {
		return pgerror.New(pgerror.ArraySubscriptError, "bit index %d out of valid range (0..%d)", i, len(digits)-1)
	}
	return nil
}

func setBit(dst []byte, c *function.Call, row int) ([]byte, error) {
	dst = append(dst, c.Args[0].Bytes(row)...)
	i, value := function.Arg[int32](c, 1, row), function.Arg[int32](c, 2, row)
	if err := checkIndex(dst, i); err != nil {
		return nil, err
	} else if value != 0 && value != 1 {
		return nil, pgerror.New(pgerror.InvalidParameterValue, "new bit must be 0 or 1")
	}
	dst[i] = '0' + byte(value)
	return dst, nil
}

func concatenate(dst []byte, c *function.Call, row int) ([]byte, error) {
	return append(append(dst, c.Args[0].Bytes(row)...), c.Args[1].Bytes(row)...), nil
}

func invert(dst []byte, c *function.Call, row int) ([]byte, error) {
	for _, digit := range c.Args[0].Bytes(row) {
		dst = append(dst, digit^1)
	}
	return dst, nil
}

func bitwise(verb string, combine func(x, y byte) byte) builder {
	return func(dst []byte, c *function.Call, row int) ([]byte, error) {
		a, b := c.Args[0].Bytes(row), c.Args[1].Bytes(row)
		if len(a) != len(b) {
			return nil, pgerror.New(pgerror.StringDataLengthMismatch, "cannot %s bit strings of different sizes", verb)
		}
		for i := range a {
			dst = append(dst, '0'|combine(a[i], b[i]))
		}
		return dst, nil
	}
}

func shift(direction int) builder {
	return func(dst []byte, c *function.Call, row int) ([]byte, error) {
		digits, by := c.Args[0].Bytes(row), direction*int(function.Arg[int32](c, 1, row))
		for i := range digits {
			if dst = append(dst, '0'); i+by >= 0 && i+by < len(digits) {
				dst[i] = digits[i+by]
			}
		}
		return dst, nil
	}
}

// between returns the digits from one place up to another, which count from 1 and may be outside the string.
func between(digits []byte, from, to int) []byte {
	clamp := func(place int) int { return min(max(place-1, 0), len(digits)) }
	return digits[clamp(from):clamp(to)]
}

func errNegativeLength() error {
	return pgerror.New(pgerror.SubstringError, "negative substring length not allowed")
}

func substring(dst []byte, c *function.Call, row int) ([]byte, error) {
	from, to := int(function.Arg[int32](c, 1, row)), math.MaxInt
	if len(c.Args) > 2 {
		if to = from + int(function.Arg[int32](c, 2, row)); to < from {
			return nil, errNegativeLength()
		}
	}
	return append(dst, between(c.Args[0].Bytes(row), from, to)...), nil
}

func overlay(dst []byte, c *function.Call, row int) ([]byte, error) {
	digits, part, from := c.Args[0].Bytes(row), c.Args[1].Bytes(row), int(function.Arg[int32](c, 2, row))
	to := from + len(part)
	if len(c.Args) > 3 {
		to = from + int(function.Arg[int32](c, 3, row))
	}
	if from <= 0 {
		return nil, errNegativeLength()
	} else if to > math.MaxInt32 {
		return nil, pgerror.New(pgerror.NumericValueOutOfRange, "integer out of range")
	}
	return append(append(append(dst, between(digits, 1, from)...), part...), between(digits, to, math.MaxInt)...), nil
}
