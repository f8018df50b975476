// Package operations tests backup, restore and verify, old data directories, and the Grafana dashboard, on the real program.
package operations

import (
	"crypto/sha256"
	"errors"
	"io/fs"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"pimento/tests/psql"
	"pimento/tests/server"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// pimento runs a command, which must have an exit status and say each of words. It returns the output.
func pimento(t *testing.T, status int, args []string, words ...string) string {
	t.Helper()
	binary, err := server.Binary()
	must(t, err)
	cmd := exec.CommandContext(t.Context(), binary, args...)
	output, err := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != status {
		t.Fatalf("%q: got %v, want exit status %d\n%s", args, err, status, output)
	}
	for _, word := range words {
		if !strings.Contains(string(output), word) {
			t.Errorf("%q: the output lacks %q:\n%s", args, word, output)
		}
	}
	return string(output)
}

func args(list ...string) []string { return list }

// serve runs a server until the test ends, and waits for its datasets.
func serve(t *testing.T, dataDir string, flags ...string) *server.Server {
	t.Helper()
	s, err := server.Launch(dataDir, flags...)
	must(t, err)
	t.Cleanup(func() {
		if s.Kill(); t.Failed() {
			t.Logf("output of the server on %s:\n%s", dataDir, s.Output())
		}
	})
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, "http://"+s.HTTPAddr+"/v1/ready", nil)
	must(t, err)
	must(t, s.Await(func() bool {
		response, err := http.DefaultClient.Do(request)
		return err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK
	}))
	return s
}

// run returns what a script prints, as the SQL script tests do.
func run(t *testing.T, url, script string) string {
	t.Helper()
	config, err := pgconn.ParseConfig(url)
	must(t, err)
	output, err := psql.Run(t.Context(), config, script, psql.Options{})
	must(t, err)
	return output.String()
}

// want runs a script in the default database. A line break in its output is written as a space.
func want(t *testing.T, s *server.Server, script, output string) {
	t.Helper()
	if got := strings.Join(strings.Fields(run(t, s.URL("postgres"), script)), " "); got != output {
		t.Errorf("%s\n got: %s\nwant: %s", script, got, output)
	}
}

func push(t *testing.T, s *server.Server, dataset, row string) {
	t.Helper()
	s.API(t, "Content-Type: application/json").Want("POST /v1/datasets/"+dataset+"/cdc", `{"op": "c", "after": `+row+`}`, http.StatusOK)
}

func write(t *testing.T, dir, name, text string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	must(t, errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)))
	return path
}

func read(t *testing.T, path ...string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(path...))
	must(t, err)
	return string(text)
}

// filesIn returns a hash of each file below some directories, by its path.
func filesIn(t *testing.T, dirs ...string) map[string][sha256.Size]byte {
	t.Helper()
	files := map[string][sha256.Size]byte{}
	for _, dir := range dirs {
		must(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() {
				files[path] = sha256.Sum256([]byte(read(t, path)))
			}
			return err
		}))
	}
	return files
}

// find returns the first file that matches a pattern.
func find(t *testing.T, pattern ...string) string {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(pattern...))
	if err != nil || paths == nil {
		t.Fatalf("no file matches %q: %v", pattern, err)
	}
	return paths[0]
}

// scatteredPod keeps a catalog and some datasets outside the data directory, under out.
const scatteredPod = `
catalogs:
  - {from: cayenne, name: lake, params: {cayenne_data_dir: out/lake, cayenne_metadata_dir: out/lake-metadata}}
  - {from: cayenne, name: in.side}
datasets:
  - from: cdc:pushed
    name: pushed
    columns: [{name: id, type: bigint}]
    acceleration: {engine: cayenne, mode: file, primary_key: id, params: {cayenne_file_path: out/site, cayenne_metadata_dir: out/annex}}
  - {from: 'file:rows.csv', name: embedded, acceleration: {engine: sqlite, mode: file, params: {sqlite_file: out/copy.db}}}
  - {from: 'file:rows.csv', name: passing, acceleration: {engine: arrow}}
`

func writeScatteredPod(t *testing.T) (pod, out string) {
	t.Helper()
	dir := t.TempDir()
	write(t, dir, "rows.csv", "n\n1\n2\n")
	return write(t, dir, "spicepod.yaml", scatteredPod), filepath.Join(dir, "out")
}

// serveScattered starts a server on scatteredPod that has files, deletions and unflushed rows in each place.
func serveScattered(t *testing.T) (s *server.Server, pod, out string) {
	t.Helper()
	pod, out = writeScatteredPod(t)
	s = serve(t, t.TempDir(), "--spicepod", pod)
	push(t, s, "pushed", `{"id": 1}`)
	want(t, s, `CREATE ROLE clerk LOGIN; CREATE TABLE t (id serial PRIMARY KEY, note text); GRANT SELECT ON t TO clerk;
		INSERT INTO t (note) SELECT md5(g::text) FROM generate_series(1, 1000) g;
		CREATE TABLE lake.public.u (id int PRIMARY KEY); INSERT INTO lake.public.u SELECT generate_series(1, 100);
		CREATE TABLE "in.side".public.v AS SELECT 7 AS n;
		CHECKPOINT;
		DELETE FROM t WHERE id <= 10; INSERT INTO t (note) VALUES ('gone'), ('unflushed'); DELETE FROM t WHERE note = 'gone';
		ALTER TABLE t ADD late int DEFAULT 5;
		INSERT INTO lake.public.u VALUES (1000);`, "")
	push(t, s, "pushed", `{"id": 2}`)
	return s, pod, out
}

// wantScattered checks what serveScattered has made.
func wantScattered(t *testing.T, s *server.Server) {
	t.Helper()
	want(t, s, `SELECT count(*), sum(late), (SELECT note FROM t WHERE id = 1002), has_table_privilege('clerk', 't', 'SELECT') AS may, nextval('t_id_seq') > 1002 AS past FROM t;
		SELECT (SELECT sum(id) FROM lake.public.u) AS u, (TABLE "in.side".public.v) AS v, (SELECT sum(id) FROM pushed) AS pushed,
			(SELECT sum(n) FROM embedded) AS embedded, (SELECT sum(n) FROM passing) AS passing;
		SELECT error FROM pimento_datasets WHERE error IS NOT NULL; SELECT position FROM pimento_replication;`,
		"count|sum|note|may|past 991|4955|unflushed|t|t (1 row) u|v|pushed|embedded|passing 6050|7|3|3|3 (1 row) error (0 rows) position 2 (1 row)")
}
