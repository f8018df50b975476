//go:build integration

package turso

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pimento/storage/metastore"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestClosedFileIsReleasedAndOpensWithSQLite(t *testing.T) {
	path := filepath.Join(t.TempDir(), "meta.db")
	db, err := metastore.Open("turso", path)
	check(t, err)
	check(t, db.Commit([]*metastore.Change{{CreatedTables: []uint32{1}, AddedSegments: []metastore.Segment{{ID: 1, Table: 1}}}}))
	check(t, db.Close())
	descriptors, _ := filepath.Glob("/proc/self/fd/*") // only Linux has them
	for _, descriptor := range descriptors {
		if target, _ := os.Readlink(descriptor); strings.HasPrefix(target, path) {
			t.Errorf("%s is still open", target)
		}
	}
	db, err = metastore.Open("", path)
	check(t, err)
	if state, err := db.Load(); err != nil || len(state.Segments) != 1 || state.Segments[0].File != nil {
		t.Errorf("a buffer is read as %#v (%v)", state, err)
	}
	check(t, db.Close())
}
