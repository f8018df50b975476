// Package e2e tests the server as a process, the way that an operator meets it.
package e2e

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"pimento/tests/psql"
	"pimento/tests/server"
)

// exitTimeout turns a server that wrongly starts into a failure.
const exitTimeout = time.Minute

var freePorts = []string{"--pg", "127.0.0.1:0", "--http", "127.0.0.1:0", "--flight", "127.0.0.1:0"}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// serveCommand is `pimento serve` on free ports, in the working directory dir.
func serveCommand(ctx context.Context, t *testing.T, dir string, flags ...string) *exec.Cmd {
	t.Helper()
	binary, err := server.Binary()
	must(t, err)
	cmd := exec.CommandContext(ctx, binary, append(append([]string{"serve"}, freePorts...), flags...)...)
	cmd.Dir = dir
	return cmd
}

// wantRefusal expects the server to exit with status 1 and say each of words.
func wantRefusal(t *testing.T, flags []string, words ...string) {
	t.Helper()
	_, err := server.Binary() // a first build does not count against the timeout
	must(t, err)
	ctx, cancel := context.WithTimeout(t.Context(), exitTimeout)
	defer cancel()
	dir := t.TempDir()
	output, err := serveCommand(ctx, t, dir, flags...).CombinedOutput()
	if exit, ok := errors.AsType[*exec.ExitError](err); !ok || exit.ExitCode() != 1 {
		t.Errorf("%q: got %v, want exit status 1\n%s", flags, err, output)
	}
	for _, word := range words {
		if !strings.Contains(string(output), word) {
			t.Errorf("%q: the message lacks %q:\n%s", flags, word, output)
		}
	}
	if left, _ := os.ReadDir(dir); len(left) > 0 {
		t.Errorf("%q: the server left %v behind", flags, left)
	}
}

// wantOutput runs a script as the SQL script tests do. A line break in want
// may be written as a space.
func wantOutput(t *testing.T, url, script, want string) {
	t.Helper()
	config, err := pgconn.ParseConfig(url)
	must(t, err)
	got, err := psql.Run(t.Context(), config, script, psql.Options{})
	must(t, err)
	if squeeze(got.String()) != squeeze(want) {
		t.Errorf("%s\n got: %s\nwant: %s", script, squeeze(got.String()), squeeze(want))
	}
}

func squeeze(text string) string { return strings.Join(strings.Fields(text), " ") }

func writePod(t *testing.T, dir, text string) string {
	t.Helper()
	path := filepath.Join(dir, "spicepod.yaml")
	must(t, os.WriteFile(path, []byte(text), 0o644))
	return path
}

// countFiles counts the files below dir whose names end in suffix.
func countFiles(t *testing.T, dir, suffix string) (count int) {
	t.Helper()
	must(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && strings.HasSuffix(path, suffix) {
			count++
		}
		return err
	}))
	return count
}
