package cache

import (
	"context"
	"sync/atomic"
	"time"

	"pimento/engine/txn"
	"pimento/sql/vector"
)

const (
	// patience is how long in all a leader may wait for its client before its followers leave.
	patience     = 500 * time.Millisecond
	patienceStep = patience / 10
)

// Recording collects a result for the cache. It belongs to the statement that started it, and must be ended.
type Recording struct {
	cache *Cache
	// planned tells a follower whether the result can be of use to it.
	planned txn.Stamp
	// entry is nil once the recording has been given up.
	entry  *Entry
	result Result
	// open takes rows until it is full, so that many small batches become one.
	open *vector.Batch
	// reserved is the part of the budget that it holds, and closed what its batches other than open need.
	reserved, closed int64

	// done is made by the first follower, and outcome is set before it is closed. Both are under the cache's lock.
	done    chan struct{}
	outcome *Entry
	// sent is the time that the leader's client has taken, and sendStart when its present wait began, or 0.
	sent, sendStart atomic.Int64
}

// Record starts the recording of a key's result, unless a valid one can be had without running the query.
// planned is the stamp of what the query is known to read.
// If the request shares, that is one which is stored or being recorded; it then returns the entry alone.
func (c *Cache) Record(ctx context.Context, key string, query Query, planned txn.Stamp, snapshot Versions, shares bool) (*Recording, *Entry, error) {
	r := &Recording{cache: c, planned: planned, entry: &Entry{Query: query, keys: append(make([]string, 0, 2), key), created: clock()}}
	if c.Compresses {
		r.entry.packed = &packed{}
	}
	for waited := false; ; waited = true {
		c.mu.Lock()
		stored, leader := c.byKey[key], c.flights[key]
		if shares && stored != nil && snapshot.Compare(stored.stamp) == txn.Same && !c.hasExpired(stored) {
			c.mu.Unlock()
			return nil, stored, nil
		}
		if leader == nil || waited || !shares || snapshot.Compare(leader.planned) != txn.Same {
			if c.flights[key] = r; c.frequencies != nil {
				c.frequencies.add(key)
			}
			c.mu.Unlock()
			return r, nil, nil
		}
		if leader.done == nil {
			leader.done = make(chan struct{})
		}
		c.mu.Unlock()
		if e, err := leader.await(ctx); err != nil || e != nil && snapshot.Compare(e.stamp) == txn.Same {
			return nil, e, err
		}
	}
}

// await returns nil if the recording is given up or its client is slow.
func (r *Recording) await(ctx context.Context) (*Entry, error) {
	ticker := time.NewTicker(patienceStep)
	defer ticker.Stop()
	for {
		select {
		case <-r.done:
			return r.outcome, nil
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		case <-ticker.C:
			waited := time.Duration(r.sent.Load())
			if since := r.sendStart.Load(); since != 0 {
				waited += clock() - time.Duration(since)
			}
			if waited > patience {
				return nil, nil
			}
		}
	}
}

// Pass records a batch and sends it to the leader's client. A result that grows too large is given up.
func (r *Recording) Pass(batch *vector.Batch, send func(*vector.Batch) error) error {
	if r.entry != nil && !r.add(batch) {
		r.GiveUp()
	}
	if r.entry == nil {
		return send(batch)
	}
	r.sendStart.Store(int64(clock()))
	err := send(batch)
	r.sent.Add(int64(clock()) - r.sendStart.Swap(0))
	return err
}

func (r *Recording) add(batch *vector.Batch) bool {
	limit := r.cache.budget / largestShare
	if r.open != nil && r.open.Rows+batch.Rows > vector.BatchRows && !r.closeBatch() {
		return false
	} else if r.entry.packed == nil && r.closed+valueBytes(batch) > limit { // before a copy of huge values is made
		return false
	} else if r.open == nil {
		r.open = &vector.Batch{}
	}
	r.open.Append(batch)
	r.entry.Rows += int64(batch.Rows)
	if r.entry.packed != nil && batchSize(r.open) > limit/8 && !r.closeBatch() {
		return false
	}
	need := r.closed
	if r.open != nil {
		need += batchSize(r.open)
	}
	return need <= limit && r.reserve(need)
}

// valueBytes returns the length of the long values in a batch, which dictionaries and constants may repeat.
func valueBytes(batch *vector.Batch) (size int64) {
	for _, column := range batch.Columns {
		for row := 0; row < batch.Rows && column.Kind == vector.Bytes; row++ {
			if n := len(column.Get(row).Data); n > vector.InlineBytes {
				size += int64(n)
			}
		}
	}
	return size
}

// smallBytes is what a recording may hold without a reservation, which keeps a point lookup off the lock.
const smallBytes = 16 << 10

func (r *Recording) reserve(bytes int64) bool {
	if bytes <= max(r.reserved, smallBytes) {
		return true
	}
	c := r.cache
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.outranks(r.entry.keys[0], bytes-r.reserved) || !c.reserve(bytes-r.reserved, nil) {
		return false
	}
	r.reserved = bytes
	return true
}

func (r *Recording) closeBatch() bool {
	batch := r.open
	if r.open = nil; r.entry.packed != nil {
		size, err := r.entry.packed.add(batch)
		r.closed += size
		return err == nil
	}
	r.result.Batches, r.closed = append(r.result.Batches, batch), r.closed+batchSize(batch)
	return true
}

// Finish ends a recording of a whole result, and returns its entry, or nil. The entry is stored unless it is outdated already.
func (r *Recording) Finish(stamp txn.Stamp) *Entry {
	if r.entry == nil || r.open != nil && !r.closeBatch() {
		r.GiveUp()
		return nil
	}
	e := r.entry
	if e.stamp = stamp; e.packed == nil {
		e.raw.Store(&Result{Batches: r.result.Batches, bytes: r.closed})
	}
	e.size = e.overhead() + r.closed
	r.end(e)
	return e
}

// GiveUp ends a recording without an entry. It does nothing if it has ended.
func (r *Recording) GiveUp() {
	if r.entry != nil {
		r.end(nil)
	}
}

func (r *Recording) end(outcome *Entry) {
	c, key := r.cache, r.entry.keys[0]
	r.entry, r.open, r.result.Batches = nil, nil, nil
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.used -= r.reserved; outcome != nil && !c.isSpent(outcome) {
		c.insert(outcome)
	}
	if c.flights[key] == r {
		delete(c.flights, key)
	}
	if r.outcome = outcome; r.done != nil {
		close(r.done)
	}
}
