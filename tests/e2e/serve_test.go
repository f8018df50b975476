package e2e

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"pimento/tests/process"
	"pimento/tests/server"
)

var connectLine = regexp.MustCompile(`psql -h (\S+) -p (\d+) -U (\w+)\n`)

// The server finds its spicepod and its data in the working directory, and
// the line that it prints reaches it.
func TestDefaults(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	writePod(t, dir, "catalogs: [{from: cayenne, name: found}]")
	pimento, err := process.Start(serveCommand(context.Background(), t, dir))
	must(t, err)
	defer pimento.Kill()
	must(t, pimento.Await(func() bool { return connectLine.MatchString(pimento.Output()) }))

	line := connectLine.FindStringSubmatch(pimento.Output())
	url := "postgres://" + line[3] + "@" + net.JoinHostPort(line[1], line[2])
	wantOutput(t, url, "SELECT current_database()", "current_database postgres (1 row)")
	wantOutput(t, url+"/found", "SELECT current_database()", "current_database found (1 row)")
	_, err = os.Stat(filepath.Join(dir, "pimento-data"))
	must(t, err)
}

func TestHTTP(t *testing.T) {
	t.Parallel()
	plain, profiled := server.Start(t), server.Start(t, "--pprof")
	for url, want := range map[string]*regexp.Regexp{
		plain.HTTPAddr + "/health":          regexp.MustCompile(`^200 OK ok$`),
		plain.HTTPAddr + "/v1/ready":        regexp.MustCompile(`^200 OK ready$`),
		plain.HTTPAddr + "/debug/pprof/":    regexp.MustCompile(`^404 `),
		profiled.HTTPAddr + "/debug/pprof/": regexp.MustCompile(`(?s)^200 .*heap`),
	} {
		response, err := http.Get("http://" + url)
		must(t, err)
		body, err := io.ReadAll(response.Body)
		must(t, errors.Join(err, response.Body.Close()))
		if got := response.Status + " " + string(body); !want.MatchString(got) {
			t.Errorf("%s: got %q, want %s", url, got, want)
		}
	}
}

func TestBadFlags(t *testing.T) {
	t.Parallel()
	busy, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer func() { _ = busy.Close() }()
	file := writePod(t, t.TempDir(), "")

	for _, c := range []struct{ flag, value, word string }{
		{"--pg", busy.Addr().String(), "in use"},
		{"--http", busy.Addr().String(), "in use"},
		{"--flight", busy.Addr().String(), "in use"},
		{"--pg", "0.0.0.0:0", "loopback"},
		{"--pg", ":0", "loopback"},
		{"--pg", "5432", "HOST:PORT"},
		{"--http", "", "HOST:PORT"},
		{"--http", "127.0.0.1:65536", "invalid port"},
		{"--data-dir", "", "empty"},
		{"--data-dir", file, "not a directory"},
		{"--spicepod", "absent.yaml", "absent.yaml"},
		{"--log-level", "loud", "loud"},
		{"--async-retention", "0s", "at least"},
		{"--async-max-running", "0", "positive"},
		{"--async-max-disk", "lots", "lots"},
		{"--port", "1", "--help"},
	} {
		wantRefusal(t, []string{c.flag, c.value}, c.flag, c.word)
	}
}

func TestDataDirectoryInUse(t *testing.T) {
	t.Parallel()
	first := server.Start(t)
	wantOutput(t, first.URL("postgres"), "CREATE TABLE t AS SELECT 1 AS n; CHECKPOINT;", "")
	wantRefusal(t, []string{"--data-dir", first.DataDir}, "--data-dir", "in use")
	wantOutput(t, first.URL("postgres"), "TABLE t", "n 1 (1 row)")
}

func TestHangupEndsNothing(t *testing.T) {
	pimento := server.Start(t)
	must(t, syscall.Kill(pimento.PID(), syscall.SIGHUP))
	must(t, pimento.Await(func() bool { return strings.Contains(pimento.Output(), "SIGHUP changes nothing") }))
	wantOutput(t, pimento.URL("postgres"), "SELECT 1 AS n", "n 1 (1 row)")
	must(t, pimento.Terminate())
}

// A signal ends idle and busy connections alike, and keeps what was committed.
func TestShutdown(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGINT} {
		t.Run(signal.String(), func(t *testing.T) {
			t.Parallel()
			pimento := server.Start(t, "--shutdown-timeout", "100ms")
			url := pimento.URL("postgres")
			wantOutput(t, url, "CREATE TABLE t (n int); INSERT INTO t VALUES (1);", "")

			idle, writing, busy := server.Connect(t, url).PgConn(), server.Connect(t, url).PgConn(), server.Connect(t, url).PgConn()
			must(t, writing.Exec(t.Context(), "BEGIN; INSERT INTO t VALUES (2)").Close())
			// Far more rows than the socket holds, for a client that reads only the first.
			stream := busy.Exec(t.Context(), "SELECT generate_series FROM generate_series(1, 100000000000)")
			if !stream.NextResult() || !stream.ResultReader().NextRow() {
				t.Fatalf("the long query gave no row: %v", stream.Close())
			}

			must(t, pimento.Stop(signal))
			_, err := idle.ReceiveMessage(t.Context())
			if report, ok := errors.AsType[*pgconn.PgError](err); !ok || report.Code != "57P01" {
				t.Errorf("the idle connection got %v, want SQLSTATE 57P01", err)
			}
			if stream.Close() == nil {
				t.Error("the long query ended without an error")
			}
			must(t, pimento.Restart())
			wantOutput(t, pimento.URL("postgres"), "TABLE t", "n 1 (1 row)")
		})
	}
}
