// Package system computes the rows of pg_catalog and information_schema, and
// declares the functions that look objects up.
//
// The relations' columns are in package catalog, which resolves their names.
// Here each relation registers where its rows come from, with define or
// defineRows (relation.go). One that registers nothing is empty. Nothing is
// stored: a scan lists the objects of the statement's snapshot, or finds them by
// the keys that its filters give, and computes a column only for the rows that
// are asked for.
//
// Rows and function kernels reach the snapshot and the live session through a
// Context (context.go).
package system
