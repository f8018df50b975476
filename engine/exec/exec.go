package exec

import (
	"pimento/catalog"
	"pimento/planner/plan"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// Context is what a plan needs from its connection in order to run.
type Context struct {
	// Env.Context cancels the run.
	Env     *types.Env
	Params  []vector.Value
	Catalog catalog.View
	// OpenWriter starts the changes of a plan's Write node.
	OpenWriter func(table *catalog.Table) (Writer, error)
	// Workers is the most goroutines that one pipeline uses.
	Workers              int
	NoPruning, NoIndexes bool
	// Profile, if set, collects what EXPLAIN ANALYZE shows.
	Profile *Profile
}

// Writer takes one statement's changes to one table. The statement does not
// see them. Calls come from one goroutine at a time, in the order of the
// statement's source, and their arguments are valid only during the call.
type Writer interface {
	// Insert takes whole rows in the table's order and types, in vectors of any shape.
	Insert(rows *vector.Batch) error
	// Delete takes distinct addresses that a scan of the statement returned.
	Delete(rowIDs []int64) error
	// Finish follows the last change, and checks what could not be checked row by row.
	Finish() error
}

// Profile is the work done by each node of a plan.
type Profile struct{}

// Run executes a statement. It calls emit with each batch of Fields, in order
// and from one goroutine at a time, and returns the count for the command tag.
// Run never panics and leaves no goroutine behind.
func Run(ctx *Context, statement *plan.Statement, emit func(*vector.Batch) error) (int64, error) {
	return 0, nil
}

// Produce runs work on several goroutines and hands the batches that they make
// to consume, in order. Each worker calls next for the number of its next
// piece of input, under a lock, then makes that piece's batches and passes them
// to emit. It bounds how far workers run ahead, and returns the first error in
// piece order.
func Produce(ctx *Context, newProducer func() Producer, consume func(*vector.Batch) error) error {
	return nil
}

// Producer is one worker's part in Produce.
type Producer interface {
	// Claim takes the next piece of the input, or reports that there is none.
	// Claims of all workers happen one at a time, and their order is the output's.
	Claim() (bool, error)
	// Make emits the batches of the piece claimed last.
	Make(emit func(*vector.Batch) error) error
}
