package changes

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"pimento/catalog/source"
	"pimento/engine/parallel"
	"pimento/sql/pgerror"
)

const (
	// A stream that has failed is read again after firstRetry, and then twice as late each time, up to lastRetry.
	firstRetry, lastRetry = 100 * time.Millisecond, 5 * time.Second
	// patience is how long a stream waits for the seats that it expects, after the last has come or gone.
	patience = 15 * time.Second
	// repeatTime is how soon after the last a failure counts as the same.
	repeatTime = time.Minute
	pruneTime  = 30 * time.Second
)

// stream is a source's, with the datasets that follow it.
type stream struct {
	source.Stream
	hub       *Hub
	key, name string
	ctx       context.Context
	stop      context.CancelFunc
	working   sync.WaitGroup
	// settingUp keeps pruning and checks apart.
	settingUp sync.RWMutex

	// mu guards the rest, and the seats. changed is closed and replaced after each change.
	mu      sync.Mutex
	changed chan struct{}
	// seats is replaced, never edited in place.
	seats       []*Seat
	lastArrival time.Time
	needsPrune  bool
	// cancel ends the round under way, and is nil between rounds. session is that round's, once it has one.
	cancel  context.CancelFunc
	session *session
	// hurried counts the clients that wait for a position.
	hurried int
	// err is why the last round ended, until another makes progress.
	err error
	// answered is the receipt of the last writes that the source is known to have taken, and refusal is why the last delivery failed.
	answered       string
	refusal        error
	requests       []*snapshotRequest
	isSnapshotting bool
	progress
}

func (st *stream) update(change func()) {
	st.mu.Lock()
	defer st.mu.Unlock()
	change()
	close(st.changed)
	st.changed = make(chan struct{})
}

// await calls isDone, under mu, after each change until it holds.
func (st *stream) await(ctx context.Context, isDone func() bool) error {
	for {
		st.mu.Lock()
		done, changed := isDone(), st.changed
		st.mu.Unlock()
		if done {
			return nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// These need mu.

func (st *stream) interrupt() {
	if st.cancel != nil {
		st.cancel()
	}
}

func (st *stream) hasSeat(s *Seat) bool { return slices.Contains(st.seats, s) }

func (st *stream) seatsIn(states ...state) []*Seat {
	return slices.DeleteFunc(slices.Clone(st.seats), func(s *Seat) bool { return !slices.Contains(states, s.state) })
}

func (st *stream) isHeld() bool { return st.key != "" && st.hub.holds.Load() > 0 }

// hurry keeps changes from lingering while a client waits for them.
func (st *stream) hurry(waiters int) {
	st.mu.Lock()
	defer st.mu.Unlock()
	if st.hurried += waiters; waiters > 0 && st.session != nil {
		signal(st.session.urgent)
	}
}

func signal(c chan struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

// run follows the stream in rounds. Each ends when it fails or its seats change.
func (st *stream) run() {
	for retry := time.Duration(0); st.ctx.Err() == nil; {
		ctx, cancel := context.WithCancel(st.ctx)
		st.update(func() { st.cancel = cancel })
		started := time.Now()
		err := st.round(ctx, retry)
		cancel()
		if err == nil || time.Since(started) > retry+lastRetry {
			retry = 0
		}
		if err != nil {
			retry = min(max(2*retry, firstRetry), lastRetry)
		}
	}
}

// round fails only if the whole stream has.
func (st *stream) round(ctx context.Context, delay time.Duration) error {
	if !parallel.Sleep(ctx, delay) {
		return nil
	}
	s := st.gather(ctx)
	if s == nil {
		return nil
	}
	err := s.follow(ctx)
	st.update(func() {
		st.session, st.isConnected = nil, false
		for _, m := range s.members {
			m.seat.inSession = false
		}
		err = st.settle(s, err)
	})
	return err
}

// gather waits until the stream can be followed, and returns a session of its seats, or nil if ctx ends first.
func (st *stream) gather(ctx context.Context) (s *session) {
	for s == nil && ctx.Err() == nil {
		moment, cancel := context.WithTimeout(ctx, time.Second)
		_ = st.await(moment, func() bool { // the loop goes on
			followed, late := st.seatsIn(following), st.seatsIn(expected)
			switch {
			case ctx.Err() != nil, st.isHeld(), len(st.seats) == 0:
				return false
			case len(followed) == 0 && (st.key == "" || len(st.seatsIn(out)) < len(st.seats) || !st.hasBeenTried()):
				return false
			case len(late) > 0 && time.Since(st.lastArrival) < patience:
				return false
			}
			for _, seat := range late {
				seat.move(out)
			}
			s = newSession(st, followed)
			st.session = s
			return true
		})
		cancel()
	}
	return s
}

// hasBeenTried tells seats that have failed from those that have yet to begin.
func (st *stream) hasBeenTried() bool {
	return slices.ContainsFunc(st.seats, func(s *Seat) bool { return s.hasFailed })
}

// prune has the source stop preparing the changes of tables that have left, until the stream is closed.
func (st *stream) prune(pruner source.Pruner) {
	for st.await(st.ctx, func() bool { return st.needsPrune && !st.isHeld() && len(st.seats) > 0 }) == nil {
		st.settingUp.Lock()
		var kept []source.Source
		st.update(func() {
			for _, s := range st.seatsIn(expected, copying, following) {
				kept = append(kept, s.source)
			}
			st.needsPrune = false
		})
		ctx, cancel := context.WithTimeout(st.ctx, pruneTime)
		err := pruner.Keep(ctx, kept)
		cancel()
		if st.settingUp.Unlock(); err != nil && parallel.Sleep(st.ctx, lastRetry) {
			st.update(func() { st.needsPrune = true })
		}
	}
}

// settle records how a session has ended, and returns what of that is the whole stream's fault.
func (st *stream) settle(s *session, err error) error {
	failure, isTables := errors.AsType[*source.TableError](err)
	switch {
	case err == nil:
	case isTables && failure.Table < len(s.members):
		s.members[failure.Table].seat.eject(failure.Err)
	case source.NeedsReload(err) && len(s.members) > 0:
		for _, m := range s.members {
			m.seat.eject(err)
		}
	default:
		st.reconnects++
		isNews := st.err == nil || st.err.Error() != err.Error()
		st.err = err
		for _, m := range s.members {
			if isNews && m.seat.isLive {
				m.seat.Notify()
			}
		}
		return err
	}
	return nil
}

// ErrColumns is why a table leaves the stream when that reports columns which the copy cannot take.
var ErrColumns = pgerror.New(pgerror.DatatypeMismatch, "the source's columns have changed")

// eject needs the stream's mu. The seat is expected back unless it has failed at the same place, or in the same way, before.
func (s *Seat) eject(err error) {
	if s.state != following {
		return
	} else if s.isLive || s.stream.err != nil {
		s.Notify()
	}
	isRepeat := err.Error() == s.lastFailure && !errors.Is(err, ErrColumns) && !source.NeedsReload(err) && time.Since(s.lastFailed) < repeatTime
	if s.lastFailure, s.lastFailed = err.Error(), time.Now(); isRepeat || s.failedAt == s.mark.Position {
		if s.isLive {
			s.unreported = err
		}
		s.move(out)
		s.stream.needsPrune, s.hasFailed = true, true
	} else {
		s.move(expected)
	}
	s.failure, s.failedAt = err, s.mark.Position
	if source.NeedsReload(err) {
		s.mark = Bookmark{}
	}
}
