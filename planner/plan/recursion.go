package plan

import "pimento/sql/expr"

// Recursion is a recursive UNION. It returns the rows of Seed, and then those
// of Step again and again, until a round gives none. In Step, one CTERef of the
// same ID reads the last round's rows under the columns of Output.
type Recursion struct {
	ID int
	// Distinct drops the rows that have been returned before.
	Distinct   bool
	Seed, Step Node
	// SeedColumns[i] and StepColumns[i] have one type and become Output[i].
	SeedColumns, StepColumns, Output []expr.ColumnID
}

func (n *Recursion) Columns() []expr.ColumnID { return n.Output }

func (n *Recursion) Inputs() []Node { return []Node{n.Seed, n.Step} }

func (n *Recursion) Map(input func(Node) Node, _ func(*expr.Expr) *expr.Expr) Node {
	c := *n
	c.Seed = input(n.Seed)
	c.Step = input(n.Step)
	return &c
}
