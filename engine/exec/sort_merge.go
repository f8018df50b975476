package exec

import (
	"bytes"
	"cmp"
	"container/heap"
	"slices"

	"pimento/engine/exec/rowsort"
	"pimento/engine/exec/spill"
	"pimento/sql/vector"
)

const (
	// sortBytesPerRow is what ordering a row takes besides the row and its key.
	sortBytesPerRow = 48
	// runBatchBytes sizes the batches of a sorted run, one of which per run is in memory while they merge.
	runBatchBytes = 256 << 10
)

// sortedRows is the result of a sort. If that fitted in memory, stream is rows taken in the given order.
type sortedRows struct {
	stream *stream
	rows   *vector.Batch
	order  []uint32
}

// sortRows sorts s in memory or, past the budget, in runs on disk that it merges.
// narrow, if it is not nil, chooses the rows that a sort in memory needs.
func (r *run) sortRows(s *stream, keys []rowsort.Key, narrow func(*vector.Batch) (*vector.Batch, error)) (sortedRows, error) {
	t, held := &table{columns: s.columns, rows: r.newBatch(s.columns)}, r.memory.Reserve()
	var runs []*spill.File
	writeRun := func() error {
		run, err := r.writeSorted(t.rows, keys)
		runs, t.rows = append(runs, run), r.newBatch(s.columns)
		held.Release()
		return err
	}
	err := r.ordered(s, func(batch *vector.Batch) error {
		t.rows.Append(batch)
		size := t.rows.Size() + sortBytesPerRow*t.rows.Rows
		for _, key := range keys {
			size += t.rows.Columns[key.Column].Size()
		}
		if held.ShouldSpill(size) || r.MaxSortBytes > 0 && size > r.MaxSortBytes {
			return writeRun()
		}
		return nil
	})
	switch {
	case err != nil:
		return sortedRows{}, err
	case len(runs) > 0:
		return sortedRows{stream: serialStream(s.columns, func(emit push) error { return r.mergeRuns(runs, keys, emit) })}, writeRun()
	case narrow != nil:
		if t.rows, err = narrow(t.rows); err != nil {
			return sortedRows{}, err
		}
	}
	order, err := r.order(keys, t.rows)
	return sortedRows{t.streamRows(order).afterwards(held.Release), t.rows, order}, err
}

func (r *run) writeSorted(rows *vector.Batch, keys []rowsort.Key) (*spill.File, error) {
	order, err := r.order(keys, rows)
	file, step := r.spill.NewFile(), min(max(runBatchBytes*rows.Rows/(rows.Size()+1), 1), vector.BatchRows)
	var batch vector.Batch
	for ; len(order) > 0 && err == nil; order = order[batch.Rows:] {
		batch.Reset()
		batch.AppendRows(rows, order[:min(step, len(order))])
		err = file.Write(&batch)
	}
	return file, err
}

// runCursor is a place in a sorted run.
type runCursor struct {
	file *spill.File
	// number breaks ties, so that the sort stays stable.
	number, nextBatch int
	batch             *vector.Batch
	// The rows from taken up to row are chosen for the output, and start at staged in its staging area.
	taken, row, staged int
	key                []byte
}

type runHeap []*runCursor

func (h runHeap) Len() int      { return len(h) }
func (h runHeap) Swap(i, j int) { h[i], h[j] = h[j], h[i] }
func (h *runHeap) Push(x any)   { *h = append(*h, x.(*runCursor)) }

func (h runHeap) Less(i, j int) bool {
	order := bytes.Compare(h[i].key, h[j].key)
	return order < 0 || order == 0 && h[i].number < h[j].number
}

func (h *runHeap) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}

// load moves to the run's next batch, and reports whether there is one.
func (c *runCursor) load(keys []rowsort.Key) (more bool, err error) {
	if c.nextBatch == c.file.Len() {
		c.file.Close()
		return false, nil
	}
	if c.batch, err = c.file.Read(c.nextBatch); err != nil {
		return false, err
	}
	c.nextBatch, c.taken, c.row, c.key = c.nextBatch+1, 0, 0, rowsort.AppendKey(c.key[:0], keys, c.batch, 0)
	return true, nil
}

func (r *run) mergeRuns(runs []*spill.File, keys []rowsort.Key, emit push) error {
	var m runMerger
	for number, file := range runs {
		cursor := &runCursor{file: file, number: number}
		if more, err := cursor.load(keys); err != nil {
			return err
		} else if more {
			heap.Push(&m.cursors, cursor)
		}
	}
	for len(m.cursors) > 0 {
		least := m.cursors[0]
		if len(m.chosen) == 0 && least.row == 0 && m.leadsThroughout(keys) {
			least.row = least.batch.Rows
			if err := cmp.Or(r.cancelled(), emit(least.batch)); err != nil {
				return err
			}
		} else if m.chosen, least.row = append(m.chosen, least), least.row+1; least.row == least.batch.Rows || len(m.chosen) == vector.BatchRows {
			if err := r.cancelled(); err != nil {
				return err
			}
			if err := emit(m.assemble()); err != nil {
				return err
			}
		}
		if least.row < least.batch.Rows {
			least.key = rowsort.AppendKey(least.key[:0], keys, least.batch, least.row)
		} else if more, err := least.load(keys); err != nil {
			return err
		} else if !more {
			heap.Pop(&m.cursors)
			continue
		}
		heap.Fix(&m.cursors, 0)
	}
	return nil
}

type runMerger struct {
	cursors runHeap
	// chosen names the run of each row of the next output.
	chosen             []*runCursor
	order              []uint32
	lastKey            []byte
	part, staging, out vector.Batch
}

// leadsThroughout reports whether the least run's whole batch precedes the other runs, as it does if the rows came in order.
func (m *runMerger) leadsThroughout(keys []rowsort.Key) bool {
	batch := m.cursors[0].batch
	m.lastKey = rowsort.AppendKey(m.lastKey[:0], keys, batch, batch.Rows-1)
	// The next least is a child of the heap's root.
	return !slices.ContainsFunc(m.cursors[1:min(3, len(m.cursors))], func(c *runCursor) bool { return bytes.Compare(m.lastKey, c.key) >= 0 })
}

// assemble copies each run's chosen rows side by side, then puts them in order.
func (m *runMerger) assemble() *vector.Batch {
	m.staging.Reset()
	for _, c := range m.cursors {
		m.part.Slice(c.batch, c.taken, c.row)
		c.staged, c.taken = m.staging.Rows, c.row
		m.staging.Append(&m.part)
	}
	m.order = m.order[:0]
	for _, c := range m.chosen {
		m.order = append(m.order, uint32(c.staged))
		c.staged++
	}
	m.chosen = m.chosen[:0]
	m.out.Gather(&m.staging, m.order)
	return &m.out
}
