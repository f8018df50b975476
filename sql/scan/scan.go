package scan

import (
	"context"

	"pimento/sql/types"
	"pimento/sql/vector"
)

// RowID, in place of a column's position, asks for each row's address as an
// int8. It is what a write takes to update or delete the row.
const RowID = -1

// Table is a table's contents at one moment. It is immutable and safe for concurrent use.
type Table interface {
	// Statistics must be cheap: planning calls it.
	Statistics() *Statistics
	Scan(ctx context.Context, request Request) (Scan, error)
}

// Partitioned is a Table whose rows are kept apart by the value of an expression.
type Partitioned interface {
	// PartitionKeys identifies the partitions that have rows. Equal values have equal keys in every table.
	PartitionKeys() []string
}

// Bounded is a Table whose Statistics has its exact number of rows, and that may know more without reading any.
type Bounded interface {
	// Bounds reports false unless it knows those of a column exactly.
	Bounds(column int) (Bounds, bool)
}

// Bounds has the least and the greatest of a column's values, which are NULL if it has none, and how many are not NULL.
type Bounds struct {
	Min, Max vector.Value
	Values   int64
}

// Statistics estimates a table's contents for the planner.
type Statistics struct {
	Rows float64
	// Columns has an entry for each column, or none.
	Columns []ColumnStatistics
}

// ColumnStatistics estimates one column. Distinct is 0, and Min and Max are NULL, if unknown.
type ColumnStatistics struct {
	Distinct, Nulls float64
	Min, Max        vector.Value
}

// Request says what to read. Columns are named by their position in the table.
type Request struct {
	Env     *types.Env
	Columns []int
	// Filters must all hold. Their columns need not be among Columns.
	Filters []Filter
	// Alternatives, if there are any, say that each wanted row passes all the
	// filters of at least one. They are a hint: the caller checks them again.
	Alternatives [][]Filter
	// PartitionFilters are on the value of a Partitioned table's expression, and
	// their Column says which, if it has several. The table applies them exactly.
	PartitionFilters []Filter
	// Partition, if set, is the key of the only partition to read of a Partitioned table.
	Partition *string
	// These switch off shortcuts, which changes only speed.
	NoPruning, NoIndexes, NoPushdown bool
	// Counted has the scan's lookups counted in the metrics, which leave out checks of keys and a plain EXPLAIN.
	Counted bool
}

// FilterKind is the shape of a Filter.
type FilterKind uint8

// The shapes. Range and In reject NULLs, so a Range without bounds is IS NOT NULL.
const (
	Range FilterKind = iota
	In               // equality is an In of one value
	IsNull
)

// Filter is a condition on one column. Its values have the column's type, but
// need not fit its modifier: a numeric may have any scale and form.
type Filter struct {
	Column int
	Kind   FilterKind
	// Low and High bound a Range; NULL means no bound. An open bound is excluded.
	Low, High         vector.Value
	LowOpen, HighOpen bool
	// Values are an In's: sorted, distinct and not NULL. None matches no row.
	Values []vector.Value
	// Optional filters, such as those that a join derives, are never rechecked.
	// A table uses them as far as that saves work.
	Optional bool
}

// Scan is one run of a Request.
type Scan interface {
	// Exact reports whether every row returned satisfies Filters[filter]. If
	// not, the caller rechecks, and has the filter's column among Columns.
	Exact(filter int) bool
	// Splits returns how many splits there are. Their order is the table's.
	Splits() int
	// NewReader returns a reader for one worker.
	NewReader() Reader
	// Counters describes the work, for EXPLAIN: what was pruned up front as
	// soon as the scan exists, and the rest once the readers are closed.
	Counters() Counters
}

// Spanned is a Scan that knows where each split's values lie.
type Spanned interface {
	// Spans returns a span for each split that has all its values of Request.Columns[column], or nil. It takes only kinds of integer.
	Spans(column int) []Span
}

// Span is the integers from Low to High.
type Span struct{ Low, High int64 }

// Reader reads splits, one after another, on one goroutine.
type Reader interface {
	// Open starts a split.
	Open(split int) error
	// Next moves to the split's next block that has visible rows which may pass
	// the filters, and returns their positions in the block: ascending, at most
	// vector.BatchRows, read-only and valid until the next call. None means the split's end.
	Next() ([]uint32, error)
	// Read resets out to Request.Columns[column] at rows, which is what Next
	// returned or a subset of it. out may take any shape and may point into
	// memory that stays valid until Next or another Read of that column.
	Read(column int, rows []uint32, out *vector.Vector) error
	Close()
}

// Counters is what a scan read and what it skipped.
type Counters struct {
	Partitions, Files, Zones Count
	// Index names the index that found the rows, if one did.
	Index string
	// Remote is what another system is asked, if the rows come from one.
	Remote string
}

// Count is a number of things that were read, and of those that were not.
type Count struct{ Read, Skipped int64 }
