package decimal

import "math/bits"

// The most digits that always fit a signed integer of each width.
const (
	MaxDigits64  = 18
	maxDigits128 = 38
)

// uint128 is the magnitude of an Int128.
type uint128 struct{ lo, hi uint64 }

var powers128 = func() (powers [maxDigits128 + 1]uint128) {
	powers[0].lo = 1
	for i := 1; i < len(powers); i++ {
		powers[i], _ = powers[i-1].mul(uint128{lo: 10})
	}
	return powers
}()

// Pow10 returns 10^n, for n up to MaxDigits64.
func Pow10(n int) int64 { return int64(powers128[n].lo) }

func (u uint128) signed(negative bool) (Int128, bool) {
	x := Int128{u.lo, int64(u.hi)}
	if negative {
		return x.Negate(), x.Hi >= 0
	}
	return x, x.Hi >= 0
}

func (u uint128) less(v uint128) bool { return u.hi < v.hi || u.hi == v.hi && u.lo < v.lo }

func (u uint128) plus(v uint64) uint128 {
	lo, carry := bits.Add64(u.lo, v, 0)
	return uint128{lo, u.hi + carry}
}

func (u uint128) minus(v uint128) uint128 {
	lo, borrow := bits.Sub64(u.lo, v.lo, 0)
	return uint128{lo, u.hi - v.hi - borrow}
}

func (u uint128) mul(v uint128) (uint128, bool) {
	if v.hi != 0 {
		u, v = v, u
	}
	hi, lo := bits.Mul64(u.lo, v.lo)
	overflow, cross := bits.Mul64(u.hi, v.lo)
	hi, carry := bits.Add64(hi, cross, 0)
	return uint128{lo, hi}, v.hi|overflow|carry == 0
}

func (u uint128) divMod(v uint128) (quotient, remainder uint128) {
	if v.hi == 0 {
		if u.hi >= v.lo {
			quotient.hi, u.hi = u.hi/v.lo, u.hi%v.lo
		}
		quotient.lo, remainder.lo = bits.Div64(u.hi, u.lo, v.lo)
		return quotient, remainder
	}
	// Dividing by v's top 64 bits gives the quotient or one more.
	shift := uint(bits.LeadingZeros64(v.hi))
	estimate, _ := bits.Div64(u.hi>>1, u.hi<<63|u.lo>>1, v.hi<<shift|v.lo>>(64-shift))
	quotient.lo = max(estimate>>(63-shift), 1) - 1
	product, _ := v.mul(quotient)
	if remainder = u.minus(product); !remainder.less(v) {
		return quotient.plus(1), remainder.minus(v)
	}
	return quotient, remainder
}

// quotient returns u / v, rounded, with the given sign.
func (u uint128) quotient(v uint128, negative bool, rounding Rounding) (Int128, bool) {
	q, r := u.divMod(v)
	if rounding.increments(negative, r != uint128{}, !r.less(v.minus(r))) {
		q = q.plus(1)
	}
	return q.signed(negative)
}

func (u uint128) digits() int {
	length := bits.Len64(u.lo)
	if u.hi != 0 {
		length = 64 + bits.Len64(u.hi)
	}
	estimate := length * 1233 >> 12 // 1233/4096 is just under log10(2)
	if u.less(powers128[estimate]) {
		return estimate
	}
	return estimate + 1
}

func (u uint128) leadingGroup(scale int) group {
	if u == (uint128{}) {
		return group{}
	}
	weight := groupWeight(u.digits() - 1 - scale)
	below := scale + groupDigits*weight
	if below <= 0 {
		return group{weight, int64(u.lo) * Pow10(-below)}
	}
	value, _ := u.divMod(powers128[below])
	return group{weight, int64(value.lo)}
}
