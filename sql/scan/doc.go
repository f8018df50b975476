// Package scan is the one contract through which queries read a table, be it
// in Cayenne, in another system or computed.
//
// A scan is cut into splits that workers read in parallel, and a split into
// blocks. The reader of a block asks for one column at a time and only for the
// rows that it still wants, so that filters run before the other columns are
// decoded.
//
//	Table   contents at one moment; immutable, and shared
//	Scan    one Request of it, with its splits; shared by a statement's workers
//	Reader  one worker's place in a split
//
// A table may apply any of a request's filters, or none, but never drops a row that passes them.
// The caller rechecks each filter that the Scan does not call Exact, unless it is Optional. Only
// Partition and PartitionFilters must be obeyed. A table that can do more also implements Partitioned,
// Bounded or Indexed, and its Scan may be Spanned.
//
// The contract lies below storage and the catalog, so that both implement it without an adapter.
package scan
