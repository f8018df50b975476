package nearby

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func testGather[T uint32 | uint64](t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for size := range 500 {
		src, base, share := make([]T, size), r.IntN(200)-100, 40+r.IntN(70)
		var indexes []uint32
		for i := range src {
			if src[i] = T(r.Uint64()); i >= base && r.IntN(100) < share {
				indexes = append(indexes, uint32(i-base))
			}
		}
		if n := len(indexes); n > 0 && size%3 == 0 {
			indexes[r.IntN(n)] = indexes[r.IntN(n)]
		}
		got, want := make([]T, len(indexes)), make([]T, len(indexes))
		Gather(got, src, base, indexes)
		if gather(want, src, base, indexes); !slices.Equal(got, want) {
			t.Fatalf("%v from %d of %v: got %v", indexes, base, src, got)
		}
	}
}

func TestGatherAgreesWithItsTwin(t *testing.T) {
	t.Run("narrow", testGather[uint32])
	t.Run("wide", testGather[uint64])
}
