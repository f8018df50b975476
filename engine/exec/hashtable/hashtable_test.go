package hashtable

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"pimento/sql/types"
	"pimento/sql/vector"
)

func concurrently(n int, work func(int)) {
	var done sync.WaitGroup
	for i := range n {
		done.Go(func() { work(i) })
	}
	done.Wait()
}

func TestJoinTableFindsEveryRowOfACodeInOrder(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, rows := range []int{0, 1, 100, parallelBuildRows + 5} {
		for _, stride := range []int64{1, 1 << 40, math.MaxInt64 / 7} {
			draw := func() int64 { return (random.Int64N(int64(rows)+1) - 3) * stride }
			codes, want := make([]int64, rows), map[int64][]uint32{}
			for row := range codes {
				codes[row] = draw()
				want[codes[row]] = append(want[codes[row]], uint32(row))
			}
			table := NewJoinTable(codes, vector.Identity(rows), 4, concurrently)
			if table.Unique != (len(want) == rows) {
				t.Fatalf("%d rows with %d codes: Unique is %v", rows, len(want), table.Unique)
			}
			probes := []int64{math.MinInt64, math.MaxInt64}
			for range 1000 {
				probes = append(probes, draw())
			}
			got := make([][]uint32, len(probes))
			positions, firsts := table.Find(probes, make([]uint32, len(probes)), make([]uint32, len(probes)))
			for i, position := range positions {
				for row := firsts[i]; row != vector.NoRow; row = table.Next(row) {
					got[position] = append(got[position], row)
				}
			}
			for i, code := range probes {
				if !slices.Equal(got[i], want[code]) {
					t.Fatalf("%d rows, stride %d: code %d has rows %v, want %v", rows, stride, code, got[i], want[code])
				}
			}
		}
	}
}

func TestGroupsNumberKeysByFirstAppearance(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	keyTypes := []*types.Type{types.Int8, types.Text, types.Int2}
	groups, want := NewGroups(keyTypes), map[string]uint32{}
	for round := range 30 {
		keys := vector.NewBatch(types.Kinds(keyTypes))
		for keys.Rows = 0; keys.Rows < 3000; keys.Rows++ {
			values := []vector.Value{vector.ValueOf(vector.Int64, random.Int64N(300)-150),
				vector.StringValue(strings.Repeat("ab", random.IntN(12))), vector.ValueOf(vector.Int16, int16(random.IntN(20)-10))}
			// NULLs start late, and in one column after another, so that the table repacks.
			if column := random.IntN(40); column < min(round/8, len(values)) {
				values[column] = vector.Value{}
			}
			for i, value := range values {
				keys.Columns[i].PushValue(value)
			}
		}
		found := slices.Clone(groups.Find(keys))
		known := uint32(groups.Len())
		numbers, _ := groups.Add(keys)
		for row, number := range numbers {
			key := fmt.Sprint(keys.Columns[0].Get(row), keys.Columns[1].Get(row), keys.Columns[2].Get(row))
			if _, seen := want[key]; !seen {
				want[key] = uint32(len(want))
			}
			if number != want[key] || (found[row] == number) != (number < known) {
				t.Fatalf("key %s is group %d and was found as %d, want %d", key, number, found[row], want[key])
			}
		}
	}
}

func TestEqualNumericsShareAGroupInAnyForm(t *testing.T) {
	groups := NewGroups([]*types.Type{types.Numeric})
	for _, step := range []struct {
		values string
		want   []uint32
	}{{"1.50 2.00", []uint32{0, 1}}, {"2.00 0.15", []uint32{1, 2}}, {"1.5 15.0", []uint32{0, 3}}, {"NaN 2 0.150", []uint32{4, 1, 2}}} {
		keys := vector.NewBatch([]vector.Kind{vector.Decimal64})
		for text := range strings.FieldsSeq(step.values) {
			if err := types.Numeric.ParseText(types.DefaultEnv(), []byte(text), types.NoMod, keys.Columns[0]); err != nil {
				t.Fatal(err)
			}
			keys.Rows++
		}
		if got, _ := groups.Add(keys); !slices.Equal(got, step.want) {
			t.Fatalf("%s are groups %v, want %v", step.values, got, step.want)
		}
	}
}
