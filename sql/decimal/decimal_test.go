package decimal

import (
	"bytes"
	"math/big"
	"math/rand/v2"
	"testing"
)

// randomNarrow favours every length of coefficient alike, and the ends of each.
func randomNarrow(r *rand.Rand) (Int128, int) {
	x := new(big.Int).Rsh(Int128{r.Uint64(), int64(r.Uint64())}.Big(), r.UintN(129))
	switch r.IntN(6) {
	case 0:
		x.Add(power(r.IntN(39)), big.NewInt(r.Int64N(3)-1))
	case 1:
		x.Mul(power(r.IntN(37)), big.NewInt(10*r.Int64N(4)-15))
	}
	narrow, _, _ := NarrowWide(Number{Coefficient: x}.AppendWide(nil))
	return narrow, r.IntN(24)
}

func TestNarrowArithmeticAgreesWithWide(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 20000 {
		x, xScale := randomNarrow(r)
		y, yScale := randomNarrow(r)
		n, m := x.Number(xScale), y.Number(yScale)
		check := func(op string, got Int128, scale int, ok bool, want Number) {
			t.Helper()
			if text := string(got.AppendText(nil, scale)); ok && text != want.String() {
				t.Fatalf("%v %s %v = %s, want %v", n, op, m, text, want)
			}
		}
		exact := func(op string, f func(x, y Int128) (Int128, bool), want Number) {
			t.Helper()
			got, ok := f(x, y)
			if check(op, got, 0, ok, want); !ok && want.Coefficient.BitLen() < 128 {
				t.Fatalf("%v %s %v is said not to fit", n, op, m)
			}
		}
		exact("+", Int128.Add, x.Number(0).Add(y.Number(0)))
		exact("-", Int128.Sub, x.Number(0).Sub(y.Number(0)))
		exact("*", Int128.Mul, x.Number(0).Mul(y.Number(0)))
		if !y.IsZero() {
			want, _ := n.Div(m)
			got, scale, ok := x.Div(xScale, y, yScale)
			check("/", got, scale, ok, want)
			want, _ = x.Number(0).Mod(y.Number(0))
			check("%", x.Mod(y), 0, true, want)
		}
		to, rounding := r.IntN(40)-15, Rounding(r.IntN(4))
		rounded, ok := x.Round(xScale, to, rounding)
		check("round", rounded, max(to, 0), ok, n.Round(to, rounding))
		if got, want := x.CompareScaled(xScale, y, yScale), n.Compare(m); got != want {
			t.Fatalf("%v compares with %v as %d, want %d", n, m, got, want)
		}
		if !x.IsZero() && (x.Digits() != len(n.digits()) || n.Exponent() != len(n.digits())-1-xScale) {
			t.Fatalf("%v has %d digits and exponent %d", n, x.Digits(), n.Exponent())
		}
	}
}

func TestQuotientIsWithinHalfAUnit(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	rat := func(n Number) *big.Rat { return new(big.Rat).SetFrac(n.Coefficient, power(n.Scale)) }
	for range 3000 {
		x, xScale := randomNarrow(r)
		y, yScale := randomNarrow(r)
		n, m := x.Number(xScale), y.Number(yScale)
		q, err := n.Div(m)
		if (err != nil) != y.IsZero() {
			t.Fatalf("%v / %v: error %v", n, m, err)
		}
		if err == nil {
			gap := new(big.Rat).Sub(rat(q), new(big.Rat).Quo(rat(n), rat(m)))
			if gap.Abs(gap).Cmp(rat(New(5, q.Scale+1))) > 0 {
				t.Fatalf("%v / %v = %v", n, m, q)
			}
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{"0", "-1.50", ".5", "5.", "1e-20", "1_000.0_1e1_0", "0x_fF", " NaN ", "-inf", "1e", "-", "12345678901234567890.123456789012345678"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		n, err := Parse(text)
		if x, scale, ok := ParsePlain([]byte(text)); ok {
			if err != nil || string(x.AppendText(nil, scale)) != n.String() || !bytes.Equal(x.AppendBinary(nil, scale), n.AppendBinary(nil)) {
				t.Fatalf("%q is %v or else %v, %v", text, x.Number(scale), n, err)
			}
		}
		if err != nil {
			return
		}
		if back, err := FromBinary(n.AppendBinary(nil)); err != nil || back.String() != n.String() {
			t.Fatalf("%v comes back from its binary form as %v, %v", n, back, err)
		}
	})
}

func FuzzFromBinary(f *testing.F) {
	f.Add(New(-123456789, 5).AppendBinary(nil))
	f.Add([]byte{0, 2, 0, 0, 0, 0, 0, 1, 0, 1, 0x27, 0x0F})
	f.Fuzz(func(t *testing.T, data []byte) {
		if len(data) < BinaryHeader || len(data) != BinarySize(data) {
			return
		}
		n, err := FromBinary(data)
		if x, scale, ok := NarrowBinary(data); ok && (err != nil || x.Number(scale).String() != n.String()) {
			t.Fatalf("%x is %v or else %v, %v", data, x.Number(scale), n, err)
		}
	})
}
