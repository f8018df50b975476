package aggfn

import (
	"pimento/sql/function"
	"pimento/sql/types"
	"pimento/sql/vector"
)

func init() {
	start := func(*function.Call) function.Aggregate { return &counts{} }
	declare("count", types.Int8, start)
	declare("count", types.Int8, start, types.Any)
	declare("regr_count", types.Int8, start, types.Float8, types.Float8)
}

// With few groups, neighbouring rows often update the same state, and each
// update waits for the last one's store. Such batches are dealt out to lanes
// of partial states on the stack, which are added up afterwards.
const (
	lanes     = 4
	fewGroups = 64
)

func worthLanes(groups, rows int) bool { return groups <= fewGroups && rows >= fewGroups*lanes }

type counts struct{ column[int64] }

func (a *counts) Update(groups []uint32, _ []*vector.Vector, rows int) error {
	states := a.states
	if groups == nil {
		states[0] += int64(rows)
		return nil
	}
	if groups = groups[:rows]; worthLanes(len(states), rows) {
		var partial [lanes][fewGroups]int64
		for ; len(groups) >= lanes; groups = groups[lanes:] {
			partial[0][groups[0]%fewGroups]++
			partial[1][groups[1]%fewGroups]++
			partial[2][groups[2]%fewGroups]++
			partial[3][groups[3]%fewGroups]++
		}
		for group := range states {
			states[group] += partial[0][group] + partial[1][group] + partial[2][group] + partial[3][group]
		}
	}
	for _, group := range groups {
		states[group]++
	}
	return nil
}

func (a *counts) Merge(other function.Aggregate, from, to []uint32) error {
	source := other.(*counts).states
	for i, group := range from {
		a.states[to[i]] += source[group]
	}
	return nil
}

func (a *counts) Finish(from, to int, out *vector.Vector) error {
	copy(vector.Alloc[int64](out, vector.Int64, to-from), a.states[from:to])
	return nil
}
