package rowsort

import (
	"bytes"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"pimento/sql/types"
	"pimento/sql/vector"
)

func TestOrderMatchesAStableComparisonSort(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for _, rows := range []int{0, 1, 40, 1000, parallelRows + 1000, 4 * parallelRows} {
		batch := vector.NewBatch([]vector.Kind{vector.Bytes, vector.Int64, vector.Int16, vector.Float64, vector.Int64})
		for batch.Rows = 0; batch.Rows < rows; batch.Rows++ {
			batch.Columns[0].PushString(strings.Repeat("x", random.IntN(30)) + string(rune('a'+random.IntN(3))))
			vector.Push(batch.Columns[2], int16(random.IntN(3)*32767-32767))
			vector.Push(batch.Columns[3], []float64{math.NaN(), math.Inf(-1), math.Copysign(0, -1), 0, 1.5}[random.IntN(5)])
			vector.Push(batch.Columns[4], int64(random.Uint64())>>random.IntN(64))
			if random.IntN(10) == 0 {
				batch.Columns[1].PushNull()
			} else {
				vector.Push(batch.Columns[1], random.Int64N(600)-300)
			}
		}
		for _, keys := range [][]Key{
			{{Column: 0, Type: types.Text}, {Column: 1, Type: types.Int8, Descending: true}},
			{{Column: 1, Type: types.Int8, NullsFirst: true}},
			{{Column: 2, Type: types.Int2, Descending: true}, {Column: 1, Type: types.Int8, Descending: true}},
			{{Column: 1, Type: types.Int8, Descending: true, NullsFirst: true}, {Column: 2, Type: types.Int2}},
			{{Column: 3, Type: types.Float8, Descending: true}},
			{{Column: 2, Type: types.Int2}, {Column: 3, Type: types.Float8}},
			{{Column: 0, Type: types.Text, Descending: true}},
			{{Column: 4, Type: types.Int8}},
			{{Column: 3, Type: types.Float8}, {Column: 1, Type: types.Int8}, {Column: 4, Type: types.Int8, Descending: true}},
			{{Column: 2, Type: types.Int2}, {Column: 4, Type: types.Int8}, {Column: 0, Type: types.Text}},
		} {
			encoded := make([][]byte, rows)
			for row := range encoded {
				encoded[row] = AppendKey(nil, keys, batch, row)
			}
			want := slices.Clone(vector.Identity(rows))
			slices.SortStableFunc(want, func(a, b uint32) int { return bytes.Compare(encoded[a], encoded[b]) })
			got := Order(keys, batch, func(n int, work func(int)) {
				for i := range n {
					work(n - 1 - i)
				}
			})
			if !slices.Equal(got, want) {
				t.Fatalf("%d rows by %v: wrong order", rows, keys)
			}
		}
	}
}
