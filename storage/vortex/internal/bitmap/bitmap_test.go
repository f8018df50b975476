package bitmap

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestRangesMatchSingleBits(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	random := func() []uint64 { return []uint64{rng.Uint64(), rng.Uint64(), rng.Uint64(), rng.Uint64(), rng.Uint64()} }
	for range 2000 {
		a, b := random(), random()
		at, from, n := rng.IntN(5)*rng.IntN(33), rng.IntN(5)*rng.IntN(33), rng.IntN(190)
		copied, kept, cleared := slices.Clone(a), slices.Clone(a), slices.Clone(a)
		Copy(copied, at, b, from, n)
		Keep(kept, at, b, from, n)
		Clear(cleared, at, n)
		count, flags := 0, make([]byte, 64*len(a))
		for i := range flags {
			inside, old := i >= at && i < at+n, Get(a, i)
			source := inside && Get(b, i-at+from)
			if Get(copied, i) != (source || old && !inside) || Get(kept, i) != (old && (source || !inside)) ||
				Get(cleared, i) != (old && !inside) {
				t.Fatalf("bit %d is wrong for %d bits from %d to %d", i, n, from, at)
			}
			if old {
				flags[i] = 1
			}
			if old && inside {
				count++
			}
		}
		if Count(a, at, n) != count || Any(a, at, n) != (count > 0) {
			t.Fatalf("%d bits from %d: Count or Any disagrees with %d", n, at, count)
		}
		if FromBytes(b, flags[:n]); Count(b, 0, len(flags)) != Count(a, 0, n) || n > 0 && Get(b, n-1) != Get(a, n-1) {
			t.Fatalf("FromBytes of %d flags is wrong", n)
		}
	}
}
