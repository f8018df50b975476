package exec

import (
	"slices"

	"pimento/engine/exec/spill"
	"pimento/engine/exec/window"
	"pimento/planner/plan"
	"pimento/sql/expr"
	"pimento/sql/memory"
	"pimento/sql/vector"
)

// windowBlockRows is how many rows that arrive in order are gathered before their partitions are evaluated.
const windowBlockRows = 4 * splitRows

func (r *run) window(n *plan.Window) (*stream, error) {
	s, err := r.stream(n.Input)
	if err != nil {
		return nil, err
	}
	spec, err := r.windowSpec(n, s.columns)
	if err != nil {
		return nil, err
	}
	columns := slices.Concat(s.columns, n.Results())
	if len(n.Keys) > 0 {
		sorted, err := r.sortRows(s, spec.Keys, func(rows *vector.Batch) (*vector.Batch, error) {
			if n.Wanted == 0 {
				return rows, nil
			}
			return spec.Leaders(rows, len(n.PartitionKeys()), n.Wanted)
		})
		if err != nil {
			return nil, err
		}
		if s = sorted.stream; sorted.rows != nil && sorted.rows.Rows > 0 {
			return r.windowInMemory(spec, sorted, columns)
		}
	}
	if spec.Streams() {
		return r.inOrder(s).then(columns, streamedWindow(spec)), nil
	}
	return serialStream(columns, func(emit push) error {
		blocks := &windowBlocks{run: r, spec: spec, changes: window.Changes{Keys: spec.Keys}, partitionKeys: len(n.PartitionKeys()),
			input: s.columns, emit: emit, held: r.memory.Reserve()}
		blocks.reset()
		if err := r.ordered(s, blocks.push); err != nil {
			return err
		}
		return blocks.evaluate()
	}), nil
}

func (r *run) windowSpec(n *plan.Window, columns []expr.ColumnID) (_ *window.Spec, err error) {
	spec := &window.Spec{Env: r.Env, Memory: &r.memory, Keys: r.sortKeys(n.Keys, columns)}
	for _, call := range n.Calls {
		c := window.Call{WindowCall: call, ArgsAt: positionsOf(call.Args, columns), FilterAt: slices.Index(columns, call.Filter),
			KeyAt: slices.Index(columns, call.Frame.Key.Column), ArgTypes: r.columns.Types(call.Args), Result: r.columns.Type(call.Output)}
		if c.KeyAt >= 0 {
			c.KeyType = r.columns.Type(call.Frame.Key.Column)
		}
		for i, offset := range []*expr.Expr{call.Frame.Start.Offset, call.Frame.End.Offset} {
			if offset != nil && err == nil {
				c.Offsets[i], err = r.evaluate(offset)
			}
		}
		if err == nil {
			err = c.CheckOffsets()
		}
		spec.Calls = append(spec.Calls, c)
	}
	return spec, err
}

func (r *run) windowInMemory(spec *window.Spec, sorted sortedRows, columns []expr.ColumnID) (*stream, error) {
	block, err := spec.NewBlock(sorted.rows, sorted.order, r.each)
	if err != nil {
		return nil, err
	}
	held := r.memory.Reserve()
	held.Record(block.Size())
	return newStream(columns, func() (source, error) {
		return rangeSource(len(sorted.order), func() func(from, to int) (*vector.Batch, error) {
			var input, out vector.Batch
			evaluator := block.NewEvaluator()
			return func(from, to int) (*vector.Batch, error) {
				results, err := evaluator.Evaluate(from, to)
				if err != nil {
					return nil, err
				}
				input.Gather(sorted.rows, sorted.order[from:to])
				return sideBySide(&out, &input, results), nil
			}
		}), nil
	}).afterwards(block.Release).afterwards(held.Release).afterwards(sorted.stream.close), nil
}

func streamedWindow(spec *window.Spec) operator {
	return func(next push) push {
		var out vector.Batch
		numbers := spec.NewStream()
		return func(batch *vector.Batch) error {
			results, err := numbers.Evaluate(batch)
			if err != nil {
				return err
			}
			return next(sideBySide(&out, batch, results))
		}
	}
}

// windowBlocks cuts rows that arrive in order into blocks of whole partitions.
// Only the columns that the calls read must fit in memory; the rest may wait on disk.
type windowBlocks struct {
	run           *run
	spec          *window.Spec
	changes       window.Changes
	partitionKeys int
	input         []expr.ColumnID
	emit          push

	waiting spill.Queue
	// starts has the number of the first row of each waiting batch.
	starts []int
	read   *vector.Batch
	shared []uint16
	held   memory.Reservation
	part   vector.Batch
}

func (w *windowBlocks) reset() {
	w.waiting = spill.Queue{Space: &w.run.spill, Held: w.run.memory.Reserve()}
	w.read, w.shared, w.starts = w.run.newBatch(w.input), nil, nil
}

func (w *windowBlocks) push(batch *vector.Batch) error {
	shared, cut := w.changes.Shared(batch), -1
	if len(w.shared) >= windowBlockRows || w.held.ShouldSpill(w.size()) {
		cut = slices.IndexFunc(shared, func(keys uint16) bool { return int(keys) < w.partitionKeys })
	}
	if cut < 0 {
		return w.add(batch, shared)
	}
	w.part.Slice(batch, 0, cut)
	if err := w.add(&w.part, shared[:cut]); err != nil {
		return err
	}
	if err := w.evaluate(); err != nil {
		return err
	}
	w.part.Slice(batch, cut, batch.Rows)
	return w.add(&w.part, shared[cut:])
}

func (w *windowBlocks) add(batch *vector.Batch, shared []uint16) error {
	if batch.Rows == 0 {
		return nil
	}
	w.starts, w.shared = append(w.starts, len(w.shared)), append(w.shared, shared...)
	for _, position := range w.spec.Reads() {
		w.read.Columns[position].Append(batch.Columns[position])
	}
	if err := w.held.Hold(w.size(), "a partition of a window"); err != nil {
		return err
	}
	return w.waiting.Push(batch)
}

func (w *windowBlocks) size() int { return w.read.Size() + 2*cap(w.shared) }

// evaluate emits the rows so far, which end with a partition.
func (w *windowBlocks) evaluate() error {
	if len(w.shared) == 0 {
		return nil
	}
	block := w.spec.NewSortedBlock(w.read.Columns, w.shared)
	defer func() {
		block.Release()
		w.held.Release()
		w.waiting.Close()
		w.reset()
	}()
	return w.run.ordered(newStream(nil, func() (source, error) {
		return source{splits: len(w.starts), newReader: func(emit push) reader {
			var out vector.Batch
			evaluator := block.NewEvaluator()
			return reader{read: func(split int) error {
				input, err := w.waiting.Read(split)
				if err != nil {
					return err
				}
				results, err := evaluator.Evaluate(w.starts[split], w.starts[split]+input.Rows)
				if err != nil {
					return err
				}
				return emit(sideBySide(&out, input, results))
			}}
		}}, nil
	}), w.emit)
}
