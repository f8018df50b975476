package jobs

import (
	"slices"

	"pimento/sql/pgerror"
)

const (
	maxWaiting = 10_000
	// maxWaitingBytes bounds the statements and parameters that wait in memory.
	maxWaitingBytes = 256 << 20
)

// queue decides which tasks run. Its methods need the store's lock.
type queue struct {
	// slots is how many more may run.
	slots int
	// running counts by owner.
	running      map[string]int
	waiting      []*task
	waitingBytes int
	// drained, once set, keeps tasks from starting, and is called whenever none runs.
	drained func()
}

func (q *queue) enter(t *task) error {
	if len(q.waiting) >= maxWaiting || q.waitingBytes+t.Bytes > maxWaitingBytes {
		return pgerror.New(pgerror.TooManyConnections, "too many queries are waiting; the limit is %d, or %d MiB of them", maxWaiting, maxWaitingBytes>>20).
			WithHint("Submit it later, or cancel some.")
	}
	q.waiting, q.waitingBytes = append(q.waiting, t), q.waitingBytes+t.Bytes
	q.dispatch()
	return nil
}

// leave takes a task that waits or runs.
func (q *queue) leave(t *task) {
	if i := slices.Index(q.waiting, t); i >= 0 {
		q.take(i)
		return
	}
	if q.running[t.Owner]--; q.running[t.Owner] == 0 {
		delete(q.running, t.Owner)
	}
	q.slots++
	q.dispatch()
}

func (q *queue) take(i int) *task {
	t := q.waiting[i]
	q.waiting, q.waitingBytes = slices.Delete(q.waiting, i, i+1), q.waitingBytes-t.Bytes
	return t
}

// dispatch gives a free slot to the oldest task of the owners that run the fewest, so that one's backlog does not hold up the others.
func (q *queue) dispatch() {
	if q.drained != nil && len(q.running) == 0 {
		q.drained()
	}
	if q.drained != nil || q.slots == 0 || len(q.waiting) == 0 {
		return
	}
	next := 0
	for i, t := range q.waiting {
		if q.running[t.Owner] < q.running[q.waiting[next].Owner] {
			next = i
		}
	}
	t := q.take(next)
	q.slots--
	q.running[t.Owner]++
	close(t.turn)
}
