package engine

import (
	"cmp"
	"errors"
	"io"
	"strings"
	"testing"
	"testing/synctest"

	"pimento/catalog/spicepod"
	"pimento/engine/rowcheck"
	"pimento/sql/pgerror"
	"pimento/sql/types"
	"pimento/sql/vector"
)

type testEngine struct {
	*Engine
	t testing.TB
}

// withEngine runs a test in a synctest bubble, so that it can tell a statement
// that waits for a lock from one that is still running, and timeouts take no time.
func withEngine(t *testing.T, test func(testEngine)) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) { test(openEngine(t)) })
}

// openEngine returns a new engine that has the catalog "Lake" too.
func openEngine(t testing.TB) testEngine { return openEngineWith(t, spicepod.ResultsCache{}) }

func openEngineWith(t testing.TB, results spicepod.ResultsCache) testEngine {
	e, err := Open(Config{DataDir: t.TempDir(), ResultsCache: results, Catalogs: []spicepod.Catalog{{Name: "Lake", Access: spicepod.ReadWriteCreate}}})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := e.Close(); err != nil {
			t.Error(err)
		}
	})
	return testEngine{e, t}
}

func (e testEngine) connect() *testSession { return e.connectTo("postgres") }

func (e testEngine) connectTo(database string) *testSession {
	e.t.Helper()
	s := &testSession{t: e.t}
	var err error
	if s.Session, err = e.Connect(Login{User: "postgres", Database: database}, s); err != nil {
		e.t.Fatal(err)
	}
	e.t.Cleanup(s.Close)
	return s
}

// testSession is a session and its client.
type testSession struct {
	*Session
	t      testing.TB
	fields []Field
	rows   []string
	tag    string
}

func (s *testSession) Notice(*pgerror.Error)               {}
func (s *testSession) CopyIn(bool, int) (io.Reader, error) { return nil, errors.ErrUnsupported }
func (s *testSession) Empty() error                        { return nil }

func (s *testSession) CopyOut(bool, int) (io.WriteCloser, error) { return nil, errors.ErrUnsupported }

func (s *testSession) Start(fields []Field, _ *types.Env) error {
	s.fields, s.rows = fields, nil
	return nil
}

func (s *testSession) Rows(batch *vector.Batch) error {
	for row := range batch.Rows {
		var values []string
		for i, field := range s.fields {
			values = append(values, rowcheck.ValueText(field.Type, batch.Columns[i].Get(row), types.DefaultEnv()))
		}
		s.rows = append(s.rows, strings.Join(values, "|"))
	}
	return nil
}

func (s *testSession) Complete(tag string) error {
	s.tag = tag
	return nil
}

// outcome describes the last call: its SQLSTATE, or else its rows, or else its tag.
func (s *testSession) outcome(err error) string {
	defer func() { s.rows, s.tag = nil, "" }()
	if err != nil {
		return string(pgerror.From(err).Code)
	}
	return cmp.Or(strings.Join(s.rows, " "), s.tag)
}

func (s *testSession) query(sql string) string { return s.outcome(s.Query(s.t.Context(), sql, s)) }

func (s *testSession) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s *testSession) do(sql string) {
	s.t.Helper()
	s.must(s.Query(s.t.Context(), sql, s))
	s.outcome(nil)
}

func (s *testSession) want(sql, want string) {
	s.t.Helper()
	if got := s.query(sql); got != want {
		s.t.Fatalf("%s: got %q, want %q", sql, got, want)
	}
}

// blocks starts a query that must wait. The function that it returns checks the outcome.
func (s *testSession) blocks(sql string) func(want string) {
	s.t.Helper()
	done := make(chan string, 1)
	go func() { done <- s.query(sql) }()
	synctest.Wait()
	if len(done) > 0 {
		s.t.Fatalf("%s did not wait: %s", sql, <-done)
	}
	return func(want string) {
		s.t.Helper()
		if got := <-done; got != want {
			s.t.Fatalf("%s: got %q, want %q", sql, got, want)
		}
	}
}
