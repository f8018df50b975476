package selection

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestWhereAgreesWithItsTwin(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for n := range 300 {
		flags, rows, share, wanted := make([]uint8, n), make([]uint32, n), r.IntN(11), uint8(n%2)
		var want []uint32
		for i := range n {
			if rows[i] = r.Uint32(); r.IntN(10) < share {
				flags[i] = 1
			}
			if flags[i] == wanted {
				want = append(want, rows[i])
			}
		}
		portable := make([]uint32, n)
		portable = portable[:where(flags, wanted, rows, portable)]
		if inPlace := Where(flags, wanted, rows, rows); !slices.Equal(inPlace, want) || !slices.Equal(portable, want) {
			t.Fatalf("%v == %d: got %v and %v", flags, wanted, inPlace, portable)
		}
	}
}

func TestOnesAgreesWithItsTwin(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for n := range 70 {
		words := make([]uint64, n)
		for i := range words {
			words[i] = []uint64{0, ^uint64(0), r.Uint64(), 1 << r.IntN(64)}[r.IntN(4)]
		}
		got, want := make([]uint32, 64*n), make([]uint32, 64*n)
		if !slices.Equal(got[:Ones(words, got)], want[:ones(words, want)]) {
			t.Fatalf("%x: got %v", words, got)
		}
	}
}

func testBetween[T Integer](t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	value := func() T { return []T{Greatest[T](), ^Greatest[T](), T(r.IntN(7) - 3), T(r.Uint64())}[r.IntN(4)] }
	for n := range 300 {
		a, b, negate := value(), value(), n%2 == 0
		low, high := min(a, b), max(a, b)
		values, want := make([]T, n), make([]bool, n)
		for i := range values {
			values[i] = value()
			want[i] = (low <= values[i] && values[i] <= high) != negate
		}
		got, portable := make([]bool, n), make([]bool, n)
		Between(values, low, high, negate, got)
		if between(values, low, high, negate, portable); !slices.Equal(got, want) || !slices.Equal(portable, want) {
			t.Fatalf("%v from %d to %d: got %v and %v", values, low, high, got, portable)
		}
	}
}

func TestBetweenAgreesWithItsTwin(t *testing.T) {
	t.Run("int8", testBetween[int8])
	t.Run("int16", testBetween[int16])
	t.Run("int32", testBetween[int32])
	t.Run("int64", testBetween[int64])
}
