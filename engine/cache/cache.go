package cache

import (
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"pimento/catalog/spicepod"
	"pimento/engine/txn"
)

const (
	// largestShare is the part of the budget that one entry may take: a quarter.
	largestShare = 4
	maxAliases   = 8
	// keyOverhead is what a key costs in the map and in its entry, besides its bytes.
	keyOverhead = 64
	// A sweep looks at sweepStep entries each time that it takes the lock.
	sweepStep     = 1024
	sweepInterval = 10 * time.Second
)

// Versions compares a stamp with a snapshot.
type Versions interface {
	Compare(stamp txn.Stamp) txn.Validity
}

// Cache is a server's results cache. It is safe for concurrent use.
type Cache struct {
	spicepod.ResultsCache
	latest Versions
	budget int64
	stop   chan struct{}

	hits, misses, staleHits atomic.Uint64
	admission               admission

	mu      sync.Mutex
	byKey   map[string]*Entry
	flights map[string]*Recording
	// ring's next is the entry used last, and its previous the one to evict.
	ring  Entry
	used  int64
	items int64
	// frequencies is nil unless the policy is TinyLFU.
	frequencies *frequencies
	evictions   [reasons]uint64
}

// reason is why an entry went.
type reason uint8

const (
	forSize reason = iota
	expired
	invalidated
	replaced
	reasons
)

// New returns an empty cache, which must be closed. latest compares with the latest commits.
func New(config spicepod.ResultsCache, latest Versions) *Cache {
	c := &Cache{ResultsCache: config, latest: latest, budget: config.Bytes(), stop: make(chan struct{}),
		byKey: map[string]*Entry{}, flights: map[string]*Recording{}}
	c.ring.next, c.ring.previous = &c.ring, &c.ring
	if config.TinyLFU {
		c.frequencies = &frequencies{}
	}
	go c.sweepUntilClosed()
	return c
}

// Close stops the sweeps.
func (c *Cache) Close() { close(c.stop) }

// Find returns the entry with a key or an alias, whether or not it is valid, or nil.
func (c *Cache) Find(key []byte) *Entry {
	c.mu.Lock()
	defer c.mu.Unlock()
	e := c.byKey[string(key)]
	if e != nil && c.ring.next != e {
		e.unlink()
		e.linkAfter(&c.ring)
	}
	if e != nil && c.frequencies != nil {
		c.frequencies.add(e.keys[0])
	}
	return e
}

// Alias lets another key find an entry, if there is room.
func (c *Cache) Alias(e *Entry, alias []byte) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if e.next == nil || c.byKey[string(alias)] == e {
		return
	}
	if len(e.keys) > maxAliases {
		c.dropKey(e, e.keys[1])
		c.resize(e, -keySize(e.keys[1]))
		e.keys = slices.Delete(e.keys, 1, 2)
	}
	if key := string(alias); c.resize(e, keySize(key)) {
		c.byKey[key], e.keys = e, append(e.keys, key)
	}
}

func keySize(key string) int64 { return int64(len(key)) + keyOverhead }

func (c *Cache) dropKey(e *Entry, key string) {
	if c.byKey[key] == e {
		delete(c.byKey, key)
	}
}

// resize charges a stored entry more or less. It reports false if that does not fit.
func (c *Cache) resize(e *Entry, change int64) bool {
	if e.next == nil || change > 0 && e.size+change > c.budget/largestShare*2 || !c.reserve(change, e) {
		return false
	}
	e.size += change
	return true
}

// reserve takes some of the budget, evicting what it must, other than spared.
func (c *Cache) reserve(bytes int64, spared *Entry) bool {
	for c.used+bytes > c.budget {
		victim := c.ring.previous
		if victim == spared {
			victim = victim.previous
		}
		if victim == &c.ring {
			return false
		}
		c.remove(victim, forSize)
	}
	c.used += bytes
	return true
}

// insert stores an entry, unless its key has a later one.
func (c *Cache) insert(e *Entry) {
	key := e.keys[0]
	if old := c.byKey[key]; old != nil && old.created > e.created && c.latest.Compare(old.stamp) <= c.latest.Compare(e.stamp) {
		return
	} else if old != nil {
		c.remove(old, c.whyOutdated(old))
	}
	if e.size <= c.budget/largestShare && c.outranks(key, e.size) && c.reserve(e.size, nil) {
		c.byKey[key] = e
		c.items++
		e.linkAfter(&c.ring)
	}
}

// outranks reports whether the policy lets a key evict others to get some bytes.
func (c *Cache) outranks(key string, bytes int64) bool {
	victim := c.ring.previous
	return c.frequencies == nil || c.used+bytes <= c.budget || victim == &c.ring || c.frequencies.of(key) > c.frequencies.of(victim.keys[0])
}

func (c *Cache) remove(e *Entry, why reason) {
	for _, key := range e.keys {
		c.dropKey(e, key)
	}
	e.unlink()
	c.used -= e.size
	c.items--
	c.evictions[why]++
}

func (c *Cache) sweepUntilClosed() {
	ticker := time.NewTicker(sweepInterval)
	defer ticker.Stop()
	for {
		select {
		case <-c.stop:
			return
		case <-ticker.C:
			c.sweep()
		}
	}
}

// sweep removes the entries that no new snapshot can be served.
func (c *Cache) sweep() {
	c.mu.Lock()
	defer c.mu.Unlock()
	// Iterating over a map stays well defined while others change it between the steps.
	steps := 0
	for _, e := range c.byKey {
		if c.isSpent(e) {
			c.remove(e, c.whyOutdated(e))
		}
		if steps++; steps%sweepStep == 0 {
			c.mu.Unlock()
			time.Sleep(time.Microsecond)
			c.mu.Lock()
		}
	}
}

// Stats is the cache's counters. Hits includes StaleHits.
type Stats struct {
	Hits, StaleHits, Misses                     uint64
	Items, Bytes, MaxBytes                      int64
	EvictedForSize, EvictedExpired, Invalidated uint64
}

// Stats sweeps the cache and returns its counters.
func (c *Cache) Stats() Stats {
	c.sweep()
	c.mu.Lock()
	defer c.mu.Unlock()
	return Stats{Hits: c.hits.Load(), StaleHits: c.staleHits.Load(), Misses: c.misses.Load(), Items: c.items, Bytes: c.used, MaxBytes: c.budget,
		EvictedForSize: c.evictions[forSize], EvictedExpired: c.evictions[expired], Invalidated: c.evictions[invalidated]}
}

// Count notes how a request for a query that can be cached was answered.
func (c *Cache) Count(status Status) {
	switch status {
	case Stale:
		c.staleHits.Add(1)
		c.hits.Add(1)
	case Hit:
		c.hits.Add(1)
	case Miss:
		c.misses.Add(1)
	}
}
