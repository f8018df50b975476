package peers

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// Major versions of PostgreSQL.
const (
	Oracle    = 16 // the specification of Pimento's behaviour
	SpeedPeer = 18 // the one that benchmarks run against
)

// Postgres is an installation of PostgreSQL.
type Postgres struct {
	BinDir string // holds postgres, initdb, psql and the other programs
}

// FindPostgres returns the given major version of PostgreSQL from PATH or the
// cache, and installs it from conda-forge if it is in neither.
func FindPostgres(major int) (Postgres, error) {
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		if pg := (Postgres{BinDir: dir}); filepath.IsAbs(dir) && pg.hasVersion(major) {
			return pg, nil
		}
	}
	inPrefix := func(prefix string) Postgres { return Postgres{BinDir: filepath.Join(prefix, "bin")} }
	prefix, err := Cached(fmt.Sprintf("pg%d", major),
		func(prefix string) bool { return inPrefix(prefix).hasVersion(major) },
		func(prefix string) error { return installPostgres(prefix, major) })
	return inPrefix(prefix), err
}

// Installation is [FindPostgres] for tests.
func Installation(t testing.TB, major int) Postgres {
	t.Helper()
	pg, err := FindPostgres(major)
	if err != nil {
		t.Fatal(err)
	}
	return pg
}

func (pg Postgres) program(name string) string { return filepath.Join(pg.BinDir, name) }

// hasVersion also checks that the user who runs the server can reach it.
func (pg Postgres) hasVersion(major int) bool {
	for _, name := range []string{"postgres", "initdb", "psql"} {
		output, err := unprivileged(pg.program(name), "--version").Output()
		if err != nil || !strings.Contains(string(output), fmt.Sprintf("(PostgreSQL) %d.", major)) {
			return false
		}
	}
	return true
}

func installPostgres(prefix string, major int) error {
	if err := condaInstall(prefix, fmt.Sprintf("postgresql=%d", major)); err != nil {
		return fmt.Errorf("cannot find PostgreSQL %d on PATH, nor install it: %w", major, err)
	}
	return nil
}

// Psql runs script through psql against the database at url, in the format of
// the SQL script tests, and returns the output with errors in their places.
func (pg Postgres) Psql(ctx context.Context, url, script string) (string, error) {
	cmd := exec.CommandContext(ctx, pg.program("psql"),
		"-X", "-q", "-A", "-P", "null=NULL", "-v", "VERBOSITY=sqlstate", "--dbname", url)
	cmd.Env = append(neutralEnvironment(), "PGTZ=UTC", "PGCLIENTENCODING=UTF8")
	cmd.Stdin = strings.NewReader(script)
	output, err := cmd.CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("psql: %w\n%s", err, output)
	}
	return string(output), nil
}

// Pgbench runs pgbench, and returns its output.
func (pg Postgres) Pgbench(ctx context.Context, args ...string) (string, error) {
	return pg.Program(ctx, "pgbench", args...)
}

// Program runs one of the installation's programs, and returns its output.
func (pg Postgres) Program(ctx context.Context, name string, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, pg.program(name), args...)
	cmd.Env = neutralEnvironment()
	output, err := cmd.CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("%s: %w\n%s", name, err, output)
	}
	return string(output), nil
}

// neutralEnvironment drops the user's PostgreSQL and language settings.
func neutralEnvironment() []string {
	env := slices.DeleteFunc(os.Environ(), func(entry string) bool { return strings.HasPrefix(entry, "PG") })
	return append(env, "LC_ALL=C", "TZ=UTC")
}
