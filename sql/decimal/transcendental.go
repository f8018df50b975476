package decimal

import (
	"math"
	"math/big"

	"pimento/sql/pgerror"
)

// The functions here choose their result's scale by PostgreSQL's estimates of
// its size, then compute in binary floating point with guardBits to spare.
const (
	guardBits = 96
	// maxExpArgument is where exp overflows, or rounds to zero.
	maxExpArgument = 6000
	// log10OfE has the digits that PostgreSQL's estimates use.
	log10OfE = 0.434294481903252
)

// ErrNegativeRoot reports the square root of a negative number of any type.
func ErrNegativeRoot() error {
	return pgerror.New(pgerror.InvalidArgumentForPower, "cannot take square root of a negative number")
}

// CheckLogarithm fails unless a number with this sign has a logarithm.
func CheckLogarithm(sign int) error {
	switch {
	case sign == 0:
		return pgerror.New(pgerror.InvalidArgumentForLog, "cannot take logarithm of zero")
	case sign < 0:
		return pgerror.New(pgerror.InvalidArgumentForLog, "cannot take logarithm of a negative number")
	}
	return nil
}

// CheckPower fails unless a power with these operands is a real number.
func CheckPower(baseSign, exponentSign int, fractional bool) error {
	switch {
	case baseSign == 0 && exponentSign < 0:
		return pgerror.New(pgerror.InvalidArgumentForPower, "zero raised to a negative power is undefined")
	case baseSign < 0 && fractional:
		return pgerror.New(pgerror.InvalidArgumentForPower,
			"a negative number raised to a non-integer power yields a complex result")
	}
	return nil
}

// Sqrt returns the square root.
func (n Number) Sqrt() (Number, error) {
	switch {
	case n.Sign() < 0:
		return n, ErrNegativeRoot()
	case n.Class != Finite:
		return n, nil
	}
	return n.SqrtAt(resultScale(n.leadingGroup().weight*groupDigits/2+1, n.Scale)), nil
}

// SqrtAt returns the square root of a finite n that is not negative, at the given scale.
func (n Number) SqrtAt(scale int) Number {
	root := new(big.Int).Sqrt(n.Round(2*(scale+1), TowardZero).Coefficient)
	return Number{Coefficient: root, Scale: scale + 1}.Round(scale, HalfAwayFromZero)
}

// Exp returns e^n.
func (n Number) Exp() (Number, error) {
	switch n.Class {
	case NaN, PositiveInfinity:
		return n, nil
	case NegativeInfinity:
		return New(0, 0), nil
	}
	x := n.Float64()
	switch {
	case x >= maxExpArgument:
		return n, ErrOverflow()
	case x <= -maxExpArgument:
		return New(0, maxResultScale), nil
	}
	exponent := int(x * log10OfE)
	scale := resultScale(exponent, n.Scale)
	return fromFloat(exponential(n.float(exponent+scale)), scale), nil
}

// Ln returns the natural logarithm.
func (n Number) Ln() (Number, error) {
	if n.Class == NaN || n.Class == PositiveInfinity {
		return n, nil
	}
	if err := CheckLogarithm(n.Sign()); err != nil {
		return n, err
	}
	scale := resultScale(n.lnExponent(), n.Scale)
	return fromFloat(logarithm(n.float(scale)), scale), nil
}

// Log returns the logarithm of m to the base n.
func (n Number) Log(m Number) (Number, error) {
	if n.Class == NaN || m.Class == NaN {
		return notANumber, nil
	}
	sign := min(n.Sign(), m.Sign())
	if n.IsZero() && m.Class == Finite {
		sign = 0
	}
	switch err := CheckLogarithm(sign); {
	case err != nil:
		return n, err
	case n.IsInfinite() && m.IsInfinite():
		return notANumber, nil
	case n.IsInfinite():
		return New(0, 0), nil
	case m.IsInfinite():
		return m, nil
	case n.Compare(one) == 0:
		return n, ErrDivisionByZero()
	}
	exponent := m.lnExponent() - n.lnExponent()
	scale := resultScale(exponent, max(n.Scale, m.Scale))
	digits := scale + max(exponent, 0) + max(-n.lnExponent(), 0)
	quotient := logarithm(m.float(digits))
	return fromFloat(quotient.Quo(quotient, logarithm(n.float(digits))), scale), nil
}

// lnExponent estimates the power of ten of ln n, for a positive n.
func (n Number) lnExponent() int {
	if n.Compare(New(9, 1)) < 0 || n.Compare(New(11, 1)) > 0 {
		return int(math.Log10(math.Abs(n.log10() * math.Ln10)))
	}
	if distance := n.Sub(one); !distance.IsZero() {
		return distance.Exponent()
	}
	return 0
}

// log10 estimates the logarithm of |n|, which is finite and not zero. It is exact for powers of ten.
func (n Number) log10() float64 {
	exponent := n.Exponent()
	mantissa := Number{Coefficient: n.Coefficient, Scale: n.Scale + exponent}
	return float64(exponent) + math.Log(math.Abs(mantissa.Float64()))/math.Ln10
}

// Pow returns n^m.
func (n Number) Pow(m Number) (Number, error) {
	if n.Class == NaN || m.Class == NaN {
		if m.IsZero() || n.Compare(one) == 0 {
			return one, nil
		}
		return notANumber, nil
	}
	if err := CheckPower(n.Sign(), m.Sign(), m.Class == Finite && !m.IsInteger()); err != nil {
		return n, err
	}
	var result Number
	var err error
	whole, fits := m.Int64()
	switch {
	case n.IsInfinite() || m.IsInfinite():
		result = n.Abs().powInfinite(m)
	case fits && whole == int64(int32(whole)) && m.IsInteger():
		result, err = n.Abs().powInteger(whole, m.Scale)
	default:
		result, err = n.Abs().powGeneral(m)
	}
	if err == nil && n.Sign() < 0 && m.Class == Finite && m.Round(0, TowardZero).Coefficient.Bit(0) == 1 {
		result = result.Neg()
	}
	return result, err
}

func (n Number) powInfinite(m Number) Number {
	switch n.Compare(one) * m.Sign() {
	case 1:
		return infinity
	case -1:
		return New(0, 0)
	}
	return one
}

func (n Number) powInteger(m int64, mScale int) (Number, error) {
	var estimate float64
	if !n.IsZero() {
		estimate = float64(m) * n.log10()
	}
	switch {
	case estimate > MaxIntegerDigits:
		return n, ErrOverflow()
	case estimate+1 < -maxResultScale:
		return New(0, maxResultScale), nil
	}
	scale, count := resultScale(int(estimate), max(n.Scale, mScale)), max(m, -m)
	// A small power is computed exactly, so that a half rounds the right way.
	const exactBits = 1 << 14
	if int64(n.Coefficient.BitLen()+n.Scale)*count <= exactBits {
		exact := Number{Coefficient: new(big.Int).Exp(n.Coefficient, big.NewInt(count), nil), Scale: n.Scale * int(count)}
		if m < 0 {
			return one.Quotient(exact, scale, HalfAwayFromZero), nil
		}
		return exact.Round(scale, HalfAwayFromZero), nil
	}
	square := n.float(int(estimate) + scale)
	result := new(big.Float).SetPrec(square.Prec()).SetInt64(1)
	if m < 0 {
		square.Quo(result, square)
	}
	for ; count > 0; count >>= 1 {
		if count&1 == 1 {
			result.Mul(result, square)
		}
		square.Mul(square, square)
	}
	return fromFloat(result, scale).Checked()
}

func (n Number) powGeneral(m Number) (Number, error) {
	if n.IsZero() {
		return New(0, significantDigits), nil
	}
	scaledLog := func(digits int) *big.Float {
		ln := logarithm(n.float(digits))
		return ln.Mul(ln, m.float(digits))
	}
	// PostgreSQL's estimate keeps about eight digits of the logarithm and of the product.
	roughScale := max(8-n.lnExponent(), 0)
	rough := fromFloat(logarithm(n.float(roughScale)), roughScale).Times(m).Round(roughScale, HalfAwayFromZero).Float64()
	switch {
	case rough >= maxExpArgument:
		return n, ErrOverflow()
	case rough <= -maxExpArgument:
		return New(0, maxResultScale), nil
	}
	exponent := int(rough * log10OfE)
	scale := resultScale(exponent, max(n.Scale, m.Scale))
	return fromFloat(exponential(scaledLog(max(exponent+scale, 0)+max(m.Exponent(), 0))), scale), nil
}

// float returns n with at least the given count of significant decimal digits.
func (n Number) float(digits int) *big.Float {
	x := new(big.Float).SetPrec(uint(max(digits, 0)*10/3 + guardBits)).SetInt(n.Coefficient)
	return x.Quo(x, new(big.Float).SetInt(power(n.Scale)))
}

func fromFloat(x *big.Float, scale int) Number {
	coefficient, _ := new(big.Float).Mul(x, new(big.Float).SetInt(power(scale+1))).Int(nil)
	return Number{Coefficient: coefficient, Scale: scale + 1}.Round(scale, HalfAwayFromZero)
}

// reductionBits is how near to zero an argument is brought before its series is summed.
const reductionBits = 8

// exponential sums Taylor's series for x / 2^k and squares it k times. It overwrites x.
func exponential(x *big.Float) *big.Float {
	halvings := max(x.MantExp(nil)+reductionBits, 0)
	x.SetMantExp(x, -halvings)
	sum := new(big.Float).SetPrec(x.Prec()).SetInt64(1)
	term, divisor := new(big.Float).Set(sum), new(big.Float)
	for i := int64(1); !negligible(term); i++ {
		sum.Add(sum, term.Quo(term.Mul(term, x), divisor.SetInt64(i)))
	}
	for range halvings {
		sum.Mul(sum, sum)
	}
	return sum
}

// logarithm takes square roots until x is near 1, then sums the series of
// ln x = 2 atanh((x-1)/(x+1)). Its error is absolute. It overwrites x.
func logarithm(x *big.Float) *big.Float {
	unit, z, roots := big.NewFloat(1), new(big.Float).SetPrec(x.Prec()), 0
	for z.Sub(x, unit).Sign() != 0 && z.MantExp(nil) > -reductionBits/2 {
		x.Sqrt(x)
		roots++
	}
	z.Quo(z, x.Add(x, unit))
	sum, square := new(big.Float).Set(z), new(big.Float).Mul(z, z)
	term, divisor := new(big.Float).SetPrec(z.Prec()), new(big.Float)
	for i := int64(3); !negligible(z); i += 2 {
		sum.Add(sum, term.Quo(z.Mul(z, square), divisor.SetInt64(i)))
	}
	return sum.SetMantExp(sum, roots+1)
}

func negligible(term *big.Float) bool {
	return term.Sign() == 0 || term.MantExp(nil) < -int(term.Prec())
}
