package refresh

import (
	"strings"
	"time"

	"pimento/catalog/spicepod"
	"pimento/sql/pgerror"
)

// State is a dataset's, with the number that dataset_load_state gives it.
type State uint8

// The states.
const (
	Initializing State = 0
	Ready        State = 1
	Failed       State = 3
	Refreshing   State = 4
)

func (s State) String() string {
	return [...]string{Initializing: "Initializing", Ready: "Ready", Failed: "Error", Refreshing: "Refreshing"}[s]
}

// Status is a dataset at one moment.
type Status struct {
	*spicepod.Dataset
	// ShownFrom is From without its secrets.
	ShownFrom string
	State     State
	// Queryable is set if queries get an answer, be it from a copy whose last refresh failed.
	Queryable bool
	// Err is the outcome of the last attempt to load or refresh it. It holds no secret.
	Err error
	// Rows is how many its copy has, or -1. RowsRead and BytesRead are the progress of the present or last refresh.
	Rows, RowsRead, BytesRead int64
	// LastRefresh is when the last one that succeeded ended, or zero, and LastDuration how long it took.
	LastRefresh  time.Time
	LastDuration time.Duration
	// These count since the dataset was loaded.
	Refreshes, Failures, RowsWritten, BytesWritten int64
}

// Message returns Err in one line, or nothing.
func (s *Status) Message() string { return describe(s.Err) }

func describe(err error) string {
	if err == nil {
		return ""
	}
	e := pgerror.From(err)
	parts := []string{e.Message}
	for _, more := range []string{e.Detail, e.Hint} {
		if more != "" {
			parts = append(parts, more)
		}
	}
	return strings.ReplaceAll(strings.Join(parts, "; "), "\n", "; ")
}
