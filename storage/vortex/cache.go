package vortex

import (
	"math"

	"github.com/maypok86/otter/v2"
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
func NewCache(maxBytes int64) Cache {
	return boundedCache{otter.Must(&otter.Options[SegmentKey, *Segment]{
		MaximumWeight: uint64(max(maxBytes, 1)),
		Weigher:       func(_ SegmentKey, s *Segment) uint32 { return uint32(min(uint64(s.size), math.MaxUint32)) },
		// Evicting on the caller's goroutine keeps loads from outrunning it.
		Executor: func(task func()) { task() },
	})}
}

type boundedCache struct {
	entries *otter.Cache[SegmentKey, *Segment]
}

func (c boundedCache) Get(key SegmentKey) *Segment {
	s, _ := c.entries.GetIfPresent(key)
	return s
}

func (c boundedCache) Put(key SegmentKey, s *Segment) { c.entries.Set(key, s) }

func (c boundedCache) Delete(key SegmentKey) { c.entries.Invalidate(key) }

type noCache struct{}

func (noCache) Get(SegmentKey) *Segment  { return nil }
func (noCache) Put(SegmentKey, *Segment) {}
func (noCache) Delete(SegmentKey)        {}
