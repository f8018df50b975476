package window

import (
	"slices"
	"sync"

	"pimento/planner/plan"
	"pimento/sql/function"
	"pimento/sql/memory"
	"pimento/sql/vector"
)

const (
	// directRows is how many rows the frames of one batch may hold together and still be added one by one.
	directRows = 2 * vector.BatchRows
	// fanOut is the number of children of a node of the segment tree.
	fanOut = 8
	// checkpointRows is the distance between the checkpoints of a running aggregate.
	checkpointRows = vector.BatchRows
)

// aggregation is what the workers share for one aggregate over a block.
type aggregation struct {
	block *Block
	call  *Call
	args  vector.Batch
	// taken has the rows that pass the filter and that the aggregate does not skip. It is nil if all do.
	taken vector.Bitmap
	// checkpoints has, as state i, the rows before row i×checkpointRows in the partition of the last of them.
	checkpoints func() (function.Aggregate, error)
	// tree has a level for each power of fanOut, whose states cover that many rows each.
	tree func() ([]function.Aggregate, error)
	held memory.Reservation
}

func (b *Block) newAggregation(c *Call) *aggregation {
	a := &aggregation{block: b, call: c, args: vector.Batch{Columns: b.arguments(c), Rows: b.rows}, held: b.spec.Memory.Reserve()}
	a.checkpoints, a.tree = sync.OnceValues(a.buildCheckpoints), sync.OnceValues(a.buildTree)
	for _, arg := range a.args.Columns {
		if c.Func.Strict {
			a.restrict(arg.Valid)
		}
	}
	if c.FilterAt >= 0 {
		filter, passes := b.columns[c.FilterAt], make(vector.Bitmap, vector.Words(b.rows))
		for row, holds := range vector.Values[bool](filter) {
			if holds && !filter.IsNull(row) {
				passes.Set(row)
			}
		}
		a.restrict(passes)
	}
	return a
}

func (a *aggregation) restrict(rows vector.Bitmap) {
	if a.taken == nil {
		a.taken = slices.Clone(rows)
		return
	}
	for i := range min(len(rows), len(a.taken)) {
		a.taken[i] &= rows[i]
	}
}

func (a *aggregation) buildCheckpoints() (function.Aggregate, error) {
	var f feeder
	count, partitions := a.block.rows/checkpointRows+1, a.block.runs[a.call.PartitionKeys]
	f.start(a, count)
	defer f.held.Release()
	for i := 1; i < count; i++ {
		rows := span{From: (i - 1) * checkpointRows, To: i * checkpointRows}
		start := int(partitions[partitions.of(rows.To-1)])
		if start < rows.From {
			f.add(f.states, i, span{From: i - 1, To: i})
		}
		f.add(nil, i, span{From: max(start, rows.From), To: rows.To})
	}
	return f.states, f.flush()
}

// buildTree leaves level 0, which is the rows themselves, nil.
func (a *aggregation) buildTree() ([]function.Aggregate, error) {
	levels, size := []function.Aggregate{nil}, 0
	var f feeder
	for nodes := a.block.rows / fanOut; nodes > 0; nodes /= fanOut {
		f.start(a, nodes)
		for node := range nodes {
			f.add(levels[len(levels)-1], node, span{From: node * fanOut, To: (node + 1) * fanOut})
		}
		err := f.flush()
		if f.held.Release(); err != nil {
			return nil, err
		}
		levels, size = append(levels, f.states), size+f.states.Size()
	}
	return levels, a.held.Hold(size, "the states of a window's aggregate")
}

// feeder adds rows, and the states of other aggregates, to states. It keeps
// their order, and passes them on in batches. Its first error is kept for flush.
type feeder struct {
	aggregation *aggregation
	states      function.Aggregate
	// source is what from numbers: states, or if it is nil rows.
	source   function.Aggregate
	from, to []uint32
	values   vector.Batch
	held     memory.Reservation
	err      error
}

// start begins with so many empty states.
func (f *feeder) start(a *aggregation, states int) {
	call := a.block.spec.newCall(a.call)
	f.aggregation, f.states, f.values = a, a.call.Func.NewAggregate(&call), vector.Batch{}
	f.held, f.err = a.block.spec.Memory.Reserve(), nil
	f.states.Grow(states)
}

// add adds some states of source, or if that is nil some rows, to a state.
func (f *feeder) add(source function.Aggregate, state int, items span) {
	if items.From >= items.To || f.err != nil {
		return
	}
	if source != f.source {
		f.err, f.source = f.flush(), source
	}
	var taken vector.Bitmap
	if source == nil {
		taken = f.aggregation.taken
	}
	for item := items.From; item < items.To; item++ {
		if taken != nil && !taken.Has(item) {
			continue
		}
		if f.from, f.to = append(f.from, uint32(item)), append(f.to, uint32(state)); len(f.from) == vector.BatchRows && f.flush() != nil {
			return
		}
	}
}

func (f *feeder) flush() error {
	from, to := f.from, f.to
	if f.from, f.to = from[:0], to[:0]; len(from) == 0 || f.err != nil {
		return f.err
	}
	if f.source != nil {
		f.err = f.states.Merge(f.source, from, to)
	} else {
		f.values.Gather(&f.aggregation.args, from)
		f.err = f.states.Update(to, f.values.Columns, len(from))
	}
	if f.err == nil {
		f.err = f.held.Hold(f.states.Size(), "the states of a window's aggregate")
	}
	if f.err == nil {
		f.err = f.aggregation.block.spec.cancelled()
	}
	return f.err
}

// aggregator is one worker's memory for evaluating aggregates.
type aggregator struct {
	feeder
	// frames has the pieces of each distinct frame, whose number is that of its state.
	frames  [3][]span
	frameOf []uint32
	parents [][]span
}

func (g *aggregator) evaluate(a *aggregation, pieces [][]span, call *function.Call) error {
	frames, rows := g.distinct(pieces)
	count := len(frames[0])
	g.start(a, count)
	defer g.held.Release()
	switch {
	// The result of an order-sensitive aggregate is as long as its frame, so nothing is gained by sharing.
	case rows <= directRows || a.call.Func.OrderSensitive:
		g.addDirectly(frames)
	case a.call.Frame.Start.Kind == plan.Unbounded && len(frames) == 1:
		g.addRunning(frames[0])
	default:
		g.addFromTree(frames)
	}
	if err := g.flush(); err != nil {
		return err
	}
	results := function.State[vector.Vector](call)
	results.Reset(call.Result.Kind)
	if err := g.states.Finish(0, count, results); err != nil {
		return err
	}
	if count == len(g.frameOf) {
		call.Out.Share(results)
	} else {
		call.Out.Gather(results, g.frameOf)
	}
	return nil
}

// distinct drops the frames that equal the one before, and counts the rows in the rest.
func (g *aggregator) distinct(pieces [][]span) (frames [][]span, rows int) {
	frames, g.frameOf = g.frames[:len(pieces)], vector.Resize(g.frameOf, len(pieces[0]))
	for p := range frames {
		frames[p] = frames[p][:0]
	}
	for i := range g.frameOf {
		same := i > 0
		for _, piece := range pieces {
			same = same && piece[i] == piece[i-1]
		}
		for p := 0; p < len(pieces) && !same; p++ {
			frames[p], rows = append(frames[p], pieces[p][i]), rows+pieces[p][i].Len()
		}
		g.frameOf[i] = uint32(len(frames[0]) - 1)
	}
	return frames, rows
}

func (g *aggregator) addDirectly(frames [][]span) {
	for _, pieces := range frames {
		for state, piece := range pieces {
			g.add(nil, state, piece)
		}
	}
}

// addRunning gathers what each frame adds to the one before in a state of its own, and then chains them.
func (g *aggregator) addRunning(frames []span) {
	checkpoints, err := g.aggregation.checkpoints()
	if err != nil {
		g.addDirectly([][]span{frames}) // The rows that failed may be in no frame.
		return
	}
	count := len(frames)
	g.states.Grow(2 * count)
	extends := func(i int) bool { return i > 0 && frames[i].From == frames[i-1].From && frames[i].To >= frames[i-1].To }
	for i, frame := range frames {
		if extends(i) {
			g.add(nil, count+i, span{From: frames[i-1].To, To: frame.To})
			continue
		}
		if checkpoint := frame.To / checkpointRows; checkpoint*checkpointRows > frame.From {
			g.add(checkpoints, i, span{From: checkpoint, To: checkpoint + 1})
			frame.From = checkpoint * checkpointRows
		}
		g.add(nil, i, frame)
	}
	for i := range frames {
		if extends(i) {
			g.add(g.states, i, span{From: i - 1, To: i})
			g.add(g.states, i, span{From: count + i, To: count + i + 1})
		}
	}
}

func (g *aggregator) addFromTree(frames [][]span) {
	levels, err := g.aggregation.tree()
	switch {
	case levels == nil:
		g.addDirectly(frames) // A node that overflowed may be in no frame.
	case err != nil:
		g.err = err
	default:
		g.parents = append(g.parents, make([][]span, max(len(levels)-len(g.parents), 0))...)
		for _, pieces := range frames {
			g.cover(levels, 0, pieces)
		}
	}
}

// cover adds spans of one level's nodes: what precedes their whole parents, those, and what follows.
func (g *aggregator) cover(levels []function.Aggregate, level int, spans []span) {
	parents, climbs := vector.Resize(g.parents[level], len(spans)), false
	g.parents[level] = parents
	for state, s := range spans {
		parents[state] = span{From: (s.From + fanOut - 1) / fanOut, To: s.To / fanOut}
		if parents[state].Len() > 0 {
			s.To, climbs = parents[state].From*fanOut, true
		} else {
			parents[state] = span{}
		}
		g.add(levels[level], state, s)
	}
	if !climbs {
		return
	}
	g.cover(levels, level+1, parents)
	for state, s := range spans {
		if parents[state].Len() > 0 {
			g.add(levels[level], state, span{From: parents[state].To * fanOut, To: s.To})
		}
	}
}
