// Package postgres reads and writes the tables and views of a PostgreSQL server, of version 12 or later.
//
// Every read is a binary COPY of a SELECT, in a transaction that pins the settings
// on which text forms depend. A connection so keeps no state, and may pass through a pooler. Each result
// column is cast to the type that is expected of it, so bytes are never decoded as another type's.
//
// Datasets with the same parameters share a bounded pool. A read whose consumer has stopped, as the outer
// side of a self-join does, moves the rest of its rows to a file when others wait for its connection.
//
// Changes come from a logical replication slot, as pgoutput's text. What changes rows without an event,
// such as a partition that is attached, is found by comparing the table's identity with the copy's.
package postgres
