package exec

import (
	"cmp"
	"math"
	"slices"
	"sync"

	"pimento/engine/exec/spill"
	"pimento/planner/plan"
	"pimento/sql/expr"
	"pimento/sql/scan"
	"pimento/sql/vector"
)

// In a table that lies in the order of a key, most of its values are in one split alone. Their groups are finished with
// that split, in a small table, and are never merged or spilled. Only the values at the splits' borders are grouped together.
const (
	minRangedSplits = 4
	// minRangedWidth is how many values a split's range must have on average, and minOwnShare the share of them that no other has.
	minRangedWidth, minOwnShare = 1024, 0.8
)

// groupByRanges returns nil unless s is such a scan. It leaves s ready to be drained.
func (r *run) groupByRanges(n *plan.Aggregate, s *stream) *stream {
	if r.NoShortcuts || len(n.Keys) == 0 || len(s.stages) != 1 || s.stages[0].open == nil || slices.ContainsFunc(n.Calls, needsAllRows) {
		return nil
	}
	st := &s.stages[0]
	src, err := st.open()
	st.open = func() (source, error) { return src, err }
	if err != nil || src.spans == nil || src.splits < minRangedSplits {
		return nil // draining meets the error again
	}
	for _, key := range n.Keys {
		if own := ownSpans(src.spans(key)); own != nil {
			g := &rangedGrouping{run: r, node: n, columns: s.columns, keyAt: slices.Index(s.columns, key), own: own}
			g.partitions = sync.OnceValue(func() *spill.Partitions {
				g.overflow = r.spill.NewPartitions(0)
				return g.overflow
			})
			out := newStream(n.Columns(), func() (source, error) {
				return source{splits: src.splits, newReader: func(emit push) reader { return g.newReader(st, src, emit) }}, nil
			})
			out.stages = append(out.stages, stage{nested: g.finish})
			return out.afterwards(s.close)
		}
	}
	return nil
}

// ownSpans returns the part of each span that no other has, or nil if that is too little.
func ownSpans(spans []scan.Span) []scan.Span {
	order, own := slices.Clone(vector.Identity(len(spans))), make([]scan.Span, len(spans))
	slices.SortFunc(order, func(a, b uint32) int { return cmp.Compare(spans[a].Low, spans[b].Low) })
	var width, ownWidth float64
	reached := int64(math.MinInt64)
	for i, split := range order {
		span, next := spans[split], int64(math.MaxInt64)
		if i+1 < len(order) {
			next = spans[order[i+1]].Low
		}
		own[split] = scan.Span{Low: 1}
		if low := max(span.Low, min(reached, math.MaxInt64-1)+1); low < next && low <= span.High {
			own[split] = scan.Span{Low: low, High: min(span.High, next-1)}
			ownWidth += float64(own[split].High) - float64(low)
		}
		width, reached = width+max(float64(span.High)-float64(span.Low), 0), max(reached, span.High)
	}
	if len(spans) == 0 || ownWidth < minOwnShare*width || width < minRangedWidth*float64(len(spans)) {
		return nil
	}
	return own
}

type rangedGrouping struct {
	run     *run
	node    *plan.Aggregate
	columns []expr.ColumnID
	keyAt   int
	own     []scan.Span

	partitions func() *spill.Partitions
	overflow   *spill.Partitions
	mu         sync.Mutex
	// unfinished has each worker's groups of the borders, and those of any split that had too many.
	unfinished []*feeder
}

func (g *rangedGrouping) newFeeder() *feeder {
	f := g.run.newGrouping(g.node).newFeeder(g.columns)
	f.partitions = g.partitions
	return f
}

func (g *rangedGrouping) leaveUnfinished(f *feeder) *feeder {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.unfinished = append(g.unfinished, f)
	return f
}

func (g *rangedGrouping) newReader(st *stage, src source, emit push) reader {
	var local *feeder
	var own scan.Span
	var flat vector.Vector
	var wide []int64
	var inside, outside []uint32
	var part vector.Batch
	borders := g.leaveUnfinished(g.newFeeder())
	input, results := st.newReader(src, func(batch *vector.Batch) error {
		keys := batch.Columns[g.keyAt].Flat(&flat)
		values := keys.Integers(&wide)[:batch.Rows]
		if keys.Valid == nil && !slices.ContainsFunc(values, func(x int64) bool { return x < own.Low || x > own.High }) {
			return local.push(batch)
		}
		inside, outside = inside[:0], outside[:0]
		for row, x := range values {
			if x < own.Low || x > own.High || keys.IsNull(row) {
				outside = append(outside, uint32(row))
			} else {
				inside = append(inside, uint32(row))
			}
		}
		return cmp.Or(local.pushRows(batch, inside, &part), borders.pushRows(batch, outside, &part))
	}), newGroupReader(borders.grouping)
	return reader{close: input.close, read: func(split int) error {
		local, own = g.newFeeder(), g.own[split]
		groups := local.grouping
		if err := input.read(split); err != nil {
			return err
		} else if local.overflow != nil || hasScattered(groups) {
			g.leaveUnfinished(local)
			return nil
		}
		defer groups.held.Release()
		return results.emitAll(groups, emit)
	}}
}

func (f *feeder) pushRows(batch *vector.Batch, rows []uint32, scratch *vector.Batch) error {
	if len(rows) == 0 {
		return nil
	}
	scratch.Gather(batch, rows)
	return f.push(scratch)
}

func (g *rangedGrouping) finish() (*stream, error) {
	parts, err := finishFeeders(g.unfinished)
	if err != nil {
		return nil, err
	}
	return g.run.finishGroups(g.node, g.columns, parts, g.overflow, 0)
}
