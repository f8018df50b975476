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
package exec
