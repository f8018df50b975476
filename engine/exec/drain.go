package exec

import (
	"slices"
	"sync/atomic"

	"pimento/engine/parallel"
	"pimento/sql/vector"
)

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
