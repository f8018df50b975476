package refresh

import (
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"pimento/catalog/source"
	"pimento/catalog/spicepod"
	"pimento/engine/observe"
	"pimento/engine/parallel"
	"pimento/sql/pgerror"
)

const (
	// A failed attempt is tried again after firstRetry, and then twice as late each time, up to lastRetry.
	firstRetry, lastRetry = 500 * time.Millisecond, 30 * time.Second
	// describeInterval is how often a source that is read in place is asked for its columns.
	describeInterval = time.Minute
	watchInterval    = 500 * time.Millisecond
	maxRequests      = 64
	// maxJitter bounds how long one request can hold up those behind it.
	maxJitter = time.Hour
)

// Override is what one refresh has in place of the pod's settings. Each field may be zero.
type Override struct {
	SQL, Mode string
	// Jitter is the most by which it is put off.
	Jitter time.Duration
	// patches asks only for the rows that clients have written.
	patches bool
}

// request is a refresh that waits. Equal ones share it.
type request struct {
	Override
	waiters []chan error
}

// request queues a refresh, and returns where its outcome will come.
func (d *dataset) request(override Override) (<-chan error, error) {
	if d.Acceleration == nil {
		return nil, pgerror.New(pgerror.WrongObjectType, `dataset "%s" is not accelerated`, d.FullName())
	} else if d.fault != nil {
		return nil, d.fault
	} else if d.seat != nil {
		return nil, pgerror.New(pgerror.WrongObjectType, `dataset "%s" follows a stream, so refreshes do not apply to it`, d.FullName())
	} else if override.Jitter > maxJitter {
		return nil, pgerror.New(pgerror.InvalidParameterValue, "refresh_jitter_max may be at most %v", maxJitter)
	} else if err := d.checkOverride(override); err != nil {
		return nil, err
	}
	done := make(chan error, 1)
	return done, d.enqueue(override, done)
}

func (d *dataset) enqueue(override Override, done chan error) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	at := slices.IndexFunc(d.requests, func(r *request) bool { return r.Override == override })
	if at < 0 && len(d.requests) >= maxRequests {
		return pgerror.New(pgerror.ProgramLimitExceeded, `%d refreshes of dataset "%s" are waiting already`, maxRequests, d.FullName())
	} else if at < 0 {
		at, d.requests = len(d.requests), append(d.requests, &request{Override: override})
	}
	if done != nil {
		d.requests[at].waiters = append(d.requests[at].waiters, done)
	}
	select {
	case d.wake <- struct{}{}:
	default:
	}
	return nil
}

// nudge asks for an attempt soon. If the queue is full, there will be one anyway.
func (d *dataset) nudge() { _ = d.enqueue(Override{}, nil) }

func (d *dataset) nextRequest() (r *request) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if len(d.requests) > 0 {
		r, d.requests = d.requests[0], d.requests[1:]
	}
	return r
}

func (d *dataset) start() {
	if d.fault != nil {
		d.update(func(s *Status) { s.State, s.Err = Failed, d.fault })
		d.log.Error().Str("at", d.Place).Str("error", describe(d.fault)).Msg("cannot load a dataset")
		close(d.settled)
		close(d.ended)
		return
	}
	go func() {
		defer close(d.ended)
		defer d.source.Close()
		var helpers sync.WaitGroup
		defer helpers.Wait()
		if d.seat != nil {
			defer func() { d.seat.Close(d.isRemoved.Load()) }()
			if d.copy.goals != (spicepod.Goals{}) {
				helpers.Go(func() { d.seat.PursueGoals(d.ctx) })
			}
		}
		if watched, ok := d.source.(source.Watched); ok && d.copy.watchesFiles {
			version, _ := watched.Version(d.ctx) // before the first read, so that no change is missed
			helpers.Go(func() { d.watch(watched, version) })
		}
		if d.Acceleration != nil && d.Acceleration.RetentionInterval > 0 {
			helpers.Go(d.keepRetention)
		}
		d.run()
	}()
}

func (d *dataset) awaitEnd() { <-d.ended }

func (d *dataset) run() {
	settle := sync.OnceFunc(func() { close(d.settled) })
	defer settle()
	for _, name := range d.parents {
		if parent := d.manager.find(name); parent != nil {
			select {
			case <-parent.settled:
			case <-d.ctx.Done():
			}
		}
	}
	d.hasBegun.Store(true)
	var failures int64
	var due time.Time
	for r, isAsked := (&request{}), false; d.ctx.Err() == nil; {
		err := d.attempt(r.Override, isAsked)
		if d.ctx.Err() != nil {
			return
		}
		settle()
		for _, done := range r.waiters {
			done <- err
		}
		hadFailed := failures > 0
		if failures++; err == nil {
			failures = 0
		}
		if !r.patches || failures > 0 || hadFailed { // writes must not put off the next refresh
			due = after(d.delay(failures))
		}
		r, isAsked = d.await(due), true
	}
}

// delay returns the time until the next attempt that nobody has asked for, or a negative one for never.
func (d *dataset) delay(failures int64) time.Duration {
	a, scheduled := d.Acceleration, time.Duration(-1)
	switch {
	case d.isPlainView():
	case a == nil:
		scheduled = describeInterval
	case d.seat != nil:
		scheduled = recheckInterval
	case a.Cron != nil:
		if next := a.Cron.Next(time.Now()); !next.IsZero() {
			scheduled = max(time.Until(next), 0) + jitter(a.Jitter)
		}
	case a.CheckInterval > 0:
		scheduled = a.CheckInterval + jitter(a.Jitter)
	}
	if failures == 0 || a != nil && d.isLoaded && (a.NoRetry || a.MaxRetries > 0 && failures > a.MaxRetries) {
		return scheduled
	} else if retry := min(firstRetry<<min(failures-1, 10), lastRetry); scheduled < 0 || retry < scheduled {
		return retry
	}
	return scheduled
}

func jitter(most time.Duration) time.Duration { return rand.N(most + 1) }

// after returns zero for a negative delay.
func after(delay time.Duration) time.Time {
	if delay < 0 {
		return time.Time{}
	}
	return time.Now().Add(delay)
}

// await returns the next request, which is an empty one at a time that is not zero, or once the dataset is stopped.
func (d *dataset) await(at time.Time) *request {
	var due <-chan time.Time
	if !at.IsZero() {
		due = time.After(time.Until(at))
	}
	for {
		if r := d.nextRequest(); r != nil {
			r.patches = r.patches && (at.IsZero() || time.Now().Before(at))
			parallel.Sleep(d.ctx, jitter(r.Jitter))
			return r
		}
		select {
		case <-d.wake:
		case <-due:
			return &request{}
		case <-d.ctx.Done():
			return &request{}
		}
	}
}

// attempt loads or refreshes the dataset, and records the outcome.
func (d *dataset) attempt(override Override, isAsked bool) error {
	start := time.Now()
	d.followsReload = d.parentReloaded.Swap(false) || d.followsReload
	outcome, err := d.loadSafely(override, isAsked)
	if d.ctx.Err() != nil {
		return err
	} else if err != nil {
		err = d.explain(err)
		d.recordRefresh(start, 0, err)
		d.logFailure(err, "could not load a dataset")
		d.update(func(s *Status) { s.State, s.Err, s.Failures, s.RefreshStart = Failed, err, s.Failures+1, time.Time{} })
		return err
	}
	isFirst := !d.isLoaded
	d.isLoaded, d.followsReload = true, false
	if isFirst && d.SQL != "" { // its old query may have held a dataset that is gone
		d.manager.dropUndeclared(d.ctx)
	}
	if outcome.redefined || outcome.copied || outcome.patched || isFirst {
		d.tellChildren(isFirst || outcome.redefined)
	}
	if outcome.copied {
		d.recordCopy(start, outcome.written, outcome.newest)
	}
	if outcome.notice != nil {
		outcome.notice = d.explain(outcome.notice)
		d.logFailure(outcome.notice, "a dataset is loaded, but needs attention")
	}
	d.update(func(s *Status) {
		s.State, s.Queryable, s.IsCatchingUp, s.Err, s.Rows, s.RefreshStart = Ready, true, false, outcome.notice, outcome.rows, time.Time{}
		if outcome.notice != nil {
			s.State = Failed
		}
	})
	if isFirst && !outcome.copied {
		d.log.Info().Msg("loaded a dataset")
	}
	return nil
}

// recordCopy follows a refresh or a snapshot that has succeeded.
func (d *dataset) recordCopy(start time.Time, rows int64, newest time.Time) {
	d.recordRefresh(start, rows, nil)
	d.update(func(s *Status) {
		s.LastRefresh, s.LastDuration, s.Newest, s.RefreshStart = time.Now(), time.Since(start), newest, time.Time{}
		s.Refreshes.Time(s.LastDuration)
		s.RowsWritten, s.BytesWritten = s.RowsWritten+rows, s.BytesWritten+d.bytesRead.Load()
	})
	d.log.Info().Int64("rows", rows).Dur("duration_ms", time.Since(start)).Msg("refreshed a dataset")
}

// logFailure precedes the change of status. A retry that fails alike is no news.
func (d *dataset) logFailure(err error, message string) {
	if before := d.Status(); before.Message() != describe(err) {
		d.log.Error().Str("error", describe(err)).Msg(message)
	}
}

func (d *dataset) recordRefresh(start time.Time, rows int64, err error) {
	if d.Acceleration != nil {
		d.manager.engine.RecordTask(&observe.Task{Kind: observe.Refresh, Input: d.FullName(), Start: start, Duration: time.Since(start), Rows: rows}, err)
	}
}

func (d *dataset) loadSafely(override Override, isAsked bool) (_ outcome, err error) {
	defer parallel.RecoverInto(&err)
	return d.load(override, isAsked)
}

// tellChildren passes a change on to the datasets that read through this one.
func (d *dataset) tellChildren(reloaded bool) {
	isFull := func(d *dataset) bool { return d.Acceleration != nil && d.Acceleration.RefreshMode == "full" }
	for _, child := range d.manager.all() {
		if !slices.Contains(child.parents, d.name) || child.fault != nil {
			continue
		}
		if d.manager.engine.NoteSourceChange(); reloaded {
			child.parentReloaded.Store(true)
		}
		if child.hasBegun.Load() && (reloaded || child.Status().Err != nil || child.Connector == localpod && isFull(child) && isFull(d)) {
			child.nudge()
		}
	}
}

// watch asks for a refresh when the source has changed and then stayed the same for a moment, as a file does once it is written.
func (d *dataset) watch(watched source.Watched, loaded string) {
	for last := loaded; parallel.Sleep(d.ctx, watchInterval); {
		version, err := watched.Version(d.ctx)
		if err == nil && version == last && version != loaded {
			loaded = version
			d.nudge()
		}
		last = version
	}
}
