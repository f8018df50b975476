package aggregate

import (
	"errors"
	"math/rand/v2"
	"slices"
	"testing"

	"pimento/sql/expr"
	"pimento/sql/types"
	"pimento/sql/vector"
)

var value = expr.Column(1, types.Int8)

func build(t *testing.T, d *Definition, values []int64) *State {
	b := NewBuilder(d, 1<<30)
	for part := range slices.Chunk(values, vector.BatchRows) {
		column := &vector.Vector{}
		vector.Borrow(column, vector.Int64, part)
		if err := b.Add(&vector.Batch{Columns: []*vector.Vector{column}, Rows: len(part)}); err != nil {
			t.Fatal(err)
		}
	}
	return b.State()
}

// The candidates of a min and a max are right or known to be lost, however they are worn down.
func TestExtremesAgainstModel(t *testing.T) {
	d := &Definition{Measures: []Measure{{Min, value}, {Max, value}}}
	request := Request{Parts: []Part{{Min, 0, types.Int8}, {Max, 1, types.Int8}}}
	random, state, rebuilds := rand.New(rand.NewPCG(1, 2)), &State{}, 0
	var rows []int64
	for step := range 1500 {
		size := func() int { return []int{0, 1, 40, 700}[random.IntN(4)] }
		if slices.Sort(rows); random.IntN(3) == 0 {
			random.Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
		}
		removed, added := rows[:min(size(), len(rows))], make([]int64, size()+1)
		for i := range added {
			added[i] = random.Int64N(2000) - 1000
		}
		next, err := state.After(Change{build(t, d, removed), build(t, d, added)})
		if err != nil {
			t.Fatal(err)
		}
		state, rows = next, slices.Concat(rows[len(removed):], added)
		got, err := Read(d, []*State{state}, request)
		if errors.Is(err, Exhausted) && state.IsWorn() {
			state, rebuilds = build(t, d, rows), rebuilds+1
		} else if err != nil || got.Columns[0].Get(0).Int() != slices.Min(rows) || got.Columns[1].Get(0).Int() != slices.Max(rows) {
			t.Fatalf("step %d: got %v, %v; want %d and %d", step, got, err, slices.Min(rows), slices.Max(rows))
		}
		if state.Bytes() > 64<<10 {
			t.Fatalf("step %d: one group takes %d bytes", step, state.Bytes())
		}
	}
	if rebuilds == 0 || rebuilds > 300 {
		t.Errorf("the candidates ran out %d times", rebuilds)
	}
}

func TestChangesCostWhatTheyTouch(t *testing.T) {
	d, values := &Definition{Keys: []*expr.Expr{value}, Measures: []Measure{{Sum, value}}}, make([]int64, 50000)
	for i := range values {
		values[i] = int64(i)
	}
	state, change := build(t, d, values), Change{build(t, d, values[7:8]), build(t, d, []int64{-1})}
	if allocations := testing.AllocsPerRun(10, func() { _, _ = state.After(change) }); allocations > 50 {
		t.Errorf("a change of two groups makes %v allocations", allocations)
	}
	if state.groups.Len() != len(values) {
		t.Error("the earlier state has changed")
	}
	kept := (&Kept{Definition: d, State: state}).After(change, state.Bytes()/2)
	if kept.State != nil || !kept.NeedsBuilding(len(values)) {
		t.Error("a state is kept beyond its memory")
	}
}
