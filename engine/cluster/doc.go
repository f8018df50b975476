// Package cluster spreads a scheduler's scans and bulk writes over executors.
//
// # Who has what
//
// The scheduler is a whole server whose files are in shared storage. It alone has the metastore, the catalog, the locks and
// the write buffers. An executor keeps nothing but caches. So an assignment of a partition only says whose cache should
// have it: any executor, or the scheduler, gives the same answer, and nothing has to be copied when a partition moves.
//
// # Tasks
//
// A fragment of a plan is cut into a task for each executor that has some of its partitions. A task carries the plan, and a
// guest.Share of each table, which is the statement's snapshot. The statement's transaction keeps those files in place.
//
// A task's rows are held back until it ends or they are many. One that fails before any has been passed on is run again
// elsewhere, and at last by the scheduler. After that, the statement fails. A reply counts only if it has its last frame.
//
// # Writes
//
// Executors write new rows to files under a guest.Lease, and return the files' descriptions and the addresses of the rows
// that go. Once all have, the scheduler gives those to the statement's own writer, and so to its one commit. An executor cannot
// commit, and what it sends after it has been given up on is not read. If staging fails, the scheduler runs the write itself.
//
// # Shuffles
//
// Trino runs the query of a plan.Shuffle, and reads its leaves from the executors as if those were PostgreSQL servers. The
// scheduler publishes the tasks there, under a login that it makes up for the query. A publication is a request that stays
// open, so it ends if the scheduler cancels, dies or is cut off, and the scheduler learns of an executor's loss as with any task.
// Nothing is retried on Trino: after any failure the scheduler runs the same plan over the same snapshot itself.
package cluster
