package decimal

import (
	"cmp"
	"math/big"

	"pimento/sql/pgerror"
)

// PostgreSQL's limits on a numeric.
const (
	MaxScale         = 16383
	MaxIntegerDigits = 131072
	// maxResultScale caps the scale that division and its like choose.
	maxResultScale = 1000
	// significantDigits is how many digits such a result has at least.
	significantDigits = 16
)

// The special values.
var (
	notANumber = Number{Class: NaN}
	infinity   = Number{Class: PositiveInfinity}
	one        = New(1, 0)
)

// ErrOverflow reports a number beyond PostgreSQL's limits.
func ErrOverflow() error {
	return pgerror.New(pgerror.NumericValueOutOfRange, "value overflows numeric format")
}

// ErrDivisionByZero reports a zero divisor of any type.
func ErrDivisionByZero() error { return pgerror.New(pgerror.DivisionByZero, "division by zero") }

// New returns coefficient × 10^-scale.
func New(coefficient int64, scale int) Number {
	return Number{Coefficient: big.NewInt(coefficient), Scale: scale}
}

// Number returns x × 10^-scale at arbitrary precision.
func (x Int128) Number(scale int) Number { return Number{Coefficient: x.Big(), Scale: scale} }

func signedInfinity(sign int) Number {
	if sign < 0 {
		return Number{Class: NegativeInfinity}
	}
	return infinity
}

var smallPowers = func() (powers [128]*big.Int) {
	powers[0] = big.NewInt(1)
	for i := 1; i < len(powers); i++ {
		powers[i] = new(big.Int).Mul(powers[i-1], big.NewInt(10))
	}
	return powers
}()

// power returns the read-only 10^n.
func power(n int) *big.Int {
	if n < len(smallPowers) {
		return smallPowers[n]
	}
	return new(big.Int).Exp(smallPowers[1], big.NewInt(int64(n)), nil)
}

// IsInfinite reports whether n is either infinity.
func (n Number) IsInfinite() bool { return n.Class >= PositiveInfinity }

// IsZero reports whether n is 0.
func (n Number) IsZero() bool { return n.Class == Finite && n.Coefficient.Sign() == 0 }

// IsInteger reports whether n is finite and has no fraction.
func (n Number) IsInteger() bool {
	return n.Class == Finite && new(big.Int).Rem(n.Coefficient, power(n.Scale)).Sign() == 0
}

// Sign returns -1, 0 or 1. It is 0 for NaN.
func (n Number) Sign() int {
	switch n.Class {
	case Finite:
		return n.Coefficient.Sign()
	case PositiveInfinity:
		return 1
	case NegativeInfinity:
		return -1
	}
	return 0
}

// Exponent returns the power of ten of the first digit of a finite n that is not zero.
func (n Number) Exponent() int {
	const log10Of2 = 0.30102999566398114 // rounded down
	exponent := int(float64(n.Coefficient.BitLen()) * log10Of2)
	if n.Coefficient.CmpAbs(power(exponent)) < 0 {
		exponent--
	}
	return exponent - n.Scale
}

// Checked returns n, or an error if it is too large to be a numeric.
func (n Number) Checked() (Number, error) {
	if n.Class == Finite && n.Coefficient.BitLen() > 3*MaxIntegerDigits && n.Exponent() >= MaxIntegerDigits {
		return n, ErrOverflow()
	}
	return n, nil
}

// at returns the read-only coefficient of n at a scale no smaller than its own.
func (n Number) at(scale int) *big.Int {
	if scale == n.Scale {
		return n.Coefficient
	}
	return new(big.Int).Mul(n.Coefficient, power(scale-n.Scale))
}

// Compare returns -1, 0 or 1. NaN equals itself and follows everything else.
func (n Number) Compare(m Number) int {
	if n.Class != Finite || m.Class != Finite {
		rank := [...]int{NegativeInfinity: 0, Finite: 1, PositiveInfinity: 2, NaN: 3}
		return cmp.Compare(rank[n.Class], rank[m.Class])
	}
	scale := max(n.Scale, m.Scale)
	return n.at(scale).Cmp(m.at(scale))
}

// Neg returns -n.
func (n Number) Neg() Number {
	switch n.Class {
	case Finite:
		return Number{Coefficient: new(big.Int).Neg(n.Coefficient), Scale: n.Scale}
	case NaN:
		return n
	}
	return signedInfinity(-n.Sign())
}

// Abs returns |n|.
func (n Number) Abs() Number {
	if n.Sign() < 0 {
		return n.Neg()
	}
	return n
}

// Add returns n + m. Like Sub and Mul, it leaves the range check to Checked.
func (n Number) Add(m Number) Number {
	switch {
	case n.Class == Finite && m.Class == Finite:
		scale := max(n.Scale, m.Scale)
		return Number{Coefficient: new(big.Int).Add(n.at(scale), m.at(scale)), Scale: scale}
	case n.Class == Finite:
		return m
	case m.Class == Finite || m.Class == n.Class:
		return n
	}
	return notANumber
}

// Sub returns n - m.
func (n Number) Sub(m Number) Number { return n.Add(m.Neg()) }

// Mul returns n × m, exact unless it has more than MaxScale fractional digits.
func (n Number) Mul(m Number) Number {
	product := n.Times(m)
	return product.Round(min(product.Scale, MaxScale), HalfAwayFromZero)
}

// Times is the exact product, whose scale may be above MaxScale.
func (n Number) Times(m Number) Number {
	if n.Class != Finite || m.Class != Finite {
		if sign := n.Sign() * m.Sign(); sign != 0 {
			return signedInfinity(sign)
		}
		return notANumber
	}
	return Number{Coefficient: new(big.Int).Mul(n.Coefficient, m.Coefficient), Scale: n.Scale + m.Scale}
}

// Round returns n with the given count of fractional digits. A negative count
// rounds to tens, hundreds and so on, and gives scale 0.
func (n Number) Round(scale int, rounding Rounding) Number {
	switch {
	case n.Class != Finite:
		return n
	case scale >= n.Scale:
		return Number{Coefficient: n.at(scale), Scale: scale}
	}
	rounded := Number{Coefficient: roundedQuotient(n.Coefficient, power(n.Scale-scale), rounding), Scale: scale}
	return Number{Coefficient: rounded.at(max(scale, 0)), Scale: max(scale, 0)}
}

func roundedQuotient(x, y *big.Int, rounding Rounding) *big.Int {
	q, r := new(big.Int).QuoRem(x, y, new(big.Int))
	sign := x.Sign() * y.Sign()
	if rounding.increments(sign < 0, r.Sign() != 0, r.Lsh(r, 1).CmpAbs(y) >= 0) {
		q.Add(q, big.NewInt(int64(sign)))
	}
	return q
}

// Trimmed returns n at the smallest scale that keeps its value.
func (n Number) Trimmed() Number {
	switch {
	case n.Class != Finite:
		return n
	case n.IsZero():
		return New(0, 0)
	}
	digits, zeros := n.Coefficient.String(), 0
	for zeros < n.Scale && digits[len(digits)-1-zeros] == '0' {
		zeros++
	}
	return n.Round(n.Scale-zeros, TowardZero)
}

// Int64 returns n rounded to an integer, and whether that is finite and fits.
func (n Number) Int64() (int64, bool) {
	if n.Class != Finite {
		return 0, false
	}
	whole := n.Round(0, HalfAwayFromZero).Coefficient
	return whole.Int64(), whole.IsInt64()
}
