package plan

import (
	"pimento/sql/expr"
	"pimento/sql/lists"
)

// Join pairs the rows for which every condition of On is true. The executor
// builds its hash table from Right and streams Left.
type Join struct {
	Kind        JoinKind
	Left, Right Node
	On          []*expr.Expr
	// Mark is the boolean column that a MarkJoin adds.
	Mark expr.ColumnID
	// ByPartition says that each side is an OnlyScan, and that rows match only within like partitions.
	ByPartition bool
	// LeftFirst says that Left is likely few rows, whose keys should narrow the scans of Right.
	// It is for the kinds whose sides cannot be swapped.
	LeftFirst bool
}

// JoinKind says which rows a join returns. The binder makes only the first four.
type JoinKind uint8

// The kinds of join.
const (
	InnerJoin JoinKind = iota
	LeftJoin
	RightJoin
	FullJoin
	SemiJoin      // left rows that have a match
	AntiJoin      // left rows that have none
	RightSemiJoin // right rows that have a match
	RightAntiJoin // right rows that have none
	MarkJoin      // every left row, and whether it has a match
	SingleJoin    // a LeftJoin that fails with 21000 on a second match
)

func (n *Join) Columns() []expr.ColumnID { return appendColumns(nil, n) }

func (n *Join) Inputs() []Node { return []Node{n.Left, n.Right} }

func (n *Join) Map(input func(Node) Node, expression func(*expr.Expr) *expr.Expr) Node {
	c := *n
	c.Left = input(n.Left)
	c.Right = input(n.Right)
	c.On = lists.MapOrNil(n.On, expression)
	return &c
}

// Apply is LATERAL: an inner or left join that runs Right anew for each left
// row. Right sees that row only through Params, which take the values of Args.
type Apply struct {
	Kind        JoinKind
	Left, Right Node
	Params      []expr.ColumnID
	Args        []*expr.Expr
	On          []*expr.Expr
}

func (n *Apply) Columns() []expr.ColumnID { return appendColumns(nil, n) }

func (n *Apply) Inputs() []Node { return []Node{n.Left, n.Right} }

func (n *Apply) Map(input func(Node) Node, expression func(*expr.Expr) *expr.Expr) Node {
	c := *n
	c.Left = input(n.Left)
	c.Right = input(n.Right)
	c.Args = lists.MapOrNil(n.Args, expression)
	c.On = lists.MapOrNil(n.On, expression)
	return &c
}

// Union returns the rows of each arm in turn, as UNION ALL does. UNION is an Aggregate over it.
type Union struct {
	Arms []Node
	// Sources[i][j] is the column of arm i that becomes Output[j]. They have one type.
	Sources [][]expr.ColumnID
	Output  []expr.ColumnID
}

func (n *Union) Columns() []expr.ColumnID { return n.Output }

func (n *Union) Inputs() []Node { return n.Arms }

func (n *Union) Map(input func(Node) Node, _ func(*expr.Expr) *expr.Expr) Node {
	c := *n
	c.Arms = lists.MapOrNil(n.Arms, input)
	return &c
}

// SetOp is INTERSECT or EXCEPT. LeftColumns[i] and RightColumns[i] have one type and become Output[i].
type SetOp struct {
	Except, All                       bool
	Left, Right                       Node
	LeftColumns, RightColumns, Output []expr.ColumnID
}

func (n *SetOp) Columns() []expr.ColumnID { return n.Output }

func (n *SetOp) Inputs() []Node { return []Node{n.Left, n.Right} }

func (n *SetOp) Map(input func(Node) Node, _ func(*expr.Expr) *expr.Expr) Node {
	c := *n
	c.Left = input(n.Left)
	c.Right = input(n.Right)
	return &c
}

// With returns the rows of Body, in which CTERefs read those of Definition.
// Definition runs at most once; the optimizer may inline it unless Materialized.
type With struct {
	ID               int
	Name             string
	Materialized     bool
	Runs             Timing
	Definition, Body Node
}

// Timing says when a WITH query runs. One that changes data runs to its end
// whether or not it is read, and never at the same time as another change.
type Timing uint8

// The timings.
const (
	WhenRead Timing = iota
	BeforeBody
	AfterBody
)

func (n *With) Columns() []expr.ColumnID { return n.Body.Columns() }

func (n *With) Inputs() []Node { return []Node{n.Definition, n.Body} }

func (n *With) Map(input func(Node) Node, _ func(*expr.Expr) *expr.Expr) Node {
	c := *n
	c.Definition = input(n.Definition)
	c.Body = input(n.Body)
	return &c
}

// appendColumns lists the output of a tree of joins without a copy at each level.
func appendColumns(list []expr.ColumnID, n Node) []expr.ColumnID {
	switch n := n.(type) {
	case *Apply:
		return appendColumns(appendColumns(list, n.Left), n.Right)
	case *Join:
		switch n.Kind {
		case SemiJoin, AntiJoin:
			return appendColumns(list, n.Left)
		case RightSemiJoin, RightAntiJoin:
			return appendColumns(list, n.Right)
		case MarkJoin:
			return append(appendColumns(list, n.Left), optional(n.Mark)...)
		}
		return appendColumns(appendColumns(list, n.Left), n.Right)
	}
	return append(list, n.Columns()...)
}

// KeepsUnmatchedLeft reports whether a left row can be returned without a match.
func (k JoinKind) KeepsUnmatchedLeft() bool {
	return k == LeftJoin || k == FullJoin || k == AntiJoin || k == MarkJoin || k == SingleJoin
}

// KeepsUnmatchedRight reports whether a right row can be returned without a match.
func (k JoinKind) KeepsUnmatchedRight() bool {
	return k == RightJoin || k == FullJoin || k == RightAntiJoin
}

func (k JoinKind) String() string {
	return [...]string{"Inner", "Left", "Right", "Full", "Semi", "Anti", "Right Semi", "Right Anti", "Mark", "Single"}[k]
}
