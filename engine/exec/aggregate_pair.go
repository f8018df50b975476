package exec

import (
	"slices"
	"sync"

	"pimento/engine/exec/hashtable"
	"pimento/sql/vector"
)

// mergePair merges two large groupings without moving any key. Workers look the smaller one's up in the larger.
// That takes the states of those that it has, and the smaller keeps the rest.
func (r *run) mergePair(larger, smaller *grouping) ([]*grouping, error) {
	keys := smaller.groups.Keys
	larger.groups.Admit(keys)
	ranges := (keys.Rows + vector.BatchRows - 1) / vector.BatchRows
	from, to := make([][]uint32, ranges), make([][]uint32, ranges)
	finders := sync.Pool{New: func() any { return larger.groups.Finder() }}
	smaller.merged = make(vector.Bitmap, vector.Words(keys.Rows))
	if err := r.each(ranges, func(i int) error {
		finder, first := finders.Get().(*hashtable.Groups), i*vector.BatchRows
		defer finders.Put(finder)
		var part vector.Batch
		part.Slice(keys, first, min(first+vector.BatchRows, keys.Rows))
		for row, group := range finder.Find(&part) {
			if group != vector.NoRow {
				from[i], to[i] = append(from[i], uint32(first+row)), append(to[i], group)
				smaller.merged.Set(first + row)
			}
		}
		return nil
	}); err != nil {
		return nil, err
	}
	if err := r.each(len(larger.states), func(call int) (err error) {
		for i := 0; i < ranges && err == nil; i++ {
			err = larger.states[call].Merge(smaller.states[call], from[i], to[i])
		}
		return err
	}); err != nil {
		return nil, err
	}
	// The results of merged groups would be computed for nothing.
	if merged := smaller.merged.Count(keys.Rows); len(larger.states) > 0 && 4*merged > 3*keys.Rows {
		return []*grouping{larger}, larger.absorb(smaller, smaller.unmerged(0, keys.Rows, nil))
	}
	return []*grouping{larger, smaller}, nil
}

// unmerged lists the groups of a range that no other grouping has taken, counting from its start.
func (g *grouping) unmerged(from, to int, rows []uint32) []uint32 {
	rows = slices.Grow(rows[:0], to-from)
	for group := from; group < to; group++ {
		if !g.merged.Has(group) {
			rows = append(rows, uint32(group-from))
		}
	}
	return rows
}
