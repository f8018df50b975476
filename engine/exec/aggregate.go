package exec

import (
	"cmp"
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
	if s, err := r.fromBounds(n); s != nil || err != nil {
		return s, err
	}
	s, err := r.streamFor(n.Input, n.Reads())
	if err != nil {
		return nil, err
	} else if s = s.pick(n.Reads().List()); r.workers > 1 && !r.NoShortcuts && sharesDistinct(n.Calls) {
		return r.groupInPasses(n, s)
	} else if ranged := r.groupByRanges(n, s); ranged != nil {
		return ranged, nil
	}
	return r.group(n, s, nil, 0)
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
	if err == nil {
		parts, err = finishFeeders(feeders)
	}
	return parts, overflow, err
}

// finishFeeders passes over those that are nil.
func finishFeeders(feeders []*feeder) (parts []*grouping, err error) {
	for _, f := range feeders {
		if f != nil && err == nil {
			parts, err = append(parts, f.grouping), f.finish()
		}
	}
	return parts, err
}

// finishGroups merges parts with the rows in overflow, which may be nil and has the given columns.
func (r *run) finishGroups(n *plan.Aggregate, columns []expr.ColumnID, parts []*grouping, overflow *spill.Partitions, depth int) (*stream, error) {
	if overflow != nil {
		return serialStream(n.Columns(), func(emit push) error {
			return r.groupPartitions(parts, columns, overflow, depth, emit)
		}), nil
	} else if slices.ContainsFunc(parts, hasScattered) {
		return newStream(n.Columns(), func() (source, error) { return r.groupShares(parts, columns) }).afterwards(func() { release(parts) }), nil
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
	for _, part := range parts {
		if hasScattered(part) {
			writer := overflow.NewWriter()
			if err := cmp.Or(part.spillScattered(writer), writer.Flush()); err != nil {
				return err
			}
		}
	}
	shares, err := r.divideAsFiles(parts, depth)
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
	if others := len(parts) - 1; others == 1 && parts[1].len() >= parallelMergeGroups && r.workers > 1 && !r.NoShortcuts {
		return r.mergePair(parts[0], parts[1])
	} else if others <= 1 || others*parts[1].len() < parallelMergeGroups {
		for _, part := range parts[1:] {
			if err := parts[0].absorb(part, vector.Identity(part.len())); err != nil {
				return nil, err
			}
		}
		return parts[:1], nil
	}
	shares, err := r.divideAsFiles(parts, spill.MaxDepth)
	if err != nil {
		return nil, err
	}
	merged := make([]*grouping, spill.FanOut)
	return merged, r.each(len(merged), func(i int) (err error) {
		merged[i], err = r.gatherShare(parts, shares, i)
		return err
	})
}

func (r *run) divideAsFiles(parts []*grouping, depth int) ([][][]uint32, error) {
	return r.divide(parts, spill.FanOut, func(hash uint64) int { return spill.Partition(hash, depth) })
}

// divide sorts each part's groups into so many lists by the hash of their keys.
func (r *run) divide(parts []*grouping, count int, shareOf func(hash uint64) int) ([][][]uint32, error) {
	shares := make([][][]uint32, len(parts))
	return shares, r.each(len(parts), func(i int) error {
		var hasher hashtable.Hasher
		shares[i] = make([][]uint32, count)
		keyTypes, group := r.columns.Types(parts[i].node.Keys), uint32(0)
		return eachBatch(parts[i].groups.Keys, func(keys *vector.Batch) error {
			for _, hash := range hasher.Hash(keyTypes, keys.Columns, keys.Rows) {
				share := &shares[i][shareOf(hash)]
				*share = append(*share, group)
				group++
			}
			return nil
		})
	})
}

// gatherShare merges one of the lists of every part.
func (r *run) gatherShare(parts []*grouping, shares [][][]uint32, share int) (*grouping, error) {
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
		results := newGroupReader(parts[0])
		return func(from, to int) (*vector.Batch, error) {
			i, _ := slices.BinarySearch(starts, from+1)
			return results.read(parts[i-1], from-starts[i-1], min(to-starts[i-1], parts[i-1].len()))
		}
	})
}

// groupReader makes one worker's batches of finished groups.
type groupReader struct {
	results         *vector.Batch
	keys, out, kept vector.Batch
	rows            []uint32
}

func newGroupReader(like *grouping) *groupReader {
	return &groupReader{results: like.run.newBatch(like.node.Columns()[len(like.node.Keys):])}
}

func (rd *groupReader) read(g *grouping, from, to int) (*vector.Batch, error) {
	if rd.keys.Rows = to - from; g.groups != nil {
		rd.keys.Slice(g.groups.Keys, from, to)
	}
	rd.results.Reset()
	for call, states := range g.states {
		if err := states.Finish(from, to, rd.results.Columns[call]); err != nil {
			return nil, err
		}
	}
	if sideBySide(&rd.out, &rd.keys, rd.results); g.merged == nil {
		return &rd.out, nil
	}
	rd.rows = g.unmerged(from, to, rd.rows)
	rd.kept.Gather(&rd.out, rd.rows)
	return &rd.kept, nil
}

func (rd *groupReader) emitAll(g *grouping, emit push) error {
	return eachRange(0, g.len(), func(from, to int) error {
		batch, err := rd.read(g, from, to)
		if err != nil {
			return err
		}
		return emit(batch)
	})
}
