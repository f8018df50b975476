// Package trigger fires the triggers of tables and views. A write comes here only if its table has one.
//
// # Before a row
//
// A BEFORE or INSTEAD OF trigger takes rows one by one, and must see those that
// its statement has written so far. Finishing a storage writer for each row is
// slow, so the writer stays open until a trigger's function first touches the
// database (txn.Interleave). One that only computes NEW never does.
//
// The statement goes on reading its snapshot. If anything else has written
// since it began, each row that it changes is looked for in the table as it is
// now, and one that is gone fails the statement with 27000.
//
// # After
//
// WHEN is tested as rows change, a batch at a time. The rows for which an AFTER
// trigger is due go to a log that spills. When the write finishes, each trigger
// joins the queue of package keys, which orders it among the checks and actions
// of keys, or defers it. The writes of actions come back here, and share the
// statement's transition tables and statement triggers.
//
// # Partitions
//
// The statement triggers are those of the table that the statement names, and
// the row triggers those of each row's leaf (member.go).
package trigger
