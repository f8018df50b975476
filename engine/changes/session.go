package changes

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"pimento/catalog/source"
	"pimento/engine/parallel"
	"pimento/sql/types"
)

const (
	checkpointInterval = time.Second
	// lastApplyTime is how long a session that has been ended may take over what it has read.
	lastApplyTime = 10 * time.Second
)

// member is a table of a session.
type member struct {
	Copy
	seat  *Seat
	place int
	types []*types.Type
	// position and isReached belong to the applier. isReached is set once the stream has come to where the table started.
	position  source.Position
	isReached bool
}

// session is one reading of a stream, for some tables. It is their source.Sink.
type session struct {
	stream   *stream
	members  []*member
	followed []source.Followed
	// wake tells the applier that there is work, and urgent that it should not linger.
	wake, urgent chan struct{}

	// durable is guarded by the stream's mu.
	durable source.Position

	mu sync.Mutex
	// taken is signalled when the applier has made room, flushed or failed.
	taken                     sync.Cond
	batch                     *batch
	flushesAsked, flushesDone int
	isOver                    bool
	failure                   error

	// These belong to the applier. open is a local transaction that has a part of one of the source's.
	open                      *transaction
	position                  source.Position
	lastApply, lastCheckpoint time.Time
}

// newSession needs the stream's mu.
func newSession(st *stream, seats []*Seat) *session {
	s := &session{stream: st, wake: make(chan struct{}, 1), urgent: make(chan struct{}, 1), batch: newBatch(len(seats)), lastCheckpoint: time.Now()}
	s.taken.L = &s.mu
	for i, seat := range seats {
		m := &member{Copy: seat.copy, seat: seat, place: i, position: seat.mark.Position, isReached: len(seats) == 1}
		for _, c := range m.Columns {
			m.types = append(m.types, c.Type)
		}
		s.members, s.followed, seat.inSession = append(s.members, m), append(s.followed, seat.followed(&seat.copy, seat.mark)), true
	}
	return s
}

// follow reads and applies until ctx ends or either fails.
func (s *session) follow(ctx context.Context) error {
	reading, stopReading := context.WithCancel(ctx)
	defer stopReading()
	applying, stopApplying := context.WithCancel(context.Background())
	defer stopApplying()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(lastApplyTime, stopApplying) })()
	var applier sync.WaitGroup
	applier.Go(func() {
		err := s.applyAll(applying)
		s.mu.Lock()
		defer s.mu.Unlock()
		s.failure = err
		s.taken.Broadcast()
		stopReading()
	})
	err := s.read(reading)
	if _, isTables := errors.AsType[*source.TableError](err); ctx.Err() != nil && !isTables {
		err = nil
	}
	s.mu.Lock()
	s.isOver = true
	s.mu.Unlock()
	signal(s.wake)
	signal(s.urgent)
	if applier.Wait(); applying.Err() != nil {
		return nil
	}
	return cmp.Or(s.failure, err)
}

func (s *session) read(ctx context.Context) (err error) {
	defer parallel.RecoverInto(&err)
	return cmp.Or(s.stream.Follow(ctx, s.followed, s), errors.New("the change stream has ended"))
}

func (s *session) applyAll(ctx context.Context) (err error) {
	defer parallel.RecoverInto(&err)
	defer func() { s.open.rollback() }()
	ticker := time.NewTicker(checkpointInterval / 2)
	defer ticker.Stop()
	for {
		select {
		case <-s.wake:
		case <-ticker.C:
		}
		if wait := time.Until(s.lastApply.Add(s.linger())); wait > 0 {
			select {
			case <-time.After(wait):
			case <-s.urgent:
			}
		}
		s.mu.Lock()
		taken, flushes, isOver := s.take(), s.flushesAsked, s.isOver
		mustSync := isOver || flushes > s.flushesDone
		s.mu.Unlock()
		if err := s.apply(ctx, taken, mustSync); err != nil || isOver {
			return err
		} else if mustSync {
			s.mu.Lock()
			s.flushesDone = flushes
			s.taken.Broadcast()
			s.mu.Unlock()
		}
	}
}

// take needs mu. It returns the transactions that have ended, or else a part of one that fills the batch, or nil.
func (s *session) take() *batch {
	taken := s.batch
	switch {
	case taken.position != "":
		s.batch = taken.split()
	case taken.isFull() && !s.isOver:
		s.batch = newBatch(len(s.members))
		s.batch.openReceipts, s.batch.isBegun = taken.openReceipts, true
	default:
		return nil
	}
	s.taken.Broadcast()
	return taken
}

// apply takes a batch or nil.
func (s *session) apply(ctx context.Context, b *batch, mustSync bool) error {
	if b != nil && !b.isEmpty() {
		if s.lastApply = time.Now(); s.open == nil {
			s.open = s.begin()
		}
		if err := s.open.add(ctx, b); err != nil {
			return err
		}
	}
	if b != nil && b.position != "" {
		if err := s.advance(b.position); err != nil {
			return err
		}
	} else if b = nil; s.open != nil || s.position == "" {
		return nil
	}
	t, isCheckpoint := s.open, mustSync || time.Since(s.lastCheckpoint) >= checkpointInterval
	if t == nil {
		t = s.begin()
	}
	defer t.rollback()
	if s.open = nil; isCheckpoint {
		s.lastCheckpoint = time.Now()
	}
	err := t.commit(ctx, isCheckpoint)
	s.stream.update(func() { s.publish(t, b, err == nil, isCheckpoint) })
	return err
}

// advance moves to a position the tables that are not ahead of it.
func (s *session) advance(position source.Position) (err error) {
	s.position = position
	for _, m := range s.members {
		if !m.isReached {
			if m.isReached, err = s.stream.Reached(position, m.position); err != nil {
				return err
			}
		}
		if m.isReached {
			m.position = position
		}
	}
	return nil
}

// publish needs the stream's mu. It records the part of a transaction that has been committed. b may be nil.
func (s *session) publish(t *transaction, b *batch, isWhole, isCheckpoint bool) {
	st := s.stream
	inStep := !slices.ContainsFunc(s.members, func(m *member) bool { return !m.isReached })
	for _, m := range s.members {
		part, seat := &t.parts[m.place], m.seat
		if !isWhole && !part.isCommitted {
			continue
		}
		seat.mark.Position, seat.inStep = m.position, (inStep || seat.inStep) && seat.state == following
		seat.counts.add(part.counts)
		if seat.copy.Rows += part.rows; part.isTruncated {
			seat.copy.Rows = part.rows
		}
		if isCheckpoint || part.isSynced {
			seat.durable = Bookmark{m.position, part.identity}
		}
		if b != nil && part.counts != (Counts{}) {
			seat.watch.noteDelay(time.Since(b.oldest))
		}
	}
	if !isWhole {
		return
	} else if isCheckpoint && !st.isHeld() && !slices.ContainsFunc(st.seats, (*Seat).holdsSource) {
		s.durable = s.position
	}
	if b != nil {
		st.note(b)
		if st.err != nil {
			st.err = nil
			for _, m := range s.members {
				m.seat.Notify()
			}
		}
	}
}
