// Package parallel runs one statement's work on several goroutines. No call
// leaves a goroutine behind, and a panic in any becomes the call's error.
//
// Fork runs workers in no order. Produce has them claim pieces of an input, and hands on their batches in the order of
// the claims: the worker whose turn it is does so directly, and the others hold a bounded amount back. Its error is
// the first in that order, so it does not depend on the number of workers.
package parallel
