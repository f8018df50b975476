package routine

import (
	"pimento/catalog"
	"pimento/engine/cursor"
	"pimento/engine/settings"
	"pimento/planner/bind"
	"pimento/planner/plan"
	"pimento/sql/parse"
	"pimento/sql/pgerror"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// Host is a session as one call of a routine sees it.
//
// An error in a Statement comes back with the statement's text as its Query, if it has a
// place in that, and otherwise with a line of context such as `SQL statement "…"`.
type Host interface {
	// Env has the present settings, and the Context that a loop must watch.
	Env() *types.Env
	Settings() *settings.Values

	// Prepare parses a text. Its names are resolved when it runs, and its plan is kept for as long as the
	// catalog, the settings and its variables' types allow. It serves any later call in the session.
	Prepare(source Source) (Statement, error)
	// Evaluate returns the one value of an Expression or an Assignment, which is NULL if it gives no row.
	Evaluate(s Statement, frame Frame) (Value, error)
	// Run runs a statement of any kind, and passes its rows to each, which may be nil and must not call the Host.
	// If limit is positive, each gets no more rows than that, and a SELECT stops there.
	// A CALL gives one row if the procedure has output parameters.
	Run(s Statement, frame Frame, limit int64, each RowFunc) (Result, error)
	// Describe binds a statement without running it. The Result has no Count.
	Describe(s Statement, frame Frame) (Result, error)
	// Loop is Run for an each that may call the Host, Commit too. An error from each ends it, and is returned as it is.
	Loop(s Statement, frame Frame, each RowFunc) (Result, error)

	// OpenCursor opens a cursor that SQL can name too, and returns its name, which it chooses if that is empty.
	OpenCursor(name string, s Statement, frame Frame, scrolling Scrolling) (string, error)
	// Fetch is FETCH, or MOVE if each is nil.
	Fetch(name string, direction cursor.Direction, count int64, each RowFunc) (Result, error)
	// LoopOverCursor is Loop on the rows of an open cursor, which outlives a commit meanwhile. It then closes the cursor.
	LoopOverCursor(name string, each RowFunc) error
	CloseCursor(name string) error

	// Subtransaction runs work, and undoes what it did if it returns an error, which it then returns.
	// The engine's own signals, for which IsCatchable is false, must not be handled.
	Subtransaction(work func() error) error
	// EndTransaction is COMMIT or ROLLBACK. It fails with 2D000 where that is not allowed.
	EndTransaction(commit, chain bool) error

	// Notify sends a notice, unless client_min_messages holds it back.
	Notify(notice *pgerror.Error)
	// Context returns the lines of context of this call and of those that led to it, innermost first.
	Context() string

	// Type resolves a type as SQL spells it, with its modifier.
	Type(text string) (t *types.Type, mod int32, err error)
	// ColumnType is table.column%TYPE, and RowType is table%ROWTYPE.
	ColumnType(name []string) (t *types.Type, mod int32, err error)
	RowType(name []string) (*types.Type, error)
	// Convert is an assignment's cast, with a domain's checks. Where there is none, it goes through text.
	Convert(v Value, to *types.Type, mod int32) (vector.Value, error)
}

// Scrolling is what a cursor's declaration says of going backwards.
type Scrolling uint8

// MayScroll is for a declaration that says nothing.
const (
	MayScroll Scrolling = iota
	Scroll
	NoScroll
)

// Source is a text that a routine runs.
type Source struct {
	Text string
	Form Form
	// Names is nil if the text sees no variables.
	Names    Names
	Conflict bind.Conflict
	// IsDynamic marks the text of an EXECUTE.
	IsDynamic bool

	// IsBody says that Text is a whole routine, which gets no line of context. Parsed then has the statements
	// of it that are meant, and Pinned is its PinnedBody.
	IsBody bool
	Parsed []*parse.Statement
	Pinned *catalog.Table
}

// Form is the grammar of a Source.
type Form uint8

// The forms.
const (
	// Statements are one or more. The Result is that of the last.
	Statements Form = iota
	// Expression is what may follow SELECT.
	Expression
	// Assignment is `target := expression`, where the target is a variable and any subscripts and fields of it.
	// Its value is the variable's new one, as a whole. The variable is the one that Names gives for the target's leading names.
	Assignment
)

// Names is the variables that a Source sees. $1 is asked for as the name "$1".
type Names = bind.Names

// Frame holds the variables' values in one call.
type Frame interface {
	// Variable returns the present value of one that Names gave. A plan is made again if its type has changed.
	Variable(variable int) (Value, error)
}

// Statement is what Host.Prepare returns.
type Statement interface {
	// Outputs is for a CALL that has run. It has the variable given for each output parameter, or -1.
	Outputs() []int
	// Context is the line of context that quotes the statement.
	Context() string
	// IsConstant is for an expression that has been evaluated. PostgreSQL computes a constant as it plans, so its errors have that line.
	IsConstant() bool
}

// RowFunc takes a row. It may keep the values, but not the slice.
type RowFunc func(fields []plan.Field, row []vector.Value) error

// Result is the outcome of a statement.
type Result struct {
	// Command is its tag without the count: SELECT, INSERT, CREATE TABLE.
	Command string
	// Count is ROW_COUNT.
	Count       int64
	ReturnsRows bool
	Fields      []plan.Field
}
