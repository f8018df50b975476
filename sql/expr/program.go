package expr

import (
	"pimento/sql/types"
	"pimento/sql/vector"
)

// Scope is what the leaves of an expression refer to.
type Scope struct {
	Env *types.Env
	// Columns names the vectors of the batches to come, in order.
	Columns []ColumnID
	// Params holds the statement's parameters.
	Params []vector.Value
	// Outer holds columns that are fixed for the run, such as a subquery's parameters.
	Outer map[ColumnID]vector.Value
	// Subquery makes the evaluator of an OpSubquery node.
	Subquery func(e *Expr) SubqueryFunc
}

// SubqueryFunc evaluates a subquery for each row of args, the values of the
// node's Args, and writes the results to out, which arrives empty.
type SubqueryFunc func(args *vector.Batch, out *vector.Vector) error

// Program evaluates one expression, batch after batch, on one goroutine.
type Program struct{}

// Compile prepares e for evaluation.
func Compile(e *Expr, scope *Scope) *Program { return &Program{} }

// Eval returns e's value for each row, in any shape. It is valid until the
// next call, and no longer than the batch.
func (p *Program) Eval(batch *vector.Batch) (*vector.Vector, error) { return nil, nil }

// Select returns the rows for which a boolean e is true, in order. They are valid until the next call.
func (p *Program) Select(batch *vector.Batch) ([]uint32, error) { return nil, nil }

// Evaluate returns the value of an expression that reads no column of a batch.
func Evaluate(e *Expr, scope *Scope) (vector.Value, error) { return vector.Value{}, nil }
