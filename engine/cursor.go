package engine

import (
	"context"
	"errors"
	"iter"

	"pimento/engine/exec"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// cursor hands out a result a few rows at a time.
type cursor struct {
	// next returns a batch that is valid until the next call, or nil at the end.
	next func() (*vector.Batch, error)
	// interrupt makes a call of next return soon. It may be called from any goroutine.
	interrupt context.CancelCauseFunc
	close     func()

	batch *vector.Batch
	// used counts the rows of batch that have been handed out.
	used int
	part vector.Batch
}

var errCursorClosed = errors.New("the cursor was closed")

// streamingCursor runs a plan as a coroutine, which advances only as rows are fetched.
func (x *execution) streamingCursor(r runnable) *cursor {
	// The run outlives this call, so it has a context and an Env of its own.
	env := *x.env
	ctx, cancel := context.WithCancelCause(context.WithoutCancel(env.Context))
	env.Context = ctx
	running := x.execContext(r.view)
	running.Env = &env

	var failure error
	next, stop := iter.Pull(func(yield func(*vector.Batch) bool) {
		_, failure = exec.Run(running, r.Statement, func(batch *vector.Batch) error {
			if !yield(batch) {
				return errCursorClosed
			}
			return nil
		})
	})
	return &cursor{
		next: func() (*vector.Batch, error) {
			batch, _ := next()
			return batch, failure
		},
		interrupt: cancel,
		close: func() {
			cancel(errCursorClosed)
			stop()
		},
	}
}

// fetch emits up to limit rows, or all if limit is not positive, and counts them.
func (c *cursor) fetch(ctx context.Context, limit int64, emit func(*vector.Batch) error) (sent int64, err error) {
	defer context.AfterFunc(ctx, func() { c.interrupt(context.Cause(ctx)) })()
	for limit <= 0 || sent < limit {
		if c.batch == nil || c.used == c.batch.Rows {
			c.used = 0
			if c.batch, err = c.next(); c.batch == nil {
				return sent, err
			}
			continue
		}
		rows := c.batch.Rows - c.used
		if limit > 0 {
			rows = int(min(int64(rows), limit-sent))
		}
		c.part.Slice(c.batch, c.used, c.used+rows)
		c.used, sent = c.used+rows, sent+int64(rows)
		if err := emit(&c.part); err != nil {
			return sent, err
		}
	}
	return sent, nil
}

// heldRows is a Results that keeps the rows of a statement that must run to its end at once.
type heldRows struct{ batches []*vector.Batch }

func (h *heldRows) Start([]Field, *types.Env) error { return nil }
func (h *heldRows) Complete(string) error           { return nil }
func (h *heldRows) Empty() error                    { return nil }

func (h *heldRows) Rows(batch *vector.Batch) error {
	h.batches = append(h.batches, batch.Clone())
	return nil
}

func (h *heldRows) cursor() *cursor {
	return &cursor{
		next: func() (batch *vector.Batch, _ error) {
			if len(h.batches) > 0 {
				batch, h.batches[0], h.batches = h.batches[0], nil, h.batches[1:]
			}
			return batch, nil
		},
		interrupt: func(error) {},
		close:     func() {},
	}
}
