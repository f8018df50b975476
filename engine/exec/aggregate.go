package exec

import (
	"math/bits"
	"slices"

	"pimento/engine/exec/hashtable"
	"pimento/planner/plan"
	"pimento/sql/vector"
)

// parallelMergeGroups is the number of groups from which workers share the merging.
const parallelMergeGroups = 1 << 13

// aggregate lets each worker group its own rows, then merges their groups.
func (r *run) aggregate(n *plan.Aggregate) (*stream, error) {
	s, err := r.streamFor(n.Input, n.Reads())
	if err != nil {
		return nil, err
	}
	parts := make([]*grouping, r.workers)
	if slices.ContainsFunc(n.Calls, needsAllRows) {
		parts[0] = r.newGrouping(n)
		feeder := parts[0].newFeeder(s.columns)
		if err = r.ordered(s, feeder.push); err == nil {
			err = feeder.finish()
		}
	} else {
		err = r.parallel(s, func(worker int) push {
			parts[worker] = r.newGrouping(n)
			return parts[worker].newFeeder(s.columns).push
		})
	}
	if err != nil {
		return nil, err
	}
	if parts, err = r.mergeGroupings(n, slices.DeleteFunc(parts, func(g *grouping) bool { return g == nil })); err != nil {
		return nil, err
	}
	return newStream(n.Columns(), func() (source, error) { return groupSource(parts), nil }), nil
}

// needsAllRows reports whether one worker must see all of a call's rows.
func needsAllRows(call plan.AggregateCall) bool {
	return call.Distinct || len(call.Order) > 0 || call.Func.OrderSensitive
}

// mergeGroupings returns groupings that have no key in common.
func (r *run) mergeGroupings(n *plan.Aggregate, parts []*grouping) ([]*grouping, error) {
	if len(parts) == 0 {
		return []*grouping{r.newGrouping(n)}, nil
	}
	slices.SortStableFunc(parts, func(a, b *grouping) int { return b.len() - a.len() })
	// Merging into the largest part in place spares it the copy that partitioning costs.
	if others := len(parts) - 1; others <= 1 || others*parts[1].len() < parallelMergeGroups {
		for _, part := range parts[1:] {
			if err := parts[0].absorb(part, vector.Identity(part.len())); err != nil {
				return nil, err
			}
		}
		return parts[:1], nil
	}
	partitionBits := bits.Len(uint(r.workers))
	shares := make([][][]uint32, len(parts))
	err := r.each(len(parts), func(i int) error {
		shares[i] = parts[i].partition(partitionBits)
		return nil
	})
	if err != nil {
		return nil, err
	}
	merged := make([]*grouping, 1<<partitionBits)
	return merged, r.each(len(merged), func(partition int) error {
		merged[partition] = r.newGrouping(n)
		for i, part := range parts {
			if err := merged[partition].absorb(part, shares[i][partition]); err != nil {
				return err
			}
		}
		return nil
	})
}

// partition sorts the groups into lists by the hash of their keys.
func (g *grouping) partition(partitionBits int) [][]uint32 {
	shares, keyTypes := make([][]uint32, 1<<partitionBits), g.run.columns.Types(g.node.Keys)
	var hasher hashtable.Hasher
	var keys vector.Batch
	for from := 0; from < g.len(); from += vector.BatchRows {
		keys.Slice(g.groups.Keys, from, min(from+vector.BatchRows, g.len()))
		for i, hash := range hasher.Hash(keyTypes, keys.Columns, keys.Rows) {
			// The tables index by the top bits, so these must be others.
			share := &shares[hash>>24&(1<<partitionBits-1)]
			*share = append(*share, uint32(from+i))
		}
	}
	return shares
}

func groupSource(parts []*grouping) source {
	// Each part starts at a batch boundary, so that no range spans two.
	starts := make([]int, len(parts)+1)
	for i, part := range parts {
		starts[i+1] = starts[i] + (part.len()+vector.BatchRows-1)/vector.BatchRows*vector.BatchRows
	}
	return rangeSource(starts[len(parts)], func() func(from, to int) (*vector.Batch, error) {
		first := parts[0]
		results := first.run.newBatch(first.node.Columns()[len(first.node.Keys):])
		var keys, out vector.Batch
		return func(from, to int) (*vector.Batch, error) {
			i, _ := slices.BinarySearch(starts, from+1)
			part := parts[i-1]
			from, to = from-starts[i-1], min(to-starts[i-1], part.len())
			if keys.Rows = to - from; part.groups != nil {
				keys.Slice(part.groups.Keys, from, to)
			}
			results.Reset()
			for call, states := range part.states {
				if err := states.Finish(from, to, results.Columns[call]); err != nil {
					return nil, err
				}
			}
			return sideBySide(&out, &keys, results), nil
		}
	})
}
