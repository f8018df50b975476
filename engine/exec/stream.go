package exec

import (
	"slices"

	"pimento/sql/expr"
	"pimento/sql/scan"
	"pimento/sql/vector"
)

// push takes a batch.
type push = func(*vector.Batch) error

// operator makes one worker's instance of a step, which pushes its output to next.
type operator func(next push) push

// source is where a stage's batches come from.
type source struct {
	splits int
	// newReader makes one worker's reader, which pushes to emit.
	newReader func(emit push) reader
	// spans, unless it is nil, returns the span of a column's values in each split, or nil.
	spans func(expr.ColumnID) []scan.Span
}

type reader struct {
	read func(split int) error
	// close may be nil.
	close func()
}

type stage struct {
	// open is called once the stages before this one have ended.
	open func() (source, error)
	// nested, in place of open, puts off making a stream until its rows are needed.
	nested    func() (*stream, error)
	operators []operator
}

// stream is a node's rows, ready to be drained once.
type stream struct {
	columns []expr.ColumnID
	stages  []stage
	// cleanups free what the stages read from, once they have ended.
	cleanups []func()
}

// afterwards returns s, which will call cleanup when it has been drained.
func (s *stream) afterwards(cleanup func()) *stream {
	s.cleanups = append(s.cleanups, cleanup)
	return s
}

// drain opens each stage in turn and has visit read it, and then cleans up.
func (s *stream) drain(visit func(*stage, source) error) error {
	defer s.close()
	for i := range s.stages {
		if err := s.stages[i].drain(visit); err != nil {
			return err
		}
	}
	return nil
}

func (st *stage) drain(visit func(*stage, source) error) error {
	if st.nested == nil {
		src, err := st.open()
		if err != nil || src.splits == 0 {
			return err
		}
		return visit(st, src)
	}
	s, err := st.nested()
	if err != nil {
		return err
	}
	for _, op := range st.operators {
		s.then(nil, op)
	}
	return s.drain(visit)
}

func (s *stream) close() {
	for _, cleanup := range s.cleanups {
		cleanup()
	}
	s.stages, s.cleanups = nil, nil
}

func newStream(columns []expr.ColumnID, open func() (source, error)) *stream {
	return &stream{columns: columns, stages: []stage{{open: open}}}
}

// serialStream is a stream whose rows one call of body emits.
func serialStream(columns []expr.ColumnID, body func(emit push) error) *stream {
	return newStream(columns, func() (source, error) {
		return source{splits: 1, newReader: func(emit push) reader {
			return reader{read: func(int) error { return body(emit) }}
		}}, nil
	})
}

// then adds an operator to every stage of s. Its output has the given columns.
func (s *stream) then(columns []expr.ColumnID, op operator) *stream {
	s.columns = columns
	for i := range s.stages {
		s.stages[i].operators = append(s.stages[i].operators, op)
	}
	return s
}

// pick narrows or reorders the columns of s.
func (s *stream) pick(columns []expr.ColumnID) *stream {
	if slices.Equal(columns, s.columns) {
		return s
	}
	positions := positionsOf(columns, s.columns)
	return s.then(columns, func(next push) push {
		var picked vector.Batch
		return func(batch *vector.Batch) error { return next(pickColumns(&picked, batch, positions)) }
	})
}

func positionsOf(wanted, columns []expr.ColumnID) []int {
	positions := make([]int, len(wanted))
	for i, id := range wanted {
		positions[i] = slices.Index(columns, id)
	}
	return positions
}

// pickColumns makes dst share some columns of src, and returns it.
func pickColumns(dst, src *vector.Batch, positions []int) *vector.Batch {
	dst.Columns, dst.Rows = dst.Columns[:0], src.Rows
	for _, position := range positions {
		dst.Columns = append(dst.Columns, src.Columns[position])
	}
	return dst
}
