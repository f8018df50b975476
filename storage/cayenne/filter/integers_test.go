package filter

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"pimento/sql/vector"
)

func TestKeepIntegersAgreesWithComparing(t *testing.T) {
	checkKeepIntegers[int16](t, vector.Int16)
	checkKeepIntegers[int32](t, vector.Int32)
	checkKeepIntegers[int64](t, vector.Int64)
}

func checkKeepIntegers[T int16 | int32 | int64](t *testing.T, kind vector.Kind) {
	random := rand.New(rand.NewPCG(1, uint64(kind)))
	edges := []int64{math.MinInt64, math.MinInt32, math.MinInt16, 0, math.MaxInt16, math.MaxInt32, math.MaxInt64}
	nearEdge := func() int64 { return edges[random.IntN(len(edges))] + random.Int64N(5) - 2 }
	for range 2000 {
		a, b := nearEdge(), nearEdge()
		interval := Interval{Low: min(a, b), High: max(a, b)}
		n := []int{1, minWideRows - 1, minWideRows, 1 + random.IntN(vector.BatchRows), vector.BatchRows}[random.IntN(5)]
		var v vector.Vector
		var rows, want []uint32
		values := vector.Alloc[T](&v, kind, n)
		for i := range values {
			values[i], rows = T(nearEdge()), append(rows, uint32(3*i))
			if x := int64(values[i]); interval.Low <= x && x <= interval.High {
				want = append(want, rows[i])
			}
		}
		if got := keepIntegers[T](&integerForm{intervals: []Interval{interval}}, &v, rows); !slices.Equal(got, want) {
			t.Fatalf("%v of %d values of %v: kept %v, want %v", interval, n, kind, got, want)
		}
	}
}
