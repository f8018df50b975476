package index

import (
	"math/rand/v2"
	"slices"
	"testing"

	"pimento/sql/types"
	"pimento/sql/vector"
	"pimento/storage/cayenne/rowset"
)

const setKeys = 200

func setOf(keys ...int64) Set {
	batch := vector.NewBatch([]vector.Kind{vector.Int64})
	for _, key := range keys {
		vector.Push(batch.Columns[0], key)
	}
	batch.Columns[0].PushNull()
	batch.Rows = len(keys) + 1
	return SetOf([]*types.Type{types.Int8}, batch, 0)
}

// randomSet returns a set of one of the forms, and its keys. A whole one suits Without.
func randomSet(random *rand.Rand, whole bool) (Set, []int64) {
	keys := make([]int64, 1+random.IntN(30))
	for i := range keys {
		keys[i] = random.Int64N(setKeys)
	}
	slices.Sort(keys)
	keys = slices.Compact(keys)
	if whole || random.IntN(2) == 0 {
		return setOf(keys...), keys
	}
	run := setOf(keys...).runs[0]
	var chosen []int64
	var only rowset.Builder
	for i, key := range keys {
		if run.positions[i] = uint32(i); random.IntN(2) == 0 {
			only.Add(uint32(i))
			chosen = append(chosen, key)
		}
	}
	return SetAt([]Cursor{run.Cursor()}, []rowset.Set{only.Set()}), chosen
}

func TestSetsAgreeWithLists(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for round := range 2000 {
		var set Set
		var keys []int64
		for range random.IntN(4) {
			part, added := randomSet(random, false)
			if random.IntN(3) == 0 {
				other, removed := randomSet(random, true)
				part, added = part.Without(other), slices.DeleteFunc(added, func(key int64) bool { return slices.Contains(removed, key) })
			}
			set, keys = set.Union(part), append(keys, added...)
		}
		other, otherKeys := randomSet(random, false)
		want := slices.ContainsFunc(keys, func(key int64) bool { return slices.Contains(otherKeys, key) })
		for _, pair := range [][2]Set{{set, other}, {other, set}} {
			if _, got, err := pair[0].Common(pair[1]); got != want || err != nil {
				t.Fatalf("round %d: %v and %v: got %t, %v", round, keys, otherKeys, got, err)
			}
		}
	}
}
