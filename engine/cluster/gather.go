package cluster

import (
	"context"
	"errors"
	"sync"

	"pimento/engine/exec"
	"pimento/engine/parallel"
	"pimento/sql/pgerror"
	"pimento/sql/vector"
	"pimento/storage/cayenne/codec"
)

const (
	// heldBytes is how much of a task's rows is held back, so that it can be run again.
	heldBytes = 8 << 20
	// queuedBatches is how many a part may be ahead of its reader after that.
	queuedBatches = 16
	// maxAttempts is how many executors are tried for a partition.
	maxAttempts = 3
)

// gathering implements exec.Gathering. All its parts run at once, however few workers read them.
type gathering struct {
	parts   []*gatheredPart
	ctx     context.Context
	stop    context.CancelCauseFunc
	running sync.WaitGroup
}

type gatheredPart struct {
	batches chan *vector.Batch
	// err is set before batches is closed.
	err error
}

// Start implements exec.Cluster.
func (s *Scheduler) Start(f *exec.Fragment) (exec.Gathering, error) {
	j, err := s.newJob(f)
	if j == nil {
		return nil, err
	}
	g := &gathering{}
	g.ctx, g.stop = context.WithCancelCause(f.Env.Context)
	for _, p := range j.parts() {
		out := &gatheredPart{batches: make(chan *vector.Batch, queuedBatches)}
		g.parts = append(g.parts, out)
		g.running.Go(func() {
			defer close(out.batches)
			defer parallel.RecoverInto(&out.err)
			out.err = j.read(g.ctx, p, 1, func(batch *vector.Batch) error {
				select {
				case out.batches <- batch:
					return nil
				case <-g.ctx.Done():
					return context.Cause(g.ctx)
				}
			})
			if out.err != nil { // so that no reader waits for another part first
				g.stop(out.err)
			}
		})
	}
	return g, nil
}

func (g *gathering) Parts() int { return len(g.parts) }

func (g *gathering) Read(part int, emit func(*vector.Batch) error) error {
	for batch := range g.parts[part].batches {
		if err := emit(batch); err != nil {
			return err
		}
	}
	return g.parts[part].err
}

func (g *gathering) Close() {
	g.stop(nil)
	g.running.Wait()
}

// read passes each of a part's rows to emit once, or fails.
func (j *job) read(ctx context.Context, p part, attempt int, emit func(*vector.Batch) error) error {
	if p.executor == "" || attempt > maxAttempts {
		return j.readHere(ctx, p, emit)
	}
	held := heldRows{emit: emit}
	o, err := j.call(ctx, p.executor, j.task(p.keys), held.push)
	failure, mayRetry := errors.AsType[*executorError](err)
	switch {
	case err == nil:
		j.noteClock(o)
		return held.release()
	case !mayRetry:
		return err
	case held.isReleased:
		return pgerror.New(pgerror.SerializationFailure, "could not finish the statement: %v", failure).
			WithDetail("The executor had sent some of its rows, so its work could not be repeated.").WithHint("The statement might succeed if retried.")
	}
	if j.counts.retries.Add(1); !failure.isLost {
		return j.readHere(ctx, p, emit)
	}
	for _, moved := range j.divide(p.keys) {
		if err := j.read(ctx, moved, attempt+1, emit); err != nil {
			return err
		}
	}
	return nil
}

func (j *job) readHere(ctx context.Context, p part, emit func(*vector.Batch) error) error {
	j.counts.ownTasks.Add(1)
	var o outcome
	err := j.own.execute(ctx, j.task(p.keys), &o, func(batch *vector.Batch) error {
		copied := &vector.Batch{}
		copied.Append(batch)
		return emit(copied)
	})
	j.noteClock(o)
	return err
}

func (j *job) noteClock(o outcome) {
	if flag := j.fragment.Env.Unrepeatable; o.ReadClock && flag != nil {
		flag.Store(true)
	}
}

// heldRows keeps a task's first batches from emit.
type heldRows struct {
	emit       func(*vector.Batch) error
	batches    []*vector.Batch
	bytes      int
	isReleased bool
}

func (h *heldRows) push(batch *vector.Batch) error {
	// Its vectors borrow their memory, which Size leaves out.
	h.batches, h.bytes = append(h.batches, batch), h.bytes+codec.BatchBytes(batch)+batch.Rows
	if h.bytes < heldBytes {
		return nil
	}
	return h.release()
}

func (h *heldRows) release() error {
	h.isReleased = true
	for i, batch := range h.batches {
		if h.batches[i] = nil; batch.Rows > 0 {
			if err := h.emit(batch); err != nil {
				return err
			}
		}
	}
	h.batches = h.batches[:0]
	return nil
}
