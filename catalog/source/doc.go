// Package source is the contract between the engine and the systems from which datasets come.
//
// A connector, in a package of its own that only cmd imports, registers an Opener under the first
// part of `from`. A Source describes its table, and plans reads of it. Table turns that into the
// scan contract, for a federated query and for a refresh alike.
//
// Pushdown is an allow-list: a source applies a filter only where it is known to give PostgreSQL's
// answer, and calls it exact only if it drops just the rows that PostgreSQL would. A read that cannot
// deliver every row, or a value exactly, fails.
//
// A Source needs only Describe, Plan and Close. All else is an interface that it may also implement:
//
//	source.go   Watched tells cheaply of changes; Parameterized and Matcher take more filters
//	summary.go  Summarizer joins, groups and limits
//	sql.go      SQL is PostgreSQL, and runs whole parts of a plan
//	write.go    Writable changes rows, in a Transaction
//	stream.go   Streaming has a log of changes
//
// A connector that also offers whole databases registers a CatalogOpener (catalog.go).
//
// Opening does no I/O, so that a declaration is checked, and the server starts, while a source is down.
// A Stream delivers whole transactions in order. Each ends with a Position, which is stored with the rows,
// and the source is told only of those that are durable. A source knows nothing of the copy that it feeds.
package source
