package metastore

import (
	"context"
	"database/sql"
	"encoding/binary"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"time"
)

const (
	markSuffix = "-synced"
	// markInterval keeps the mark's cost off a busy metastore's commits.
	markInterval = 10 * time.Millisecond
	// The WAL's salts, which change when it starts over, are in its header and in each frame's.
	headerSalts, firstFrameSalts, saltBytes = 16, 32 + 8, 8
)

// mark is a file with the WAL's salts and the number of its frames that have been synced. SQLite takes damage in a WAL for its end,
// as it cannot tell that from a write which a power cut has torn. The mark is not synced itself: an old one only proves less.
type mark struct {
	file, wal *os.File
	writtenAt time.Time
}

// countFrames returns how many of the WAL's belong to commits.
func countFrames(conn *sql.Conn) (frames uint32, err error) {
	var isBusy, moved int
	err = conn.QueryRowContext(context.Background(), "PRAGMA wal_checkpoint(NOOP)").Scan(&isBusy, &frames, &moved)
	return frames, err
}

// openMark takes the path that SQLite has for the database.
func openMark(path string) (m mark, err error) {
	if m.wal, err = os.Open(path + "-wal"); err == nil {
		// A full disk must not keep the server from starting. Without the file, write does nothing.
		m.file, _ = os.OpenFile(path+markSuffix, os.O_WRONLY|os.O_CREATE, 0o600)
	}
	return m, err
}

// write follows a sync. A failure leaves the old mark.
func (m *mark) write(conn *sql.Conn) {
	if m.file == nil || time.Since(m.writtenAt) < markInterval {
		return
	}
	m.writtenAt = time.Now()
	salts := make([]byte, saltBytes)
	if frames, err := countFrames(conn); err != nil {
		return
	} else if _, err := m.wal.ReadAt(salts, headerSalts); err == nil {
		_, _ = m.file.WriteAt(binary.LittleEndian.AppendUint32(salts, frames), 0)
	}
}

// close removes the mark, as SQLite is about to do with the WAL.
func (m *mark) close() (err error) {
	if m.file != nil {
		_ = os.Remove(m.file.Name()) // one that stays has the salts of no WAL
		err = m.file.Close()
	}
	if m.wal != nil {
		err = errors.Join(err, m.wal.Close())
	}
	return err
}

// checkMark fails if SQLite would drop frames that have been synced. It changes neither the database nor its WAL.
// original is the path of the database of which this one is a copy, or its own.
func checkMark(path, original string) (err error) {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		path = resolved
	}
	marked, _ := os.ReadFile(path + markSuffix) // there is none after a clean stop
	if len(marked) != saltBytes+4 || !hasSalts(path+"-wal", binary.BigEndian.Uint64(marked)) {
		return nil
	}
	pool, err := sql.Open("sqlite3", (&url.URL{Scheme: "file", Path: filepath.ToSlash(path), RawQuery: "mode=ro"}).String())
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, pool.Close()) }()
	conn, err := pool.Conn(context.Background())
	if err != nil {
		return err
	}
	frames, err := countFrames(conn)
	if synced := binary.LittleEndian.Uint32(marked[saltBytes:]); err == nil && frames < synced {
		err = fmt.Errorf("%w: only %d of the %d frames that were synced to its WAL can be read; restore a backup, or remove %q to start without the later commits",
			ErrCorrupt, frames, synced, original+markSuffix)
	}
	return errors.Join(err, conn.Close())
}

// hasSalts goes by the first frame too, since the header may be what is damaged. A WAL starts over with a header whose first salt is one more.
func hasSalts(path string, salts uint64) bool {
	wal, err := os.Open(path)
	if err != nil {
		return false
	}
	defer func() { _ = wal.Close() }() // it is only read
	head := make([]byte, firstFrameSalts+saltBytes)
	if _, err := wal.ReadAt(head, 0); err != nil {
		return false
	}
	header := binary.BigEndian.Uint64(head[headerSalts:])
	hasStartedOver := uint32(header>>32) == uint32(salts>>32)+1 && uint32(header) != uint32(salts)
	return header == salts || binary.BigEndian.Uint64(head[firstFrameSalts:]) == salts && !hasStartedOver
}
