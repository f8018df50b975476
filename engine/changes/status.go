package changes

import (
	"time"

	"pimento/catalog/source"
)

// silenceTime is how long a stream that has caught up counts as that, without saying so again.
const silenceTime = 3 * time.Second

// progress is how far a stream's copies are behind.
type progress struct {
	position source.Position
	// The copies have all that the source had at freshAt, which may be zero.
	freshAt, lastCommit        time.Time
	isConnected, isCaughtUp    bool
	behindBytes, behindRecords int64
	reconnects                 int64
}

func (p *progress) note(b *batch) {
	if p.position, p.isConnected, p.isCaughtUp = b.position, true, b.isCaughtUp; b.freshAt.After(p.freshAt) {
		p.freshAt = b.freshAt
	}
	if b.newest.After(p.lastCommit) {
		p.lastCommit = b.newest
	}
}

func (p *progress) lag() (_ time.Duration, isKnown bool) {
	lag := max(time.Since(p.freshAt), 0)
	if p.freshAt.IsZero() || p.isConnected && p.isCaughtUp && lag < silenceTime {
		return 0, !p.freshAt.IsZero()
	}
	return lag, true
}

// Counts is what has been applied to a copy since its dataset was loaded.
type Counts struct {
	Transactions int64
	// Changes is by source.Operation.
	Changes [source.Truncate + 1]int64
}

func (c *Counts) add(other Counts) {
	c.Transactions += other.Transactions
	for i, n := range other.Changes {
		c.Changes[i] += n
	}
}

// Status is a seat at one moment. A number that is not known is -1.
type Status struct {
	Stream, State     string
	Position, Durable source.Position
	Lag               time.Duration
	// LagBytes and LagRecords are what the source has and the stream has not read.
	LagBytes, LagRecords int64
	LastCommit           time.Time
	Counts
	Reconnects, Rows, PendingWrites int64
	// Goals says of each goal that is set, by its key's last words, whether it is being missed.
	Goals map[string]bool
	// Refusal is why the source has not taken the writes that are pending.
	Refusal error
}

// Status returns the seat's.
func (s *Seat) Status() Status {
	st := s.stream
	st.mu.Lock()
	defer st.mu.Unlock()
	status := Status{Stream: st.name, State: "stopped", Position: s.mark.Position, Durable: s.durable.Position, Lag: -1, LagBytes: -1, LagRecords: -1,
		LastCommit: st.lastCommit, Counts: s.counts, Reconnects: st.reconnects, Rows: -1, PendingWrites: -1, Goals: s.goalsMissed()}
	if lag, isKnown := s.lag(); isKnown {
		status.Lag = lag
	}
	if s.copy.Table != nil {
		status.Rows = s.copy.Rows
	}
	if s.WritesBack != "" {
		status.PendingWrites, status.Refusal = s.pendingWrites, st.refusal
	}
	switch {
	case s.state == copying:
		status.State = "snapshot"
	case s.state == out:
	case st.err != nil || s.state == expected:
		status.State = "reconnecting"
	default:
		if status.State, status.LagBytes, status.LagRecords = "streaming", st.behindBytes, st.behindRecords; !s.isLive {
			status.State = "catchup"
		}
	}
	return status
}

// lag needs the stream's mu. That of a copy which does not move with the stream grows.
func (s *Seat) lag() (_ time.Duration, isKnown bool) {
	if s.inStep {
		return s.stream.lag()
	}
	return time.Since(s.leftAt), !s.leftAt.IsZero()
}
