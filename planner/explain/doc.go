// Package explain writes plans in the formats of PostgreSQL's EXPLAIN.
// One description of each node (describe) serves them all.
//
// The text format shows Pimento's own operators. Programs read the others, so there a node has the
// name and the keys of the PostgreSQL node that it is like (document.go, formats.go).
//
// The package runs nothing. Estimates, what scans read and skipped, and what ANALYZE measured
// all come through Options. Columns have the names that plan.Columns keeps for this purpose.
package explain
