package engine

import (
	"io"

	"pimento/planner/plan"
	"pimento/sql/pgerror"
	"pimento/sql/types"
	"pimento/sql/vector"
)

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
