// Package bulk moves the data of a COPY between a table's or a query's rows and a client, the server's
// files or an object store. Package copyformat and the columnar formats know the bytes.
//
// The engine finds and locks the table, checks privileges, plans the query and opens the writer. Nothing here
// checks who may read or write a file.
//
// # Loads
//
// Workers claim blocks of the input, or parts of a columnar file. Each adds defaults, applies WHERE, computes
// generated columns and checks its rows while it still knows their lines. Batches reach the Writer from one
// goroutine at a time, in the input's order, and defaults such as nextval are drawn in that order too.
//
// Storage finds a duplicate key only after it has reordered the rows, so a load notes each row's line with
// a hash of its keys (lines.go). A table with triggers has one worker, and its rows are checked after those.
package bulk
