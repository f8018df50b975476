package plan

import "pimento/sql/expr"

// RemoteConflict is the ON CONFLICT of a Write to another system, which resolves it.
type RemoteConflict struct {
	// Key has positions in the table. It and Constraint are empty if any conflict counts.
	Key        []int
	Constraint string
	// Set is nil for DO NOTHING. Or else it has the new value of each column, or nil if that stays.
	Set, Conditions []*expr.Expr
	// Existing and Proposed name the columns of the two rows in those expressions.
	Existing, Proposed []expr.ColumnID
}
