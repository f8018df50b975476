package changes

import (
	"slices"
	"time"

	"pimento/catalog/source"
	"pimento/sql/pgerror"
)

// Change implements source.Sink.
func (s *session) Change(change *source.Change) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	for s.batch.isFull() && s.failure == nil {
		signal(s.wake)
		signal(s.urgent)
		s.taken.Wait()
	}
	if s.failure != nil {
		return s.failure
	} else if err := s.batch.add(s.members[change.Table], change); err != nil {
		return &source.TableError{Table: change.Table, Err: err}
	}
	return nil
}

// Columns implements source.Sink.
func (s *session) Columns(table int, reported []source.Column) error {
	m, st := s.members[table], s.stream
	find := func(columns []source.Column, name string) *source.Column {
		if i := slices.IndexFunc(columns, func(c source.Column) bool { return c.Name == name }); i >= 0 {
			return &columns[i]
		}
		return nil
	}
	isChanged := slices.ContainsFunc(m.Columns, func(c source.Column) bool {
		was, now := find(m.Described, c.Name), find(reported, c.Name)
		return was == nil || now == nil || was.Type != now.Type || was.Mod != now.Mod
	})
	isNew := false
	st.update(func() {
		for _, c := range reported {
			if find(m.Described, c.Name) == nil && !slices.Contains(m.seat.seen, c.Name) {
				m.seat.seen, isNew = append(m.seat.seen, c.Name), true
			}
		}
		if isChanged || isNew {
			m.seat.reported = slices.Clone(reported)
		}
	})
	switch {
	case isChanged && !m.seat.Info.Replays: // also if the change has been undone since
		return &source.TableError{Table: table, Err: source.Reload(ErrColumns)}
	case isChanged || isNew:
		return &source.TableError{Table: table, Err: ErrColumns}
	}
	return nil
}

// Commit implements source.Sink.
func (s *session) Commit(position source.Position, at time.Time) error {
	return s.end(position, at, false)
}

// CaughtUp implements source.Sink.
func (s *session) CaughtUp(position source.Position) error { return s.end(position, time.Now(), true) }

func (s *session) end(position source.Position, at time.Time, isCaughtUp bool) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if position == "" {
		return pgerror.Internal("a change stream has given no position")
	} else if s.batch.position == "" {
		signal(s.wake)
	}
	s.batch.end(position, at, isCaughtUp)
	return s.failure
}

// Receipt implements source.ReceiptSink.
func (s *session) Receipt(receipt string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.batch.openReceipts = append(s.batch.openReceipts, receipt)
}

// Warn implements source.WarningSink.
func (s *session) Warn(table int, warning error) {
	seat := s.members[table].seat
	seat.Log.Warn().Msg(seat.Explain(warning).Error())
}

// Behind implements source.Sink.
func (s *session) Behind(bytes, records int64) {
	s.stream.mu.Lock()
	defer s.stream.mu.Unlock()
	s.stream.behindBytes, s.stream.behindRecords = bytes, records
}

// Durable implements source.Sink.
func (s *session) Durable() source.Position {
	s.stream.mu.Lock()
	defer s.stream.mu.Unlock()
	return s.durable
}

// Flush implements source.Sink.
func (s *session) Flush() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.flushesAsked++
	signal(s.wake)
	signal(s.urgent)
	for s.flushesDone < s.flushesAsked && s.failure == nil {
		s.taken.Wait()
	}
	return s.failure
}
