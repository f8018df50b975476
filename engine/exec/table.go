package exec

import (
	"pimento/engine/exec/spill"
	"pimento/planner/plan"
	"pimento/sql/expr"
	"pimento/sql/vector"
)

// splitRows is how many rows of an operator's own result a worker claims at once.
const splitRows = 4 * vector.BatchRows

// table is rows held in memory, in one batch of any length.
type table struct {
	columns []expr.ColumnID
	rows    *vector.Batch
}

// sharedRows is a node's rows, kept until the statement ends for readers that may be concurrent.
type sharedRows struct {
	spill.Queue
	columns []expr.ColumnID
}

func (r *run) materialize(n plan.Node) (*sharedRows, error) {
	s, err := r.stream(n)
	if err != nil {
		return nil, err
	}
	rows := &sharedRows{Queue: spill.Queue{Space: &r.spill, Held: r.memory.Reserve()}, columns: s.columns}
	return rows, r.ordered(s, rows.Push)
}

func (rows *sharedRows) stream() *stream { return batchStream(rows.columns, rows.Len(), rows.Read) }

// fileStream returns the rows of a file, and then frees it.
func fileStream(columns []expr.ColumnID, file *spill.File) *stream {
	return batchStream(columns, file.Len(), file.Read).afterwards(file.Close)
}

func batchStream(columns []expr.ColumnID, batches int, read func(int) (*vector.Batch, error)) *stream {
	return newStream(columns, func() (source, error) {
		return source{splits: batches, newReader: func(emit push) reader {
			return reader{read: func(split int) error {
				batch, err := read(split)
				if err != nil {
					return err
				}
				return emit(batch)
			}}
		}}, nil
	})
}

// rangeSource is a source of rows numbered from 0. newFill makes one worker's
// function that returns the batch for a range of them, which may be empty.
func rangeSource(rows int, newFill func() func(from, to int) (*vector.Batch, error)) source {
	return source{splits: (rows + splitRows - 1) / splitRows, newReader: func(emit push) reader {
		fill := newFill()
		return reader{read: func(split int) error {
			return eachRange(split*splitRows, min((split+1)*splitRows, rows), func(from, to int) error {
				batch, err := fill(from, to)
				if err != nil || batch.Rows == 0 {
					return err
				}
				return emit(batch)
			})
		}}
	}}
}

// eachRange cuts a range of rows into ones that fit a batch.
func eachRange(from, to int, visit func(from, to int) error) error {
	for ; from < to; from += vector.BatchRows {
		if err := visit(from, min(from+vector.BatchRows, to)); err != nil {
			return err
		}
	}
	return nil
}

// eachBatch visits rows, which may be more than fit a batch, a batch at a time.
func eachBatch(rows *vector.Batch, visit push) error {
	var part vector.Batch
	return eachRange(0, rows.Rows, func(from, to int) error {
		part.Slice(rows, from, to)
		return visit(&part)
	})
}

// streamRows returns the given rows of the table, in that order.
func (t *table) streamRows(rows []uint32) *stream {
	return newStream(t.columns, func() (source, error) {
		return rangeSource(len(rows), func() func(from, to int) (*vector.Batch, error) {
			var part vector.Batch
			return func(from, to int) (*vector.Batch, error) {
				part.Gather(t.rows, rows[from:to])
				return &part, nil
			}
		}), nil
	})
}
