package jobs

import (
	"errors"
	"strings"
	"time"

	"pimento/sql/parse"
	"pimento/sql/pgerror"
)

// Status is a job's state, as Spice names it.
type Status string

// A job is Pending, then Running, then one of the next three, and Closed once it has expired.
const (
	Pending   Status = "PENDING"
	Running   Status = "RUNNING"
	Succeeded Status = "SUCCEEDED"
	Failed    Status = "FAILED"
	Cancelled Status = "CANCELLED"
	Closed    Status = "CLOSED"
)

// HasEnded reports whether the job will run no further.
func (s Status) HasEnded() bool { return s != Pending && s != Running }

// Job is the state of a query at one moment, and the body of its record.
type Job struct {
	ID        string    `json:"-"`
	Owner     string    `json:"owner"`
	Preview   string    `json:"sql_preview"`
	Status    Status    `json:"status"`
	Error     *Failure  `json:"error,omitempty"`
	Created   time.Time `json:"created_at"`
	Started   time.Time `json:"started_at,omitzero"`
	Completed time.Time `json:"completed_at,omitzero"`
	Expires   time.Time `json:"expires_at,omitzero"`
	// Rows and Bytes are those of the result's file.
	Rows  int64 `json:"rows,omitempty"`
	Bytes int64 `json:"bytes,omitempty"`
}

// Failure says why a job has failed.
type Failure struct {
	Code     string       `json:"error_code"`
	Message  string       `json:"message"`
	SQLState pgerror.Code `json:"sql_state"`
}

// Chunks is 0 for a result without rows.
func (j Job) Chunks() int64 { return (j.Rows + ChunkRows - 1) / ChunkRows }

func (j Job) at(now time.Time) Job {
	if j.Status.HasEnded() && !now.Before(j.Expires) {
		j.Status = Closed
	}
	return j
}

const (
	previewRunes    = 100
	maxMessageBytes = 4 << 10
)

func preview(sql string) string {
	runes := []rune(parse.Clip(parse.Redact(sql), 4*(previewRunes+1)))
	if len(runes) > previewRunes {
		return string(runes[:previewRunes-len("...")]) + "..."
	}
	return string(runes)
}

var (
	errCancelled = pgerror.New(pgerror.QueryCanceled, "canceling statement due to user request")
	errTimeout   = pgerror.New(pgerror.QueryCanceled, "canceling statement due to its timeout_seconds")
	errShutdown  = pgerror.New(pgerror.AdminShutdown, "the server shut down while the query ran, and rolled back its open transaction")
	errNeverRan  = pgerror.New(pgerror.AdminShutdown, "the server stopped before the query started").WithHint("Submit it again.")
	errCrashed   = pgerror.New(pgerror.AdminShutdown, "the server stopped while the query ran").
			WithHint("If it writes, check whether it has committed before you submit it again.")
)

// end gives the job its last state but Closed.
func (j *Job) end(err error, retention time.Duration) {
	j.Completed = time.Now().UTC()
	switch j.Expires = j.Completed.Add(retention); {
	case err == nil:
		j.Status = Succeeded
	case errors.Is(err, errCancelled):
		j.Status = Cancelled
	default:
		j.Status, j.Error = Failed, failureOf(pgerror.From(err))
	}
}

func failureOf(e *pgerror.Error) *Failure {
	message := e.Message
	for _, part := range [][2]string{{"DETAIL", e.Detail}, {"HINT", e.Hint}, {"CONTEXT", e.Where}} {
		if part[1] != "" {
			message += "\n" + part[0] + ": " + part[1]
		}
	}
	failure := &Failure{"EXECUTION_FAILED", strings.Clone(parse.Clip(message, maxMessageBytes)), e.Code}
	if e.Code == pgerror.QueryCanceled && strings.Contains(e.Message, "timeout") { // also statement_timeout, which has no code of its own
		failure.Code = "TIMEOUT"
	}
	return failure
}
