package refresh

import (
	"strings"
	"time"

	"pimento/catalog"
	"pimento/catalog/spicepod"
	"pimento/catalog/system"
	"pimento/engine/changes"
	"pimento/engine/observe"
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
	Database string
	// ShownFrom is From without its secrets.
	ShownFrom string
	State     State
	// Queryable is set if queries get an answer, be it from a copy whose last refresh failed.
	Queryable bool
	// Stream is nil unless it follows one. IsCatchingUp is then set until its lag has first been low enough.
	Stream       *changes.Status
	IsCatchingUp bool
	// Err is the outcome of the last attempt to load or refresh it. It holds no secret.
	Err error
	// Rows is how many its copy has, or -1. RowsRead and BytesRead are the progress of the present or last refresh.
	Rows, RowsRead, BytesRead int64
	// LastRefresh is when the last one that succeeded ended, or zero, and LastDuration how long it took.
	LastRefresh  time.Time
	LastDuration time.Duration
	// Newest is the latest time_column that it left, and RefreshStart when the one under way began to copy. Either may be zero.
	Newest, RefreshStart time.Time
	// These count since the dataset was loaded. Refreshes has those that succeeded.
	Refreshes                           observe.Counts
	Failures, RowsWritten, BytesWritten int64
}

// Rows implements engine.Datasets.
func (m *Manager) Rows(database string, isShown func(catalog.Name) bool) (rows []system.Row) {
	for _, s := range m.AllStatuses() {
		if s.Database == database && isShown(s.name()) {
			rows = append(rows, s.row())
		}
	}
	return rows
}

func (s *Status) name() catalog.Name {
	return catalog.Name{Database: s.Database, Schema: s.Schema, Object: s.Name}
}

// Label returns the name that metrics show, which for a catalog's table starts with that.
func (s *Status) Label() string {
	if s.Database == catalog.DefaultDatabase {
		return s.FullName()
	}
	return s.name().String()
}

func (s *Status) row() system.Row {
	row := system.Row{"schemaname": s.Schema, "tablename": s.Name, "state": s.State.String(), "refreshes": int64(s.Refreshes.Statements), "failures": s.Failures}
	if s.SQL == "" {
		row["source"] = s.ShownFrom
	}
	if a := s.Acceleration; a != nil {
		row["engine"], row["mode"], row["refresh_mode"] = a.Engine, a.Mode, a.RefreshMode
	}
	if s.Err != nil {
		row["sqlstate"], row["error"] = string(pgerror.From(s.Err).Code), s.Message()
	}
	if s.Rows >= 0 {
		row["rows"] = s.Rows
	}
	if !s.LastRefresh.IsZero() {
		row["last_refresh"], row["last_refresh_ms"] = s.LastRefresh, observe.Milliseconds(s.LastDuration)
	}
	if !s.RefreshStart.IsZero() {
		row["refresh_start"], row["rows_read"], row["bytes_read"] = s.RefreshStart, s.RowsRead, s.BytesRead
	}
	return row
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
	// A source's message may quote bytes that are no text.
	return strings.NewReplacer("\n", "; ", "\x00", "\uFFFD").Replace(strings.ToValidUTF8(strings.Join(parts, "; "), "\uFFFD"))
}
