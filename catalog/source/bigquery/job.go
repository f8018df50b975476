package bigquery

import (
	"context"
	"crypto/rand"
	"errors"
	"net/http"
	"slices"
	"time"

	"cloud.google.com/go/bigquery"
	"github.com/googleapis/gax-go/v2"
	"google.golang.org/api/iterator"

	"pimento/sql/pgerror"
	"pimento/sql/vector"
)

const (
	// maxJobs is how many times a query is run if it keeps failing for one of passingReasons.
	maxJobs = 4
	// A statement that ends waits cancelWait for its job to be cancelled, which is tried for cancelTime.
	cancelWait, cancelTime = 250 * time.Millisecond, 10 * time.Second
)

var passingReasons = []string{"backendError", "internalError", "rateLimitExceeded", "jobBackendError", "jobInternalError", "jobRateLimitExceeded"}

// job is one run of a query. Its ID is chosen here, so that a repeated request cannot start it twice.
type job struct {
	*link
	api *bigquery.Client
	bigquery.JobIDConfig
	// handle is nil until the job is known to exist.
	handle *bigquery.Job
	// mayRun is set while the job may be costing money.
	mayRun bool
}

// run emits all the rows of a query, or fails.
func (l *link) run(ctx context.Context, t *table, q *query, emit func(*vector.Batch) error) error {
	api, err := l.connect(ctx)
	if err != nil {
		return err
	}
	backoff := gax.Backoff{Initial: time.Second}
	for attempt := 1; ; attempt++ {
		j := &job{link: l, api: api, JobIDConfig: bigquery.JobIDConfig{JobID: "pimento_" + rand.Text(), Location: t.location}}
		status, err := j.finish(ctx, q)
		if err == nil && status.Err() != nil {
			if attempt == maxJobs || !slices.Contains(passingReasons, faultOf(status.Err()).reason) {
				return l.explain(ctx, status.Err())
			} else if err := gax.Sleep(ctx, backoff.Pause()); err != nil {
				return err
			}
			continue
		} else if err == nil {
			err = j.readRows(ctx, t, q, emit)
		}
		if err != nil {
			j.abandon(ctx)
		}
		return err
	}
}

// finish starts the job and waits for its end. The client's own wait takes a job's failure for a request's, and repeats that forever.
func (j *job) finish(ctx context.Context, q *query) (_ *bigquery.JobStatus, err error) {
	request := j.api.Query(q.sql)
	request.JobIDConfig, request.Parameters, request.MaxBytesBilled = j.JobIDConfig, q.parameters, j.maxBytesBilled
	j.mayRun = true
	if j.handle, err = call(ctx, j.link, request.Run); faultOf(err).status == http.StatusConflict { // the answer to an earlier attempt was lost
		j.handle, err = call(ctx, j.link, j.lookUp)
	} else if f := faultOf(err); f.status/100 == 4 && !slices.Contains(passingReasons, f.reason) {
		j.mayRun = false
	}
	if err != nil {
		return nil, err
	}
	status := j.handle.LastStatus()
	for pause := 50 * time.Millisecond; status == nil || !status.Done(); pause = min(pause*5/4, 2*time.Second) {
		if err := gax.Sleep(ctx, pause); err != nil {
			return nil, err
		} else if status, err = call(ctx, j.link, j.handle.Status); err != nil {
			return nil, err
		}
	}
	j.mayRun = false
	return status, nil
}

func (j *job) lookUp(ctx context.Context) (*bigquery.Job, error) {
	return j.api.JobFromIDLocation(ctx, j.JobID, j.Location)
}

// abandon cancels a job whose rows are no longer wanted. Nobody is left to hear if that fails.
func (j *job) abandon(ctx context.Context) {
	if j.handle == nil && !j.mayRun {
		return
	}
	ctx, done := context.WithTimeout(context.WithoutCancel(ctx), cancelTime)
	go func() {
		defer done()
		handle := j.handle
		for handle == nil { // the request that starts it may still be on its way
			var err error
			if handle, err = j.lookUp(ctx); err != nil && (faultOf(err).status != http.StatusNotFound || gax.Sleep(ctx, time.Second) != nil) {
				return
			}
		}
		_ = handle.Cancel(ctx)
	}()
	if j.mayRun { // the server may be about to exit
		_ = gax.Sleep(ctx, cancelWait)
	}
}

func (j *job) readRows(ctx context.Context, t *table, q *query, emit func(*vector.Batch) error) error {
	// An iterator keeps one context for all its pages, so the clock runs only while it fetches one.
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	clock := time.AfterFunc(j.timeout, func() { cancel(errLate) })
	defer clock.Stop()
	rows, err := j.handle.Read(ctx)
	if err != nil {
		return j.explain(ctx, err)
	} else if len(rows.Schema) != max(len(q.outputs), 1) {
		return t.errChanged()
	}
	for i, o := range q.outputs {
		if !isReadAs(rows.Schema[i], o.field) {
			return t.errChanged()
		}
	}
	rows.Schema = asText(rows.Schema)
	d, total := newDecoder(q.outputs), rows.TotalRows
	var row []bigquery.Value
	for count := uint64(0); ; count++ {
		fetches := rows.PageInfo().Remaining() == 0
		if fetches {
			clock.Reset(j.timeout)
		}
		if err = rows.Next(&row); fetches {
			clock.Stop()
		}
		switch isEnd := errors.Is(err, iterator.Done); {
		case err != nil && !isEnd:
			return j.explain(ctx, err)
		case isEnd && count == total:
			return d.flush(emit)
		case isEnd:
			return pgerror.New(pgerror.FdwError, "BigQuery has sent only %d of the %d rows of job %s", count, total, j.JobID)
		case count == total:
			return pgerror.New(pgerror.FdwError, "BigQuery has sent more than the %d rows of job %s", total, j.JobID)
		}
		if err := d.add(row, emit); err != nil {
			return err
		}
	}
}
