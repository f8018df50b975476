package source

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"pimento/catalog/spicepod"
	"pimento/sql/pgerror"
	"pimento/sql/scan"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// Opener reads all of a dataset's parameters, and does no I/O: its error is one that no retry can mend.
// It need not check params.Err. Secrets that it reads through params are removed from the source's errors.
type Opener func(dataset *spicepod.Dataset, params *spicepod.ParamReader) (Source, error)

var openers = map[string]Opener{}

// Register adds a connector. It is called only while packages initialize.
func Register(connector string, open Opener) { openers[connector] = open }

// Find returns a connector's Opener, or fails with 0A000.
func Find(connector string) (Opener, error) {
	if open := openers[connector]; open != nil {
		return open, nil
	}
	return nil, pgerror.Unsupported(`the connector "%s"`, connector).
		WithHint("The connectors are localpod, %s.", strings.Join(slices.Sorted(maps.Keys(openers)), ", "))
}

// Source is one table of another system. It is safe for concurrent use.
type Source interface {
	// Describe returns the table as it is now.
	Describe(ctx context.Context) (*Schema, error)
	// Plan says how a request would be read. It reads no rows, as EXPLAIN calls it too. It may be
	// called before Describe, and for columns that an earlier Describe gave and that have changed since.
	Plan(ctx context.Context, request *Request) (*Plan, error)
	// Close releases idle connections. Reads under way may finish.
	Close()
}

// ErrRedefined is the cause of a Plan's error if the table no longer has a column as it was described.
var ErrRedefined = errors.New("the source's columns have changed")

// Watched is a Source that can tell cheaply whether it has changed.
type Watched interface {
	// Version returns a text that differs after any change.
	Version(ctx context.Context) (string, error)
}

// Parameterized is a Source of which some columns are arguments: an equality on one says what to
// read, and so changes the answer. Such filters reach it even when pushdown is off.
type Parameterized interface {
	IsArgument(column string) bool
}

// Matcher is a Source that is also offered filters of the kinds below.
type Matcher interface {
	Matches()
}

// The kinds of filter beyond those of the scan contract. They reject NULLs.
const (
	NotIn scan.FilterKind = 128 + iota // of at least one value
	// Like and NotLike have one value: a pattern of text, in which a backslash escapes.
	Like
	NotLike
)

// Schema describes a source's table.
type Schema struct {
	Columns []Column
	// PrimaryKey is set only if the source enforces it, under PostgreSQL's equality.
	PrimaryKey []string
	// InKeyOrder is set if the source can send its rows in that key's order for little more than in any other.
	InKeyOrder bool
	Comment    string
	// Rows is an estimate, or 0 if there is none.
	Rows float64
	// Defaults is set only for write_mode: write_back. It has the SQL of each column's that has one, or "" if only the source can compute it.
	Defaults map[string]string
	// Statistics has estimates for any of the columns, by name.
	Statistics map[string]scan.ColumnStatistics
}

// Column is a source's column. Describe gives it a type that is built in, or an array of one that is.
type Column struct {
	// Name has at most 63 bytes.
	Name    string
	Type    *types.Type
	Mod     int32
	NotNull bool
	Comment string
	// Foreign names the source's own type if Pimento has none for it. Type is then text, in which the values can be read.
	Foreign string
	// Enum is set if Type, which is text or its array, stands for an enum. A Request may then have an enum with those labels in its place.
	Enum *Enum
	// Domain is set if the column has one, over Type.
	Domain *TypeName
}

// TypeName names a type that a source's users have made.
type TypeName struct{ Schema, Name string }

// Enum has labels in their order.
type Enum struct {
	TypeName
	Labels []string
}

// HoldsEnum reports whether a type is an enum, or an array of one.
func HoldsEnum(t *types.Type) bool {
	return t.Labels != nil || t.Element != nil && t.Element.Labels != nil
}

// Request says what to read. Of a column, only Name, Type and Mod are set.
type Request struct {
	// Env is the statement's. A source reads and writes text under types.DefaultEnv, whatever the session has set.
	Env *types.Env
	// Columns may be empty, and then only the number of rows counts.
	Columns []Column
	// Filters must all hold. A source may apply any of them, or none.
	Filters []Filter
	// InKeyOrder asks for what Schema.InKeyOrder offers.
	InKeyOrder bool
}

// Filter is a condition on a column, which need not be among the request's. Its own Column means nothing.
type Filter struct {
	scan.Filter
	On Column
}

// Plan is how a source reads a request.
type Plan struct {
	// Exact says of each filter whether every row read satisfies it. It may be nil.
	Exact []bool
	// Text is what EXPLAIN shows, such as the remote query. It holds no secret.
	Text string
	// Splits is the number of parts, which workers may read at once. Their order is the table's.
	Splits int
	// Read passes a split's rows to emit, and stops with its error. A batch has the request's columns, in vectors
	// of any shape, and any number of rows. Its values fit their modifiers. It may be reused once emit returns.
	Read func(ctx context.Context, split int, emit func(*vector.Batch) error) error
}
