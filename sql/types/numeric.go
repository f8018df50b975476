package types

import (
	"fmt"

	"pimento/sql/decimal"
	"pimento/sql/pgerror"
	"pimento/sql/vector"
)

// maxNumericPrecision bounds the precision and the scale in numeric(p, s).
const maxNumericPrecision = 1000

var numericCodec = Codec{
	ParseText: func(_ *Env, text []byte, mod int32, out *vector.Vector) error {
		if x, scale, ok := decimal.ParsePlain(text); ok {
			return PushNarrowNumeric(out, x, scale, mod)
		}
		n, err := decimal.Parse(borrowString(text))
		if err != nil {
			return err
		}
		return PushNumeric(out, n, mod)
	},
	ParseBinary: func(_ *Env, data []byte, mod int32, out *vector.Vector) error {
		if len(data) < decimal.BinaryHeader {
			return errBinarySize(data, decimal.BinaryHeader)
		}
		if size := decimal.BinarySize(data); len(data) != size {
			return errBinarySize(data, size)
		}
		if x, scale, ok := decimal.NarrowBinary(data); ok {
			return PushNarrowNumeric(out, x, scale, mod)
		}
		n, err := decimal.FromBinary(data)
		if err != nil {
			return err
		}
		return PushNumeric(out, n, mod)
	},
	AppendText: func(_ *Env, dst []byte, v *vector.Vector, row int) []byte {
		if x, scale, ok := v.Decimal128(row); ok {
			return x.AppendText(dst, scale)
		}
		return v.Number(row).AppendText(dst)
	},
	AppendBinary: func(_ *Env, dst []byte, v *vector.Vector, row int) []byte {
		if x, scale, ok := v.Decimal128(row); ok {
			return x.AppendBinary(dst, scale)
		}
		return v.Number(row).AppendBinary(dst)
	},
	ParseMod: parseNumericMod,
	FormatMod: func(mod int32) string {
		precision, scale := SplitNumericMod(mod)
		return fmt.Sprintf("numeric(%d,%d)", precision, scale)
	},
}

// NumericMod returns the modifier of numeric(precision, scale).
func NumericMod(precision, scale int) int32 { return int32(precision<<16|scale&0x7FF) + varHeader }

// SplitNumericMod is the inverse of NumericMod. The scale may be negative.
func SplitNumericMod(mod int32) (precision, scale int) {
	mod -= varHeader
	return int(mod >> 16), int(mod << 21 >> 21)
}

func parseNumericMod(args []int32) (int32, error) {
	if len(args) != 1 && len(args) != 2 {
		return 0, pgerror.New(pgerror.InvalidParameterValue, "invalid NUMERIC type modifier")
	}
	precision, scale := int(args[0]), 0
	if len(args) == 2 {
		scale = int(args[1])
	}
	if precision < 1 || precision > maxNumericPrecision {
		return 0, pgerror.New(pgerror.InvalidParameterValue,
			"NUMERIC precision %d must be between 1 and %d", precision, maxNumericPrecision)
	}
	if scale < -maxNumericPrecision || scale > maxNumericPrecision {
		return 0, pgerror.New(pgerror.InvalidParameterValue,
			"NUMERIC scale %d must be between %d and %d", scale, -maxNumericPrecision, maxNumericPrecision)
	}
	return NumericMod(precision, scale), nil
}

// PushNarrowNumeric is PushNumeric for x × 10^-scale. It does not allocate.
func PushNarrowNumeric(out *vector.Vector, x decimal.Int128, scale int, mod int32) error {
	if mod >= varHeader {
		precision, target := SplitNumericMod(mod)
		rounded, ok := x, true
		if target != scale {
			rounded, ok = x.Round(scale, target, decimal.HalfAwayFromZero)
		}
		if !ok || rounded.Digits() > precision+max(-target, 0) {
			return PushNumeric(out, x.Number(scale), mod)
		}
		x, scale = rounded, max(target, 0)
	}
	if small, fits := x.Int64(); fits {
		out.PushDecimal64(small, scale)
	} else {
		out.PushDecimal128(x, scale)
	}
	return nil
}

// PushNumeric appends n after rounding it to a modifier and checking that it fits.
func PushNumeric(out *vector.Vector, n decimal.Number, mod int32) error {
	if mod >= varHeader && n.Class != decimal.NaN {
		precision, scale := SplitNumericMod(mod)
		n = n.Round(scale, decimal.HalfAwayFromZero)
		if n.IsInfinite() || !n.IsZero() && n.Exponent() >= precision-scale {
			return errFieldOverflow(n, precision, scale)
		}
	}
	out.PushNumber(n)
	return nil
}

func errFieldOverflow(n decimal.Number, precision, scale int) error {
	rule := fmt.Sprintf("must round to an absolute value less than 10^%d", precision-scale)
	if n.IsInfinite() {
		rule = "cannot hold an infinite value"
	} else if precision == scale {
		rule = "must round to an absolute value less than 1"
	}
	return pgerror.New(pgerror.NumericValueOutOfRange, "numeric field overflow").
		WithDetail("A field with precision %d, scale %d %s.", precision, scale, rule)
}
