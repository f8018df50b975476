package operations

import (
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func flip(text string, at int) string {
	flipped := []byte(text)
	flipped[at] ^= 0x10
	return string(flipped)
}

// damage replaces a file's contents, or removes it if there are none, until undo is called.
func damage(t *testing.T, path, contents string) (undo func()) {
	t.Helper()
	before := read(t, path)
	if write(t, "", path, contents); contents == "" {
		must(t, os.Remove(path))
	}
	return func() { write(t, "", path, before) }
}

func TestVerifyNamesDamagedFiles(t *testing.T) {
	t.Parallel()
	s, pod, out := serveScattered(t)
	backup := t.TempDir()
	pimento(t, 0, args("backup", backup, "--url", s.URL("postgres")))
	verify := args("verify", s.DataDir, "--spicepod", pod)
	wantFound := func(command []string, path, contents string) {
		t.Helper()
		defer damage(t, path, contents)()
		pimento(t, 1, command, path)
	}

	s.Kill()
	before := filesIn(t, s.DataDir, out)
	if pimento(t, 0, verify, "is sound"); !maps.Equal(before, filesIn(t, s.DataDir, out)) {
		t.Error("verify has changed files")
	}
	wal := find(t, s.DataDir, "metadata/cayenne.db-wal")
	for _, at := range []int{20, 32 + 9, len(read(t, wal)) / 2} { // its header, a frame's, and a page
		wantFound(verify, wal, flip(read(t, wal), at))
	}
	must(t, serve(t, s.DataDir, "--spicepod", pod).Terminate())

	rows, run := find(t, s.DataDir, "data/tables/*/*.vortex"), find(t, out, "lake/tables/*/*.index")
	for _, path := range []string{rows, run, find(t, out, "site/tables/*/*.vortex"), find(t, out, "site/cayenne.owner")} {
		text := read(t, path)
		for _, contents := range []string{flip(text, 0), flip(text, len(text)/3), flip(text, len(text)-1), text[:len(text)-1], text + "x", ""} {
			wantFound(verify, path, contents)
		}
	}
	metastore, annex := find(t, s.DataDir, "metadata/cayenne.db"), find(t, out, "annex/cayenne.db")
	for path, parts := range map[string][]string{metastore: {"SQLite format", "clerk", "unflushed"}, annex: {"annex/step"}} {
		text := read(t, path)
		for _, part := range parts {
			wantFound(verify, path, strings.ReplaceAll(text, part, flip(part, 1)))
		}
		wantFound(verify, path, "")
	}

	undoRows, undoRun := damage(t, rows, flip(read(t, rows), 100)), damage(t, run, flip(read(t, run), 10))
	pimento(t, 1, verify, "postgres.public.t: ", rows, "lake.public.u: ", run, "faults: 2")
	undoRows()
	undoRun()
	pimento(t, 0, verify)

	for _, pattern := range []string{"stores/0/cayenne.db", "stores/0/cayenne.owner", "stores/1/tables/*/*.vortex", "stores/0/tables/*/*.index", "backup.json"} {
		path := find(t, backup, pattern)
		text := read(t, path)
		for _, command := range [][]string{args("verify", backup), args("restore", backup, filepath.Join(out, "never"))} {
			wantFound(command, path, flip(text, len(text)/2))
			wantFound(command, path, "")
		}
	}
	pimento(t, 0, args("verify", backup))
}

// The two runs have the same keys and size, and good checksums.
func TestVerifyComparesIndexesWithRows(t *testing.T) {
	t.Parallel()
	s := serve(t, t.TempDir())
	want(t, s, "CREATE TABLE t (a int UNIQUE, b int UNIQUE); INSERT INTO t VALUES (1, 3), (2, 2), (3, 1); CHECKPOINT;", "")
	must(t, s.Terminate())
	runs, err := filepath.Glob(filepath.Join(s.DataDir, "data/tables/*/*.index"))
	must(t, err)
	damage(t, runs[0], read(t, runs[1]))
	pimento(t, 1, args("verify", s.DataDir), runs[0], "does not match the rows", "faults: 1")
}
