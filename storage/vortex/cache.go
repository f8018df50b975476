package vortex

import (
	"math"

	"github.com/maypok86/otter/v2"
	"github.com/maypok86/otter/v2/stats"
)

// SegmentKey names a segment in a Cache.
type SegmentKey struct {
	// File is unique to each call of Open.
	File uint64
	// Index numbers the file's segments.
	Index int
}

// Segment is a verified and parsed chunk of one column. It is immutable.
type Segment struct {
	array *array
	size  int
	// entries is the array as a vector, if it is the dictionary of other
	// segments. Those keep it alive through their own dictionary field.
	entries    *Vector
	dictionary *Segment
}

// Size is the memory that the segment holds, in bytes.
func (s *Segment) Size() int { return s.size }

// Cache keeps parsed segments for any number of files. It must be safe for
// concurrent use, and may drop any entry at any time.
type Cache interface {
	// Get returns a segment, or nil.
	Get(SegmentKey) *Segment
	Put(SegmentKey, *Segment)
	Delete(SegmentKey)
}

// NewCache returns a Cache that holds about maxBytes of segments.
func NewCache(maxBytes int64) *BoundedCache {
	return &BoundedCache{otter.Must(&otter.Options[SegmentKey, *Segment]{
		MaximumWeight: uint64(max(maxBytes, 1)),
		Weigher:       func(_ SegmentKey, s *Segment) uint32 { return uint32(min(uint64(s.size), math.MaxUint32)) },
		StatsRecorder: stats.NewCounter(),
		// Evicting on the caller's goroutine keeps loads from outrunning it.
		Executor: func(task func()) { task() },
	})}
}

// BoundedCache is a Cache of a limited size.
type BoundedCache struct {
	entries *otter.Cache[SegmentKey, *Segment]
}

// CacheUsage is how full a cache is, and how often it has had what was sought.
type CacheUsage struct {
	Hits, Misses    uint64
	Bytes, MaxBytes int64
}

// Usage counts from when the cache was made.
func (c *BoundedCache) Usage() CacheUsage {
	lookups := c.entries.Stats()
	return CacheUsage{lookups.Hits, lookups.Misses, int64(c.entries.WeightedSize()), int64(c.entries.GetMaximum())}
}

// Resize changes how many bytes the cache holds, and drops what no longer fits.
func (c *BoundedCache) Resize(maxBytes int64) { c.entries.SetMaximum(uint64(max(maxBytes, 1))) }

// Get implements Cache.
func (c *BoundedCache) Get(key SegmentKey) *Segment {
	s, _ := c.entries.GetIfPresent(key)
	return s
}

// Put implements Cache.
func (c *BoundedCache) Put(key SegmentKey, s *Segment) { c.entries.Set(key, s) }

// Delete implements Cache.
func (c *BoundedCache) Delete(key SegmentKey) { c.entries.Invalidate(key) }

type noCache struct{}

func (noCache) Get(SegmentKey) *Segment  { return nil }
func (noCache) Put(SegmentKey, *Segment) {}
func (noCache) Delete(SegmentKey)        {}
