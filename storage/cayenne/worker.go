package cayenne

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rs/zerolog"
)

// After a failure a table waits for minRetryDelay, and twice as long after each further one.
const minRetryDelay, maxRetryDelay = time.Second, time.Minute

// worker looks after tables in the background, one at a time, in the order in which they asked.
type worker struct {
	task string
	// tend does one step, and reports whether the table may need another.
	tend     func(context.Context, TableID) (again bool, err error)
	wake     chan struct{}
	failures atomic.Uint64

	mu    sync.Mutex
	queue []TableID
	// waiting has the tables that are in the queue, or will return to it after a failure.
	waiting map[TableID]bool
}

func newWorker(task string, tend func(context.Context, TableID) (bool, error)) *worker {
	return &worker{task: task, tend: tend, wake: make(chan struct{}, 1), waiting: map[TableID]bool{}}
}

func (w *worker) add(id TableID) { w.addAfter(id, 0) }

func (w *worker) addAfter(id TableID, delay time.Duration) {
	w.mu.Lock()
	known := w.waiting[id]
	if known && delay > 0 { // it asked again during the step that failed
		w.queue, known = slices.DeleteFunc(w.queue, func(queued TableID) bool { return queued == id }), false
	}
	w.waiting[id] = true
	w.mu.Unlock()
	switch {
	case known:
	case delay == 0:
		w.enqueue(id)
	default:
		time.AfterFunc(delay, func() { w.enqueue(id) })
	}
}

func (w *worker) enqueue(id TableID) {
	w.mu.Lock()
	w.queue = append(w.queue, id)
	w.mu.Unlock()
	select {
	case w.wake <- struct{}{}:
	default:
	}
}

func (w *worker) next() (id TableID, found bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if found = len(w.queue) > 0; found {
		id, w.queue = w.queue[0], w.queue[1:]
		delete(w.waiting, id)
	}
	return id, found
}

func (w *worker) run(ctx context.Context, log zerolog.Logger) {
	delays := map[TableID]time.Duration{}
	for ctx.Err() == nil {
		id, found := w.next()
		if !found {
			select {
			case <-ctx.Done():
			case <-w.wake:
			}
			continue
		}
		again, err := w.tend(ctx, id)
		if err != nil && ctx.Err() == nil {
			log.Error().Err(err).Uint32("table", uint32(id)).Msg("could not " + w.task)
			w.failures.Add(1)
			delays[id] = min(max(2*delays[id], minRetryDelay), maxRetryDelay)
		} else {
			delete(delays, id)
		}
		if again || err != nil {
			w.addAfter(id, delays[id])
		}
	}
}
