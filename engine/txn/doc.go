// Package txn joins the stores, their catalogs and the locks into transactions.
//
// The default store holds the default database and those that CREATE DATABASE
// makes. Each catalog of a spicepod is one database in a store of its own. A
// transaction may read them all and write to one.
//
// # Locks
//
// A read takes none: its snapshot holds its definitions and files. A write
// takes ROW EXCLUSIVE on its table, and the lock on the table's rows unless it
// only appends rows that no key can conflict with. DDL takes ACCESS EXCLUSIVE on
// what it drops or empties, an exclusive lock on each name that it claims, and
// ACCESS SHARE on the parent of what it creates. All are held to the end.
//
// A statement must resolve names to know what to lock, yet must act on what it
// finds once it has the locks. So taking a lock moves the snapshot forward, and
// fails with ErrCatalogChanged if that changed a catalog. The statement then
// starts again, with the locks still held; it changes nothing until it has all.
//
// # Isolation
//
// READ COMMITTED takes a snapshot for each statement. REPEATABLE READ keeps its
// first, and fails with 40001 on changing a row or a definition that a later
// commit has changed. A SERIALIZABLE transaction that wrote also fails if any
// table that it read has changed by the time it commits. These check and commit
// one at a time, so their order of commits is an order in which they could have run.
package txn
