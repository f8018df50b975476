package exec

import (
	"slices"
	"sync/atomic"

	"pimento/engine/parallel"
	"pimento/planner/plan"
	"pimento/sql/expr"
	"pimento/sql/pgerror"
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

// stream runs what n's first row waits for, and returns the rest of the work.
func (r *run) stream(n plan.Node) (*stream, error) { return r.streamFor(n, nil) }

// streamFor is stream for a caller that reads only some columns; the others may
// be missing. Nil wanted means all.
func (r *run) streamFor(n plan.Node, wanted expr.ColumnSet) (s *stream, err error) {
	switch n := n.(type) {
	case *plan.Scan:
		if n.Pushed != nil && !r.remote(r.evaluate).CanRun(n.Pushed) {
			s, err = r.streamFor(n.Pushed, wanted)
		} else {
			s, err = r.scanOrLookUp(n)
		}
	case *plan.Maintained:
		s, err = r.maintained(n, wanted)
	case *plan.Gather:
		s = r.gather(n)
	case *plan.Shuffle:
		s = r.shuffle(n)
	case *plan.GroupScan:
		s = r.groups(n)
	case *plan.Values:
		s = r.values(n)
	case *plan.CTERef:
		s, err = r.cteRef(n)
	case *plan.With:
		s, err = r.with(n)
	case *plan.Filter:
		s, err = r.filter(n)
	case *plan.Project:
		s, err = r.project(n, wanted)
	case *plan.Expand:
		s, err = r.expand(n)
	case *plan.Aggregate:
		s, err = r.aggregate(n)
	case *plan.GroupingSets:
		s, err = r.groupingSets(n)
	case *plan.Window:
		s, err = r.window(n)
	case *plan.Sort:
		s, err = r.sort(n)
	case *plan.FirstOfRun:
		s, err = r.firstOfRun(n)
	case *plan.Limit:
		s, err = r.limit(n)
	case *plan.Join:
		if n.ByPartition {
			s, err = r.joinByPartition(n, wanted)
		} else {
			s, err = r.join(n, wanted)
		}
	case *plan.Apply:
		s, err = r.apply(n)
	case *plan.Union:
		s = r.union(n)
	case *plan.Recursion:
		s = r.recursion(n)
	case *plan.SetOp:
		s, err = r.setOp(n)
	case *plan.LockRows:
		s, err = r.lockRows(n)
	case *plan.OnConflict:
		s, err = r.onConflict(n)
	case *plan.Write:
		s, err = r.write(n)
	default:
		err = pgerror.Internal("cannot run a %T", n)
	}
	if err == nil && r.Profile != nil {
		s.then(s.columns, r.Profile.counter(n))
	}
	return s, err
}

func (st *stage) newReader(src source, sink push) reader {
	for _, op := range slices.Backward(st.operators) {
		sink = op(sink)
	}
	return src.newReader(sink)
}

func (rd reader) done() {
	if rd.close != nil {
		rd.close()
	}
}

// parallel drains s in no order. newSink is called at most once for each
// worker's number, and that sink is used by one goroutine at a time.
func (r *run) parallel(s *stream, newSink func(worker int) push) error {
	sinks := make([]push, r.workers)
	return s.drain(func(st *stage, src source) error {
		var next atomic.Int64
		return parallel.Fork(min(src.splits, r.workers), func(worker int, failed *atomic.Bool) error {
			if sinks[worker] == nil {
				sinks[worker] = newSink(worker)
			}
			rd := st.newReader(src, sinks[worker])
			defer rd.done()
			for split := int(next.Add(1)) - 1; split < src.splits && !failed.Load(); split = int(next.Add(1)) - 1 {
				if err := r.readSplit(rd, split); err != nil {
					return err
				}
			}
			return nil
		})
	})
}

func (r *run) readSplit(rd reader, split int) error {
	if err := r.cancelled(); err != nil {
		return err
	}
	return rd.read(split)
}

// ordered drains s into consume, in order and from one goroutine at a time.
func (r *run) ordered(s *stream, consume push) error {
	return s.drain(func(st *stage, src source) error {
		if workers := min(src.splits, r.workers); workers > 1 {
			return r.orderedStage(st, src, workers, consume)
		}
		return r.serialStage(st, src, consume)
	})
}

func (r *run) serialStage(st *stage, src source, consume push) error {
	rd := st.newReader(src, consume)
	defer rd.done()
	for split := range src.splits {
		if err := r.readSplit(rd, split); err != nil {
			return err
		}
	}
	return nil
}

func (r *run) orderedStage(st *stage, src source, workers int, consume push) error {
	var next int
	var started atomic.Int64
	producers := make([]splitProducer, workers)
	defer func() {
		for i := range producers {
			producers[i].reader.done()
		}
	}()
	return parallel.Produce(r.Env.Context, workers, func() parallel.Producer {
		p := &producers[started.Add(1)-1]
		p.next, p.splits = &next, src.splits
		p.reader = st.newReader(src, func(batch *vector.Batch) error { return p.emit(batch) })
		return p
	}, consume)
}

type splitProducer struct {
	reader        reader
	next          *int
	split, splits int
	emit          push
}

func (p *splitProducer) Claim() (bool, error) {
	p.split = *p.next
	*p.next++
	return p.split < p.splits, nil
}

func (p *splitProducer) Make(emit push) error {
	p.emit = emit
	return p.reader.read(p.split)
}
