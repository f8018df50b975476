// Package sequence keeps the positions of sequences, which are not transactional.
//
// The catalog holds a sequence's options and the name of its counter. A Counter
// holds the position in memory, and waits for no transaction.
//
// # Durability
//
// A counter hands out a value only when a position at or past it is durable, so
// a crash skips values and repeats none. It saves 32 values ahead, as
// PostgreSQL does, and further while it is busy, so that a bulk load syncs a few
// times a second. A crash thus skips about a second's worth. Close saves the
// exact positions. A position is a note of the store, outside the catalog, so
// saving one invalidates no plan.
//
// # Lifetime of counters
//
// A counter is made on first use. Once no definition names it, because of a
// drop, a restart or a rollback, it is forgotten, and its note goes with the
// next save. Open removes the notes that a crash left behind.
package sequence
