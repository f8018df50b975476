package changes

import (
	"context"
	"time"

	"pimento/catalog"
)

const (
	// defaultLinger is the least time from one commit to the next. A change after a pause waits for nothing.
	defaultLinger = 10 * time.Millisecond
	// A goal lets changes linger for a share of it, up to maxLinger.
	lingerShare, maxLinger = 4, time.Second
	goalInterval           = time.Second
	// missTime is how long a late change or slow queries count against a goal.
	missTime = 10 * time.Second
	// A compaction for slow queries is followed by restFactor times as long without one.
	restFactor = 10
)

// The goals' names.
const (
	freshness      = "freshness"
	replicationLag = "replication_lag"
	queryLatency   = "query_latency"
)

// goalWatch is what a seat has seen of the times that it has goals for.
type goalWatch struct {
	// worstDelay, queries and slowQueries cover the present goalInterval.
	worstDelay           time.Duration
	queries, slowQueries int
	lateAt, slowAt       time.Time
}

func (w *goalWatch) noteDelay(delay time.Duration) { w.worstDelay = max(w.worstDelay, delay) }

// NoteQuery takes the time of a statement that has read the copy.
func (s *Seat) NoteQuery(took time.Duration) {
	s.stream.mu.Lock()
	defer s.stream.mu.Unlock()
	if s.watch.queries++; took > s.Goals.QueryLatency {
		s.watch.slowQueries++
	}
}

// goalsMissed needs the stream's mu.
func (s *Seat) goalsMissed() map[string]bool {
	missed := map[string]bool{}
	lag, _ := s.lag()
	if goal := s.Goals.Freshness; goal > 0 {
		missed[freshness] = time.Since(s.watch.lateAt) < missTime || s.watch.worstDelay > goal || lag > goal && (!s.inStep || !s.stream.isConnected)
	}
	if goal := s.Goals.ReplicationLag; goal > 0 {
		missed[replicationLag] = lag > goal
	}
	if s.Goals.QueryLatency > 0 {
		missed[queryLatency] = time.Since(s.watch.slowAt) < missTime
	}
	return missed
}

// linger returns the least time between commits. Fewer of them leave more of the machine to queries.
func (s *session) linger() time.Duration {
	s.stream.mu.Lock()
	defer s.stream.mu.Unlock()
	if s.stream.hurried > 0 {
		return 0
	}
	linger := maxLinger
	for _, m := range s.members {
		linger = min(linger, m.seat.linger())
	}
	return linger
}

func (s *Seat) linger() time.Duration {
	linger := time.Duration(0)
	for _, allowed := range [...]time.Duration{s.Goals.Freshness / lingerShare, s.Goals.ReplicationLag / lingerShare, s.Info.Linger} {
		if allowed > 0 && (linger == 0 || allowed < linger) {
			linger = allowed
		}
	}
	if linger == 0 {
		return defaultLinger
	}
	return linger
}

// PursueGoals logs each goal as it is missed and met again, and compacts the copy while most queries miss theirs. It returns when ctx ends.
func (s *Seat) PursueGoals(ctx context.Context) {
	ticker := time.NewTicker(goalInterval)
	defer ticker.Stop()
	var before map[string]bool
	var restUntil time.Time
	for {
		select {
		case <-ticker.C:
		case <-ctx.Done():
			return
		}
		missed, slow := s.review()
		for goal, isMissed := range missed {
			if isMissed && !before[goal] {
				s.Log.Warn().Str("goal", "cayenne_goal_"+goal).Msg("a dataset misses its goal")
			} else if !isMissed && before[goal] {
				s.Log.Info().Str("goal", "cayenne_goal_"+goal).Msg("a dataset meets its goal again")
			}
		}
		if before = missed; slow != nil && time.Now().After(restUntil) {
			start := time.Now()
			s.compact(ctx, slow)
			restUntil = time.Now().Add(restFactor * time.Since(start))
		}
	}
}

// review ends a goalInterval. It returns the copy's table if most of the queries in that were slow.
func (s *Seat) review() (missed map[string]bool, slow *catalog.Table) {
	s.stream.mu.Lock()
	defer s.stream.mu.Unlock()
	w := &s.watch
	if w.worstDelay > s.Goals.Freshness {
		w.lateAt = time.Now()
	}
	if 2*w.slowQueries > w.queries {
		w.slowAt, slow = time.Now(), s.copy.Table
	}
	w.worstDelay, w.queries, w.slowQueries = 0, 0, 0
	return s.goalsMissed(), slow
}

func (s *Seat) compact(ctx context.Context, table *catalog.Table) {
	t := s.stream.hub.stores.BeginMaintenance()
	defer t.Rollback()
	if err := t.Vacuum(ctx, table, false); err != nil && ctx.Err() == nil {
		s.Log.Warn().Str("error", s.Explain(err).Error()).Msg("could not compact a dataset whose queries miss their goal")
	}
}
