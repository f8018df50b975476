package exec

import (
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

// collect drains s into a table, in order.
func (r *run) collect(s *stream) (*table, error) {
	t := &table{columns: s.columns, rows: r.newBatch(s.columns)}
	return t, r.ordered(s, func(batch *vector.Batch) error {
		t.rows.Append(batch)
		return nil
	})
}

// materialize runs n and keeps the given columns of its rows.
func (r *run) materialize(n plan.Node, columns []expr.ColumnID) (*table, error) {
	s, err := r.stream(n)
	if err != nil {
		return nil, err
	}
	return r.collect(s.pick(columns))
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

// stream returns the table's rows.
func (t *table) stream() *stream {
	return newStream(t.columns, func() (source, error) {
		return rangeSource(t.rows.Rows, func() func(from, to int) (*vector.Batch, error) {
			var part vector.Batch
			return func(from, to int) (*vector.Batch, error) {
				part.Slice(t.rows, from, to)
				return &part, nil
			}
		}), nil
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
