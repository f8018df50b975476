package iceberg

import (
	"context"
	"sync"
	"time"
)

// turnLease is how long one transaction can keep others from choosing the rows that they change.
const turnLease = 3 * time.Second

// writers orders this server's transactions on one table. That only spares them conflicts, which each commit still looks for.
type writers struct {
	// committing is held for a commit.
	committing sync.Mutex

	mu sync.Mutex
	// holder has had the turn from since. ended is closed when it no longer does.
	holder *transaction
	since  time.Time
	ended  chan struct{}
}

// takeTurn waits for the transaction that is changing rows to end, as a row lock would. A turn expires, so that no wait is part of a deadlock.
func (w *writers) takeTurn(ctx context.Context, t *transaction) error {
	for {
		w.mu.Lock()
		left, ended := turnLease-time.Since(w.since), w.ended
		if w.holder == nil || left <= 0 {
			w.holder, w.since, w.ended = t, time.Now(), make(chan struct{})
			w.mu.Unlock()
			return nil
		}
		w.mu.Unlock()
		select {
		case <-ended:
		case <-time.After(left):
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

func (w *writers) endTurn(t *transaction) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.holder == t {
		w.holder = nil
		close(w.ended)
	}
}
