// Package lock is the table of locks that transactions wait for.
//
// Locks have PostgreSQL's eight modes and are granted in order of arrival. A
// cycle of waits can only be closed by a new wait, so deadlocks are looked for
// then, with no timer, and the owner that would close the cycle fails.
//
// Two waits are granted out of turn rather than fail: one that only the order of a queue holds up, and one for a Turn.
// Await puts a wait for something kept elsewhere, such as a row, into the same graph.
//
// Transaction locks are released back to a count, which is how ROLLBACK TO gives them up. Manual ones are
// counted, as a session's advisory locks are. One mutex guards the table, and is never held during a wait.
package lock
