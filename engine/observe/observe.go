package observe

import (
	"fmt"
	"strings"
	"time"

	"github.com/rs/zerolog"
	"github.com/zeebo/xxh3"

	"pimento/catalog"
	"pimento/catalog/spicepod"
	"pimento/engine/cache"
	"pimento/sql/parse"
	"pimento/sql/pgerror"
)

// MaxTextBytes is how much is kept of a statement, an error's message or captured output.
const MaxTextBytes = 8 << 10

// FrontEnd is the way by which a statement came.
type FrontEnd uint8

// The front ends. Internal is the server's own work.
const (
	Postgres FrontEnd = iota
	HTTP
	FlightSQL
	Internal
	// FrontEnds is their number.
	FrontEnds
)

// String returns the value of the label "protocol".
func (f FrontEnd) String() string {
	return [FrontEnds]string{"postgres", "http", "flightsql", "internal"}[f]
}

// Owner is who a task is run for. It is immutable.
type Owner struct {
	Role, Database         catalog.OID
	RoleName, DatabaseName string
	// Principal tells apart clients that share a role, as API keys do. It is empty for the role itself.
	Principal string

	key uint64
}

// NewOwner completes an Owner.
func NewOwner(o Owner) *Owner {
	o.key = xxh3.Hash(fmt.Appendf(nil, "%d %d %s", o.Role, o.Database, o.Principal))
	return &o
}

// Statement is the outcome of a top-level statement.
type Statement struct {
	Text string
	// IsPart is set if Text points into a longer text.
	IsPart bool
	// Executes is the text of the prepared statement that an EXECUTE names. The statistics count that.
	Executes string
	// Prepares is set for a PREPARE, which is no call of its statement.
	Prepares bool
	// QueryID is the parse.Fingerprint of Executes or else of Text, or 0 if that has not been computed.
	QueryID  uint64
	Owner    *Owner
	FrontEnd FrontEnd
	Start    time.Time
	// Duration leaves out the time between the messages of the extended protocol.
	Duration time.Duration
	// Rows is the count in its command tag. They were sent to the client if ReturnsRows.
	Rows        int64
	ReturnsRows bool
	// Cache is empty if the results cache had no part in it.
	Cache  cache.Status
	Output string
	Err    error
}

// Observer is safe for concurrent use.
type Observer struct {
	History *History
	statistics
	log zerolog.Logger
}

// New returns an observer, which must be closed.
func New(history spicepod.TaskHistory, log zerolog.Logger) *Observer {
	o := &Observer{History: newHistory(history), log: log}
	o.ResetStatements(0, 0, 0)
	return o
}

// Close stops the history's background work.
func (o *Observer) Close() { o.History.close() }

// Record takes note of a statement, and logs it if it took slow or longer. A negative slow logs nothing.
func (o *Observer) Record(s *Statement, slow time.Duration) {
	o.count(s)
	task := Task{Kind: SQLQuery, Owner: s.Owner, FrontEnd: s.FrontEnd, Start: s.Start, Duration: s.Duration, Rows: s.Rows, Cache: s.Cache, Output: s.Output}
	if s.Output != "" {
		task.Output = parse.RedactMessage(s.Output, s.Text)
	}
	if s.Err != nil {
		e := pgerror.From(s.Err)
		task.Code, task.Error = e.Code, parse.RedactMessage(e.Message, s.Text)
	}
	if task.Input = s.Text; !o.History.Disabled && s.Duration >= o.History.MinSQLDuration {
		if s.IsPart && len(s.Text) <= MaxTextBytes {
			task.Input = strings.Clone(s.Text)
		}
		o.History.Add(&task)
	}
	if slow >= 0 && s.Duration >= slow {
		o.logSlow(&task)
	}
}

func (o *Observer) logSlow(t *Task) {
	event := o.log.Warn().Float64("duration_ms", Milliseconds(t.Duration)).Str("user", t.Owner.RoleName).Str("database", t.Owner.DatabaseName).
		Stringer("protocol", t.FrontEnd).Int64("rows", t.Rows)
	for _, field := range [...][2]string{{"principal", t.Owner.Principal}, {"cache", string(t.Cache)}, {"sqlstate", string(t.Code)}} {
		if field[1] != "" {
			event.Str(field[0], field[1])
		}
	}
	event.Str("statement", shown(parse.Clip(t.Input, MaxTextBytes))).Msg("slow statement")
}

// Milliseconds returns a duration with its fraction.
func Milliseconds(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }

// cut returns a text that keeps no more than MaxTextBytes alive.
func cut(text string) string {
	if len(text) <= MaxTextBytes {
		return text
	}
	return strings.Clone(parse.Clip(text, MaxTextBytes))
}

// shown returns a kept statement without its passwords.
func shown(sql string) string { return valid(parse.Redact(sql)) }

// valid makes a value of type text from what may have been refused for its encoding.
func valid(text string) string {
	return strings.ReplaceAll(strings.ToValidUTF8(text, "\uFFFD"), "\x00", "\uFFFD")
}
