// Package aggregate keeps a table's groups, with their counts, sums and
// extremes, up to date from the rows that come and go.
//
// A State is immutable and belongs to a table version, so snapshots and
// savepoints need nothing more. Only its Definition is stored. A Builder makes
// the State of some rows, and the table's next State is its last one less that
// of a commit's deleted rows, plus that of its new ones.
//
// A State never guesses. Where it cannot be sure of what an aggregation of the
// rows would give, Read returns a Doubt, and the caller aggregates the rows.
//
// Rows that go must leave no trace, which is more than an aggregation has to manage:
//
//   - A sum is kept in terms that can be taken out exactly (sum.go).
//   - A min or a max keeps its best few values. Once those are deleted, the State must be built again (extremes.go).
//   - Equal keys that print differently, as 1.0 and 1.00 do, are kept with their spellings (spelling.go).
//   - A row for which an expression fails is counted. The error is for a query to report, and never stops a writer.
//
// A version holds a Kept, which has no State after a restart or if that outgrew its memory.
// While one is being built, commits add their changes to a Backlog, with which it then catches up.
package aggregate
