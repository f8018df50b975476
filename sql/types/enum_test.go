package types

import (
	"bytes"
	"math/rand/v2"
	"strconv"
	"testing"
)

func checkEnumOrder(t *testing.T, e Enum) {
	t.Helper()
	for i, label := range e {
		if label.Key[len(label.Key)-1] == 0 {
			t.Fatalf("key %x ends in a zero", label.Key)
		}
		if i > 0 && (bytes.Compare(e[i-1].Key, label.Key) >= 0 || e[i-1].Order >= label.Order) {
			t.Fatalf("label %d, %+v, does not follow %+v", i, label, e[i-1])
		}
	}
}

func TestEnumKeysKeepTheirOrder(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	places := map[string]func(n int) int{
		"first": func(int) int { return 0 }, "last": func(n int) int { return n }, "second": func(n int) int { return min(n, 1) },
		"next to last": func(n int) int { return max(n-1, 0) }, "any": func(n int) int { return rng.IntN(n + 1) },
	}
	for name, place := range places {
		for _, size := range []int{0, 3, 254, 255} {
			t.Run(name+"/"+strconv.Itoa(size), func(t *testing.T) {
				e := Numbered(make([]EnumLabel, size))
				for range 300 {
					e = e.Insert(place(len(e)), 0, "")
					checkEnumOrder(t, e)
				}
			})
		}
	}
}

// TestEnumKeysAsDocumented pins the example in docs/storage.md.
func TestEnumKeysAsDocumented(t *testing.T) {
	e := Numbered(make([]EnumLabel, 2)).Insert(2, 0, "glad").Insert(1, 0, "meh").Insert(0, 0, "grim")
	for i, want := range [][]byte{{0, 0x80}, {1}, {1, 0x80}, {2}, {3}} {
		if !bytes.Equal(e[i].Key, want) {
			t.Errorf("key %d is %x, want %x", i, e[i].Key, want)
		}
	}
}
