package operations

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"pimento/tests/server"
)

func TestRestoreBesideTheOriginal(t *testing.T) {
	t.Parallel()
	original, pod, out := serveScattered(t)
	backup, data := filepath.Join(t.TempDir(), "backup"), t.TempDir()
	must(t, server.Connect(t, original.URL("postgres")).PgConn().Exec(t.Context(), "CREATE TEMP TABLE mine AS SELECT 1; COMMIT; BEGIN; DELETE FROM t").Close())
	pimento(t, 0, args("backup", backup, "--url", original.URL("lake")), "postgres.public.embedded", "postgres.public.passing")
	pimento(t, 0, args("verify", backup), "is sound")
	before := filesIn(t, out, original.DataDir, backup)

	pimento(t, 1, args("restore", backup, original.DataDir), "not empty")
	pimento(t, 1, args("restore", backup, data, "--places-of", pod), out, "another server", "--places-of")
	pimento(t, 0, args("restore", backup, data))
	restored := serve(t, data, "--spicepod", pod)
	wantScattered(t, restored)
	push(t, restored, "pushed", `{"id": 3}`)
	want(t, restored, "TRUNCATE t; DROP TABLE lake.public.u; REFRESH MATERIALIZED VIEW embedded; CHECKPOINT;", "")
	must(t, restored.Terminate())
	want(t, serve(t, data, "--spicepod", pod), "SELECT sum(id) FROM pushed;", "sum 6 (1 row)")

	if !maps.Equal(before, filesIn(t, out, original.DataDir, backup)) {
		t.Error("the original's files or the backup have changed")
	} else if read(t, data, "data/cayenne.owner") == read(t, original.DataDir, "data/cayenne.owner") {
		t.Error("the restored server has the original's identity")
	}
	wantScattered(t, original)
	for _, dir := range []string{backup, data} {
		must(t, filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
			if err == nil && info.Mode()&0o077 != 0 {
				t.Errorf("%s has the mode %v", path, info.Mode())
			}
			return err
		}))
	}
}

func TestBackupOfAStoppedServerAndRestoreToPlaces(t *testing.T) {
	t.Parallel()
	original, pod, out := serveScattered(t)
	backup, data := t.TempDir(), t.TempDir()
	stopped := args("backup", backup, "--data-dir", original.DataDir)
	pimento(t, 1, stopped, "in use", "--url")
	pimento(t, 1, args("verify", original.DataDir), "in use")
	original.Kill()
	before := filesIn(t, out, original.DataDir)
	pimento(t, 1, stopped, `catalog "lake"`, "--spicepod")
	pimento(t, 0, append(stopped, "--spicepod", pod))
	if !maps.Equal(before, filesIn(t, out, original.DataDir)) {
		t.Error("the backup has changed the server's files")
	}

	newPod, newOut := writeScatteredPod(t)
	pimento(t, 0, args("restore", backup, data, "--places-of", newPod))
	for _, pattern := range []string{"lake/tables/*/*.vortex", "lake-metadata/cayenne.db", "site/tables/*/*.index", "annex/cayenne.db"} {
		find(t, newOut, pattern)
	}
	pimento(t, 0, args("verify", data, "--spicepod", newPod))
	wantScattered(t, serve(t, data, "--spicepod", newPod))
}

// Each writer adds a row to one store and then to another, and moves money, while files are rewritten.
func TestBackupIsOfOneMoment(t *testing.T) {
	t.Parallel()
	pod := write(t, t.TempDir(), "spicepod.yaml", "catalogs: [{from: cayenne, name: lake}]")
	s := serve(t, t.TempDir(), "--spicepod", pod)
	want(t, s, `CREATE TABLE account (id int PRIMARY KEY, balance int); INSERT INTO account SELECT generate_series(0, 9999), 100;
		CREATE TABLE first (id serial PRIMARY KEY, writer int); CREATE TABLE lake.public.second (writer int);`, "")
	ctx, stop := context.WithCancel(t.Context())
	var writers sync.WaitGroup
	var rounds atomic.Int64
	defer writers.Wait()
	defer stop()
	for writer := range 3 {
		conn := server.Connect(t, s.URL("postgres")).PgConn()
		writers.Go(func() {
			for i := 0; ctx.Err() == nil; i++ {
				statements := []string{fmt.Sprintf("INSERT INTO first (writer) VALUES (%d)", writer), fmt.Sprintf("INSERT INTO lake.public.second VALUES (%d)", writer),
					fmt.Sprintf("UPDATE account SET balance = balance - 1 WHERE id = %d; UPDATE account SET balance = balance + 1 WHERE id = %d", writer, 3+i%9000)}
				if writer == 0 {
					statements = append(statements, "CHECKPOINT")
				}
				for _, sql := range statements {
					if err := conn.Exec(t.Context(), sql).Close(); err != nil {
						t.Error(err)
						stop()
					}
				}
				rounds.Add(1)
			}
		})
	}
	backups := []string{t.TempDir(), t.TempDir(), t.TempDir()}
	for _, backup := range backups {
		due := rounds.Load() + 10
		must(t, s.Await(func() bool { return rounds.Load() > due || ctx.Err() != nil }))
		pimento(t, 0, args("backup", backup, "--url", s.URL("postgres")))
	}
	stop()
	for _, backup := range backups {
		data := t.TempDir()
		pimento(t, 0, args("verify", backup))
		pimento(t, 0, args("restore", backup, data))
		want(t, serve(t, data, "--spicepod", pod), `SELECT count(*), sum(balance), (SELECT count(*) >= 10 AND max(id) < nextval('first_id_seq') FROM first) AS past FROM account;
			SELECT writer FROM generate_series(0, 2) g (writer) WHERE (SELECT count(*) FROM first WHERE writer = g.writer)
				- (SELECT count(*) FROM lake.public.second WHERE writer = g.writer) NOT IN (0, 1);`, "count|sum|past 10000|1000000|t (1 row) writer (0 rows)")
	}
}

func TestRefusals(t *testing.T) {
	t.Parallel()
	s, backup, data := serve(t, t.TempDir()), t.TempDir(), t.TempDir()
	want(t, s, `CREATE ROLE reader LOGIN IN ROLE pg_read_all_data; CREATE TABLE t AS SELECT 1 AS n; CHECKPOINT;
		COPY pg_catalog.pimento_backup TO STDOUT (FORMAT csv);`, "ERROR: 0A000")
	take := args("backup", backup, "--url", s.URL("postgres"))
	pimento(t, 1, args("backup", backup, "--url", strings.Replace(s.URL("postgres"), "postgres@", "reader@", 1)), "superuser")
	pimento(t, 1, args("restore", backup, data), "not a backup")
	pimento(t, 1, args("verify", backup), "not a data directory")

	// The server fails after it has sent a part.
	file := find(t, s.DataDir, "data/tables/*/*.vortex")
	must(t, os.Rename(file, file+".away"))
	pimento(t, 1, take, file)
	must(t, os.Rename(file+".away", file))
	pimento(t, 0, take)
	pimento(t, 1, take, "not empty")
	wantNoStart(t, backup, "pimento restore")

	sums, manifest := read(t, backup, "SHA256SUMS"), read(t, backup, "backup.json")
	for _, c := range []struct{ name, text, word string }{
		{"SHA256SUMS", "", "not finished"},
		{"SHA256SUMS", sums[:strings.Index(sums, "\n")+1], "damaged"},
		{"backup.json", strings.Replace(manifest, `"format": 1`, `"format": 2`, 1), "format 2"},
		{"backup.json", strings.Replace(manifest, `"rows": 1`, `"rows": 2`, 1), "checksum"},
	} {
		if path := write(t, backup, c.name, c.text); c.text == "" {
			must(t, os.Remove(path))
		}
		pimento(t, 1, args("verify", backup), c.name, c.word)
		pimento(t, 1, args("restore", backup, data), c.name, c.word)
		write(t, backup, "SHA256SUMS", sums)
		write(t, backup, "backup.json", manifest)
	}

	// A restore that fails part of the way leaves nothing that a server takes.
	podDir := t.TempDir()
	pod := write(t, podDir, "spicepod.yaml", "catalogs: [{from: cayenne, name: a}, {from: cayenne, name: b}]")
	must(t, s.Terminate())
	backup = t.TempDir()
	pimento(t, 0, args("backup", backup, "--url", serve(t, s.DataDir, "--spicepod", pod).URL("postgres")))
	write(t, podDir, "spicepod.yaml", "catalogs: [{from: cayenne, name: a, params: {cayenne_data_dir: one}}, {from: cayenne, name: b, params: {cayenne_data_dir: same}}]")
	must(t, errors.Join(os.Mkdir(filepath.Join(podDir, "one"), 0o700), os.Symlink("one", filepath.Join(podDir, "same"))))
	pimento(t, 1, args("restore", backup, data, "--places-of", pod), "before you try again")
	wantNoStart(t, data, "has not ended")
}

func wantNoStart(t *testing.T, dataDir, reason string) {
	t.Helper()
	if started, err := server.Launch(dataDir); err == nil {
		started.Kill()
		t.Errorf("a server has started on %s", dataDir)
	} else if !strings.Contains(err.Error(), reason) {
		t.Error(err)
	}
}
