// Package txn joins the stores, their catalogs and the locks into transactions.
//
// The default store holds the default database and those that CREATE DATABASE
// makes. Each catalog of a spicepod is one database in a store of its own. A
// transaction may read them all and write to one. Temporary objects are in
// the store of their session's database but not in its metastore, so changes to
// them go with a write to any store. A write to a dataset's source is a transaction
// of that system (Remote).
//
// # Locks
//
// A read takes none: its snapshot holds its definitions and files. A write
// takes ROW EXCLUSIVE on its table. DDL takes ACCESS EXCLUSIVE on what it drops
// or empties, an exclusive lock on each name that it claims, and ACCESS SHARE
// on the parent of what it creates. All are held to the end, or to ROLLBACK TO.
//
// A statement must resolve names to know what to lock, yet must act on what it
// finds once it has the locks. So taking a lock moves the snapshot forward, and
// fails with ErrCatalogChanged if that changed a catalog. The statement then
// starts again, with the locks still held; it changes nothing until it has all.
//
// # Rows and keys
//
// There is no entry per row. A transaction has one claim on each table: sorted
// sets of unique keys, and bitmaps of addresses if no key identifies the rows.
// A request is compared with the other transactions' claims and granted whole,
// and a conflict is a wait for that claim to shrink. A large write's claim points
// into the indexes of the files that it read and wrote, so it is exact and small.
// A claim is given up after its commit is visible, so whoever gets it next finds
// that commit in Latest, against which rows and keys are then checked.
//
// # Isolation
//
// READ COMMITTED takes a snapshot for each statement, and reruns one whose target
// has changed (Attempt). The keys that it has locked cannot change again, and if
// other rows keep changing, it holds back the table's new writers for a moment.
// REPEATABLE READ keeps its first snapshot, and fails with 40001 on changing a row
// or a definition that a later commit has changed. A SERIALIZABLE transaction that
// wrote also fails if any table that it read has changed. The committer checks
// that, so the order of commits is an order in which they could have run.
//
// # Files
//
//	manager, storage, places, restored, template, usage   the stores, and where they lie
//	txn, savepoint, snapshot, temporary                   a transaction's life
//	view, access, survey, stamp                           what it reads, and whether that has changed
//	write, alter, interleave, partition, sequence         what it writes
//	locks, rows, holdings, advisory, list                 its locks
//	dataset, stream, remote                               datasets, their bookmarks, and writes to their sources
package txn
