package operations

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pimento/storage/metastore"
)

var makesFixture = flag.Bool("make-fixture", false, "make the data directory, the backup and check.out of the current format's fixture")

func fixtureOf(format int) string { return fmt.Sprintf("testdata/format%d", format) }

// copyOf returns a copy of a fixture, in which a server may do as it likes.
func copyOf(t *testing.T, fixture string) string {
	t.Helper()
	dir := t.TempDir()
	must(t, os.CopyFS(dir, os.DirFS(fixture)))
	return dir
}

// check runs a fixture's check.sql on a data directory, and stops the server.
func check(t *testing.T, fixture, dataDir string) string {
	t.Helper()
	// Only the stored copies of the datasets have the old rows.
	write(t, fixture, "rows.csv", "id,name\n9,source\n")
	s := serve(t, dataDir, "--spicepod", filepath.Join(fixture, "spicepod.yaml"))
	push(t, s, "pushed", `{"id": 3}`)
	output := run(t, s.URL("postgres"), read(t, fixture, "check.sql"))
	must(t, s.Terminate())
	return output
}

func TestEveryFormatOpens(t *testing.T) {
	t.Parallel()
	const firstFixture = 2
	for format := firstFixture; format <= metastore.Format; format++ {
		dir := copyOf(t, fixtureOf(format))
		data, restored, expected := filepath.Join(dir, "data"), filepath.Join(dir, "restored"), read(t, dir, "check.out")
		pimento(t, 0, args("verify", data))
		if got := check(t, dir, data); got != expected {
			t.Errorf("format %d: check.sql gives\n%s", format, got)
		}
		pimento(t, 0, args("verify", data))

		pimento(t, 0, args("verify", filepath.Join(dir, "backup")))
		pimento(t, 0, args("restore", filepath.Join(dir, "backup"), restored))
		// A backup does not have the copy in SQLite.
		if got := check(t, dir, restored); got != strings.Replace(expected, "embedded|one,two", "embedded|source", 1) {
			t.Errorf("format %d: on the restored backup, check.sql gives\n%s", format, got)
		}
	}
}

func TestMakeFixture(t *testing.T) {
	if !*makesFixture {
		t.Skip("it runs only with -make-fixture")
	}
	fixture := fixtureOf(metastore.Format)
	dir := copyOf(t, fixture)
	data, backup := filepath.Join(dir, "data"), filepath.Join(dir, "backup")
	if _, err := os.Stat(data); err == nil {
		t.Fatalf("%s has its data directory already, and later releases must open that one", fixture)
	}
	s := serve(t, data, "--spicepod", filepath.Join(dir, "spicepod.yaml"))
	push(t, s, "pushed", `{"id": 1}`)
	if output := run(t, s.URL("postgres"), read(t, dir, "make.sql")); output != "" {
		t.Fatalf("make.sql gives\n%s", output)
	}
	push(t, s, "pushed", `{"id": 2}`)
	must(t, s.Terminate())
	pimento(t, 0, args("backup", backup, "--data-dir", data))
	for path := range filesIn(t, data, backup) {
		if text := read(t, path); strings.Contains(text, filepath.Dir(dir)) {
			t.Fatalf("%s holds a path of this machine", path)
		} else if !strings.HasSuffix(path, "-reserve") && !strings.HasSuffix(path, ".lock") {
			write(t, fixture, strings.TrimPrefix(path, dir), text)
		}
	}
	write(t, fixture, "check.out", check(t, dir, data))
}
