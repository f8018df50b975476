package source

import (
	"context"
	"errors"
	"time"

	"pimento/catalog/spicepod"
	"pimento/sql/vector"
)

// Streaming is a Source whose changes can be followed.
type Streaming interface {
	// StreamInfo does no I/O, and fails if the dataset's declaration does not allow a stream.
	// instance is a lasting name of this server, of up to 16 letters and digits, for slots and consumer groups.
	StreamInfo(instance string) (StreamInfo, error)
	// OpenStream does no I/O. The Stream may outlive the Source, and serves all that have its Key.
	OpenStream(instance string) Stream
}

// OnlyStreaming is a Streaming source that cannot be scanned, and so is always accelerated and followed.
type OnlyStreaming interface {
	Streaming
	CannotBeScanned()
}

// StreamInfo describes a source's stream.
type StreamInfo struct {
	// Key, unless it is empty, is equal for sources that share a stream. Their credentials may differ,
	// as they do when a password is changed: the stream uses those of the table that it has checked last.
	Key string
	// Name is what a user finds the stream under at the source, such as a slot or a topic. It holds no secret.
	Name string
	// Appends is set if the stream has only Inserts, and so serves refresh_mode: append in place of changes.
	Appends bool
	// Replays is set if the source is OnlyStreaming: a copy starts empty, at the Snapshot's position,
	// and can only be rebuilt from what the stream still has.
	Replays bool
	// Infers is set if Describe only guesses at the columns, from some rows. A copy that has rows
	// then keeps its columns and its key until the stream reports others, and Describe is not called for it.
	Infers bool
	// Linger is how long changes may wait for others to share their commit, or 0 for the default.
	Linger time.Duration
	StreamOptions
}

// StreamOptions is the parameters that several connectors have, each under its own prefix.
type StreamOptions struct {
	// ReadyLag is the lag under which a copy counts as ready, or 0 for the default.
	ReadyLag time.Duration
	// InitialSnapshot is "auto" or empty, "disabled" or "always".
	InitialSnapshot string
}

// ReadStreamOptions reads them from the keys that start with a prefix, such as "pg_".
func ReadStreamOptions(params *spicepod.ParamReader, prefix string) StreamOptions {
	return StreamOptions{ReadyLag: params.Duration(prefix+"replication_ready_lag", 0),
		InitialSnapshot: params.OneOf(prefix+"replication_initial_snapshot", "auto", "disabled", "always")}
}

// Position is a place between two transactions of a stream, in a form of its own. It is stored with
// the rows, so later releases must read it; it is shown to users; and it is never empty.
type Position string

// Followed is a table on a stream.
type Followed struct {
	Source Source
	// Columns are what a change holds, in order: any of the source's. Of a column, only Name, Type and Mod are set.
	Columns []Column
	// Key has the places in Columns of the copy's primary key. Without one, a row is identified by all its values.
	Key []int
	// Position is where its copy stands, and Identity what Check returned for that copy. Both are empty before its Snapshot.
	Position Position
	Identity string
	// IsTrial, which only Check gets, forbids it to set anything up.
	IsTrial bool
	// Waits, which only Snapshot gets, shows users why that is taking long, or with nil that it has gone on.
	Waits func(reason error)
}

// Stream is a source's log of changes. It is safe for concurrent use, but neither Follow nor Snapshot is called twice at once.
//
// An error of the SQLSTATE classes 0A, 22, 23, 3D, 3F, 42, 55 or F0 from Check takes the table off the stream.
// Any other is taken for a fault of the link, and the table keeps its place.
type Stream interface {
	// Check fails, naming the fix, if a table's changes cannot be followed or its rows not identified. It precedes the table's
	// Snapshot, and may then set up what the table needs at the source. It is repeated, with a Position, before the
	// table is followed after a restart or a failure, and every few seconds. identity, which may be empty, is stored with the
	// rows: it is whatever will show that they are no longer this table's, such as the ID of the server.
	Check(ctx context.Context, table Followed) (identity string, err error)
	// Snapshot fixes the rows with which the tables' copies start. It may run while others are followed.
	Snapshot(ctx context.Context, tables []Followed) (*Snapshot, error)
	// Follow passes to sink, in order, each table's transactions after its Position, and reports no position before the
	// earliest of those. It returns when ctx ends, the link fails or sink returns an error, and is then called again,
	// with the positions that have been applied. A stream with a Key is also followed with no tables, so that the source can free its log.
	Follow(ctx context.Context, tables []Followed, sink Sink) error
	// Reached reports whether everything up to wanted is before have. wanted may come from a user, in
	// the source's usual notation: an error says what is expected of it.
	Reached(have, wanted Position) (bool, error)
	// Close releases connections. With drop, no dataset will use the stream again, and what was made for it at the source goes.
	Close(drop bool) error
}

// Pruner is a Stream that sets something up at the source for each table.
type Pruner interface {
	// Keep undoes that for all tables but some. No Check runs meanwhile.
	Keep(ctx context.Context, tables []Source) error
}

// Positioned is a Stream whose source is Writable.
type Positioned interface {
	// Now returns a position after every transaction that has committed.
	Now(ctx context.Context) (Position, error)
}

// Receiver is a Stream whose source takes the writes that clients have made to copies.
type Receiver interface {
	// Receive makes writes in one transaction, in which the stream then passes the receipt to its ReceiptSink.
	// It commits once record has kept its ticket.
	Receive(ctx context.Context, rows []WrittenRow, receipt string, record func(ticket string) error) error
	// HasTaken reports whether the Receive that gave a ticket is known to have committed.
	HasTaken(ctx context.Context, ticket string) (bool, error)
	// Settle waits for any Receive that the source is still running, even for an earlier process, and returns a position after all of them.
	Settle(ctx context.Context) (Position, error)
}

// WrittenRow has values as text, or nil for NULL, by their columns' names. Row is nil if it has been deleted.
type WrittenRow struct {
	Table    Source
	Key, Row map[string]*string
}

// ReceiptSink is the Sink of a Receiver.
type ReceiptSink interface{ Receipt(receipt string) }

// WarningSink is a Sink that logs what a table's user should know, and that does not stop it.
type WarningSink interface {
	Warn(table int, warning error)
}

// Snapshot is some tables at a position. If they have keys and the stream sends whole rows,
// their rows may be newer than that: the changes in between then come again.
type Snapshot struct {
	Position Position
	// Tables reads each of them, in order, with its Plan alone. It is nil if they start empty. Several may be read at once.
	Tables []Source
	// Close may be nil.
	Close func()
}

// Change is an event of one table. The Sink copies what it keeps. Values are of their columns' kinds, and fit their modifiers.
//
// In a table with a key, Insert and Update both replace whatever row has the new one's key,
// and deleting a row that is not there does nothing.
type Change struct {
	// Table is its place among those that are followed.
	Table     int
	Operation Operation
	// Old is the row that goes, and New the one that comes, each with a value for every column. If the table has
	// a key, only those values of Old matter, and an Update that keeps them may leave it nil.
	Old, New []vector.Value
	// Unchanged, unless it is nil, marks the values of an Update's New that are missing, and stay as they were. It needs a key.
	Unchanged []bool
}

// Sink takes a stream's events, on one goroutine. Behind and Durable may be called on any. After an error, Follow must return it.
// When Follow returns, the transactions that have ended are applied, and the open one is dropped.
type Sink interface {
	// Change adds to the open transaction. It blocks while the copy is too far behind.
	Change(change *Change) error
	// Columns reports all the columns that the source has in a table's next changes, with types as Describe would give them. It fails
	// unless changes can go on in the columns that are followed. on_schema_change then decides, and Follow is called with the outcome.
	Columns(table int, columns []Column) error
	// Commit ends the open transaction, which may be empty. at is when the source committed it, or zero.
	Commit(position Position, at time.Time) error
	// CaughtUp says, between transactions, that there is nothing more to read for now. A stream that has nothing
	// to send says so promptly, and then every second or so, with the latest position that is sure to miss no change.
	CaughtUp(position Position) error
	// Behind notes how far the source's end is ahead. Either figure is -1 if it is not known.
	Behind(bytes, records int64)
	// Durable returns the latest position that the source may be told of, or "". It moves about once a second.
	Durable() Position
	// Flush waits until the transactions that have ended are visible and durable.
	Flush() error
}

// TableError is an error of Follow that takes one table off the stream, and leaves the others to carry on.
// The table comes back after a while, from its position, if Check lets it.
type TableError struct {
	Table int
	Err   error
}

func (e *TableError) Error() string { return e.Err.Error() }
func (e *TableError) Unwrap() error { return e.Err }

type reloadError struct{ error }

func (e reloadError) Unwrap() error { return e.error }

// Reload marks an error of Check or Follow, or the Err of a TableError, after which
// a copy cannot go on from its position, and is replaced from a Snapshot.
func Reload(err error) error { return reloadError{err} }

// NeedsReload reports whether Reload has marked an error.
func NeedsReload(err error) bool {
	_, marked := errors.AsType[reloadError](err)
	return marked
}
