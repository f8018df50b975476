// Package cursor hands out a result a few rows at a time, for portals and SQL cursors.
//
// A running query is a coroutine, which advances only as rows are fetched. A
// cursor that can go back keeps the rows that it has passed, and one that outlives
// its query keeps those that remain: a few megabytes in memory, and the rest in a file.
//
// A Cursor belongs to one goroutine at a time. Until it is detached or closed, its query needs the transaction in
// which it began. A Series is the same store for the rows of a set-returning function.
package cursor
