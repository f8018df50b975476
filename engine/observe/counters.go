package observe

import "time"

// DurationBounds are the upper bounds of the buckets of Counts.Durations.
var DurationBounds = [...]time.Duration{10 * time.Microsecond, 50 * time.Microsecond, 100 * time.Microsecond, 500 * time.Microsecond,
	time.Millisecond, 5 * time.Millisecond, 10 * time.Millisecond, 50 * time.Millisecond, 100 * time.Millisecond, 500 * time.Millisecond,
	time.Second, 5 * time.Second, 10 * time.Second, time.Minute, 10 * time.Minute}

// Counts is what one front end's statements have come to since the server started.
type Counts struct {
	// Statements includes the Failures.
	Statements, Failures, RowsReturned uint64
	Duration                           time.Duration
	// Durations counts each statement once: at the first bound that it is within, or else at the end.
	Durations [len(DurationBounds) + 1]uint64
}

func (c *Counts) note(s *Statement) {
	if s.Err != nil {
		c.Failures++
	}
	if s.ReturnsRows {
		c.RowsReturned += uint64(s.Rows)
	}
	c.Time(s.Duration)
}

// Time counts one piece of work.
func (c *Counts) Time(duration time.Duration) {
	c.Statements++
	c.Duration += duration
	bucket := 0
	for bucket < len(DurationBounds) && duration > DurationBounds[bucket] {
		bucket++
	}
	c.Durations[bucket]++
}

func (c *Counts) add(other *Counts) {
	c.Statements += other.Statements
	c.Failures += other.Failures
	c.RowsReturned += other.RowsReturned
	c.Duration += other.Duration
	for i, n := range other.Durations {
		c.Durations[i] += n
	}
}

// Counts returns the counts by FrontEnd. Nothing resets them.
func (t *statistics) Counts() (total [FrontEnds]Counts) {
	t.eachStripe(func(s *stripe) {
		for i := range total {
			total[i].add(&s.counts[i])
		}
	})
	return total
}
