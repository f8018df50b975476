package window

import (
	"slices"

	"pimento/sql/function"
	"pimento/sql/vector"
)

type span = function.Span

// Each calls work with every number below n, on all workers.
type Each = func(n int, work func(i int) error) error

// Block is whole partitions, ready for workers to evaluate any of their rows.
type Block struct {
	spec *Spec
	rows int
	// columns has the input columns that calls read, in the window's order.
	columns []*vector.Vector
	// runs is indexed by a number of leading keys.
	runs       map[int]runs
	aggregates []*aggregation
}

// NewBlock prepares the rows of input, which are in the window's order if they are taken in the given one.
func (s *Spec) NewBlock(input *vector.Batch, order []uint32, each Each) (*Block, error) {
	shared := make([]uint16, len(order))
	const taskRows = 4 * vector.BatchRows
	err := each((len(order)+taskRows-1)/taskRows, func(task int) error {
		from, to := max(task*taskRows, 1), min((task+1)*taskRows, len(order))
		new(matcher).match(s.Keys, input, order[from-1:to], shared[from:to])
		return nil
	})
	if err != nil {
		return nil, err
	}
	columns, read := make([]*vector.Vector, len(input.Columns)), s.Reads()
	err = each(len(read), func(i int) error {
		columns[read[i]] = &vector.Vector{}
		columns[read[i]].Gather(input.Columns[read[i]], order)
		return nil
	})
	if err != nil {
		return nil, err
	}
	return s.NewSortedBlock(columns, shared), nil
}

// Reads returns the positions of the columns that calls take values from.
func (s *Spec) Reads() (positions []int) {
	for _, c := range s.Calls {
		positions = append(append(positions, c.ArgsAt...), c.FilterAt, c.KeyAt)
	}
	slices.Sort(positions)
	return slices.DeleteFunc(slices.Compact(positions), func(position int) bool { return position < 0 })
}

// NewSortedBlock is NewBlock for rows that are in order. It needs only the
// columns that Reads lists, and what Changes said of the rows.
func (s *Spec) NewSortedBlock(columns []*vector.Vector, shared []uint16) *Block {
	b := &Block{spec: s, rows: len(shared), columns: columns, runs: map[int]runs{}, aggregates: make([]*aggregation, len(s.Calls))}
	for i := range s.Calls {
		c := &s.Calls[i]
		for _, keys := range []int{c.PartitionKeys, c.PeerKeys} {
			if b.runs[keys] == nil {
				b.runs[keys] = findRuns(shared, keys)
			}
		}
		if c.Func.Window == nil {
			b.aggregates[i] = b.newAggregation(c)
		}
	}
	return b
}

// Size returns the bytes that the block holds before it is evaluated.
func (b *Block) Size() (size int) {
	for _, column := range b.columns {
		if column != nil {
			size += len(column.Raw())
		}
	}
	for _, starts := range b.runs {
		size += 4 * cap(starts)
	}
	return size
}

// Release gives back the memory that evaluation has reserved.
func (b *Block) Release() {
	for _, a := range b.aggregates {
		if a != nil {
			a.held.Release()
		}
	}
}

func (b *Block) arguments(c *Call) []*vector.Vector {
	args := make([]*vector.Vector, len(c.ArgsAt))
	for i, position := range c.ArgsAt {
		args[i] = b.columns[position]
	}
	return args
}

// Evaluator is one worker's access to a Block.
type Evaluator struct {
	block      *Block
	calls      []function.Call
	aggregator aggregator
	rows       function.WindowRows
	pieces     [3][]span
	// groups has the number in the block of each row's group of peers.
	groups []int
	out    vector.Batch
}

// NewEvaluator returns an Evaluator for one goroutine.
func (b *Block) NewEvaluator() *Evaluator {
	e := &Evaluator{block: b}
	for i := range b.spec.Calls {
		call := b.spec.newCall(&b.spec.Calls[i])
		call.Args = b.arguments(&b.spec.Calls[i])
		e.calls, e.out.Columns = append(e.calls, call), append(e.out.Columns, call.Out)
	}
	return e
}

// Evaluate returns the results for at most a batch of rows. They are valid until the next call.
func (e *Evaluator) Evaluate(from, to int) (_ *vector.Batch, err error) {
	calls := e.block.spec.Calls
	for i := range calls {
		c := &calls[i]
		if i == 0 || c.PartitionKeys != calls[i-1].PartitionKeys || c.PeerKeys != calls[i-1].PeerKeys {
			e.locate(c, from, to)
		}
		if c.Func.Window == nil || c.Func.Window.UsesFrame {
			if err := e.findFrames(c); err != nil {
				return nil, err
			}
		}
		if c.Func.Window != nil {
			err = runKernel(c, &e.calls[i], &e.rows)
		} else {
			err = e.aggregator.evaluate(e.block.aggregates[i], e.rows.Frames, &e.calls[i])
		}
		if err != nil {
			return nil, err
		}
	}
	e.out.Rows = to - from
	return &e.out, nil
}

// locate finds the partition and the peers of each row.
func (e *Evaluator) locate(c *Call, from, to int) {
	rows := &e.rows
	resize(rows, to-from)
	rows.First, e.groups = from, vector.Resize(e.groups, to-from)
	partitions, peers := e.block.runs[c.PartitionKeys], e.block.runs[c.PeerKeys]
	partition, group := partitions.of(from), peers.of(from)
	firstGroup := peers.of(int(partitions[partition]))
	for i := range e.groups {
		row := uint32(from + i)
		if row == peers[group+1] {
			group++
		}
		if row == partitions[partition+1] {
			partition, firstGroup = partition+1, group
		}
		rows.Partitions[i], rows.Peers[i] = partitions.span(partition), peers.span(group)
		rows.PeerGroups[i], e.groups[i] = group-firstGroup, group
	}
}
