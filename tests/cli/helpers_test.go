// Package cli tests the commands that a new user meets, from the real binary.
package cli

import (
	"context"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"pimento/tests/server"
)

// patience is how long a test waits for what should happen soon.
const patience = time.Minute

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// user runs a binary in a home directory, with none of the test's own PG* and PIMENTO_* variables.
type user struct {
	t            *testing.T
	binary, home string
	env          []string
	stdin        string
}

func newUser(t *testing.T) user { return userOf(t, must(server.Binary())) }

func userOf(t *testing.T, binary string) user {
	home := t.TempDir()
	return user{t: t, binary: binary, home: home, env: []string{"HOME=" + home, "TMPDIR=" + t.TempDir(), "TERM=xterm"}}
}

func (u user) in(t *testing.T) user {
	u.t = t
	return u
}

func (u user) with(variables ...string) user {
	u.env = append(u.env[:len(u.env):len(u.env)], variables...)
	return u
}

func (u user) at(address string) user {
	host, port, _ := net.SplitHostPort(address)
	return u.with("PGHOST="+host, "PGPORT="+port)
}

func (u user) piping(text string) user {
	u.stdin = text
	return u
}

func (u user) command(args ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(u.t.Context(), 2*patience)
	u.t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, u.binary, args...)
	cmd.Dir, cmd.Env = u.home, u.env
	return cmd
}

func (u user) write(name, text string) string {
	u.t.Helper()
	path := filepath.Join(u.home, name)
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		u.t.Fatal(err)
	}
	return path
}

func (u user) read(name string) string { return string(must(os.ReadFile(filepath.Join(u.home, name)))) }

// wantNoTemporaryFiles looks in the user's TMPDIR.
func (u user) wantNoTemporaryFiles() {
	u.t.Helper()
	if left := must(os.ReadDir(strings.TrimPrefix(u.env[1], "TMPDIR="))); len(left) > 0 {
		u.t.Errorf("%v is left in TMPDIR", left)
	}
}

// run expects an exit status.
func (u user) run(status int, args ...string) (stdout, stderr string) {
	u.t.Helper()
	var out, errs strings.Builder
	cmd := u.command(args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(u.stdin), &out, &errs
	if err := cmd.Run(); cmd.ProcessState.ExitCode() != status {
		u.t.Errorf("%q: got %v, want exit status %d\n%s%s", args, err, status, &out, &errs)
	}
	return out.String(), errs.String()
}

// sql expects `pimento sql` to print exactly want.
func (u user) sql(want string, args ...string) {
	u.t.Helper()
	if got, errs := u.run(0, append([]string{"sql"}, args...)...); got != want || errs != "" {
		u.t.Errorf("%q\n got: %q\nwant: %q\n%s", args, got, want, errs)
	}
}

// fails expects an exit status, and some words on standard error.
func (u user) fails(status int, words string, args ...string) {
	u.t.Helper()
	_, errs := u.run(status, args...)
	wantParts(u.t, errs, words)
}

func wantParts(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in:\n%s", part, text)
		}
	}
}

func await(t *testing.T, what func() string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !done(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("still waiting for", what())
		}
	}
}

func awaitStatement(t *testing.T, s *server.Server, sql string) {
	t.Helper()
	conn := server.Connect(t, s.URL("postgres"))
	await(t, func() string { return sql }, func() (runs bool) {
		return conn.QueryRow(t.Context(), "SELECT count(*) > 0 FROM pg_stat_activity WHERE state = 'active' AND query = $1", sql).Scan(&runs) == nil && runs
	})
}

// silentAddress is a loopback port that takes connections and never answers.
func silentAddress(t *testing.T) string {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	t.Cleanup(func() { _ = listener.Close() })
	return listener.Addr().String()
}
