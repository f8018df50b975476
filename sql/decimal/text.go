package decimal

import (
	"bytes"
	"math"
	"math/big"
	"strconv"
	"strings"

	"pimento/sql/pgerror"
)

// ParsePlain reads a sign and at most 38 digits around an optional point,
// without allocating. Parse reads what it refuses.
func ParsePlain(text []byte) (x Int128, scale int, ok bool) {
	negative := len(text) > 0 && text[0] == '-'
	if negative {
		text = text[1:]
	}
	var u uint128
	digits, point := 0, -1
	for i, c := range text {
		switch digit := uint64(c - '0'); {
		case digit <= 9 && digits < MaxDigits64:
			u.lo = u.lo*10 + digit
			digits++
		case digit <= 9 && digits < maxDigits128:
			u, _ = u.mul(uint128{lo: 10})
			u = u.plus(digit)
			digits++
		case c == '.' && point < 0:
			point = i
		default:
			return x, 0, false
		}
	}
	if point >= 0 {
		scale = digits - point
	}
	x, _ = u.signed(negative)
	return x, scale, digits > 0
}

// Parse reads every form that PostgreSQL's numeric input takes.
func Parse(text string) (Number, error) {
	body := strings.ToLower(strings.Trim(text, " \t\n\v\f\r"))
	if body == "nan" {
		return notANumber, nil
	}
	body, sign := cutSign(body)
	if body == "inf" || body == "infinity" {
		return signedInfinity(sign), nil
	}
	digits, base, scale, ok := splitNumber(body)
	if !ok {
		return Number{}, pgerror.New(pgerror.InvalidTextRepresentation, `invalid input syntax for type numeric: "%s"`, text)
	}
	// The limits come before the conversion, whose time is more than linear.
	digits = strings.TrimLeft(digits, "0")
	switch {
	case scale > MaxScale || scale < -maxExponent:
		return Number{}, ErrOverflow()
	case digits == "":
		return New(0, max(scale, 0)), nil
	case float64(len(digits)-1)*math.Log10(float64(base))-float64(scale) > MaxIntegerDigits:
		return Number{}, ErrOverflow()
	}
	coefficient, _ := new(big.Int).SetString(digits, base)
	if sign < 0 {
		coefficient.Neg(coefficient)
	}
	return Number{Coefficient: coefficient, Scale: scale}.Round(max(scale, 0), TowardZero).Checked()
}

const maxExponent = math.MaxInt32 / 2

func cutSign(text string) (rest string, sign int) {
	if rest, negative := strings.CutPrefix(text, "-"); negative {
		return rest, -1
	}
	return strings.TrimPrefix(text, "+"), 1
}

// BaseOfPrefix returns the base that "0" and this letter announce, or else 10.
func BaseOfPrefix(letter byte) int {
	switch letter | 0x20 {
	case 'x':
		return 16
	case 'o':
		return 8
	case 'b':
		return 2
	}
	return 10
}

// splitNumber reads an unsigned lowercase number as digits × 10^-scale.
func splitNumber(text string) (digits string, base, scale int, ok bool) {
	if len(text) > 2 && text[0] == '0' && BaseOfPrefix(text[1]) != 10 {
		base = BaseOfPrefix(text[1])
		digits, ok = ungrouped(strings.TrimPrefix(text[2:], "_"), base)
		return digits, base, 0, ok && digits != ""
	}
	mantissa, exponentText, hasExponent := strings.Cut(text, "e")
	whole, fraction, _ := strings.Cut(mantissa, ".")
	exponentText, sign := cutSign(exponentText)
	whole, wholeOK := ungrouped(whole, 10)
	fraction, fractionOK := ungrouped(fraction, 10)
	exponentText, exponentOK := ungrouped(exponentText, 10)
	exponent, _ := strconv.ParseInt(exponentText, 10, 32) // saturates
	digits = whole + fraction
	ok = wholeOK && fractionOK && exponentOK && digits != "" && hasExponent == (exponentText != "")
	return digits, 10, len(fraction) - sign*int(exponent), ok
}

// ungrouped removes the underscores that stand between digits.
func ungrouped(text string, base int) (digits string, ok bool) {
	if strings.HasPrefix(text, "_") || strings.HasSuffix(text, "_") || strings.Contains(text, "__") {
		return "", false
	}
	digits = strings.ReplaceAll(text, "_", "")
	return digits, strings.Trim(digits, "0123456789abcdef"[:base]) == ""
}

// AppendText appends x × 10^-scale.
func (x Int128) AppendText(dst []byte, scale int) []byte {
	var buffer [maxDigits128 + 2]byte
	return appendScaled(dst, x.Hi < 0, x.magnitude().appendDigits(buffer[:0]), scale)
}

func (u uint128) appendDigits(dst []byte) []byte {
	if u.hi == 0 {
		return strconv.AppendUint(dst, u.lo, 10)
	}
	const lowDigits = 19
	high, low := u.divMod(powers128[lowDigits])
	dst = strconv.AppendUint(dst, high.lo, 10)
	dst = appendZeros(dst, lowDigits-max(low.digits(), 1))
	return strconv.AppendUint(dst, low.lo, 10)
}

func appendZeros(dst []byte, n int) []byte {
	for range n {
		dst = append(dst, '0')
	}
	return dst
}

func appendScaled(dst []byte, negative bool, digits []byte, scale int) []byte {
	if negative {
		dst = append(dst, '-')
	}
	whole := len(digits) - scale
	switch {
	case scale == 0:
		return append(dst, digits...)
	case whole > 0:
		return append(append(append(dst, digits[:whole]...), '.'), digits[whole:]...)
	}
	return append(appendZeros(append(dst, '0', '.'), -whole), digits...)
}

// AppendText appends n as PostgreSQL prints it.
func (n Number) AppendText(dst []byte) []byte {
	if n.Class != Finite {
		return append(dst, [...]string{NaN: "NaN", PositiveInfinity: "Infinity", NegativeInfinity: "-Infinity"}[n.Class]...)
	}
	return appendScaled(dst, n.Sign() < 0, n.digits(), n.Scale)
}

func (n Number) digits() []byte { return bytes.TrimPrefix(n.Coefficient.Append(nil, 10), []byte("-")) }

func (n Number) String() string { return string(n.AppendText(nil)) }

// Float64 returns the nearest float, which is infinite or zero if n is out of range.
func (n Number) Float64() float64 {
	x, _ := strconv.ParseFloat(n.String(), 64)
	return x
}
