package plan

import (
	"pimento/catalog"
	"pimento/sql/expr"
	"pimento/sql/lists"
	"pimento/storage/cayenne/aggregate"
)

// Maintained is an aggregation that a maintained aggregate can answer.
type Maintained struct {
	// Input is a chain of nodes that ends in a GroupScan.
	Input Node
	// Otherwise has the same columns, and runs instead if the groups cannot give the exact answer.
	// It is final, and holds no function or subquery that Input and the aggregate lack.
	Otherwise Node
}

func (n *Maintained) Columns() []expr.ColumnID { return n.Input.Columns() }

func (n *Maintained) Inputs() []Node { return []Node{n.Input} }

func (n *Maintained) Map(input func(Node) Node, _ func(*expr.Expr) *expr.Expr) Node {
	c := *n
	c.Input = input(n.Input)
	return &c
}

// Groups returns the node that Input reads.
func (n *Maintained) Groups() *GroupScan {
	leaf := n.Input
	for !Is[*GroupScan](leaf) {
		leaf = leaf.Inputs()[0]
	}
	return leaf.(*GroupScan)
}

// GroupScan reads those groups of a maintained aggregate for which every filter is true.
type GroupScan struct {
	Table     *catalog.Table
	Aggregate catalog.MaintainedAggregate
	// Output[i] is Parts[i] of a group.
	Output  []expr.ColumnID
	Parts   []aggregate.Part
	Filters []*expr.Expr
	// RollsUp says that a node above adds groups together.
	RollsUp bool
}

func (n *GroupScan) Columns() []expr.ColumnID { return n.Output }

func (n *GroupScan) Inputs() []Node { return nil }

func (n *GroupScan) Map(_ func(Node) Node, expression func(*expr.Expr) *expr.Expr) Node {
	c := *n
	c.Filters = lists.MapOrNil(n.Filters, expression)
	return &c
}
