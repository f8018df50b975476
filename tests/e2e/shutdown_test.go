package e2e

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"pimento/tests/server"
)

func wantShutdownNotice(t *testing.T, conn *pgconn.PgConn) {
	t.Helper()
	_, err := conn.ReceiveMessage(t.Context())
	if report, ok := errors.AsType[*pgconn.PgError](err); !ok || report.Code != "57P01" {
		t.Errorf("got %v, want SQLSTATE 57P01", err)
	}
}

func TestShutdownDrains(t *testing.T) {
	t.Parallel()
	// The flag wins, or the pod would cancel everything at once.
	s := server.Start(t, "--shutdown-timeout", "1h", "--spicepod", writePod(t, t.TempDir(), "runtime: {shutdown_timeout: 0s}"))
	url, api := s.URL("postgres"), s.API(t)
	idle, holder, waiter := server.Connect(t, url), server.Connect(t, url).PgConn(), server.Connect(t, url).PgConn()
	must(t, holder.Exec(t.Context(), "CREATE TABLE t (n int); COMMIT; BEGIN; LOCK t").Close())
	waiting, async := waiter.Exec(t.Context(), "INSERT INTO t VALUES (1)"), api.Submit("INSERT INTO t VALUES (10)")
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, "http://"+s.HTTPAddr+"/v1/sql", strings.NewReader("INSERT INTO t VALUES (100) RETURNING n"))
	must(t, err)
	answer, ended := make(chan string, 1), make(chan error, 1)
	go func() {
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			answer <- err.Error()
			return
		}
		body, err := io.ReadAll(response.Body)
		answer <- fmt.Sprint(string(body), errors.Join(err, response.Body.Close()))
	}()
	for blocked := 0; blocked < 3; {
		must(t, idle.QueryRow(t.Context(), "SELECT count(*) FROM pg_locks WHERE NOT granted").Scan(&blocked))
	}

	go func() { ended <- s.Terminate() }()
	wantShutdownNotice(t, idle.PgConn())
	api.Want("GET /v1/ready", "", 503, "not ready")
	api.Want("GET /health", "", 200)
	api.Want("POST /v1/sql", "SELECT 1", 503)
	if _, err := pgconn.Connect(t.Context(), url); err == nil {
		t.Error("a new connection was taken")
	}
	must(t, holder.Exec(t.Context(), "INSERT INTO t VALUES (1000)").Close())
	must(t, holder.Exec(t.Context(), "COMMIT").Close())
	wantShutdownNotice(t, holder)
	must(t, waiting.Close())
	if got := <-answer; got != `[{"n":100}]<nil>` {
		t.Errorf("over HTTP: got %s", got)
	}
	must(t, <-ended)
	must(t, s.Restart())
	api.Await(async, "SUCCEEDED")
	wantOutput(t, s.URL("postgres"), "SELECT sum(n) FROM t", "sum 1111 (1 row)")
}

func TestShutdownTimeoutOfThePod(t *testing.T) {
	t.Parallel()
	wantRefusal(t, []string{"--shutdown-timeout", "-1s"}, "--shutdown-timeout", "negative")
	s := server.Start(t, "--spicepod", writePod(t, t.TempDir(), "runtime: {shutdown_timeout: 50ms}"))
	open := server.Connect(t, s.URL("postgres")).PgConn()
	must(t, open.Exec(t.Context(), "BEGIN").Close())
	must(t, s.Terminate())
	wantShutdownNotice(t, open)
	if !strings.Contains(s.Output(), `"timeout":"50ms"`) || strings.Contains(s.Output(), "no effect") {
		t.Error("the pod's timeout was not used")
	}
}

// wantPrivate checks a directory and all that is in it.
func wantPrivate(t *testing.T, dir string) {
	t.Helper()
	must(t, filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		if err == nil && info.Mode()&0o077 != 0 {
			t.Errorf("%s has the mode %v", path, info.Mode())
		}
		return err
	}))
}

func TestFilesArePrivate(t *testing.T) {
	t.Parallel()
	dir, data := t.TempDir(), t.TempDir()
	for name, mode := range map[string]fs.FileMode{".env": 0o644, ".env.local": 0o600, "password": 0o640, "rows.csv": 0o644} {
		must(t, errors.Join(os.WriteFile(filepath.Join(dir, name), []byte("a=1\n"), mode), os.Chmod(filepath.Join(dir, name), mode)))
	}
	must(t, os.Chmod(data, 0o755))
	s, err := server.Launch(data, "--password-file", filepath.Join(dir, "password"), "--spicepod", writePod(t, dir, `
catalogs: [{from: cayenne, name: lake, params: {cayenne_data_dir: out/data, cayenne_metadata_dir: out/metadata}}]
datasets:
  - {from: 'file:rows.csv', name: a, acceleration: {engine: sqlite, mode: file, params: {sqlite_file: out/copies/a.db}}}
  - {from: 'file:rows.csv', name: b, acceleration: {engine: duckdb, mode: file}}`))
	must(t, err)
	defer s.Kill()
	conn := server.Connect(t, s.URL("postgres")+"&password=a%3D1")
	for ready := 0; ready < 2; {
		must(t, conn.QueryRow(t.Context(), "SELECT count(*) FROM pimento_datasets WHERE state IN ('Ready', 'Error')").Scan(&ready))
	}
	for _, sql := range []string{"TABLE a UNION TABLE b", "CREATE TABLE lake.public.t AS SELECT 1", "CHECKPOINT", "COPY a TO '" + dir + "/out/a.txt'"} {
		must(t, conn.PgConn().Exec(t.Context(), sql).Close())
	}
	wantPrivate(t, data)
	wantPrivate(t, filepath.Join(dir, "out"))
	for name, isOpen := range map[string]bool{".env": true, ".env.local": false, "password": true} {
		if strings.Contains(s.Output(), `"file":"`+filepath.Join(dir, name)+`"`) != isOpen {
			t.Errorf("%s: a warning is due: %v\n%s", name, isOpen, s.Output())
		}
	}
}
