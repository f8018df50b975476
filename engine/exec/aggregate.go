package exec

import (
	"slices"
	"sync"

	"pimento/engine/exec/hashtable"
	"pimento/engine/exec/spill"
	"pimento/planner/plan"
	"pimento/sql/expr"
	"pimento/sql/vector"
)

// parallelMergeGroups is the number of groups from which workers share the merging.
const parallelMergeGroups = 1 << 13

func (r *run) aggregate(n *plan.Aggregate) (*stream, error) {
	s, err := r.streamFor(n.Input, n.Reads())
	if err != nil {
		return nil, err
	}
	return r.group(n, s.pick(n.Reads().List()), nil, 0)
}

// group lets each worker group its own rows of s, then merges their groups with
// those of seed, if there is one.
func (r *run) group(n *plan.Aggregate, s *stream, seed *grouping, depth int) (*stream, error) {
	parts, overflow, err := r.feedGroups(n, s, depth)
	if err != nil {
		return nil, err
	}
	if seed != nil {
		parts = slices.Insert(parts, 0, seed)
	}
	return r.finishGroups(n, s.columns, parts, overflow, depth)
}

// feedGroups returns each worker's groups. A worker whose groups outgrow the
// budget keeps them, and writes the rows of any other group to overflow.
func (r *run) feedGroups(n *plan.Aggregate, s *stream, depth int) (parts []*grouping, overflow *spill.Partitions, err error) {
	partitions := sync.OnceValue(func() *spill.Partitions {
		overflow = r.spill.NewPartitions(depth)
		return overflow
	})
	feeders := make([]*feeder, r.workers)
	start := func(worker int) push {
		feeders[worker] = r.newGrouping(n).newFeeder(s.columns)
		if len(n.Keys) > 0 && depth < spill.MaxDepth {
			feeders[worker].partitions = partitions
		}
		return feeders[worker].push
	}
	if slices.ContainsFunc(n.Calls, needsAllRows) {
		err = r.ordered(s, start(0))
	} else {
		err = r.parallel(s, start)
	}
	for _, f := range feeders {
		if f != nil && err == nil {
			parts, err = append(parts, f.grouping), f.finish()
		}
	}
	return parts, overflow, err
}

// finishGroups merges parts with the rows in overflow, which may be nil and has the given columns.
func (r *run) finishGroups(n *plan.Aggregate, columns []expr.ColumnID, parts []*grouping, overflow *spill.Partitions, depth int) (*stream, error) {
	if overflow != nil {
		return serialStream(n.Columns(), func(emit push) error {
			return r.groupPartitions(parts, columns, overflow, depth, emit)
		}), nil
	}
	merged, err := r.mergeGroupings(n, parts)
	return newStream(n.Columns(), func() (source, error) { return groupSource(merged), nil }).afterwards(func() { release(parts) }), err
}

func release(parts []*grouping) {
	for _, part := range parts {
		part.held.Release()
	}
}

// groupPartitions finishes each partition's rows together with the groups in memory that belong to it.
func (r *run) groupPartitions(parts []*grouping, columns []expr.ColumnID, overflow *spill.Partitions, depth int, emit push) error {
	defer release(parts)
	shares, err := r.divide(parts, depth)
	if err != nil {
		return err
	}
	for i, file := range overflow.Files {
		seed, err := r.gatherShare(parts, shares, i)
		if err != nil {
			return err
		}
		s, err := r.group(seed.node, fileStream(columns, file), seed, depth+1)
		if err != nil {
			return err
		}
		if err := r.ordered(s, emit); err != nil {
			return err
		}
	}
	return nil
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
	shares, err := r.divide(parts, spill.MaxDepth)
	if err != nil {
		return nil, err
	}
	merged := make([]*grouping, spill.FanOut)
	return merged, r.each(len(merged), func(i int) (err error) {
		merged[i], err = r.gatherShare(parts, shares, i)
		return err
	})
}

// divide sorts each part's groups into lists by the hash of their keys.
func (r *run) divide(parts []*grouping, depth int) ([][spill.FanOut][]uint32, error) {
	shares := make([][spill.FanOut][]uint32, len(parts))
	return shares, r.each(len(parts), func(i int) error {
		var hasher hashtable.Hasher
		keyTypes, group := r.columns.Types(parts[i].node.Keys), uint32(0)
		return eachBatch(parts[i].groups.Keys, func(keys *vector.Batch) error {
			for _, hash := range hasher.Hash(keyTypes, keys.Columns, keys.Rows) {
				share := &shares[i][spill.Partition(hash, depth)]
				*share = append(*share, group)
				group++
			}
			return nil
		})
	})
}

// gatherShare merges one of the lists of every part.
func (r *run) gatherShare(parts []*grouping, shares [][spill.FanOut][]uint32, share int) (*grouping, error) {
	merged := r.newGrouping(parts[0].node)
	for i, part := range parts {
		if err := merged.absorb(part, shares[i][share]); err != nil {
			return nil, err
		}
	}
	return merged, nil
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
