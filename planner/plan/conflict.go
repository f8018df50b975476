package plan

import (
	"slices"

	"pimento/catalog"
	"pimento/sql/expr"
	"pimento/sql/lists"
)

// OnConflict decides what an INSERT does with each row that it proposes, for
// the Write above it. It drops the rows that change nothing.
type OnConflict struct {
	Input Node
	Table *catalog.Table
	// Proposed is the input's whole row, which EXCLUDED names.
	Proposed []expr.ColumnID
	// Arbiters are the unique indexes in which an equal key is a conflict.
	Arbiters []*catalog.Index
	// Update is nil for DO NOTHING. It is the whole row that replaces the one
	// that holds the key, if Conditions hold. Both read Proposed and Existing.
	// Generated columns are then computed from it.
	Update, Conditions []*expr.Expr
	// Existing names the columns of the row that holds the key. They are not returned.
	Existing []expr.ColumnID
	// Values is the row to write, Action is Insert or Update, and RowID is the address to update.
	Values        []expr.ColumnID
	Action, RowID expr.ColumnID
}

func (n *OnConflict) Columns() []expr.ColumnID {
	return append(slices.Clone(n.Values), n.Action, n.RowID)
}

func (n *OnConflict) Inputs() []Node { return []Node{n.Input} }

func (n *OnConflict) Map(input func(Node) Node, expression func(*expr.Expr) *expr.Expr) Node {
	c := *n
	c.Input = input(n.Input)
	c.Update, c.Conditions = lists.MapOrNil(n.Update, expression), lists.MapOrNil(n.Conditions, expression)
	return &c
}
