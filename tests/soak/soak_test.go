//go:build integration

package soak

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"golang.org/x/sync/errgroup"

	"pimento/tests/peers"
	"pimento/tests/process"
	"pimento/tests/server"
)

var duration = flag.Duration("duration", 12*time.Second, "how long the loads run")

// soak is the server under test, and the PostgreSQL that its datasets read.
type soak struct {
	server *server.Server
	source string
	pod    string
	// commits counts each writer's acknowledged transactions.
	commits [writers]atomic.Int64
}

// load is one kind of client. Its round gets the same connection each time.
type load struct {
	name  string
	url   string
	pause time.Duration
	round func(ctx context.Context, conn *pgx.Conn, n int) error
}

func TestSoak(t *testing.T) {
	s := start(t)
	url := s.server.URL("postgres")
	loads := []load{
		{"batches", url, time.Second, replaceBatch},
		{"DDL", url, time.Second, s.comeAndGo},
		{"writes at the source", s.source, 20 * time.Millisecond, transferAtSource},
		{"cuts of the stream", s.source, min(*duration/3, time.Minute), cutStream},
		{"analytics", url, 300 * time.Millisecond, analyze},
		{"HTTP", url, 300 * time.Millisecond, s.askOverHTTP},
		{"Flight SQL", url, time.Second, s.askOverFlight},
		{"cancellations", url, time.Second, cancelWork},
		{"dropped connections", url, 500 * time.Millisecond, s.dropConnection},
	}
	for writer := range writers {
		loads = append(loads, load{fmt.Sprint("writer ", writer), url, 20 * time.Millisecond, s.transfer(writer)})
	}

	if *duration >= settlingTime {
		s.fillStatementCaches(t)
	}
	atRest := s.sample(t)
	end := time.Now().Add(*duration)
	group, ctx := errgroup.WithContext(t.Context())
	for _, l := range loads {
		group.Go(func() error { return l.run(ctx, t, end) })
	}
	group.Go(func() error { return s.backUpAndRestore(ctx, t) })
	var samples []sample
	for ctx.Err() == nil && time.Now().Before(end) {
		pause(ctx, min(10*time.Second, time.Until(end)))
		samples = append(samples, s.sample(t))
	}
	must(t, group.Wait())

	conn := server.Connect(t, url)
	must(t, checkTotals(t.Context(), conn))
	must(t, checkCommits(t.Context(), conn, s.acknowledged(), s.acknowledged()))
	s.awaitCopies(t, conn)
	s.awaitRelease(t, atRest)
	checkLevel(t, samples)
	must(t, s.server.Terminate())
	must(t, pimento("verify", s.server.DataDir, "--spicepod", s.pod))
}

func start(t *testing.T) *soak {
	s := &soak{source: peers.StartOracle(t, "wal_level=logical").URL("postgres"), pod: filepath.Join(t.TempDir(), "spicepod.yaml")}
	must(t, execute(t.Context(), server.Connect(t, s.source), sourceSchema))
	must(t, os.WriteFile(s.pod, fmt.Appendf(nil, pod, s.source), 0o600))
	s.server = server.Start(t, "--spicepod", s.pod, "--memory-limit", "256MB", "--async-retention", "10s", "--pprof")
	must(t, awaitReady(t.Context(), s.server))
	must(t, execute(t.Context(), server.Connect(t, s.server.URL("postgres")), schema))
	return s
}

func awaitReady(ctx context.Context, s *server.Server) error {
	return s.Await(func() bool {
		_, err := request(ctx, s, http.MethodGet, "/v1/ready", "")
		return err == nil
	})
}

func (l load) run(ctx context.Context, t *testing.T, end time.Time) error {
	conn, err := pgx.Connect(ctx, l.url)
	if err != nil {
		return err
	}
	n := 0
	for ; err == nil && time.Now().Before(end); n++ {
		if err = l.round(ctx, conn, n); err != nil {
			err = fmt.Errorf("%s, round %d: %w", l.name, n, err)
		}
		pause(ctx, min(l.pause, time.Until(end)))
	}
	t.Logf("%s: %d rounds", l.name, n)
	return errors.Join(err, conn.Close(context.Background()))
}

func (s *soak) acknowledged() (commits [writers]int64) {
	for writer := range commits {
		commits[writer] = s.commits[writer].Load()
	}
	return commits
}

// backUpAndRestore takes a backup halfway, and checks a server on what it restores.
func (s *soak) backUpAndRestore(ctx context.Context, t *testing.T) error {
	pause(ctx, *duration/2)
	backup, data := t.TempDir(), t.TempDir()
	least := s.acknowledged()
	if err := pimento("backup", backup, "--url", s.server.URL("postgres")); err != nil {
		return err
	}
	most := s.acknowledged()
	for writer := range most {
		most[writer]++ // a commit may be durable before its writer hears of it
	}
	if err := errors.Join(pimento("verify", backup), pimento("restore", backup, data)); err != nil {
		return err
	}
	restored, err := server.Launch(data, "--spicepod", s.pod)
	if err != nil {
		return err
	}
	defer restored.Kill()
	if err := awaitReady(ctx, restored); err != nil {
		return err
	}
	conn, err := pgx.Connect(ctx, restored.URL("postgres"))
	if err != nil {
		return err
	}
	t.Logf("restored a backup of at least %v commits", least)
	return errors.Join(checkTotals(ctx, conn), checkCommits(ctx, conn, least, most), conn.Close(ctx))
}

// awaitCopies waits until each dataset has exactly the source's last rows.
func (s *soak) awaitCopies(t *testing.T, conn *pgx.Conn) {
	const digest = "SELECT md5(string_agg(id || ':' || balance, ',' ORDER BY id)) FROM "
	var want string
	must(t, server.Connect(t, s.source).QueryRow(t.Context(), digest+"wallet").Scan(&want))
	for _, dataset := range datasets {
		eventually(t, func() error { return expect(t.Context(), conn, digest+dataset, want) })
	}
}

func eventually(t *testing.T, check func() error) {
	t.Helper()
	err := check()
	for end := time.Now().Add(2 * time.Minute); err != nil && time.Now().Before(end); err = check() {
		time.Sleep(200 * time.Millisecond)
	}
	must(t, err)
}

func pause(ctx context.Context, d time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
}

func pimento(args ...string) error {
	binary, err := server.Binary()
	if err != nil {
		return err
	}
	return process.Run(exec.Command(binary, args...))
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
