package metastore

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"syscall"

	"github.com/mattn/go-sqlite3"
)

// ErrUnknownOutcome is wrapped by Commit's error if the changes may yet turn
// out to be durable. After any other error they are not.
var ErrUnknownOutcome = errors.New("the outcome of the commit is unknown")

// Record is an entry of the catalog. In a Change, a nil Value deletes the key.
type Record struct {
	Key   string
	Value []byte
}

// Segment is a file or a write buffer of a table.
type Segment struct {
	ID        int64
	Table     uint32
	Partition string
	// Ordinal orders the segments of a partition.
	Ordinal int64
	// File describes the file. It is nil for a buffer, whose rows are in the log.
	File []byte
}

// EntryKind says what an Entry holds.
type EntryKind uint8

// The kinds, as they are stored.
const (
	Rows      EntryKind = 1 // rows appended to a buffer
	Deletions EntryKind = 2 // positions deleted from a segment
)

// Entry is a record in the log. It goes when its segment does.
type Entry struct {
	Segment int64
	Kind    EntryKind
	Data    []byte
}

// Change is one commit. Its parts take effect in the order of the fields.
// An added segment replaces one with its ID.
type Change struct {
	Records                      []Record
	DroppedTables, CreatedTables []uint32
	AddedSegments                []Segment
	// ClearedLogs lists the segments whose entries so far are superseded.
	ClearedLogs     []int64
	Log             []Entry
	RemovedSegments []int64
	// Unsynced lets it become durable later, at the latest with the next change that is not.
	Unsynced bool
}

// NeedsSync reports whether Commit waits for the disk.
func NeedsSync(changes []*Change) bool {
	return slices.ContainsFunc(changes, func(c *Change) bool { return !c.Unsynced })
}

// IsEmpty reports whether there is nothing to write.
func (c *Change) IsEmpty() bool {
	return len(c.Records)+len(c.DroppedTables)+len(c.CreatedTables)+len(c.AddedSegments)+len(c.ClearedLogs)+len(c.Log)+len(c.RemovedSegments) == 0
}

// Commit makes all the changes durable, in order, or none.
func (db *DB) Commit(changes []*Change) error {
	err := db.commit(changes)
	if err == nil {
		db.reserve.fill()
	} else if lacksSpace(err) && slices.ContainsFunc(changes, (*Change).makesRoom) && db.reserve.release() {
		return db.commit(changes)
	}
	return err
}

func (db *DB) commit(changes []*Change) error {
	w := writer{db: db}
	w.exec("BEGIN IMMEDIATE")
	for _, change := range changes {
		w.write(change)
	}
	w.flushLog()
	written := w.err == nil
	if w.exec("COMMIT"); w.err == nil {
		if w.forgetCleared(); db.syncsItself || !NeedsSync(changes) {
			return nil
		} else if err := syncData(db.wal); err != nil {
			return fmt.Errorf("%w: %w", ErrUnknownOutcome, err)
		}
		db.mark.write(db.conn)
		return nil
	}
	// This fails if SQLite has already rolled back. If the transaction is somehow still open, the next BEGIN fails.
	_, _ = db.conn.ExecContext(context.Background(), "ROLLBACK")
	// A write that was refused for its size leaves the WAL without a whole commit record.
	switch cause, _ := errors.AsType[sqlite3.Error](w.err); {
	case cause.Code == sqlite3.ErrFull, db.engine.IsFull != nil && db.engine.IsFull(w.err):
		return fmt.Errorf("%w: %w", w.err, syscall.ENOSPC)
	case cause.ExtendedCode == sqlite3.ErrIoErrWrite && (cause.SystemErrno == syscall.EDQUOT || cause.SystemErrno == syscall.EFBIG):
		return fmt.Errorf("%w: %w", w.err, cause.SystemErrno)
	case written:
		return fmt.Errorf("%w: %w", ErrUnknownOutcome, w.err)
	}
	return w.err
}

// writer runs statements until one fails.
type writer struct {
	db  *DB
	err error
	// cleared counts the leading entries of each segment that have been deleted.
	cleared map[int64]int
	// log has the values of the entries that are yet to be inserted.
	log []any
}

func (w *writer) exec(text string, args ...any) {
	if w.err != nil {
		return
	}
	statement := w.db.statements[text]
	if statement == nil {
		if statement, w.err = w.db.conn.PrepareContext(context.Background(), text); w.err != nil {
			return
		}
		w.db.statements[text] = statement
	}
	_, w.err = statement.Exec(args...)
}

func (w *writer) write(change *Change) {
	for _, record := range change.Records {
		if record.Value == nil {
			w.exec("DELETE FROM records WHERE key = ?", []byte(record.Key))
		} else {
			w.exec("INSERT OR REPLACE INTO records VALUES (?, ?, ?)", []byte(record.Key), record.Value, record.checksum())
		}
	}
	for _, id := range change.DroppedTables {
		w.exec("DELETE FROM tables WHERE id = ?", id)
	}
	for _, id := range change.CreatedTables {
		w.exec("INSERT INTO tables VALUES (?)", id)
	}
	for _, s := range change.AddedSegments {
		w.exec("INSERT OR REPLACE INTO segments VALUES (?, ?, ?, ?, ?, ?)", s.ID, s.Table, []byte(s.Partition), s.Ordinal, s.File, s.checksum())
	}
	for _, id := range change.ClearedLogs {
		w.clearLog(id)
	}
	for _, entry := range change.Log {
		// If the commit fails, the number stays in the list and names no entry.
		w.db.lastEntry++
		w.db.entries[entry.Segment] = append(w.db.entries[entry.Segment], w.db.lastEntry)
		w.log = append(w.log, w.db.lastEntry, entry.Segment, int64(entry.Kind), entry.Data, entry.checksum(w.db.lastEntry))
		if len(w.log) == logColumns*maxLogRows {
			w.flushLog()
		}
	}
	for _, id := range change.RemovedSegments {
		w.exec("DELETE FROM segments WHERE id = ?", id)
		w.clearLog(id)
	}
}

// A statement costs more than a row, so one inserts up to maxLogRows.
const logColumns, maxLogRows = 5, 16

func (w *writer) flushLog() {
	if len(w.log) > 0 {
		w.exec("INSERT INTO log VALUES (?, ?, ?, ?, ?)"+strings.Repeat(", (?, ?, ?, ?, ?)", len(w.log)/logColumns-1), w.log...)
		w.log = w.log[:0]
	}
}

func (w *writer) clearLog(segment int64) {
	w.flushLog()
	entries := w.db.entries[segment][w.cleared[segment]:]
	if len(entries) == 0 || w.err != nil {
		return
	}
	if w.cleared == nil {
		w.cleared = map[int64]int{}
	}
	w.cleared[segment] += len(entries)
	var list []byte
	list, w.err = json.Marshal(entries)
	w.exec("DELETE FROM log WHERE sequence IN (SELECT value FROM json_each(?))", string(list))
}

func (w *writer) forgetCleared() {
	for segment, n := range w.cleared {
		if left := w.db.entries[segment][n:]; len(left) > 0 {
			w.db.entries[segment] = slices.Clone(left)
		} else {
			delete(w.db.entries, segment)
		}
	}
}
