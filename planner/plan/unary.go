package plan

import (
	"slices"

	"pimento/catalog"
	"pimento/sql/expr"
	"pimento/sql/function"
	"pimento/sql/lists"
)

// Filter keeps the rows for which every condition is true.
type Filter struct {
	Input      Node
	Conditions []*expr.Expr
}

// Filtered returns n under the conditions, if there are any.
func Filtered(n Node, conditions []*expr.Expr) Node {
	if len(conditions) == 0 {
		return n
	}
	return &Filter{Input: n, Conditions: conditions}
}

func (n *Filter) Columns() []expr.ColumnID { return n.Input.Columns() }

func (n *Filter) Inputs() []Node { return []Node{n.Input} }

func (n *Filter) Map(input func(Node) Node, expression func(*expr.Expr) *expr.Expr) Node {
	c := *n
	c.Input = input(n.Input)
	c.Conditions = lists.MapOrNil(n.Conditions, expression)
	return &c
}

// Project returns Exprs[i] as Output[i]. A column that is passed on keeps its ID.
type Project struct {
	Input  Node
	Output []expr.ColumnID
	Exprs  []*expr.Expr
}

func (n *Project) Columns() []expr.ColumnID { return n.Output }

func (n *Project) Inputs() []Node { return []Node{n.Input} }

func (n *Project) Map(input func(Node) Node, expression func(*expr.Expr) *expr.Expr) Node {
	c := *n
	c.Input = input(n.Input)
	c.Exprs = lists.MapOrNil(n.Exprs, expression)
	return &c
}

// Expand runs set-returning functions in lockstep for each input row, padding
// the shorter ones with NULLs. It adds Output, and Ordinality unless that is 0.
// A function in FROM is an Expand of one empty row.
type Expand struct {
	Input Node
	// Calls are OpCall nodes whose Func has NewSeries.
	Calls      []*expr.Expr
	Output     []expr.ColumnID
	Ordinality expr.ColumnID
}

func (n *Expand) Columns() []expr.ColumnID {
	return slices.Concat(n.Input.Columns(), n.Output, optional(n.Ordinality))
}

func (n *Expand) Inputs() []Node { return []Node{n.Input} }

func (n *Expand) Map(input func(Node) Node, expression func(*expr.Expr) *expr.Expr) Node {
	c := *n
	c.Input = input(n.Input)
	c.Calls = lists.MapOrNil(n.Calls, expression)
	return &c
}

// Aggregate returns one row for each group: the Keys, which are input columns,
// and then the results of Calls. Without keys it always returns one row;
// without calls it is DISTINCT.
type Aggregate struct {
	Input Node
	Keys  []expr.ColumnID
	Calls []AggregateCall
}

// AggregateCall is one aggregate function over input columns.
type AggregateCall struct {
	Output   expr.ColumnID
	Func     *function.Def
	Args     []expr.ColumnID
	Distinct bool
	// Filter is a boolean column, or 0.
	Filter expr.ColumnID
	Order  []SortKey
	// Pass, if it is not 0, confines the call to the rows that are labelled with it. Only the executor sets it.
	Pass int
}

func (n *Aggregate) Columns() []expr.ColumnID {
	return slices.Concat(n.Keys, lists.MapOrNil(n.Calls, func(c AggregateCall) expr.ColumnID { return c.Output }))
}

func (n *Aggregate) Inputs() []Node { return []Node{n.Input} }

func (n *Aggregate) Map(input func(Node) Node, _ func(*expr.Expr) *expr.Expr) Node {
	c := *n
	c.Input = input(n.Input)
	return &c
}

// Sort orders its input. Project, Filter, Expand, Limit and FirstOfRun keep that order.
type Sort struct {
	Input Node
	Keys  []SortKey
	// Bounds, if any, are bigints whose sum is how many rows are wanted. Only the optimizer sets them.
	Bounds []*expr.Expr
}

// SortKey is one column of an ordering.
type SortKey struct {
	Column                 expr.ColumnID
	Descending, NullsFirst bool
}

func (n *Sort) Columns() []expr.ColumnID { return n.Input.Columns() }

func (n *Sort) Inputs() []Node { return []Node{n.Input} }

func (n *Sort) Map(input func(Node) Node, expression func(*expr.Expr) *expr.Expr) Node {
	c := *n
	c.Input = input(n.Input)
	c.Bounds = lists.MapOrNil(n.Bounds, expression)
	return &c
}

// FirstOfRun keeps the first of each run of rows with equal Keys. Over a Sort it is DISTINCT ON.
type FirstOfRun struct {
	Input Node
	Keys  []expr.ColumnID
}

func (n *FirstOfRun) Columns() []expr.ColumnID { return n.Input.Columns() }

func (n *FirstOfRun) Inputs() []Node { return []Node{n.Input} }

func (n *FirstOfRun) Map(input func(Node) Node, _ func(*expr.Expr) *expr.Expr) Node {
	c := *n
	c.Input = input(n.Input)
	return &c
}

// Limit skips Offset rows and returns Count. Each is a bigint that reads no
// input column, or nil. With Ties, rows equal in them to the last one follow it.
type Limit struct {
	Input         Node
	Count, Offset *expr.Expr
	Ties          []expr.ColumnID
}

func (n *Limit) Columns() []expr.ColumnID { return n.Input.Columns() }

func (n *Limit) Inputs() []Node { return []Node{n.Input} }

func (n *Limit) Map(input func(Node) Node, expression func(*expr.Expr) *expr.Expr) Node {
	c := *n
	c.Input = input(n.Input)
	if n.Count != nil {
		c.Count = expression(n.Count)
	}
	if n.Offset != nil {
		c.Offset = expression(n.Offset)
	}
	return &c
}

// Write changes a table, one action for each input row. It stands for INSERT,
// UPDATE, DELETE and MERGE alike, and passes on the rows that it acted on, for RETURNING.
type Write struct {
	Input Node
	Table *catalog.Table
	// Action applies to every row, unless ActionColumn, a smallint, gives each its own.
	// With both, it names the command: an upsert is an Insert.
	Action       Action
	ActionColumn expr.ColumnID
	// RowID is the address of the row to update or delete, or 0 in a plain INSERT.
	RowID expr.ColumnID
	// Values is the whole new row, in the table's order, types and modifiers. It is nil in a plain DELETE.
	Values []expr.ColumnID
	// Repeats says what to do if two input rows name one address.
	Repeats Repeats
	// InWith marks the Write of a WITH query, whose rows the command tag does not count.
	InWith bool
	// Assigned has the table's IDs of the columns that a SET names, and Arms the operations of a MERGE.
	Assigned []expr.ColumnID
	Arms     catalog.TriggerType
	// Old is the whole row to update or delete, if Table is a view. A remote target has it for updates.
	Old []expr.ColumnID
	// Mask, a text, and Conflict are only for a remote target, and become those of a source.Write.
	Mask     expr.ColumnID
	Conflict *RemoteConflict
}

// Action is what a Write does with a row.
type Action int16

// The actions.
const (
	Insert Action = iota + 1
	Update
	Delete
)

// Repeats is a Write's rule for a row that its input names twice.
type Repeats uint8

// The rules.
const (
	NoRepeats   Repeats = iota // it cannot happen
	SkipRepeats                // the first wins, as in UPDATE … FROM
	FailRepeats                // 21000, as in MERGE
)

func (n *Write) Columns() []expr.ColumnID { return n.Input.Columns() }

func (n *Write) Inputs() []Node { return []Node{n.Input} }

func (n *Write) Map(input func(Node) Node, _ func(*expr.Expr) *expr.Expr) Node {
	c := *n
	c.Input = input(n.Input)
	return &c
}

func optional(id expr.ColumnID) []expr.ColumnID {
	if id == 0 {
		return nil
	}
	return []expr.ColumnID{id}
}

// Reads returns the input columns that the aggregate uses.
func (n *Aggregate) Reads() expr.ColumnSet {
	set := expr.ColumnSet{}
	set.Add(n.Keys...)
	for _, call := range n.Calls {
		set.Add(call.Args...)
		set.Add(optional(call.Filter)...)
		for _, key := range call.Order {
			set.Add(key.Column)
		}
	}
	return set
}

// Passes reports whether Output[i] is an input column under its own ID.
func (n *Project) Passes(i int) bool {
	return n.Exprs[i].Op == expr.OpColumn && n.Exprs[i].Column == n.Output[i]
}

// OnlyPicks reports whether the projection computes nothing.
func (n *Project) OnlyPicks() bool {
	for i := range n.Exprs {
		if !n.Passes(i) {
			return false
		}
	}
	return true
}
