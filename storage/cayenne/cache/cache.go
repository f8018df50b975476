// Package cache bounds the memory of values that can be loaded again.
//
// A value lives in a Slot inside its owner, so a hit is an atomic load with no
// lookup and no lock. A Pool evicts by the second-chance rule. An evicted value
// stays valid for those who hold it.
package cache

import (
	"container/list"
	"sync"
	"sync/atomic"

	"github.com/maypok86/otter/v2/stats"
)

// Pool is a budget that slots share.
type Pool struct {
	mu           sync.Mutex
	limit, bytes int
	queue        list.List // of *resident, oldest first
	// lookups is striped, so that hits on several cores do not contend.
	lookups *stats.Counter
}

// NewPool returns a pool that keeps about limit bytes.
func NewPool(limit int) *Pool { return &Pool{limit: limit, lookups: stats.NewCounter()} }

// Usage is how full a cache is, and how often it has had what was sought.
type Usage struct {
	Hits, Misses    uint64
	Bytes, MaxBytes int64
}

// Add makes u the sum of two caches.
func (u *Usage) Add(other Usage) {
	*u = Usage{u.Hits + other.Hits, u.Misses + other.Misses, u.Bytes + other.Bytes, u.MaxBytes + other.MaxBytes}
}

// Usage counts the calls of Find.
func (p *Pool) Usage() Usage {
	lookups := p.lookups.Snapshot()
	p.mu.Lock()
	defer p.mu.Unlock()
	return Usage{lookups.Hits, lookups.Misses, int64(p.bytes), int64(p.limit)}
}

type resident struct {
	bytes int
	used  *atomic.Bool
	clear func()
}

// Slot holds a value or nothing. The zero value is empty.
type Slot[T any] struct {
	value atomic.Pointer[T]
	used  atomic.Bool
	place *list.Element // guarded by the pool
}

// Get returns the value, or nil.
func (s *Slot[T]) Get() *T {
	value := s.value.Load()
	if value != nil && !s.used.Load() {
		s.used.Store(true)
	}
	return value
}

// Find is Get, counted as a hit or a miss of the pool.
func (s *Slot[T]) Find(pool *Pool) *T {
	value := s.Get()
	if value != nil {
		pool.lookups.RecordHits(1)
	} else {
		pool.lookups.RecordMisses(1)
	}
	return value
}

// Put fills the slot unless another caller has, and returns the value that won.
// If it is not nil, evicted runs when the value leaves the slot.
func (s *Slot[T]) Put(pool *Pool, value *T, bytes int, evicted func()) *T {
	pool.mu.Lock()
	defer pool.mu.Unlock()
	if winner := s.value.Load(); winner != nil {
		return winner
	}
	pool.makeRoom(bytes)
	s.value.Store(value)
	pool.bytes += bytes
	s.place = pool.queue.PushBack(&resident{bytes: bytes, used: &s.used, clear: func() {
		s.value.Store(nil)
		s.place = nil
		if evicted != nil {
			evicted()
		}
	}})
	return value
}

// Drop empties the slot.
func (s *Slot[T]) Drop(pool *Pool) {
	pool.mu.Lock()
	defer pool.mu.Unlock()
	if s.place != nil {
		pool.evict(s.place)
	}
}

func (p *Pool) makeRoom(bytes int) {
	// Readers may mark values as fast as they are unmarked, so chances are limited.
	for chances := p.queue.Len(); p.bytes+bytes > p.limit && p.queue.Len() > 0; chances-- {
		if oldest := p.queue.Front(); chances > 0 && oldest.Value.(*resident).used.Swap(false) {
			p.queue.MoveToBack(oldest)
		} else {
			p.evict(oldest)
		}
	}
}

func (p *Pool) evict(place *list.Element) {
	r := p.queue.Remove(place).(*resident)
	p.bytes -= r.bytes
	r.clear()
}
