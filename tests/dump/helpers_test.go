//go:build integration

package dump

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"pimento/tests/peers"
)

// host is a PostgreSQL cluster or a Pimento server.
type host interface{ URL(database string) string }

// client is the programs of one version of PostgreSQL, which fail the test if they fail.
type client struct {
	*testing.T
	peers.Postgres
}

func newClient(t *testing.T, major int) client { return client{t, peers.Installation(t, major)} }

func (c client) run(program string, args ...string) string {
	c.Helper()
	output, err := c.Program(c.Context(), program, args...)
	if err != nil {
		c.Fatal(err)
	}
	return output
}

func (c client) psql(url string, args ...string) string {
	c.Helper()
	return c.run("psql", append([]string{"-X", "-q", "-At", "-v", "ON_ERROR_STOP=1", "--dbname", url}, args...)...)
}

// script runs statements that may fail, and returns what they print.
func (c client) script(url, text string) string {
	c.Helper()
	output, err := c.Psql(c.Context(), url, text)
	if err != nil {
		c.Fatal(err)
	}
	return output
}

var databaseCount atomic.Int32

func (c client) newDatabase(h host, options ...string) (url string) {
	c.Helper()
	name := fmt.Sprint("d", databaseCount.Add(1))
	c.psql(h.URL("postgres"), "-c", "CREATE DATABASE "+name+" "+strings.Join(options, " "))
	return h.URL(name)
}

func (c client) createRoles(hosts ...host) {
	c.Helper()
	for _, h := range hosts {
		c.psql(h.URL("postgres"), "-c", "CREATE ROLE clerk; CREATE ROLE auditor")
	}
}

func (c client) buildSchema(url string) {
	c.Helper()
	scripts, err := filepath.Glob("testdata/schema/*.sql")
	if err != nil || len(scripts) == 0 {
		c.Fatal("no schema scripts", err)
	}
	for _, script := range scripts {
		c.psql(url, "-f", script)
	}
}

func (c client) probe(url string) string {
	c.Helper()
	text, err := os.ReadFile("testdata/probe.sql")
	if err != nil {
		c.Fatal(err)
	}
	return c.script(url, string(text))
}

// incidental matches the lines of a dump that tell of the server and of the run.
var incidental = regexp.MustCompile(`(?m)^(\\restrict|\\unrestrict|-- Dumped from) .*\n`)

func (c client) plainDump(url string, flags ...string) string {
	c.Helper()
	return incidental.ReplaceAllString(c.run("pg_dump", append(flags, url)...), "")
}

// format is one way to move a database. A format without flags for pg_restore goes through psql.
type format struct {
	name          string
	dump, restore []string
}

func (c client) fileOf(text string) (path string) {
	c.Helper()
	path = filepath.Join(c.TempDir(), "script")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		c.Fatal(err)
	}
	return path
}

func (c client) dumpAs(f format, url string) (path string) {
	c.Helper()
	path = filepath.Join(c.TempDir(), "dump")
	c.run("pg_dump", slices.Concat(f.dump, []string{"--file", path, url})...)
	return path
}

func (c client) restore(f format, path, url string) {
	c.Helper()
	if f.restore == nil {
		c.psql(url, "-f", path)
	} else {
		c.run("pg_restore", slices.Concat(f.restore, []string{"--exit-on-error", "--dbname", url, path})...)
	}
}

// wantSame shows where two texts first differ.
func (c client) wantSame(what, got, want string) {
	c.Helper()
	if got == want {
		return
	}
	const context = 8
	a, b, at := strings.Split(got, "\n"), strings.Split(want, "\n"), 0
	for at < min(len(a), len(b)) && a[at] == b[at] {
		at++
	}
	around := func(lines []string) string {
		return strings.Join(lines[max(at-context, 0):min(at+context, len(lines))], "\n")
	}
	c.Errorf("%s differs at line %d\ngot:\n%s\n\nwant:\n%s", what, at+1, around(a), around(b))
}
