// Package engine holds connections' state and runs their statements.
//
// An Engine owns the stores. A Session is one connection: its settings, its
// transaction, its prepared statements and its portals. A front end turns its
// protocol into calls on a Session, and takes rows through Results.
//
// Every statement runs in a transaction, which begins when it is first needed.
// Unless BEGIN has made it a block, it commits at the end of a simple query or
// at Sync. Any error rolls it back at once, to its last savepoint if it has one,
// so a failed block holds only the locks that ROLLBACK TO would keep.
//
// A statement goes from dispatch.go either to its own handler or, if it has a
// plan, through query.go: bind, lock, optimize, run. It runs on the caller's
// goroutine. Only a SELECT that is fetched in parts gets one of its own, which
// is parked between fetches (package cursor).
//
// A query meets the results cache three times: by its text before it is parsed, by its tree before it is
// planned, and as it runs (cache_lookup.go, cache_record.go). Front ends without connections use a Caller.
//
// Subpackages: txn joins stores and locks into transactions, lock is the lock
// table, ddl changes the catalog, settings holds SET's parameters, exec runs
// plans, copyformat reads and writes COPY's data, activity is what sessions know
// of each other, and notify carries NOTIFY's messages.
package engine
