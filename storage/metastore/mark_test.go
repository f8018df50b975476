package metastore

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestDamageInTheLogIsToldFromATornWrite(t *testing.T) {
	path := filepath.Join(t.TempDir(), "meta.db")
	db, err := Open("", path)
	check(t, err)
	for _, key := range []string{"first", "second", "unsynced", "unsynced too"} {
		db.mark.writtenAt = time.Time{}
		check(t, db.Commit([]*Change{{Records: []Record{{key, []byte(key + " value")}}, Unsynced: strings.HasPrefix(key, "unsynced")}}))
	}
	crashed := map[string][]byte{}
	for _, suffix := range []string{"", "-wal", markSuffix} {
		crashed[suffix], err = os.ReadFile(path + suffix)
		check(t, err)
	}
	check(t, db.Close())
	wal := crashed["-wal"]
	for name, c := range map[string]struct {
		at        int
		isRefused bool
	}{
		"the magic number":       {0, true},
		"a salt":                 {headerSalts + 3, true},
		"an early commit":        {bytes.Index(wal, []byte("first value")), true},
		"the last synced commit": {bytes.Index(wal, []byte("second value")), true},
		"an unsynced commit":     {bytes.Index(wal, []byte("unsynced value")), false},
	} {
		path := filepath.Join(t.TempDir(), "meta.db")
		wal[c.at] ^= 1
		for suffix, data := range crashed {
			check(t, os.WriteFile(path+suffix, data, 0o600))
		}
		wal[c.at] ^= 1
		for range 2 { // a refusal leaves the evidence
			if got, err := contents(path); errors.Is(err, ErrCorrupt) != c.isRefused || !c.isRefused && !strings.Contains(got, "second") {
				t.Errorf("damage to %s gave %s (%v)", name, got, err)
			}
		}
		if c.isRefused {
			check(t, os.Remove(path+markSuffix))
			_, err := contents(path)
			check(t, err)
		}
	}
}

func TestMarkOfAnEarlierLogIsIgnored(t *testing.T) {
	path, copied := filepath.Join(t.TempDir(), "meta.db"), filepath.Join(t.TempDir(), "meta.db")
	db, err := Open("", path)
	check(t, err)
	defer func() { check(t, db.Close()) }()
	check(t, db.Commit([]*Change{{Records: []Record{{"large", make([]byte, 1<<20)}}}}))
	_, err = db.conn.ExecContext(t.Context(), "PRAGMA wal_checkpoint(RESTART)")
	check(t, errors.Join(err, db.Commit([]*Change{{Records: []Record{{"large", nil}, {"small", []byte{1}}}, Unsynced: true}})))
	for _, suffix := range []string{"", "-wal", markSuffix} {
		data, err := os.ReadFile(path + suffix)
		check(t, errors.Join(err, os.WriteFile(copied+suffix, data, 0o600)))
	}
	if got, err := contents(copied); err != nil || got != "{[{small [1]}] [] []} []" {
		t.Errorf("got %.100s (%v)", got, err)
	}
}
