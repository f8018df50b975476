package exec

import (
	"pimento/engine/exec/hashtable"
	"pimento/planner/plan"
	"pimento/sql/vector"
)

func (r *run) union(n *plan.Union) *stream {
	all := &stream{columns: n.Output}
	for i, arm := range n.Arms {
		all.stages = append(all.stages, stage{nested: func() (*stream, error) {
			s, err := r.stream(arm)
			if err != nil {
				return nil, err
			}
			return s.pick(n.Sources[i]), nil
		}})
	}
	return all
}

// setOp counts the right side's rows by value, then lets the left side's rows use the counts up.
func (r *run) setOp(n *plan.SetOp) (*stream, error) {
	groups := hashtable.NewGroups(r.columns.Types(n.Output))
	var counts []int64
	held := r.memory.Reserve()
	hold := func() error { return held.Hold(groups.Size()+8*cap(counts), "the rows of an INTERSECT or EXCEPT") }
	groupsOf := func(batch *vector.Batch) []uint32 {
		numbers, added := groups.Add(batch)
		counts = append(counts, make([]int64, len(added))...)
		return numbers
	}
	right, err := r.stream(n.Right)
	if err != nil {
		return nil, err
	}
	err = r.ordered(right.pick(n.RightColumns), func(batch *vector.Batch) error {
		for _, group := range groupsOf(batch) {
			counts[group]++
		}
		return hold()
	})
	if err != nil {
		return nil, err
	}
	left, err := r.stream(n.Left)
	if err != nil {
		return nil, err
	}
	return serialStream(n.Output, func(emit push) error {
		var rows []uint32
		var kept vector.Batch
		return r.ordered(left.pick(n.LeftColumns), func(batch *vector.Batch) error {
			rows = rows[:0]
			for row, group := range groupsOf(batch) {
				if (counts[group] > 0) != n.Except {
					rows = append(rows, uint32(row))
				}
				switch {
				case n.All:
					counts[group]--
				case n.Except:
					counts[group] = 1
				default:
					counts[group] = 0
				}
			}
			if err := hold(); err != nil {
				return err
			}
			return pushRows(emit, batch, rows, &kept)
		})
	}).afterwards(held.Release), nil
}
