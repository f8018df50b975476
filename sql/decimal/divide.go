package decimal

import "math/big"

// PostgreSQL stores a numeric in groups of four digits. The groups show in
// the binary form and in the scales that it chooses for inexact results.
const (
	groupDigits = 4
	groupBase   = 10000
)

// group is the first group of a number: value × groupBase^weight.
type group struct {
	weight int
	value  int64
}

// groupWeight returns the weight of the group that holds the digit of 10^exponent.
func groupWeight(exponent int) int { return exponent >> 2 }

func (n Number) leadingGroup() group {
	if n.IsZero() {
		return group{}
	}
	weight := groupWeight(n.Exponent())
	shifted := Number{Coefficient: n.Abs().Coefficient, Scale: n.Scale + groupDigits*weight}
	return group{weight, shifted.Round(0, TowardZero).Coefficient.Int64()}
}

// resultScale is the scale of an inexact result that is near 10^exponent.
func resultScale(exponent, inputScale int) int {
	return min(max(significantDigits-exponent, inputScale), maxResultScale)
}

func quotientScale(dividend, divisor group, inputScale int) int {
	weight := dividend.weight - divisor.weight
	if dividend.value <= divisor.value {
		weight--
	}
	return resultScale(groupDigits*weight, inputScale)
}

// QuotientScale returns the scale of n / m, for finite numbers.
func (n Number) QuotientScale(m Number) int {
	return quotientScale(n.leadingGroup(), m.leadingGroup(), max(n.Scale, m.Scale))
}

// Div returns n / m, rounded at QuotientScale.
func (n Number) Div(m Number) (Number, error) {
	if n.Class != Finite || m.Class != Finite || m.IsZero() {
		return n.divSpecial(m)
	}
	return n.Quotient(m, n.QuotientScale(m), HalfAwayFromZero).Checked()
}

// DivTruncated returns the integer part of n / m.
func (n Number) DivTruncated(m Number) (Number, error) {
	if n.Class != Finite || m.Class != Finite || m.IsZero() {
		return n.divSpecial(m)
	}
	return n.Quotient(m, 0, TowardZero).Checked()
}

func (n Number) divSpecial(m Number) (Number, error) {
	switch {
	case n.Class == NaN || m.Class == NaN || n.IsInfinite() && m.IsInfinite():
		return notANumber, nil
	case m.IsZero():
		return n, ErrDivisionByZero()
	case m.IsInfinite():
		return New(0, 0), nil
	}
	return signedInfinity(n.Sign() * m.Sign()), nil
}

// Quotient returns n / m at the given scale. Both are finite and m is not zero.
func (n Number) Quotient(m Number, scale int, rounding Rounding) Number {
	divisorScale := max(m.Scale, n.Scale-scale)
	return Number{Coefficient: roundedQuotient(n.at(divisorScale+scale), m.at(divisorScale), rounding), Scale: scale}
}

// Mod returns the remainder of n / m, with the sign of n.
func (n Number) Mod(m Number) (Number, error) {
	switch {
	case n.Class != NaN && m.IsZero():
		return n, ErrDivisionByZero()
	case n.Class != Finite || m.Class == NaN:
		return notANumber, nil
	case m.IsInfinite():
		return n, nil
	}
	scale := max(n.Scale, m.Scale)
	return Number{Coefficient: new(big.Int).Rem(n.at(scale), m.at(scale)), Scale: scale}, nil
}

// GCD returns the greatest common divisor.
func (n Number) GCD(m Number) Number {
	if n.Class != Finite || m.Class != Finite {
		return notANumber
	}
	scale := max(n.Scale, m.Scale)
	return Number{Coefficient: new(big.Int).GCD(nil, nil, n.at(scale), m.at(scale)), Scale: scale}
}

// LCM returns the least common multiple.
func (n Number) LCM(m Number) (Number, error) {
	divisor := n.GCD(m)
	if divisor.Class != Finite || divisor.IsZero() {
		return divisor, nil
	}
	return n.Times(m).Abs().Quotient(divisor, divisor.Scale, TowardZero).Checked()
}
