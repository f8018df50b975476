package source

import (
	"context"
	"errors"
	"time"

	"pimento/sql/vector"
)

// Streaming is a Source whose changes can be followed.
type Streaming interface {
	// StreamInfo does no I/O, and fails if the dataset's parameters do not allow a stream.
	StreamInfo() (StreamInfo, error)
	// OpenStream does no I/O. The Stream may outlive the Source, and serves all that have its Key.
	// instance is a lasting name of this server, for slots and consumer groups.
	OpenStream(instance string) Stream
}

// StreamInfo describes a source's stream.
type StreamInfo struct {
	// Key, unless it is empty, is equal for sources that share a stream. It is never shown.
	Key string
	// Name is what a user finds the stream under at the source, such as a slot or a topic. It holds no secret.
	Name func(instance string) string
	// Appends is set if the stream serves refresh_mode: append, in place of changes.
	Appends bool
	// Replays is set if the source cannot be scanned: a copy starts empty, at the Snapshot's position,
	// and can only be rebuilt from what the stream still has.
	Replays bool
	// ReadyLag is the lag under which a copy counts as ready, or 0 for the default.
	ReadyLag time.Duration
	// Linger is how long changes may wait for others to share their commit, or 0 for the default.
	Linger time.Duration
}

// Position is a place between two transactions of a stream, in a form of its own. It is stored with
// the rows, so later releases must read it; it is shown to users; and it is never empty.
type Position string

// Followed is a table on a stream.
type Followed struct {
	Source Source
	// Columns are what a change holds, in order. Of a column, only Name, Type and Mod are set.
	Columns []Column
	// Key has the places in Columns of the copy's primary key. Without one, a row is identified by all its values.
	Key []int
	// Position is where its copy stands. It is set only for Follow.
	Position Position
}

// Stream is a source's log of changes. It is safe for concurrent use, but Follow is never called twice at once.
type Stream interface {
	// Check fails, naming the fix, if a table's changes cannot be followed or its rows not identified.
	// It precedes each Snapshot and Follow that has the table, and may set up what the table needs at the source.
	Check(ctx context.Context, table Followed) error
	// Snapshot fixes the rows with which the tables' copies start.
	Snapshot(ctx context.Context, tables []Followed) (*Snapshot, error)
	// Follow passes to sink, in order, each table's transactions after its Position. It returns when ctx ends,
	// the link fails or sink returns an error, and is then called again, with the positions that have been reached.
	// A shared stream is also followed with no tables, so that the source can free its log.
	Follow(ctx context.Context, tables []Followed, sink Sink) error
	// Reached reports whether everything up to wanted is before have. wanted may come from a user, in
	// the source's usual notation: an error says what is expected of it.
	Reached(have, wanted Position) (bool, error)
	// Close releases connections. With drop, no dataset will use the stream again, and what was made for it at the source goes.
	Close(drop bool) error
}

// Snapshot is some tables at a position. If they have keys, their rows may be newer than that: the changes in between then come again.
type Snapshot struct {
	Position Position
	// Tables reads each of them, in order, with its Plan alone. A nil one has no rows. Several may be read at once.
	Tables []Source
	// Close may be nil.
	Close func()
}

// Operation is what a Change does.
type Operation uint8

// The operations. In a table with a key, Insert and Update both replace whatever row has the
// new one's key, and deleting a row that is not there does nothing.
const (
	Insert Operation = iota
	Update
	Delete
	Truncate
)

// Change is an event of one table. The Sink copies what it keeps. Values fit their columns' modifiers.
type Change struct {
	// Table is its place among those that are followed.
	Table     int
	Operation Operation
	// Old is the row that goes. If the table has a key, only those values matter, and an Update that keeps them may leave Old nil.
	Old, New []vector.Value
	// Unchanged, unless it is nil, marks the values of an Update's New that are missing, and stay as they were.
	Unchanged []bool
}

// Sink takes a stream's events, on one goroutine. Only Durable may be called on any. After an error, Follow must return it.
type Sink interface {
	// Change adds to the open transaction. It blocks while the copy is too far behind.
	Change(change *Change) error
	// Columns reports the columns that a table's next changes have, with types as Describe would give them. It fails unless they
	// can be applied to the copy. The dataset is then described anew, and on_schema_change decides.
	Columns(table int, columns []Column) error
	// Commit ends the open transaction, which may be empty. at is when the source committed it.
	Commit(position Position, at time.Time) error
	// CaughtUp says, between transactions, that there is nothing more to read for now. A stream that has nothing
	// to send says so promptly, and then every second or so, with the latest position that is sure to miss no change.
	CaughtUp(position Position) error
	// Behind notes how far the source's end is ahead. Either figure is -1 if it is not known.
	Behind(bytes, records int64)
	// Durable returns the latest position that the source may be told of, or "".
	Durable() Position
	// Flush waits until the transactions that have ended are visible and durable.
	Flush() error
}

// TableError is an error of Follow that stops one table, and leaves the stream's others to carry on.
type TableError struct {
	Table int
	Err   error
}

func (e *TableError) Error() string { return e.Err.Error() }
func (e *TableError) Unwrap() error { return e.Err }

type reloadError struct{ error }

func (e reloadError) Unwrap() error { return e.error }

// Reload marks an error of Follow, or the Err of a TableError, after which a copy cannot go on from its position, and is replaced from a Snapshot.
func Reload(err error) error { return reloadError{err} }

// NeedsReload reports whether Reload has marked an error.
func NeedsReload(err error) bool {
	_, marked := errors.AsType[reloadError](err)
	return marked
}
