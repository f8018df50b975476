// Package keys enforces the constraints that relate one row to others: foreign
// keys and deferrable unique keys. It also finds the rows with which an INSERT
// ... ON CONFLICT collides.
//
// # Events
//
// A statement's writer notes the keys that appear in a referencing table, go
// from a referenced one, or enter a deferrable index. The keys of one
// constraint and one kind make an event, which spills like any operator's rows.
// When the writer finishes, events run first in, first out. An action is a
// write of its own whose events join the end of the queue, so a chain of
// cascades needs no stack, and a cycle ends when it finds no more rows.
// Deferred events wait in Pending until COMMIT or SET CONSTRAINTS.
//
// An event holds keys and not addresses. A key that lacks its parent is a
// violation only if some row still has it, so later changes need not be tracked.
//
// AFTER triggers take their turns in the same queue, and are deferred in the same way.
//
// # Concurrency
//
// A new reference takes KEY SHARE on the parent's key, and a writer that
// removes a key holds it exclusively. Each side looks at the other's table only
// once it has its lock, and then reads the latest commit plus its own writes.
// Whichever comes second therefore sees the first, and no orphan is left.
package keys
