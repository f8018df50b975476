package metastore

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func openNew(t *testing.T) *DB {
	// The name has characters that mean something in a URI.
	db, err := Open("", filepath.Join(t.TempDir(), "a b?c#d%20.db"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := db.Close(); err != nil {
			t.Error(err)
		}
	})
	return db
}

func TestCommitsAreFullySynced(t *testing.T) {
	var journal string
	var synchronous, format int
	db := openNew(t)
	err := db.conn.QueryRowContext(context.Background(),
		"SELECT * FROM pragma_journal_mode, pragma_synchronous, pragma_user_version").Scan(&journal, &synchronous, &format)
	if err != nil || journal != "wal" || synchronous != 1 || format != 2 {
		t.Errorf("journal %q, synchronous %d, format %d (%v)", journal, synchronous, format, err)
	}
	// SQLite syncs its checkpoints, and Commit the WAL.
	wal := db.wal
	db.wal = nil
	if err := db.Commit([]*Change{{CreatedTables: []uint32{1}}}); !errors.Is(err, ErrUnknownOutcome) {
		t.Errorf("a commit whose sync fails: %v", err)
	}
	db.wal = wal
}

func TestFullDiskFailsOnlyItsGroup(t *testing.T) {
	db := openNew(t)
	if _, err := db.conn.ExecContext(context.Background(), "PRAGMA max_page_count = 20"); err != nil {
		t.Fatal(err)
	}
	first := &Change{CreatedTables: []uint32{1}, AddedSegments: []Segment{{ID: 1, Table: 1}, {ID: 2, Table: 1}},
		Log: []Entry{{1, Rows, []byte{1}}, {2, Deletions, []byte{2}}}}
	err := db.Commit([]*Change{first, {Log: []Entry{{1, Rows, make([]byte, 1<<20)}}}})
	if !errors.Is(err, syscall.ENOSPC) || errors.Is(err, ErrUnknownOutcome) {
		t.Fatalf("got %v", err)
	}
	if err := db.Commit([]*Change{first, {RemovedSegments: []int64{1}}}); err != nil {
		t.Fatal(err)
	}
	var log []Entry
	state, err := db.Load()
	err = errors.Join(err, db.Replay(func(entry Entry) error {
		log = append(log, entry)
		return nil
	}))
	if got := fmt.Sprint(*state, log); err != nil || got != "{[] [1] [{2 1  0 []}]} [{2 2 [2]}]" {
		t.Errorf("the metastore holds %s (%v)", got, err)
	}
}

func TestAnotherProgramsDatabaseIsLeftAlone(t *testing.T) {
	for version := range Format + 1 {
		path := filepath.Join(t.TempDir(), "cayenne.db")
		pool, err := openEngine("", path)
		if err != nil {
			t.Fatal(err)
		}
		_, err = pool.Exec(fmt.Sprintf("CREATE TABLE cayenne_table (name TEXT); PRAGMA user_version = %d", version))
		if err := errors.Join(err, pool.Close()); err != nil {
			t.Fatal(err)
		}
		before, _ := os.ReadFile(path)
		if _, err := Open("", path); err == nil || !strings.Contains(err.Error(), "another program") {
			t.Errorf("version %d: got %v", version, err)
		}
		if after, err := os.ReadFile(path); err != nil || !bytes.Equal(before, after) {
			t.Errorf("version %d: the file has changed (%v)", version, err)
		}
	}
}
