// Package scripts runs each <area>/NAME.sql in a fresh database and compares
// its output with NAME.out. See ../README.md.
package scripts

import (
	"context"
	"crypto/rand"
	"flag"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"pimento/tests/peers"
	"pimento/tests/psql"
	"pimento/tests/server"
)

var rewrite = flag.Bool("rewrite", false, "let TestRewrite write the .out files of the scripts that -run selects")

const (
	// oracleVariable holds the URL of a running PostgreSQL 16 to use as the oracle.
	oracleVariable = "PIMENTO_ORACLE_URL"
	// ownArea holds the scripts that PostgreSQL cannot answer.
	ownArea = "cayenne"
	// scriptTimeout turns a hang into the failure of one script. Without rules and under the race detector, some take minutes.
	scriptTimeout = 8 * time.Minute
)

// variants are other ways to run a script, which must not change its output.
var variants = map[string]psql.Options{
	"checkpoint":  {Between: "CHECKPOINT", Settings: map[string]string{"pimento.results_cache": "off"}},
	"cached":      {ChecksCache: true},
	"no-rules":    {Settings: map[string]string{"pimento.disabled_rules": "all"}},
	"plain-scans": {Settings: map[string]string{"pimento.pruning": "off", "pimento.indexes": "off", "pimento.shortcuts": "off", "pimento.workers": "1"}},
}

func TestScripts(t *testing.T) {
	pimento := server.Start(t)
	forEachScript(t, func(script) bool { return true }, func(t *testing.T, s script) {
		s.check(t, s.runOnPimento(t, pimento, psql.Options{}))
	})
}

func TestVariants(t *testing.T) {
	for name, options := range variants {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			pimento := server.Start(t)
			forEachScript(t, script.hasOracle, func(t *testing.T, s script) {
				s.check(t, s.runOnPimento(t, pimento, options))
			})
		})
	}
}

// TestRewrite writes expected output. Without -rewrite it checks that no .out
// file has lost its script.
func TestRewrite(t *testing.T) {
	if !*rewrite {
		for _, s := range find(t, ".out") {
			s.read(t, ".sql")
		}
		return
	}
	// Each server starts only if a selected script needs it.
	var oracle string
	var pimento *server.Server
	forEachScript(t, func(script) bool { return true }, func(sub *testing.T, s script) {
		var transcript psql.Transcript
		if s.hasOracle() {
			if oracle == "" {
				oracle = oracleURL(t)
			}
			transcript = s.run(sub, oracle, psql.Options{})
		} else {
			if pimento == nil {
				pimento = server.Start(t)
			}
			transcript = s.runOnPimento(sub, pimento, psql.Options{})
		}
		if err := os.WriteFile(string(s)+".out", []byte(transcript.String()), 0o644); err != nil {
			sub.Fatal(err)
		}
	})
}

// script is a script's path without its extension.
type script string

func find(t *testing.T, extension string) []script {
	paths, err := filepath.Glob("*/*" + extension)
	if err != nil || len(paths) == 0 {
		t.Fatalf("found no %s files: %v", extension, err)
	}
	scripts := make([]script, len(paths))
	for i, path := range paths {
		scripts[i] = script(strings.TrimSuffix(path, extension))
	}
	return scripts
}

func forEachScript(t *testing.T, include func(script) bool, test func(*testing.T, script)) {
	for _, s := range find(t, ".sql") {
		if include(s) {
			t.Run(string(s), func(t *testing.T) { test(t, s) })
		}
	}
}

func (s script) hasOracle() bool { return filepath.Dir(string(s)) != ownArea }

func (s script) read(t *testing.T, extension string) string {
	t.Helper()
	text, err := os.ReadFile(string(s) + extension)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func (s script) check(t *testing.T, transcript psql.Transcript) {
	t.Helper()
	if want := s.read(t, ".out"); transcript.String() != want {
		t.Errorf("output differs (- expected, + actual):\n%s", transcript.Diff(string(s)+".sql", want))
	}
}

// runOnPimento restarts the server after a script that fails, so
// that one crash or hang fails one script.
func (s script) runOnPimento(t *testing.T, pimento *server.Server, options psql.Options) psql.Transcript {
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("server output:\n%s", pimento.Output())
			if err := pimento.Restart(); err != nil {
				t.Error(err)
			}
		}
	})
	return s.run(t, pimento.URL("postgres"), options)
}

func (s script) run(t *testing.T, serverURL string, options psql.Options) psql.Transcript {
	config, err := pgconn.ParseConfig(freshDatabase(t, serverURL))
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), scriptTimeout)
	defer cancel()
	transcript, err := psql.Run(ctx, config, s.read(t, ".sql"), options)
	if err != nil {
		t.Fatalf("%s.sql: %v", s, err)
	}
	return transcript
}

// freshDatabase returns the URL of a new database that lasts for the test.
func freshDatabase(t *testing.T, serverURL string) string {
	name := "script_" + strings.ToLower(rand.Text())
	admin := server.Connect(t, serverURL).PgConn()
	exec := func(sql string) error {
		ctx, cancel := context.WithTimeout(context.Background(), scriptTimeout)
		defer cancel()
		return admin.Exec(ctx, sql).Close()
	}
	if err := exec("CREATE DATABASE " + name); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := exec("DROP DATABASE " + name); err != nil {
			t.Error(err)
		}
	})
	databaseURL, err := url.Parse(serverURL)
	if err != nil {
		t.Fatal(err)
	}
	databaseURL.Path = name
	return databaseURL.String()
}

func oracleURL(t *testing.T) string {
	if given := os.Getenv(oracleVariable); given != "" {
		return given
	}
	return peers.StartOracle(t).URL("postgres")
}
