package engine

import (
	"context"
	"io"

	"github.com/rs/zerolog"

	"pimento/planner/plan"
	"pimento/sql/pgerror"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// Config is what a server needs to open its databases.
type Config struct {
	DataDir string
	Log     zerolog.Logger
}

// Engine is a server's databases and the connections to them.
type Engine struct{}

// Open opens or creates the data directory and recovers what it holds.
func Open(config Config) (*Engine, error) { return nil, nil }

// Close releases the data directory. Every session must be closed first.
func (e *Engine) Close() error { return nil }

// Login is a client's request for a session.
type Login struct {
	User, Database string
	// Settings are the startup parameters and those in "options", in order.
	Settings [][2]string
}

// Client is the front end of a session. Its methods are called during the
// session's own calls, from one goroutine at a time.
type Client interface {
	Notice(notice *pgerror.Error)
	// CopyIn starts COPY FROM STDIN. The reader ends at CopyDone and fails at CopyFail.
	CopyIn(binary bool, columns int) (io.Reader, error)
	// CopyOut starts COPY TO STDOUT. Each Write is one message, and Close ends the copy.
	CopyOut(binary bool, columns int) (io.WriteCloser, error)
}

// Field describes a column of a result.
type Field = plan.Field

// Results receives what statements return, from one goroutine at a time.
type Results interface {
	// Start precedes the rows of a statement that returns rows. Values must be formatted under env.
	Start(fields []Field, env *types.Env) error
	// Rows takes a batch, in vectors of any shape, that is valid only during the call.
	Rows(batch *vector.Batch) error
	// Complete ends a statement with its command tag.
	Complete(tag string) error
	// Empty stands for a query with no statement in it.
	Empty() error
}

// Connect starts a session.
func (e *Engine) Connect(login Login, client Client) (*Session, error) { return nil, nil }

// Session is one connection's state. Only Cancel may be called while another method runs.
// A method that fails aborts the transaction, and none panics.
type Session struct{}

// ProcessID is the session's pg_backend_pid.
func (s *Session) ProcessID() int32 { return 0 }

// Cancel stops the running statement, if any, with 57014.
func (s *Session) Cancel() {}

// Close rolls back and releases everything.
func (s *Session) Close() {}

// Status returns 'I', 'T' or 'E', as ReadyForQuery reports.
func (s *Session) Status() byte { return 'I' }

// ChangedParameters returns the settings for ParameterStatus that changed since the last call: all of them at first.
func (s *Session) ChangedParameters() [][2]string { return nil }

// Env returns the settings under which the client's values are read.
func (s *Session) Env() *types.Env { return nil }

// Query runs a simple query's statements, as one transaction unless they say
// otherwise. That commits before the last statement's Complete.
func (s *Session) Query(ctx context.Context, sql string, results Results) error { return nil }

// Prepared is a parsed and described statement.
type Prepared struct {
	SQL         string
	Params      []*types.Type
	Fields      []Field
	ReturnsRows bool
}

// Prepare makes a prepared statement. A parameter's OID may be 0 or missing, and is then inferred.
func (s *Session) Prepare(name, sql string, paramOIDs []uint32) error { return nil }

// Statement finds a prepared statement, or fails with 26000.
func (s *Session) Statement(name string) (*Prepared, error) { return nil, nil }

// CloseStatement drops a prepared statement if it exists.
func (s *Session) CloseStatement(name string) {}

// Portal is a statement with its parameters, ready to run or partly run. It ends with its transaction.
type Portal struct {
	Statement *Prepared
	// Formats is the protocol's format codes for the result, kept for the front end.
	Formats []int16
}

// Bind makes a portal, which keeps params and formats.
func (s *Session) Bind(name string, statement *Prepared, params []vector.Value, formats []int16) error {
	return nil
}

// Portal finds a portal, or fails with 34000.
func (s *Session) Portal(name string) (*Portal, error) { return nil, nil }

// ClosePortal drops a portal if it exists.
func (s *Session) ClosePortal(name string) {}

// Execute runs or resumes a portal, calling Start each time. With a positive
// maxRows it may stop there, without Complete, and report that it is suspended.
func (s *Session) Execute(ctx context.Context, portal *Portal, maxRows int64, results Results) (suspended bool, err error) {
	return false, nil
}

// Sync commits the implicit transaction of the extended protocol, if one is open.
func (s *Session) Sync() error { return nil }

// Abort fails the transaction for an error that the front end met itself.
func (s *Session) Abort() {}
