package cayenne

import (
	"context"
	"errors"

	"github.com/rs/zerolog"

	"pimento/sql/scan"
	"pimento/sql/vector"
	"pimento/storage/cayenne/schema"
)

// TableID names a table in a Store. The caller chooses it.
type TableID uint32

// Record is an entry of the catalog, which storage keeps but does not read.
// In a list of changes, a nil Value deletes the key.
type Record struct {
	Key   string
	Value []byte
}

// Options configure Open.
type Options struct {
	// MetadataDir holds the metastore and DataDir the tables' files. They may
	// be the same, and are created if missing.
	MetadataDir, DataDir string
	// TargetFileBytes is the size at which a file is closed; 0 means 128 MB.
	TargetFileBytes int64
	// Fold returns the catalog value that results from changes, in order,
	// without modifying the given one. Open calls it once with nil and every
	// record in key order. A transaction calls it for its own view, and again
	// on the latest value when it commits, where an error fails that commit.
	Fold func(catalog any, changes []Record) (any, error)
	// Schema gives Open the definition of each table that exists.
	Schema func(catalog any, id TableID) (*schema.Table, error)
	// Log takes the failures of background work. The zero value discards them.
	Log zerolog.Logger
}

// ErrInUse is wrapped by Open's error if another Store has one of the directories.
var ErrInUse = errors.New("directory is in use by another server")

// DuplicateKeyError reports a write that breaks a unique index.
type DuplicateKeyError struct {
	Index *schema.Index
	// Values has the key's value for each of the index's columns.
	Values []vector.Value
}

func (e *DuplicateKeyError) Error() string { return "duplicate key in index " + e.Index.Name }

// Store is one metastore and its data location. It is safe for concurrent use.
type Store struct{}

// Open recovers a store, or creates an empty one.
func Open(options Options) (*Store, error) { return nil, errors.ErrUnsupported }

// Close stops background work and releases the directories.
func (s *Store) Close() error { return nil }

// Latest returns the newest snapshot. To read its rows, use a transaction.
func (s *Store) Latest() *Snapshot { return nil }

// Begin starts a transaction at the latest snapshot. It is cheap and takes no
// lock. The transaction must end with Commit or Rollback.
func (s *Store) Begin() *Txn { return nil }

// Checkpoint leaves every table's files holding exactly its live rows. It needs
// no lock of the caller's. Replaced files go once older transactions end.
func (s *Store) Checkpoint(ctx context.Context) error { return nil }

// Snapshot is the committed state at one moment. It is immutable.
type Snapshot struct{}

// Catalog returns the value that Options.Fold made.
func (s *Snapshot) Catalog() any { return nil }

// DataVersion returns a number that changes whenever a table's rows do, and
// not when they only move. It is 0 if there is no such table.
func (s *Snapshot) DataVersion(id TableID) uint64 { return 0 }

// Txn is a snapshot plus pending writes. Its methods are safe for concurrent use.
type Txn struct{}

// Snapshot returns the snapshot that the transaction reads.
func (t *Txn) Snapshot() *Snapshot { return nil }

// Refresh moves to the latest snapshot, keeping the pending writes.
func (t *Txn) Refresh() {}

// Catalog returns the snapshot's catalog value with the transaction's own records folded in.
func (t *Txn) Catalog() (any, error) { return nil, nil }

// Put sets a catalog record.
func (t *Txn) Put(key string, value []byte) {}

// Delete removes a catalog record.
func (t *Txn) Delete(key string) {}

// CreateTable adds an empty table.
func (t *Txn) CreateTable(id TableID, definition *schema.Table) error { return nil }

// DropTable removes a table.
func (t *Txn) DropTable(id TableID) error { return nil }

// TruncateTable removes a table's rows.
func (t *Txn) TruncateTable(id TableID) error { return nil }

// Table returns a table's rows, with the changes of every Writer that has
// finished. The result never changes, and is valid until the transaction ends.
func (t *Txn) Table(id TableID) (scan.Table, error) { return nil, nil }

// OpenWriter starts one statement's changes to a table. ctx cancels its work.
func (t *Txn) OpenWriter(ctx context.Context, id TableID) (*Writer, error) { return nil, nil }

// HasWrites reports whether there is anything to commit.
func (t *Txn) HasWrites() bool { return false }

// Commit makes the writes durable and then visible, and ends the transaction
// even if it fails. Without writes it does no I/O.
func (t *Txn) Commit() error { return nil }

// Rollback ends the transaction and discards its writes and unfinished
// Writers. It does nothing if the transaction has ended.
func (t *Txn) Rollback() {}

// Writer takes one statement's changes to one table, from one goroutine at a time.
type Writer struct{}

// Insert copies whole rows, in vectors of any shape.
func (w *Writer) Insert(rows *vector.Batch) error { return nil }

// Delete takes addresses that a scan of the transaction's table returned.
func (w *Writer) Delete(rowIDs []int64) error { return nil }

// Finish checks unique indexes (*DuplicateKeyError) against the latest commit
// and adds the changes to the transaction. It fails with 40001 if a later
// commit changed one of the deleted rows.
func (w *Writer) Finish() error { return nil }
