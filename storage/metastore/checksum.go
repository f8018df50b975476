package metastore

import (
	"context"
	"database/sql"
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/zeebo/xxh3"
)

// ErrCorrupt is wrapped by the error for a metastore that is not as it was written.
var ErrCorrupt = errors.New("the metastore is corrupt")

// checkPages finds damage to the structure of the file, which could hide rows.
func (db *DB) checkPages(format int) error {
	if format < 0 {
		return fmt.Errorf("%w: its format is %d", ErrCorrupt, format)
	}
	return db.check("quick_check")
}

func (db *DB) check(pragma string) error {
	var verdict string
	err := db.conn.QueryRowContext(context.Background(), "PRAGMA "+pragma+"(1)").Scan(&verdict)
	if err == nil && verdict != "ok" {
		return fmt.Errorf("%w: %s", ErrCorrupt, verdict)
	}
	return err
}

// checksum covers the values of a row, in which SQLite notices no damage.
func checksum(integers []int64, blobs ...[]byte) int64 {
	packed := make([]byte, 0, 32)
	for _, n := range integers {
		packed = binary.LittleEndian.AppendUint64(packed, uint64(n))
	}
	sum := xxh3.Hash(packed)
	for _, blob := range blobs {
		sum = xxh3.HashSeed(blob, sum)
	}
	return int64(sum)
}

func (r *Record) checksum() int64 { return checksum(nil, []byte(r.Key), r.Value) }

func (s *Segment) checksum() int64 {
	return checksum([]int64{s.ID, int64(s.Table), s.Ordinal}, []byte(s.Partition), s.File)
}

func (e *Entry) checksum(sequence int64) int64 {
	return checksum([]int64{sequence, e.Segment, int64(e.Kind)}, e.Data)
}

// verify passes a row from format 1, which has no checksum.
func verify(table string, stored sql.NullInt64, computed int64) error {
	if stored.Valid && stored.Int64 != computed {
		return fmt.Errorf("%w: a row of its table %q does not match its checksum", ErrCorrupt, table)
	}
	return nil
}
