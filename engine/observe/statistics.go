package observe

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"pimento/catalog"
	"pimento/sql/parse"
)

const (
	// MaxStatements is how many kinds of statement have statistics at once.
	MaxStatements = 5000
	stripes       = 8
	// evictedShare is the part of a full stripe that is dropped, so that sorting it is rare.
	evictedShare = 10
)

// statistics has the counters and the rows of pg_stat_statements, striped by query ID.
type statistics struct {
	stripes   [stripes]stripe
	evictions atomic.Int64
	resetAt   atomic.Pointer[time.Time]
}

type stripe struct {
	mu      sync.Mutex
	entries map[[2]uint64]*Statistic
	counts  [FrontEnds]Counts
}

// Statistic sums up the successful runs of the statements that one owner has sent with one query ID.
type Statistic struct {
	Owner           *Owner
	QueryID         uint64
	Calls, Rows     int64
	Total, Min, Max time.Duration

	text string
	// squares is the sum of the squared distances from mean, in milliseconds, by Welford's method.
	mean, squares float64
	// usage is Calls, halved at each eviction.
	usage int64
}

// Query returns the first statement's text, with parameters for its constants and no passwords.
func (s *Statistic) Query() string { return shown(parse.Normalize(s.text)) }

// Deviation returns the standard deviation of the durations, in milliseconds.
func (s *Statistic) Deviation() float64 { return math.Sqrt(s.squares / float64(s.Calls)) }

func (s *Statistic) note(run *Statement) {
	s.Calls++
	s.usage++
	s.Rows += run.Rows
	s.Total, s.Min, s.Max = s.Total+run.Duration, min(s.Min, run.Duration), max(s.Max, run.Duration)
	took := Milliseconds(run.Duration)
	distance := took - s.mean
	s.mean += distance / float64(s.Calls)
	s.squares += distance * (took - s.mean)
}

func (t *statistics) count(run *Statement) {
	text, id := cmp.Or(run.Executes, run.Text), run.QueryID
	if id == 0 && run.Err == nil {
		id = parse.Fingerprint(text)
	}
	s := &t.stripes[id>>32%stripes]
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.counts[run.FrontEnd].note(run); run.Err != nil || run.Prepares {
		return
	}
	key := [2]uint64{run.Owner.key, id}
	entry := s.entries[key]
	if entry == nil {
		if len(s.entries) >= MaxStatements/stripes {
			s.evict()
			t.evictions.Add(1)
		}
		entry = &Statistic{Owner: run.Owner, QueryID: id, Min: run.Duration, text: strings.Clone(parse.Clip(text, MaxTextBytes))}
		s.entries[key] = entry
	}
	entry.note(run)
}

// evict drops the entries that have been used least of late.
func (s *stripe) evict() {
	entries := slices.SortedFunc(maps.Values(s.entries), func(a, b *Statistic) int { return cmp.Compare(a.usage, b.usage) })
	for i, entry := range entries {
		if entry.usage /= 2; i < len(entries)/evictedShare {
			delete(s.entries, [2]uint64{entry.Owner.key, entry.QueryID})
		}
	}
}

func (t *statistics) eachStripe(visit func(*stripe)) {
	for i := range t.stripes {
		s := &t.stripes[i]
		s.mu.Lock()
		visit(s)
		s.mu.Unlock()
	}
}

// Statements returns a copy of the statistics, in no order.
func (t *statistics) Statements() (list []Statistic) {
	t.eachStripe(func(s *stripe) {
		for _, entry := range s.entries {
			list = append(list, *entry)
		}
	})
	return list
}

// StatementsInfo returns how often entries have been evicted since all were last reset, and when that was.
func (t *statistics) StatementsInfo() (evictions int64, resetAt time.Time) {
	return t.evictions.Load(), *t.resetAt.Load()
}

// ResetStatements drops the statistics that match. An argument of 0 matches all.
func (t *statistics) ResetStatements(role, database catalog.OID, queryID uint64) {
	if role == 0 && database == 0 && queryID == 0 {
		t.eachStripe(func(s *stripe) { s.entries = map[[2]uint64]*Statistic{} })
		t.evictions.Store(0)
		t.resetAt.Store(new(time.Now()))
		return
	}
	t.eachStripe(func(s *stripe) {
		maps.DeleteFunc(s.entries, func(_ [2]uint64, e *Statistic) bool {
			return (role == 0 || role == e.Owner.Role) && (database == 0 || database == e.Owner.Database) && (queryID == 0 || queryID == e.QueryID)
		})
	})
}
