package engine

import (
	"context"
	"crypto/tls"
	"net"

	"pimento/engine/bulk"
	"pimento/engine/observe"
	"pimento/planner/plan"
	"pimento/sql/pgerror"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// Login is a client's request for a session.
type Login struct {
	User, Database string
	// RoleID, unless empty, is the LastingID that User had when the client was checked.
	RoleID string
	// Settings are the startup parameters and those in "options", in order.
	Settings [][2]string
	Link     Link
	// ReadOnly keeps every transaction of the session from writing. Such a session may be of pg_read_all_data, which otherwise cannot log in.
	ReadOnly bool
	// Principal names a client that shares its role with others, as an API key does, and hides its statements from them.
	Principal string
}

// Link is how a session's connection is reached from any goroutine, at any time. Each field may be nil.
type Link struct {
	FrontEnd observe.FrontEnd
	// Client and Server are the ends of the socket.
	Client, Server net.Addr
	// TLS is nil unless the connection is encrypted.
	TLS *tls.ConnectionState
	// Terminate has the front end close the session soon.
	Terminate func(reason error)
	// Notify sends a notification.
	Notify func(sender int32, channel, payload string)
}

// Client is the front end of a session. Its methods are called during the
// session's own calls, from one goroutine at a time.
type Client interface {
	Notice(notice *pgerror.Error)
	bulk.Client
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

// EncodedResults is a Results that can keep a cached result in the form in which it sends it.
type EncodedResults interface {
	Results
	Encoder
}

// Encoder is the part of an EncodedResults that stands in for Start and Rows.
type Encoder interface {
	// Form names the present encoding among all front ends' forms, or is empty if it cannot be kept.
	Form() string
	// Encode returns a whole result in that form, which is never changed, and its size in bytes.
	// A nil form says that it is too large to keep, and Start and Rows follow.
	Encode(fields []Field, batches []*vector.Batch, env *types.Env) (form any, size int, err error)
	// SendEncoded sends what Encode has returned, to this or any other client.
	SendEncoded(fields []Field, form any) error
}

// PartEncoder is an Encoder that can stop between the batches of a form.
type PartEncoder interface {
	// SendEncodedUntil is SendEncoded, unless ctx ends first. It then returns ctx's error.
	SendEncodedUntil(ctx context.Context, form any) error
}

// FormattedResults is a Results whose client has not always chosen a format.
type FormattedResults interface {
	// PreferBinary precedes Start for the rows of a BINARY cursor.
	PreferBinary()
}

// binaryFormat is the protocol's code.
const binaryFormat = 1
