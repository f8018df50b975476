// Package server runs bin/pimento as a real process on free loopback ports,
// so that tests and benchmarks can stop, kill and restart it.
package server

import (
	"context"
	"encoding/json"
	"fmt"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5"

	"pimento/tests/process"
)

// Server is a Pimento server. Its addresses change with each restart.
type Server struct {
	*process.Process
	DataDir    string
	PGAddr     string
	HTTPAddr   string
	FlightAddr string
	// NodeAddr is set in a cluster.
	NodeAddr string
	flags    []string
	uncached bool
}

// Start runs a server on an empty data directory until the test ends. The
// flags are added to `pimento serve`.
func Start(t testing.TB, flags ...string) *Server {
	t.Helper()
	s, err := Launch(t.TempDir(), flags...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		s.Kill()
		if t.Failed() {
			t.Logf("server output:\n%s", s.Output())
		}
	})
	return s
}

// Launch runs a server on dataDir and returns when it accepts connections.
func Launch(dataDir string, flags ...string) (*Server, error) {
	s := &Server{DataDir: dataDir, flags: flags}
	if err := s.launch(); err != nil {
		return nil, err
	}
	return s, nil
}

func (s *Server) launch() error {
	path, err := Binary()
	if err != nil {
		return err
	}
	args := []string{"serve", "--data-dir", s.DataDir, "--pg", "127.0.0.1:0", "--http", "127.0.0.1:0", "--flight", "127.0.0.1:0"}
	started, err := process.Start(exec.Command(path, append(args, s.flags...)...))
	if err != nil {
		return err
	}
	s.Process = started
	return s.Await(s.readAddresses)
}

// readAddresses looks for the log record that announces the bound addresses.
func (s *Server) readAddresses() bool {
	for line := range strings.Lines(s.Output()) {
		var record struct{ Message, PG, HTTP, Flight, Node string }
		if json.Unmarshal([]byte(line), &record) == nil && record.Message == "ready" {
			s.PGAddr, s.HTTPAddr, s.FlightAddr, s.NodeAddr = record.PG, record.HTTP, record.Flight, record.Node
			return true
		}
	}
	return false
}

// Terminate sends SIGTERM, and fails unless the server exits with status 0.
func (s *Server) Terminate() error { return s.Stop(syscall.SIGTERM) }

// Restart starts the server again on the same data. A server that is still
// running is ended with kill -9 first.
func (s *Server) Restart() error {
	s.Kill()
	return s.launch()
}

// URL returns the connection string of one of the server's databases.
func (s *Server) URL(database string) string {
	url := fmt.Sprintf("postgres://postgres@%s/%s?sslmode=disable", s.PGAddr, database)
	if s.uncached {
		url += "&options=-c%20pimento.results_cache%3Doff"
	}
	return url
}

// Uncached returns s, whose URLs from now on turn the results cache off, so that a repeated query runs again.
func (s *Server) Uncached() *Server {
	s.uncached = true
	return s
}

// Connect opens a connection to url that is closed when the test ends.
func Connect(t testing.TB, url string) *pgx.Conn {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), url)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = conn.Close(context.Background()) }) // the server may be gone
	return conn
}
