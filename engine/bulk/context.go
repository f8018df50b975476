package bulk

import (
	"io"

	"pimento/engine/activity"
	"pimento/sql/charset"
	"pimento/sql/types"
)

// Context is what a COPY needs of its session.
type Context struct {
	Env    *types.Env
	Client Client
	// Encoding is the client's, which the data has unless an option names another.
	Encoding *charset.Encoding
	// Backend shows the progress to other sessions.
	Backend *activity.Backend
	// DataDir is where a relative name of a file starts.
	DataDir, SpillDir string
	Workers           int
}

// Client is the other end of STDIN and STDOUT.
type Client interface {
	// CopyIn starts COPY FROM STDIN. The reader ends at CopyDone and fails at CopyFail.
	CopyIn(binary bool, columns int) (io.Reader, error)
	// CopyOut starts COPY TO STDOUT. Each Write is one message, and Close ends the copy.
	CopyOut(binary bool, columns int) (io.WriteCloser, error)
}
