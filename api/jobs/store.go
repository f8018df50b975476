package jobs

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rs/zerolog"
)

const (
	// maxKept bounds the jobs of all states.
	maxKept = 100_000
	// closedFor is how long an expired job is still known, unless the store is nearly full.
	closedFor     = 24 * time.Hour
	sweepInterval = time.Minute
)

// ErrNotFound also stands for a job of another owner.
var ErrNotFound = errors.New("there is no such query")

// Config is a store's directory and limits, which are all positive.
type Config struct {
	Dir string
	// Retention is the time from a job's end to its expiry.
	Retention  time.Duration
	MaxRunning int
	// MaxBytes is for all results together.
	MaxBytes int64
	Log      zerolog.Logger
}

// Store is the jobs of a server. It is safe for concurrent use.
type Store struct {
	config Config
	// ctx ends at Close, which then waits for workers.
	ctx     context.Context
	stop    context.CancelCauseFunc
	workers sync.WaitGroup
	// usedBytes counts results, also those that are being written.
	usedBytes atomic.Int64

	mu   sync.Mutex
	jobs map[string]*entry
	queue
}

type entry struct {
	Job
	// task is nil once the job has ended.
	task *task
}

// Open reads or creates the directory, which no other store may have open.
func Open(config Config) (*Store, error) {
	s := &Store{config: config, jobs: map[string]*entry{}, queue: queue{slots: config.MaxRunning, running: map[string]int{}}}
	if err := s.recover(); err != nil {
		return nil, err
	}
	s.ctx, s.stop = context.WithCancelCause(context.Background())
	s.workers.Go(func() {
		for ticks := time.Tick(min(config.Retention, sweepInterval)); s.ctx.Err() == nil; {
			s.sweep(time.Now())
			select {
			case <-ticks:
			case <-s.ctx.Done():
			}
		}
	})
	return s, nil
}

// Drain starts no more jobs, lets those that run go on until ctx ends, and then does as Close.
func (s *Store) Drain(ctx context.Context) {
	ctx, drained := context.WithCancel(ctx)
	defer drained()
	s.mu.Lock()
	s.drained = drained
	s.dispatch()
	s.mu.Unlock()
	<-ctx.Done()
	s.Close()
}

// Close fails the jobs that have not ended, and returns when none runs.
func (s *Store) Close() {
	s.mu.Lock()
	s.stop(errShutdown)
	s.mu.Unlock()
	s.workers.Wait()
}

// find needs the lock.
func (s *Store) find(owner, id string) (*entry, error) {
	if e := s.jobs[id]; e != nil && e.Owner == owner {
		return e, nil
	}
	return nil, ErrNotFound
}

// Get returns one of an owner's jobs.
func (s *Store) Get(owner, id string) (Job, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	e, err := s.find(owner, id)
	if err != nil {
		return Job{}, err
	}
	return e.at(time.Now()), nil
}

// List returns an owner's jobs, the newest first. An empty status is any.
func (s *Store) List(owner string, status Status) (jobs []Job) {
	now := time.Now()
	s.mu.Lock()
	for _, e := range s.jobs {
		if job := e.at(now); job.Owner == owner && (status == "" || job.Status == status) {
			jobs = append(jobs, job)
		}
	}
	s.mu.Unlock()
	slices.SortFunc(jobs, func(a, b Job) int { return cmp.Or(b.Created.Compare(a.Created), cmp.Compare(a.ID, b.ID)) })
	return jobs
}

// Cancel stops a job, and waits for its end or that of ctx. One that has committed meanwhile still succeeds.
func (s *Store) Cancel(ctx context.Context, owner, id string) {
	var t *task
	s.mu.Lock()
	if e, err := s.find(owner, id); err == nil {
		t = e.task
	}
	s.mu.Unlock()
	if t != nil {
		t.cancel(errCancelled)
		select {
		case <-t.ended:
		case <-ctx.Done():
		}
	}
}

// sweep removes the results of expired jobs, and later their records.
func (s *Store) sweep(now time.Time) {
	var results, records []string
	s.mu.Lock()
	for id, e := range s.jobs {
		if e.Job = e.at(now); e.Status != Closed {
			continue
		}
		if e.Bytes > 0 {
			s.usedBytes.Add(-e.Bytes)
			e.Bytes, results = 0, append(results, id+resultSuffix)
		}
		if now.Sub(e.Expires) >= closedFor || len(s.jobs) > maxKept/2 {
			delete(s.jobs, id)
			records = append(records, id+recordSuffix)
		}
	}
	s.mu.Unlock()
	for _, name := range append(results, records...) {
		s.remove(name)
	}
}
