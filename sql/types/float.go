package types

import (
	"bytes"
	"errors"
	"math"
	"math/bits"
	"strconv"
	"strings"

	"pimento/sql/pgerror"
	"pimento/sql/vector"
)

// floatFormat describes one of the two widths of float.
type floatFormat struct {
	name               string
	size, mantissaBits int
	// digits is how many decimal digits always survive a round trip.
	digits int
}

var (
	float4Codec = floatCodec[float32, int32](floatFormat{name: "real", size: 32, mantissaBits: 24, digits: 6})
	float8Codec = floatCodec[float64, int64](floatFormat{name: "double precision", size: 64, mantissaBits: 53, digits: 15})
)

func floatCodec[T float32 | float64, Bits int32 | int64](format floatFormat) Codec {
	return Codec{
		ParseText: func(_ *Env, text []byte, _ int32, out *vector.Vector) error {
			x, err := format.parse(text)
			if err == nil {
				vector.Push(out, T(x))
			}
			return err
		},
		AppendText: func(env *Env, dst []byte, v *vector.Vector, row int) []byte {
			return format.append(dst, float64(vector.Values[T](v)[row&v.Mask()]), env.ExtraFloatDigits)
		},
		ParseBinary:  parseBigEndian[Bits],
		AppendBinary: appendBigEndian[Bits],
	}
}

// parse reads what C's strtod does, which differs from Go's syntax at the edges.
func (f floatFormat) parse(text []byte) (float64, error) {
	number := borrowString(trimSpace(text))
	x, err := strconv.ParseFloat(number, f.size)
	if err != nil && errors.Is(err, strconv.ErrSyntax) {
		if strings.EqualFold(number, "-nan") || strings.EqualFold(number, "+nan") {
			x, err = math.NaN(), nil
		} else {
			x, err = strconv.ParseFloat(number+"p0", f.size) // Go insists on a hexadecimal's exponent
		}
	}
	switch {
	case err != nil && errors.Is(err, strconv.ErrSyntax) || strings.IndexByte(number, '_') >= 0:
		return 0, errSyntax(f.name, text)
	case err != nil || x == 0 && hasNonzeroMantissa(number):
		return 0, pgerror.New(pgerror.NumericValueOutOfRange, `"%s" is out of range for type %s`, number, f.name)
	case math.IsNaN(x):
		const quietNaN = 0x7FF8 << 48 // C's, which lacks the payload of Go's
		return math.Float64frombits(quietNaN), nil
	}
	return x, nil
}

func hasNonzeroMantissa(number string) bool {
	exponentMark := byte('e')
	for _, c := range []byte(number) {
		switch c | 0x20 {
		case 'x':
			exponentMark = 'p'
		case exponentMark:
			return false
		case '0', '.', '+', '-':
		default:
			return true
		}
	}
	return false
}

func (f floatFormat) append(dst []byte, x float64, extraDigits int) []byte {
	magnitude := math.Abs(x)
	smallestFixed := 1e-4
	if f.size == 32 {
		smallestFixed = float64(float32(1e-4))
	}
	switch {
	case math.IsNaN(x):
		return append(dst, "NaN"...)
	case math.IsInf(x, 1):
		return append(dst, "Infinity"...)
	case math.IsInf(x, -1):
		return append(dst, "-Infinity"...)
	case extraDigits <= 0:
		return strconv.AppendFloat(dst, x, 'g', max(f.digits+extraDigits, 1), 64)
	case x == 0 || magnitude >= smallestFixed && magnitude < math.Pow10(f.digits):
		return strconv.AppendFloat(dst, x, 'f', -1, f.size)
	}
	// Go's shortest form may lie halfway between two floats; PostgreSQL's never does.
	text := strconv.AppendFloat(dst, x, 'e', -1, f.size)
	for {
		digits, halfway := f.isHalfway(text[len(dst):], x)
		if !halfway {
			return text
		}
		for length := len(text); len(text) <= length; digits++ {
			text = trimMantissa(strconv.AppendFloat(text[:len(dst)], x, 'e', digits, f.size))
		}
	}
}

// isHalfway reports whether text, which reads back as x, is an odd multiple of
// half the spacing of floats around x. It also counts the mantissa's digits.
func (f floatFormat) isHalfway(text []byte, x float64) (digits int, halfway bool) {
	_, binaryExponent := math.Frexp(x)
	if binaryExponent <= f.mantissaBits {
		return 0, false
	}
	mark := bytes.LastIndexByte(text, 'e')
	var mantissa uint64
	for _, c := range text[:mark] {
		if c-'0' <= 9 {
			mantissa = mantissa*10 + uint64(c-'0')
			digits++
		}
	}
	exponent, _ := parsePlainInteger(text[mark+2:])
	return digits, bits.TrailingZeros64(mantissa)+int(exponent)-(digits-1) == binaryExponent-f.mantissaBits-1
}

// trimMantissa removes the zeros that end the mantissa of the last number in text.
func trimMantissa(text []byte) []byte {
	mark := bytes.LastIndexByte(text, 'e')
	mantissa := bytes.TrimSuffix(bytes.TrimRight(text[:mark], "0"), []byte("."))
	return append(text[:len(mantissa)], text[mark:]...)
}
