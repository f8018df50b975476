package scan

import (
	"context"

	"pimento/sql/vector"
)

// Indexed is a Table that finds the rows of many keys in one pass over an index.
type Indexed interface {
	Table
	// Probe calls visit with the rows that it finds, at most vector.BatchRows at
	// a time, and for each the row of probe.Keys that it equals. Both are valid during the call.
	Probe(ctx context.Context, probe Probe, visit func(keys []uint32, rows *vector.Batch) error) error
	// Fetch returns some columns of the rows at addresses, in their order. The
	// address 0 gives NULLs, and at least one must be another.
	Fetch(addresses []int64, columns []int) (*vector.Batch, error)
}

// Probe says which keys to look up, and what to read of their rows.
type Probe struct {
	Index uint32
	// Keys has the index's leading columns, in its order and types, and may be
	// of any length. Keys may repeat, and NULL equals NULL.
	Keys *vector.Batch
	// Columns are positions in the table, or RowID.
	Columns []int
	// Enough, if positive, allows a key's other rows to be left out once it has this many.
	Enough int
}
