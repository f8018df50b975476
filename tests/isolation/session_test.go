package isolation

import (
	"cmp"
	"errors"
	"io"
	"strings"
	"testing"

	"pimento/engine"
	"pimento/sql/pgerror"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// session is a connection to Pimento or to PostgreSQL.
type session interface {
	// query returns the outcome of the last statement: its SQLSTATE, or else its rows, or else its tag.
	query(sql string) string
	// IsWaiting reports whether a query waits for a lock.
	IsWaiting() bool
}

// openEngine returns a function that connects to a new engine in this process.
func openEngine(t *testing.T) func() session {
	e, err := engine.Open(engine.Config{DataDir: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := e.Close(); err != nil {
			t.Error(err)
		}
	})
	return func() session {
		s := &engineSession{t: t}
		if s.Session, err = e.Connect(engine.Login{User: "postgres"}, s); err != nil {
			t.Fatal(err)
		}
		t.Cleanup(s.Close)
		return s
	}
}

// engineSession is a session and its client.
type engineSession struct {
	*engine.Session
	t       *testing.T
	fields  []engine.Field
	rows    []string
	outcome string
}

func (s *engineSession) query(sql string) string {
	s.rows = nil
	if err := s.Query(s.t.Context(), sql, s); err != nil {
		return string(pgerror.From(err).Code)
	}
	return s.outcome
}

func (s *engineSession) Notice(*pgerror.Error)               {}
func (s *engineSession) Empty() error                        { return nil }
func (s *engineSession) CopyIn(bool, int) (io.Reader, error) { return nil, errors.ErrUnsupported }

func (s *engineSession) CopyOut(bool, int) (io.WriteCloser, error) { return nil, errors.ErrUnsupported }

func (s *engineSession) Start(fields []engine.Field, _ *types.Env) error {
	s.fields = fields
	return nil
}

func (s *engineSession) Rows(batch *vector.Batch) error {
	for row := range batch.Rows {
		values := make([]string, len(s.fields))
		for i, field := range s.fields {
			if value := batch.Columns[i].Get(row); !value.IsNull() {
				values[i] = field.Type.Text(types.DefaultEnv(), value)
			}
		}
		s.rows = append(s.rows, strings.Join(values, "|"))
	}
	return nil
}

func (s *engineSession) Complete(tag string) error {
	s.outcome, s.rows = cmp.Or(strings.Join(s.rows, " "), tag), nil
	return nil
}
