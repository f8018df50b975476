package plan

import (
	"slices"

	"pimento/sql/expr"
	"pimento/sql/function"
	"pimento/sql/lists"
)

// Window sorts its input by Keys, and adds a column for each call. Windows
// that need only a prefix of one order share a node.
type Window struct {
	Input Node
	Keys  []SortKey
	Calls []WindowCall
	// Wanted, unless it is 0, lets the node leave out what follows so many rows
	// of a partition and their peers. Only the optimizer sets it.
	Wanted int
}

// WindowCall is a window function, or an aggregate, over input columns.
type WindowCall struct {
	Output expr.ColumnID
	Func   *function.Def
	Args   []expr.ColumnID
	// Filter is a boolean column, or 0.
	Filter expr.ColumnID
	// Rows are in one partition if they agree in Keys[:PartitionKeys], and peers if they do in Keys[:PeerKeys].
	PartitionKeys, PeerKeys int
	Frame                   Frame
}

// Frame is the rows of its partition that a row's result is computed from.
type Frame struct {
	Unit       FrameUnit
	Start, End FrameBound
	Exclusion  FrameExclusion
	// Key is what the offsets of a Range frame are measured on.
	Key SortKey
}

// FrameUnit is what a frame's offsets count.
type FrameUnit uint8

// The units.
const (
	Range FrameUnit = iota
	Rows
	Groups
)

func (u FrameUnit) String() string { return [...]string{"RANGE", "ROWS", "GROUPS"}[u] }

// FrameBound is one end of a frame.
type FrameBound struct {
	Kind BoundKind
	// Offset is set for Preceding and Following. It reads no input column.
	Offset *expr.Expr
}

// BoundKind says where a bound lies.
type BoundKind uint8

// The kinds of bound.
const (
	Unbounded BoundKind = iota
	Preceding
	CurrentRow
	Following
)

// FrameExclusion is what a frame leaves out around the current row.
type FrameExclusion uint8

// The exclusions.
const (
	ExcludeNothing FrameExclusion = iota
	ExcludeRow
	ExcludeGroup
	ExcludeTies
)

func (n *Window) Columns() []expr.ColumnID {
	return slices.Concat(n.Input.Columns(), n.Results())
}

// Results returns the columns that the calls add.
func (n *Window) Results() []expr.ColumnID {
	return lists.MapOrNil(n.Calls, func(c WindowCall) expr.ColumnID { return c.Output })
}

func (n *Window) Inputs() []Node { return []Node{n.Input} }

func (n *Window) Map(input func(Node) Node, expression func(*expr.Expr) *expr.Expr) Node {
	c := *n
	c.Input = input(n.Input)
	c.Calls = lists.MapOrNil(n.Calls, func(call WindowCall) WindowCall {
		for _, bound := range []*FrameBound{&call.Frame.Start, &call.Frame.End} {
			if bound.Offset != nil {
				bound.Offset = expression(bound.Offset)
			}
		}
		return call
	})
	return &c
}

// Reads returns the input columns that the calls take values from.
func (n *Window) Reads() expr.ColumnSet {
	set := expr.ColumnSet{}
	for _, call := range n.Calls {
		set.Add(slices.Concat(call.Args, optional(call.Filter), optional(call.Frame.Key.Column))...)
	}
	return set
}

// PartitionKeys returns the keys that every call partitions by.
func (n *Window) PartitionKeys() []SortKey {
	shared := len(n.Keys)
	for _, call := range n.Calls {
		shared = min(shared, call.PartitionKeys)
	}
	return n.Keys[:shared]
}

// KeyColumns returns the column of each key.
func KeyColumns(keys []SortKey) []expr.ColumnID {
	return lists.MapOrNil(keys, func(key SortKey) expr.ColumnID { return key.Column })
}
