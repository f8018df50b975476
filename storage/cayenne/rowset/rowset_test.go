package rowset

import (
	"encoding/hex"
	"math/rand/v2"
	"slices"
	"testing"
)

func of(positions ...uint32) Set {
	var b Builder
	for _, position := range positions {
		b.Add(position)
	}
	return b.Set()
}

func TestBytes(t *testing.T) {
	if got, want := hex.EncodeToString(of(4097, 1, 300).Encode()), "0002"+"01002c01"+"0101"+"0100"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	var b Builder
	if b.Decode(of(10).Encode(), 10) == nil {
		t.Error("a position past the segment's end decodes")
	}
}

func TestUnionLeavesItsOperandsAlone(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	sets, lists := []Set{{}}, [][]uint32{nil}
	for range 30 {
		added, span := make([]uint32, random.IntN(600)), []uint32{PageRows, 1 << 20}[random.IntN(2)]
		for i := range added {
			added[i] = random.Uint32N(span)
		}
		from := random.IntN(len(sets))
		sets = append(sets, sets[from].Union(of(added...)))
		lists = append(lists, slices.Compact(slices.Sorted(slices.Values(append(added, lists[from]...)))))
		if got, want := len(slices.Collect(sets[len(sets)-1].Without(sets[from]))), len(lists[len(lists)-1])-len(lists[from]); got != want {
			t.Fatalf("the difference has %d positions, want %d", got, want)
		}
	}
	for i, set := range sets {
		var decoded Builder
		if err := decoded.Decode(set.Encode(), Limit); err != nil {
			t.Fatal(err)
		}
		if set.Len() != len(lists[i]) || !slices.Equal(slices.Collect(decoded.Set().All()), lists[i]) {
			t.Fatalf("set %d differs from its list", i)
		}
	}
}

func FuzzDecode(f *testing.F) {
	f.Add(of(1, 300, 4097).Encode())
	f.Fuzz(func(t *testing.T, data []byte) {
		const limit = 100000
		var b Builder
		_ = b.Decode(data, limit)
		for position := range b.Set().All() {
			if position >= limit {
				t.Fatalf("position %d is past the limit", position)
			}
		}
	})
}
