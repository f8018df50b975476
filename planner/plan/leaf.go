package plan

import (
	"pimento/catalog"
	"pimento/sql/expr"
	"pimento/sql/lists"
)

// Scan reads a table.
type Scan struct {
	Table *catalog.Table
	Alias string
	// Output[i] is the table's column at Positions[i], or scan.RowID.
	Output    []expr.ColumnID
	Positions []int
	// Filters must all be true. Only the optimizer sets them.
	Filters []*expr.Expr
	// Hidden counts the last columns of Output that only Filters read. They are not returned.
	Hidden int
	// Pushed, if set, is a part of the plan that another system runs. Table then only describes its result.
	Pushed Node
}

func (n *Scan) Columns() []expr.ColumnID { return n.Output[:len(n.Output)-n.Hidden] }

func (n *Scan) Inputs() []Node { return nil }

func (n *Scan) Map(_ func(Node) Node, expression func(*expr.Expr) *expr.Expr) Node {
	c := *n
	c.Filters = lists.MapOrNil(n.Filters, expression)
	return &c
}

// Values is a list of rows. One row of no columns is a SELECT without FROM.
type Values struct {
	Output []expr.ColumnID
	Rows   [][]*expr.Expr
}

func (n *Values) Columns() []expr.ColumnID { return n.Output }

func (n *Values) Inputs() []Node { return nil }

func (n *Values) Map(_ func(Node) Node, expression func(*expr.Expr) *expr.Expr) Node {
	c := *n
	c.Rows = lists.MapOrNil(n.Rows, func(row []*expr.Expr) []*expr.Expr { return lists.MapOrNil(row, expression) })
	return &c
}

// CTERef reads the rows of the enclosing With that has the same ID.
type CTERef struct {
	ID   int
	Name string
	// Output[i] is the With's column Source[i].
	Output, Source []expr.ColumnID
}

func (n *CTERef) Columns() []expr.ColumnID { return n.Output }

func (n *CTERef) Inputs() []Node { return nil }

func (n *CTERef) Map(_ func(Node) Node, _ func(*expr.Expr) *expr.Expr) Node {
	c := *n
	return &c
}
