package plan

import (
	"pimento/catalog"
	"pimento/sql/expr"
	"pimento/sql/lists"
	"pimento/sql/types"
)

// Node is a relational operator.
type Node interface {
	// Columns returns the output, in order. No ID appears twice.
	Columns() []expr.ColumnID
	Inputs() []Node
	// Map returns a copy with each input and each expression replaced.
	Map(input func(Node) Node, expression func(*expr.Expr) *expr.Expr) Node
}

// Statement is a bound query or data change.
type Statement struct {
	Root Node
	// Fields is what the client receives, unless ReturnsRows is false.
	Fields      []Field
	ReturnsRows bool
	// Command is the first word of the command tag: SELECT, INSERT, UPDATE, DELETE or MERGE.
	Command string
	Params  []*types.Type
	Columns *Columns
	// Reads and Writes list every table that the statement names.
	Reads, Writes []*catalog.Table
	// Needs lists the privileges that running it takes.
	Needs []Need
	// Locks lists the marks of every LockRows node.
	Locks []RowMark
	// ReadClock and ReadSettings say that a constant in the plan came from the
	// clock ('now'::timestamp), or depends on DateStyle, IntervalStyle or
	// TimeZone. The text means the same later only while those stay the same.
	ReadClock, ReadSettings bool
	// ReadCursor says that a constant came from a cursor's position, so the plan is good for one run.
	ReadCursor bool
	// AggregateSteps has the expressions of the users' aggregates that it calls, which no node shows.
	AggregateSteps []*expr.Expr
	// RowKeys is set in a cursor's query. Its fields are among the last Hidden ones, which the client does not get.
	RowKeys []RowKey
	Hidden  int
	// LocksLate means that Root locks nothing, and the cursor must. Locks and RowKeys then pair up.
	LocksLate bool
	// CallsRoutines says that it calls a user's function, and so has one worker.
	CallsRoutines bool
	// Variables has, in a routine's statement, the variable that each parameter is.
	Variables []int
	// Procedure is the call that a CALL makes, and Outputs the variable given for each of its Fields, or -1.
	Procedure *expr.Expr
	Outputs   []int
}

// RowKey names the fields that identify a table's row: its primary key, or else its address.
type RowKey struct {
	Table  *catalog.Table
	Fields []int
	// Address is the field of the row's address, under LocksLate.
	Address int
}

// TakesLocks reports whether the statement changes or locks rows. It may then have to run again.
func (s *Statement) TakesLocks() bool { return len(s.Writes)+len(s.Locks) > 0 }

// Field is one column of a result.
type Field struct {
	Name   string
	Column expr.ColumnID
	Type   *types.Type
	Mod    int32
	// Domain is set if the field is declared with one, of which Type is the base.
	Domain *types.Type
	// Collation is empty for the default one.
	Collation string
	// Table and Number are set if the field is a table's column.
	Table  catalog.OID
	Number int16
}

// Columns hands out a statement's column IDs and remembers what each is.
type Columns struct {
	names []string
	types []*types.Type
}

// New returns a fresh column. The name is for EXPLAIN only.
func (c *Columns) New(name string, t *types.Type) expr.ColumnID {
	c.names, c.types = append(c.names, name), append(c.types, t)
	return expr.ColumnID(len(c.names))
}

// Len returns the last ID that has been handed out.
func (c *Columns) Len() int { return len(c.names) }

// Name returns a column's name for EXPLAIN.
func (c *Columns) Name(id expr.ColumnID) string { return c.names[id-1] }

// Type returns a column's type.
func (c *Columns) Type(id expr.ColumnID) *types.Type { return c.types[id-1] }

// Types returns the type of each column.
func (c *Columns) Types(ids []expr.ColumnID) []*types.Type {
	return lists.MapOrNil(ids, c.Type)
}

// Ref returns an expression that reads a column.
func (c *Columns) Ref(id expr.ColumnID) *expr.Expr { return expr.Column(id, c.Type(id)) }

// Refs returns an expression for each column.
func (c *Columns) Refs(ids []expr.ColumnID) []*expr.Expr { return lists.MapOrNil(ids, c.Ref) }
