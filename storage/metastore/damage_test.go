package metastore

import (
	"bytes"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// contents opens a metastore, and describes all that it holds.
func contents(path string) (string, error) {
	db, err := Open("", path)
	if err != nil {
		return "", err
	}
	var log []Entry
	state, err := db.Load()
	err = errors.Join(err, db.Replay(func(entry Entry) error {
		log = append(log, entry)
		return nil
	}), db.Close())
	return fmt.Sprint(*state, log), err
}

func TestDamageIsNeverBelieved(t *testing.T) {
	path := filepath.Join(t.TempDir(), "meta.db")
	db, err := Open("", path)
	check(t, err)
	check(t, errors.Join(db.Commit([]*Change{{
		Records:       []Record{{"a key", []byte("a value")}},
		AddedSegments: []Segment{{ID: 1, Table: 7, Partition: "a partition", File: []byte("a file")}},
		Log:           []Entry{{1, Rows, []byte("some rows")}, {1, Deletions, []byte("some deletions")}},
	}}), db.Close()))
	whole, err := os.ReadFile(path)
	check(t, err)
	const pageBytes, cellCount = 4096, 4
	places := map[string]int{"the number of log entries": bytes.Index(whole, []byte("some rows"))/pageBytes*pageBytes + cellCount}
	for _, text := range []string{"a key", "a value", "a partition", "a file", "some rows", "some deletions"} {
		places[text] = bytes.LastIndex(whole, []byte(text))
	}
	places["a segment's table"], places["an entry's segment"] = places["a partition"]-1, places["some deletions"]-1
	for name, at := range places {
		damaged := bytes.Clone(whole)
		damaged[at] ^= 3
		check(t, os.WriteFile(path, damaged, 0o600))
		if got, err := contents(path); !errors.Is(err, ErrCorrupt) {
			t.Errorf("damage to %s gave %s (%v)", name, got, err)
		}
	}
}

func TestChecksumsArePinned(t *testing.T) {
	record, segment, entry := Record{"k", []byte("v")}, Segment{1, 2, "p", 3, []byte("f")}, Entry{1, Rows, []byte("d")}
	if got := fmt.Sprint(record.checksum(), segment.checksum(), entry.checksum(4)); got != "8819949090131709213 5398016393747677214 2914747622539155794" {
		t.Errorf("got %s", got)
	}
}

func TestFirstFormatIsUpgraded(t *testing.T) {
	path := filepath.Join(t.TempDir(), "meta.db")
	old, err := sql.Open("sqlite3", path)
	check(t, err)
	_, err = old.Exec(layouts[0] + `PRAGMA user_version = 1; INSERT INTO identity VALUES ('old');
		INSERT INTO records VALUES (x'6b', x'01'); INSERT INTO segments VALUES (1, 7, x'', 0, NULL); INSERT INTO log VALUES (1, 1, 1, x'02')`)
	check(t, errors.Join(err, old.Close()))
	db, err := Open("", path)
	check(t, err)
	check(t, errors.Join(db.Commit([]*Change{{Log: []Entry{{1, Deletions, []byte{3}}}}}), db.Close()))
	if got, err := contents(path); err != nil || db.Identity() != "old" || got != "{[{k [1]}] [] [{1 7  0 []}]} [{1 1 [2]} {1 2 [3]}]" {
		t.Errorf("metastore %q holds %s (%v)", db.Identity(), got, err)
	}
}

func TestOnlyRemovalsUseTheReserve(t *testing.T) {
	db := openNew(t)
	_, err := db.conn.ExecContext(t.Context(), "PRAGMA max_page_count = 20")
	check(t, err)
	tooLarge := []Entry{{1, Rows, make([]byte, 1<<20)}}
	for i, c := range []struct {
		change Change
		err    error
		kept   bool
	}{
		{Change{Log: tooLarge}, syscall.ENOSPC, true},
		{Change{Log: tooLarge, RemovedSegments: []int64{2}}, syscall.ENOSPC, false},
		{Change{CreatedTables: []uint32{1}}, nil, true},
	} {
		err := db.Commit([]*Change{&c.change})
		if info, _ := os.Stat(db.reserve.path); !errors.Is(err, c.err) || (info != nil && info.Size() == reserveBytes) != c.kept {
			t.Errorf("commit %d gave %v, and left the reserve %v", i, err, info)
		}
	}
}
