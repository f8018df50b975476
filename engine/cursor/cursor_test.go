package cursor

import (
	"context"
	"math/rand/v2"
	"slices"
	"testing"

	"pimento/sql/vector"
)

// model is a scrollable cursor over the numbers 1 to rows, which moves one row at a time.
type model struct{ rows, position int64 }

func (m *model) fetch(direction Direction, count int64) (got []int64) {
	land := func(at int64) bool {
		m.position = min(max(at, 0), m.rows+1)
		if at >= 1 && at <= m.rows {
			got = append(got, at)
		}
		return at >= 1 && at <= m.rows
	}
	if direction == Backward {
		count = -count
	}
	switch {
	case direction == Absolute && count < 0:
		land(m.rows + 1 + count)
	case direction == Absolute:
		land(count)
	case direction == Relative || count == 0:
		land(m.position + count)
	default:
		for step := max(min(count, 1), -1); count != 0 && land(m.position+step); count -= step {
		}
	}
	return got
}

func TestFetchesAgreeWithAModel(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		m, c := &model{rows: random.Int64N(30)}, New(true, t.TempDir())
		c.Stream(func(_ context.Context, emit Emit) (err error) {
			batch := vector.NewBatch([]vector.Kind{vector.Int64})
			for next := int64(1); next <= m.rows && err == nil; {
				batch.Reset()
				for size := random.IntN(6); batch.Rows < size && next <= m.rows; batch.Rows, next = batch.Rows+1, next+1 {
					vector.Push(batch.Columns[0], next)
				}
				err = emit(batch)
			}
			return err
		})
		for range 30 {
			direction, count := Direction(random.IntN(4)), random.Int64N(25)-12
			var got []int64
			n, err := c.Fetch(t.Context(), direction, count, func(batch *vector.Batch) error {
				for row := range batch.Rows {
					got = append(got, batch.Columns[0].Get(row).Int())
				}
				return nil
			})
			if want := m.fetch(direction, count); err != nil || !slices.Equal(got, want) || n != int64(len(want)) {
				t.Fatalf("direction %d, count %d of %d rows: got %v (%d, %v), want %v", direction, count, m.rows, got, n, err, want)
			}
			if random.IntN(30) == 0 && c.Detach(t.Context()) != nil {
				t.Fatal("could not detach")
			}
		}
		c.Close()
	}
}

func TestKeptRowsSpill(t *testing.T) {
	c := New(true, t.TempDir())
	defer c.Close()
	batch := vector.NewBatch([]vector.Kind{vector.Int64})
	batch.Rows = vector.BatchRows
	for i := range 400 {
		vector.Alloc[int64](batch.Columns[0], vector.Int64, batch.Rows)[0] = int64(i)
		if err := c.Append(batch); err != nil {
			t.Fatal(err)
		}
	}
	if _, err := c.Fetch(t.Context(), Absolute, 399*vector.BatchRows+1, nil); err != nil {
		t.Fatal(err)
	}
	if _, values, err := c.Current([]int{0}); err != nil || values[0].Int() != 399 || c.space.Written.Load() < 2*keptBudget {
		t.Errorf("got %v, %v with %d bytes in files", values, err, c.space.Written.Load())
	}
}
