package jobs

import (
	"context"
	"errors"
	"time"

	"github.com/google/uuid"

	"pimento/engine/parallel"
	"pimento/sql/pgerror"
)

// Request is a query to run.
type Request struct {
	Owner string
	// SQL is only for the job's preview.
	SQL string
	// Bytes is the memory that Run holds while it waits.
	Bytes int
	// Timeout counts from the start of Run, and MaxBytes is for the rows. 0 is no limit.
	Timeout  time.Duration
	MaxBytes int64
	// Run is called at most once. It returns nil if its work has committed, and has then called Begin.
	Run func(context.Context, *Writer) error
}

type task struct {
	Request
	cancel context.CancelCauseFunc
	// turn is closed when it may run.
	turn, ended chan struct{}
}

// Submit returns once the job is durable.
func (s *Store) Submit(request Request) (Job, error) {
	job := Job{ID: uuid.NewString(), Owner: request.Owner, Preview: preview(request.SQL), Status: Pending, Created: time.Now().UTC()}
	ctx, cancel := context.WithCancelCause(s.ctx)
	t := &task{request, cancel, make(chan struct{}), make(chan struct{})}
	if err := s.admit(t); err != nil {
		cancel(nil)
		return Job{}, err
	}
	if err := s.save(job); err != nil {
		s.remove(job.ID + recordSuffix)
		s.release(t)
		return Job{}, err
	}
	s.show(job, t)
	go s.serve(ctx, job, t)
	return job, nil
}

// admit is undone by release.
func (s *Store) admit(t *task) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ctx.Err() != nil {
		return pgerror.New(pgerror.CannotConnectNow, "the server is shutting down")
	} else if len(s.jobs) >= maxKept {
		return pgerror.New(pgerror.TooManyConnections, "too many queries are kept; the limit is %d", maxKept).
			WithHint("Wait until some expire, or lower --async-retention.")
	} else if err := s.enter(t); err != nil {
		return err
	}
	s.workers.Add(1)
	return nil
}

func (s *Store) release(t *task) {
	s.mu.Lock()
	s.leave(t)
	s.mu.Unlock()
	t.cancel(nil)
	close(t.ended)
	s.workers.Done()
}

func (s *Store) show(job Job, t *task) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.jobs[job.ID] = &entry{job, t}
}

func (s *Store) serve(ctx context.Context, job Job, t *task) {
	defer s.release(t)
	select {
	case <-t.turn:
	case <-ctx.Done():
	}
	err := context.Cause(ctx)
	if errors.Is(err, errShutdown) {
		return // the next start fails it, so thousands need not be synced now
	} else if err == nil {
		job.Status, job.Started = Running, time.Now().UTC()
		err = s.save(job)
	}
	if err == nil {
		s.show(job, t)
		job.Rows, job.Bytes, err = s.run(ctx, job.ID, t)
	}
	s.finish(job, err)
}

// run leaves a synced result, or none.
func (s *Store) run(ctx context.Context, id string, t *task) (rows, bytes int64, err error) {
	w, err := s.createResult(id, t.MaxBytes)
	if err != nil {
		return 0, 0, err
	}
	defer func() {
		if r := recover(); r != nil {
			err = parallel.Recovered(r)
		}
		if err != nil {
			_ = w.file.Close() // it is not wanted
			s.dropResult(id, w.bytes)
		}
	}()
	if t.Timeout > 0 {
		defer time.AfterFunc(t.Timeout, func() { t.cancel(errTimeout) }).Stop()
	}
	if err := t.Run(ctx, w); err != nil {
		if ctx.Err() != nil && !mayHaveCommitted(err) {
			err = context.Cause(ctx) // a source may have put it in its own words
		}
		return 0, 0, err
	} else if err := w.seal(); err != nil {
		return 0, 0, errLostResult(err)
	}
	return w.rows, w.bytes, nil
}

// mayHaveCommitted reports whether an error may be that of a commit whose outcome is unknown.
func mayHaveCommitted(err error) bool {
	code := pgerror.From(err).Code
	return code == pgerror.IOError || code == "08007"
}

func errLostResult(cause error) error {
	e := *pgerror.From(cause)
	return e.WithDetail("The query has run, and what it wrote is committed. Only its result is lost.")
}

func (s *Store) dropResult(id string, bytes int64) {
	s.remove(id + resultSuffix)
	s.usedBytes.Add(-bytes)
}

// finish shows a failure even if it cannot be saved, since the next start would fail the job too.
func (s *Store) finish(job Job, cause error) {
	job.end(cause, s.config.Retention)
	err := s.save(job)
	if err != nil && cause == nil {
		s.dropResult(job.ID, job.Bytes)
		job.Rows, job.Bytes = 0, 0
		s.finish(job, errLostResult(err))
		return
	} else if err != nil {
		s.config.Log.Error().Err(err).Str("query_id", job.ID).Msg("could not record the end of an async query")
	}
	s.show(job, nil)
}
