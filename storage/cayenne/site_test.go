package cayenne

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pimento/storage/cayenne/schema"
	"pimento/storage/objstore"
)

// newSiteFixture has its table at a site of its own.
func newSiteFixture(t *testing.T, options Options) *fixture {
	f := newFixture(t, integerTable(1), options)
	placed := *f.schema
	placed.Site = schema.Site{Files: t.TempDir(), MetadataDir: t.TempDir(), Metastore: f.options.Metastore}
	f.schema = &placed
	f.check(f.Attach(placed.Site, nil))
	tx := f.Begin()
	f.check(errors.Join(tx.DropTable(testTable), tx.CreateTable(testTable, f.schema), tx.Commit()))
	return f
}

// insertMarked commits rows with a bookmark, and so to two metastores.
func (f *fixture) insertMarked(n int, bookmark string) {
	f.Helper()
	rows, first := make([]row, n), f.Latest().Version(testTable).LiveRows()
	for i := range rows {
		rows[i] = row{int8Value(first + i)}
	}
	tx := f.Begin()
	if bookmark != "" {
		tx.SetBookmark(testTable, bookmark)
	}
	f.check(errors.Join(f.write(tx, nil, rows), tx.Commit()))
}

func (f *fixture) wantMarked(rows int, bookmark string) {
	f.Helper()
	if got := f.Latest().Version(testTable).LiveRows(); got != rows || f.Bookmark(testTable) != bookmark {
		f.Fatalf("%d rows at %q, want %d at %q", got, f.Bookmark(testTable), rows, bookmark)
	}
}

func TestAnnexRecordsTheSegments(t *testing.T) {
	f := newSiteFixture(t, Options{limits: &quietLimits})
	f.insertMarked(100, "")
	f.insertMarked(3, "one")
	files := objstore.NewLocal(f.schema.Site.Files)
	f.check(os.WriteFile(files.Path("tables/7/0000000099.vortex"), nil, 0o600))
	f.reopen()
	f.wantMarked(103, "one")
	if names, state := must(files.List("tables")), must(f.annexOf(f.schema).db.Load()); len(names) != 2 || slices.Contains(names, "tables/7/0000000099.vortex") || len(state.Segments) != 2 || len(f.dataFiles()) != 0 {
		t.Errorf("the site has the files %q and %d segments, and the store %q", names, len(state.Segments), f.dataFiles())
	}

	// What a crash leaves of a dropped table goes too, and then the directory is free.
	tx := f.Begin()
	f.check(errors.Join(tx.DropTable(testTable), tx.Commit(), os.MkdirAll(files.Path("tables/7"), 0o700), os.WriteFile(files.Path("tables/7/0000000001.vortex"), nil, 0o600)))
	f.reopen()
	if names := must(files.List("tables")); len(names) != 0 || f.Bookmark(testTable) != "" {
		t.Errorf("left %q and the bookmark %q", names, f.Bookmark(testTable))
	}
	f.check(newFixture(t, integerTable(1), Options{}).Attach(f.schema.Site, nil))
}

func TestAnnexRedoesOnlyTheLastStep(t *testing.T) {
	f := newSiteFixture(t, Options{limits: &quietLimits})
	dir, backups := f.schema.Site.MetadataDir, t.TempDir()
	for _, bookmark := range []string{"old", "recent"} {
		f.insertMarked(30, bookmark)
		f.check(errors.Join(f.Close(), os.CopyFS(filepath.Join(backups, bookmark), os.DirFS(dir))))
		f.reopen()
	}
	f.insertMarked(3, "last")
	restore := func(name string) {
		f.check(errors.Join(f.Close(), os.RemoveAll(dir), os.CopyFS(dir, os.DirFS(filepath.Join(backups, name)))))
	}
	restore("old")
	if _, err := Open(f.options); err == nil || !strings.Contains(err.Error(), "not from the same moment") {
		t.Fatalf("with an old annex: %v", err)
	}
	restore("recent") // as after a crash between the two metastores
	for range 2 {
		f.reopen()
		f.wantMarked(63, "last")
	}
}
