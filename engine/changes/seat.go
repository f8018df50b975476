package changes

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/rs/zerolog"

	"pimento/catalog"
	"pimento/catalog/source"
	"pimento/catalog/source/embedded"
	"pimento/catalog/spicepod"
	"pimento/sql/pgerror"
)

// Options is how a dataset wants its changes.
type Options struct {
	// SyncsEach makes every commit durable before it is visible.
	SyncsEach bool
	// KeepsFirst leaves out an inserted row whose key the copy has.
	KeepsFirst bool
	// WritesBack is the dataset's name in the Outbox, if clients change the copy itself.
	WritesBack string
	Goals      spicepod.Goals
	// Notify says that a live seat has lost its place or its link, or has that again. It must not block.
	Notify func()
	// Waits is source.Followed's.
	Waits func(reason error)
	// Explain takes the secrets out of an error.
	Explain func(error) error
	Log     zerolog.Logger
}

// Bookmark is where a copy stands. The zero value is nowhere.
type Bookmark struct {
	Position source.Position
	Identity string
}

// Copy is a dataset's table.
type Copy struct {
	Table *catalog.Table
	// Embedded has its rows if another engine keeps them.
	Embedded *embedded.Database
	// Columns are the table's, under the source's names, and Key has the places of its primary key.
	Columns []source.Column
	Key     []int
	// Described has every column that the source is known to have, as it describes them.
	Described []source.Column
	Rows      int64
}

type state uint8

const (
	out state = iota
	expected
	copying
	following
)

// Seat is a dataset's place on a stream. Status, Await, AwaitWrites and NoteQuery are for any goroutine, and the rest for the dataset's.
type Seat struct {
	Options
	Info   source.StreamInfo
	stream *stream
	source source.Source

	// The stream's mu guards the rest.
	state state
	copy  Copy
	mark  Bookmark
	// durable is the last bookmark that has been synced.
	durable Bookmark
	// inSession is set while a session has it. inStep says that all the session's tables are at one position, and isLive that AwaitLive has seen that.
	inSession, inStep, isLive bool
	// isBeingChecked is set while the source is asked about an earlier value of mark.
	isBeingChecked bool
	// isShown is set while queries see the rows that its bookmark is of.
	isShown bool
	// failure is why it has last lost its place, at failedAt.
	failure  error
	failedAt source.Position
	// lastFailure is the text of the last, which Join leaves. unreported is one that has put it out while its dataset was not waiting.
	lastFailure string
	lastFailed  time.Time
	unreported  error
	// hasFailed is set once a failure has put it out.
	hasFailed bool
	// reported has the columns that the stream has told of and the copy could not take, and seen the names of all such.
	reported []source.Column
	seen     []string
	counts   Counts
	watch    goalWatch
	// leftAt is how fresh the copy was when it last stopped moving with the stream.
	leftAt        time.Time
	pendingWrites int64
}

// Encode returns the text that is stored with a copy.
func (s *Seat) Encode(b Bookmark) string {
	return strings.Join([]string{shortName(s.Info.Name), string(b.Position), b.Identity}, bookmarkSeparator)
}

const bookmarkSeparator = "\x1f"

// Restore takes the stored text of a copy that a restart or an edit of the pod has found. Another stream's counts for nothing.
func (s *Seat) Restore(text string) {
	if parts := strings.SplitN(text, bookmarkSeparator, 3); len(parts) == 3 && parts[0] == shortName(s.Info.Name) {
		s.stream.update(func() { s.mark, s.isShown = Bookmark{source.Position(parts[1]), parts[2]}, true })
	}
}

// Standing is what a dataset needs to know to take its place again.
type Standing struct {
	// Bookmark is zero if the copy must be replaced.
	Bookmark
	IsFollowed, IsExpected bool
	// Reported, unless it is nil, has the columns of the change that took it off the stream.
	Reported []source.Column
	// Failure is why it is not followed, or nil.
	Failure error
}

// Standing returns the seat's.
func (s *Seat) Standing() Standing {
	s.stream.mu.Lock()
	defer s.stream.mu.Unlock()
	return Standing{s.mark, s.state == following, s.state == expected, s.reported, s.failure}
}

// TakeFailure returns, once, what has put a live seat out. Its dataset shows that before it tries again.
func (s *Seat) TakeFailure() (err error) {
	s.stream.update(func() { err, s.unreported = s.unreported, nil })
	return err
}

func (s *Seat) followed(c *Copy, b Bookmark) source.Followed {
	return source.Followed{Source: s.source, Columns: c.Columns, Key: c.Key, Position: b.Position, Identity: b.Identity}
}

func (s *Seat) check(ctx context.Context, c *Copy, b Bookmark) (identity string, _ error) {
	s.stream.settingUp.RLock()
	defer s.stream.settingUp.RUnlock()
	return s.stream.Check(ctx, s.followed(c, b))
}

// Check fails unless a copy can go on from the seat's bookmark. It needs only its Columns and Key.
func (s *Seat) Check(ctx context.Context, c *Copy) error {
	var mark Bookmark
	s.stream.update(func() { mark, s.isBeingChecked = s.mark, true })
	identity, err := s.check(ctx, c, mark)
	s.stream.update(func() {
		if s.isBeingChecked = false; err == nil && s.mark.Position != "" {
			s.mark.Identity = identity
		}
	})
	return err
}

// holdsSource needs the stream's mu. It reports whether the source must keep what the session has passed: for a seat
// that has yet to read it, or for one whose check would take the source's progress for a loss of its position.
func (s *Seat) holdsSource() bool { return s.state != out && !s.inSession || s.isBeingChecked }

// Join has the stream follow a copy from a bookmark.
func (s *Seat) Join(c Copy, b Bookmark) {
	st := s.stream
	st.update(func() {
		s.copy, s.mark, s.failure, s.reported, s.isShown = c, b, nil, nil, c.Table.Dataset.Loaded
		s.move(following)
		st.err = nil
		st.interrupt()
		for _, other := range st.seats { // the source is there, so they need not wait for their next attempt
			if other.state == expected {
				other.Notify()
			}
		}
	})
}

// Show says that queries see the copy by now.
func (s *Seat) Show() { s.stream.update(func() { s.isShown = true }) }

// move needs the stream's mu.
func (s *Seat) move(to state) {
	if to != s.state && (to == expected || to == following) {
		s.stream.lastArrival = time.Now()
	}
	s.fallOutOfStep()
	s.state, s.isLive = to, false
}

func (s *Seat) fallOutOfStep() {
	if s.inStep {
		s.inStep, s.leftAt = false, s.stream.freshAt
	}
}

// stopAs changes the seat's state, and returns once no session has it.
func (s *Seat) stopAs(to state, also func()) {
	st := s.stream
	st.update(func() {
		s.move(to)
		if also(); s.inSession {
			st.interrupt()
		}
	})
	_ = st.await(context.Background(), func() bool { return !s.inSession }) // that context never ends
}

// Pause keeps the stream from changing the copy, and the stream's other tables from moving without it, until Join.
func (s *Seat) Pause() {
	if s.Standing().IsFollowed {
		s.stopAs(expected, func() {})
	}
}

// Fail is told of an error in bringing the dataset up to date. Unless that may pass, the dataset leaves the stream.
func (s *Seat) Fail(err error) {
	s.stream.mu.Lock()
	leaves := s.state == copying || (s.state != out || !s.hasFailed) && isLasting(err) && !errors.Is(err, s.stream.err) && !errors.Is(err, s.failure)
	if s.mark.Position == "" && !s.Info.Replays { // the source may be mended before the next snapshot
		s.reported = nil
	}
	s.stream.mu.Unlock()
	if leaves {
		s.stopAs(out, func() { s.stream.needsPrune, s.hasFailed = true, true })
	}
}

var lastingClasses = []pgerror.Code{"0A", "22", "23", "3D", "3F", "42", "55", "F0"}

// isLasting reports whether an error is a table's own, and not one of the link or the moment.
func isLasting(err error) bool {
	code := pgerror.From(err).Code
	return source.NeedsReload(err) || slices.Contains(lastingClasses, code[:2]) && code != pgerror.LockNotAvailable && code != pgerror.ObjectInUse
}

const defaultReadyLag = 2 * time.Second

// AwaitLive returns once the copy moves together with the stream's others, and has been less than its ready lag behind.
// It fails if the stream does, or the seat loses its place.
func (s *Seat) AwaitLive(ctx context.Context) (failure error) {
	st, readyLag := s.stream, s.Info.ReadyLag
	if readyLag == 0 {
		readyLag = defaultReadyLag
	}
	err := st.await(ctx, func() bool {
		if failure = st.err; s.state != following {
			failure = s.failure
		} else if lag, isKnown := st.lag(); failure == nil && s.inStep && isKnown && lag < readyLag {
			s.isLive = true
		}
		return s.isLive || failure != nil
	})
	if err != nil {
		return err
	}
	return failure
}

// Await returns once queries see the source's changes up to a position.
func (s *Seat) Await(ctx context.Context, wanted source.Position) (failure error) {
	st := s.stream
	if _, err := st.Reached(wanted, wanted); err != nil {
		return err
	}
	st.hurry(1)
	defer st.hurry(-1)
	err := st.await(ctx, func() (reached bool) {
		if !st.hasSeat(s) {
			failure = ErrClosed
		} else if s.mark.Position != "" && s.isShown {
			reached, failure = st.Reached(s.mark.Position, wanted)
		}
		return reached || failure != nil
	})
	if err != nil {
		return err
	}
	return failure
}

// ErrClosed ends a wait on a seat that has been given up.
var ErrClosed = pgerror.New(pgerror.ObjectNotInPrerequisiteState, "the dataset has been reloaded or removed")

// AwaitWrites returns once queries see all that has been committed at the source.
func (s *Seat) AwaitWrites(ctx context.Context) error {
	now, err := s.stream.Stream.(source.Positioned).Now(ctx)
	if err != nil {
		return err
	}
	return s.Await(ctx, now)
}
