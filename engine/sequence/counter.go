package sequence

import (
	"sync"
	"time"

	"pimento/catalog"
	"pimento/sql/pgerror"
)

// How many values a counter saves ahead. It doubles while they last less than
// busyInterval, up to a share of the sequence's range, and halves otherwise.
const (
	minAhead, maxAhead = 32, 1 << 22
	maxAheadShare      = 256
	busyInterval       = 500 * time.Millisecond
)

// Counter is the position of one sequence. It is safe for concurrent use.
// Definitions that share a counter count in the same direction.
type Counter struct {
	// transient is set for a temporary sequence, whose position is never saved.
	transient bool
	key       key
	owner     *Counters

	mu       sync.Mutex
	position catalog.Position
	// saved is durable, and is position or beyond it.
	saved   catalog.Position
	savedAt time.Time
	ahead   uint64
}

// Run is Count values, from First on in steps of a sequence's increment.
type Run struct{ First, Count int64 }

// steps returns how many increments of s fit between two values.
func steps(s *catalog.Sequence, from, to int64) uint64 {
	switch {
	case s.Increment > 0 && from < to:
		return uint64(to-from) / uint64(s.Increment)
	case s.Increment < 0 && from > to:
		return uint64(from-to) / uint64(-s.Increment)
	}
	return 0
}

// Take hands out at least one value and at most limit. It stops at the end of the range.
func (c *Counter) Take(s *catalog.Sequence, limit int64) (Run, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	begin, end, bound := s.Min, s.Max, "maximum"
	if s.Increment < 0 {
		begin, end, bound = s.Max, s.Min, "minimum"
	}
	first, wraps := c.position.Last, false
	switch {
	case !c.position.Called:
	case steps(s, first, end) > 0:
		first += s.Increment
	case s.Cycle:
		first, wraps = begin, true
	default:
		return Run{}, pgerror.New(pgerror.SequenceGeneratorLimitExceeded, `nextval: reached %s value of sequence "%s" (%d)`, bound, s.Name, end)
	}
	more := min(uint64(limit-1), steps(s, first, end))
	last := first + int64(more)*s.Increment
	if wraps || !c.position.Called || steps(s, c.position.Last, c.saved.Last) <= more {
		ahead := min(c.nextAhead(steps(s, begin, end)), steps(s, last, end))
		if err := c.save(catalog.Position{Last: last + int64(ahead)*s.Increment, Called: true}); err != nil {
			return Run{}, err
		}
	}
	c.position = catalog.Position{Last: last, Called: true}
	return Run{first, int64(more) + 1}, nil
}

func (c *Counter) nextAhead(span uint64) uint64 {
	if time.Since(c.savedAt) < busyInterval {
		c.ahead *= 2
	} else {
		c.ahead /= 2
	}
	c.ahead = max(min(c.ahead, maxAhead, span/maxAheadShare), minAhead)
	return c.ahead
}

func (c *Counter) save(position catalog.Position) error {
	if !c.transient {
		if err := c.owner.save(c.key.note(position)); err != nil {
			return err
		}
	}
	c.saved, c.savedAt = position, time.Now()
	return nil
}

// Set moves the counter, durably.
func (c *Counter) Set(position catalog.Position) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if err := c.save(position); err != nil {
		return err
	}
	c.position, c.ahead = position, 0
	return nil
}

// Settle gives back the values that are saved ahead, which suit only the options that they were saved under.
func (c *Counter) Settle() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.ahead = 0; c.saved == c.position {
		return nil
	}
	return c.save(c.position)
}

// Read returns the position, and how many more values can be handed out without a save.
func (c *Counter) Read(s *catalog.Sequence) (_ catalog.Position, ahead int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.position, int64(steps(s, c.position.Last, c.saved.Last))
}
