// Package exec runs plans as push-based pipelines over batches.
//
// Turning a node into a stream first runs whatever must finish before its
// first row: a join's build side, an aggregate's or a sort's input. What
// remains is a list of stages, each a source and the operators that its
// batches are pushed through. Workers claim a source's splits one at a time
// and each has its own copy of the operators, so operators need no locks. A
// source with one split runs on the caller's goroutine.
//
// A stream is drained either in parallel, into one sink per worker, or in
// order, where splits are handed to one consumer in the source's order.
//
// A pushed batch is never empty and is valid only during the push. Every
// source, and every loop that can emit without bound, checks for cancellation.
//
// An operator that keeps rows reserves their memory from the statement's account, and spills or fails with 53200 when
// that is refused. Run frees whatever is left. The package knows nothing of sessions or transactions: it writes and
// locks through the functions of its Context.
//
// # Files
//
// Operators open their inputs through the run, and so share a package. What needs no plan is below it: hashtable,
// rowsort, window and spill.
//
//	exec, node                    Run, and which operator runs each node
//	stream, drain, workers        stages and operators, and how workers drain them
//	table, profile                rows kept in memory; EXPLAIN ANALYZE
//	scan*, maintained             reading tables and maintained aggregates
//	keyfilter, top_bound          what joins and top-Ns tell the scans below them
//	project, expand, limit        operators that keep next to nothing
//	join*, apply, subquery*       joins, and subqueries that did not become one
//	aggregate*, grouping*, distinct, setop
//	                              grouping
//	sort*, window                 ordering
//	cte, recursion                WITH
//	write*, conflict*, lock       changes, ON CONFLICT and FOR UPDATE
//	gather, shuffle               the parts that a cluster runs
package exec
