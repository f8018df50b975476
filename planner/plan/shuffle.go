package plan

import (
	"slices"

	"pimento/sql/expr"
)

// Shuffle has Trino run Input, whose leaves are all Gathers, and returns its rows in no order. The scheduler can always run Input itself.
type Shuffle struct{ Input Node }

func (n *Shuffle) Columns() []expr.ColumnID { return n.Input.Columns() }

func (n *Shuffle) Inputs() []Node { return []Node{n.Input} }

func (n *Shuffle) Map(input func(Node) Node, _ func(*expr.Expr) *expr.Expr) Node {
	return &Shuffle{Input: input(n.Input)}
}

// Fork returns a copy whose new columns c does not get, as c may be shared.
func (c *Columns) Fork() *Columns { return &Columns{slices.Clip(c.names), slices.Clip(c.types)} }
