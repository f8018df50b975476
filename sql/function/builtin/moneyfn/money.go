// Package moneyfn is the operators and casts of money, whose values count cents.
package moneyfn

import (
	"math"
	"math/big"
	"math/bits"
	"strings"

	"pimento/sql/decimal"
	"pimento/sql/function"
	"pimento/sql/pgerror"
	"pimento/sql/types"
)

const centsPerUnit = 100

func init() {
	money := types.Money
	registerInteger[int16](types.Int2)
	registerInteger[int32](types.Int4)
	registerInteger[int64](types.Int8)
	registerScaling(types.Float4, "flt4", multiplyFloat[float32], divideFloat[float32])
	registerScaling(types.Float8, "flt8", multiplyFloat[float64], divideFloat[float64])
	function.Register(
		function.Pure2("cash_pl", money, money, money, Add).As("+"),
		function.Pure2("cash_mi", money, money, money, func(a, b int64) (int64, error) { return checked(a-b, (a-b < a) == (b > 0)) }).As("-"),
		function.Pure2("cash_div_cash", money, money, types.Float8, func(a, b int64) (float64, error) {
			if b == 0 {
				return 0, errDivisionByZero()
			}
			return float64(a) / float64(b), nil
		}).As("/"),
		function.Pure1("cash_words", money, types.Text, words),
	)
	function.RegisterCast(function.Assignment, function.Pure1("numeric", money, types.Numeric,
		func(cents int64) (decimal.Number, error) { return decimal.New(cents, 2), nil }))
	function.RegisterCast(function.Assignment, function.Pure1("money", types.Numeric, money, fromNumeric))
}

// Add adds two amounts.
func Add(a, b int64) (int64, error) { return checked(a+b, (a+b > a) == (b > 0)) }

func checked(cents int64, fits bool) (int64, error) {
	if !fits {
		return 0, pgerror.New(pgerror.NumericValueOutOfRange, "money out of range")
	}
	return cents, nil
}

func errDivisionByZero() error { return pgerror.New(pgerror.DivisionByZero, "division by zero") }

func errBigintRange() error {
	return pgerror.New(pgerror.NumericValueOutOfRange, "bigint out of range")
}

func registerScaling[T any](t *types.Type, name string, multiply, divide func(int64, T) (int64, error)) {
	money := types.Money
	function.Register(
		function.Pure2("cash_mul_"+name, money, t, money, multiply).As("*"),
		function.Pure2(name+"_mul_cash", t, money, money, func(x T, cents int64) (int64, error) { return multiply(cents, x) }).As("*"),
		function.Pure2("cash_div_"+name, money, t, money, divide).As("/"),
	)
}

func registerInteger[T int16 | int32 | int64](t *types.Type) {
	registerScaling(t, t.Name, func(cents int64, x T) (int64, error) { return checked(multiply(cents, int64(x))) },
		func(cents int64, x T) (int64, error) {
			if x == 0 {
				return 0, errDivisionByZero()
			}
			return checked(cents/int64(x), x != -1 || cents != math.MinInt64)
		})
	if t == types.Int2 {
		return
	}
	function.RegisterCast(function.Assignment, function.Pure1("money", t, types.Money, func(x T) (int64, error) {
		if cents, fits := multiply(int64(x), centsPerUnit); fits {
			return cents, nil
		}
		return 0, errBigintRange()
	}))
}

func multiply(a, b int64) (product int64, fits bool) {
	high, low := bits.Mul64(uint64(a), uint64(b))
	return int64(low), int64(high)-a>>63&b-b>>63&a == int64(low)>>63
}

func fromFloat(cents float64) (int64, error) {
	cents = math.RoundToEven(cents)
	return checked(int64(cents), cents >= math.MinInt64 && cents < -math.MinInt64)
}

func multiplyFloat[T float32 | float64](cents int64, x T) (int64, error) {
	return fromFloat(float64(cents) * float64(x))
}

func divideFloat[T float32 | float64](cents int64, x T) (int64, error) {
	if x == 0 {
		return 0, errDivisionByZero()
	}
	return fromFloat(float64(cents) / float64(x))
}

func fromNumeric(n decimal.Number) (int64, error) {
	if n.Class == decimal.NaN {
		return 0, pgerror.New(pgerror.FeatureNotSupported, "cannot convert NaN to bigint")
	} else if n.IsInfinite() {
		return 0, pgerror.New(pgerror.FeatureNotSupported, "cannot convert infinity to bigint")
	}
	unit := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(n.Scale)), nil)
	// Twice the amount, plus or minus one, rounds away from zero when halved.
	cents := new(big.Int).Mul(n.Coefficient, big.NewInt(2*centsPerUnit))
	cents.Quo(cents, unit).Add(cents, big.NewInt(int64(n.Sign()))).Quo(cents, big.NewInt(2))
	if !cents.IsInt64() {
		return 0, errBigintRange()
	}
	return cents.Int64(), nil
}

var (
	smallWords = strings.Fields(`zero one two three four five six seven eight nine ten eleven twelve thirteen
		fourteen fifteen sixteen seventeen eighteen nineteen`)
	tensWords  = strings.Fields("zero ten twenty thirty forty fifty sixty seventy eighty ninety")
	groupWords = []string{"", " thousand ", " million ", " billion ", " trillion ", " quadrillion "}
)

// words spells an amount in English.
func words(amount int64) (string, error) {
	sign, cents := "", uint64(amount)
	if amount < 0 {
		sign, cents = "minus ", -cents
	}
	dollars, text := cents/centsPerUnit, ""
	for group, rest := 0, dollars; rest > 0; group, rest = group+1, rest/1000 {
		if rest%1000 != 0 {
			text = belowThousand(rest%1000) + groupWords[group] + text
		}
	}
	if dollars == 0 {
		text = smallWords[0]
	}
	text = sign + text + counted(" dollar", dollars) + " and " + belowThousand(cents%centsPerUnit) + counted(" cent", cents%centsPerUnit)
	return strings.ToUpper(text[:1]) + text[1:], nil
}

func counted(noun string, n uint64) string {
	if n == 1 {
		return noun
	}
	return noun + "s"
}

func belowThousand(n uint64) string {
	switch {
	case n < 20:
		return smallWords[n]
	case n < 100 && n%10 == 0:
		return tensWords[n/10]
	case n < 100:
		return tensWords[n/10] + " " + smallWords[n%10]
	case n%100 == 0:
		return smallWords[n/100] + " hundred"
	case n%100 < 20:
		return smallWords[n/100] + " hundred and " + belowThousand(n%100)
	}
	return smallWords[n/100] + " hundred " + belowThousand(n%100)
}
