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
// # Files
//
//	engine, usage, cluster, visitor     the Engine, and its part in a cluster
//	login, privilege, set               who a session is, what it may do, and its settings
//	session, client, caller*            the calls of front ends
//	transaction, savepoint, locking, temporary
//	                                    transactions
//	prepare, portal, cursor*, current_of
//	                                    prepared statements, portals and cursors
//	dispatch, query, lookup, explain    from a statement to its rows; unsupported names those that are not built
//	copy*, create_*, refresh_view       other statements that read or write rows
//	writer*, keys, trigger, validity    the writers that plans are given
//	cache_*                             the results cache
//	routine_*, languages                calls of routines, and the routine.Host that they run on
//	function_session, system_session, sequence_functions, user_types, activity
//	                                    what SQL functions and system views ask of their session
//	observation*                        following each statement to its record
//	dataset*, maintainer                what package refresh and the engine ask of each other
//
// # Subpackages
//
//	txn, lock, sequence                 transactions over the stores
//	exec, parallel, cursor              running plans
//	rowcheck, indexkey, keys, trigger, partitioned
//	                                    what a write passes through
//	ddl, access                         statements that change the catalog
//	bulk, copyformat                    COPY
//	routine, plpgsql                    languages
//	settings, scram, notify, cache      SET, passwords, NOTIFY and cached results
//	activity, observe, monitor          what runs, what has run, and who may see it
//	cluster, backup                     more machines, and copies of the stores
//	refresh, changes                    datasets; refresh is a client of this package
package engine
