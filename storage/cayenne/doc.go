// Package cayenne stores tables as Vortex files and a SQLite metastore.
//
// # Model
//
// A table version is an immutable value: a schema and, for each partition, a
// list of segments with a set of deleted positions each. A segment is a file
// or a prefix of an append-only write buffer. A row's address is (segment,
// position), and it is visible if its segment is in the version and its
// position is not deleted. An update is a delete plus an append.
//
// A Snapshot is one pointer to every table's version and to the catalog, so
// readers take no lock and never query the metastore. A transaction holds a
// snapshot and, per table, an immutable delta. What it reads is the delta laid
// over its snapshot; what it commits is the delta applied to the latest one.
//
// # Commit
//
// Large writes go to new files, which are synced first; small ones stay as
// rows. One SQLite transaction then records every commit that is waiting, the
// new snapshot is published, and only then do the callers return. If the
// outcome of a sync is unknown, the store refuses writes until it is reopened.
//
// # Sites
//
// A table may have a Site: a directory of its own for its files, and an annex,
// which is another metastore, for its segments. It is in the same snapshots and
// commits as the rest, and the store's own metastore owns both. Open drops a
// table whose site has been removed, and fails if only its annex has.
//
// A table may also have a cold tier in object storage. Its files are rewritten
// there once the others take too much room, and later rewrites keep them there.
//
// # Guests
//
// Another process reads versions, and writes files for a Writer under a lease,
// through package guest. Only this one commits, and removes committed files.
//
// # Images
//
// An Image is a snapshot with the records of the same moment, of a running store
// or of a stopped one, which it does not change. It can be verified, exported to
// one directory, and restored as a new store in other places.
//
// # Moves
//
// A flush or a compaction replaces segments through the same path, without
// locking out writers. It leaves on each old segment a map to its rows'
// new addresses, which deletes made against older snapshots follow. The map
// lives as long as something still refers to the old segment.
//
// One worker tends buffers and another files, and gates allow a table one
// rewrite of each kind at a time. A writer that finds them far behind does
// their work itself. A transaction that changes a table's indexes holds its
// gate shut, so that the segments for which it built runs stay.
//
// # Aggregates
//
// A version holds the groups of its table's maintained aggregates, in memory.
// A commit groups its deleted and its new rows before its turn, and in its turn
// applies them to the latest groups. Groups that are missing, as after Open,
// are built by a scan, while commits list their changes for it to catch up with.
//
// # Lifetime of files
//
// A transaction pins the epoch in which it began, and with it every later one.
// A commit that drops files ends an epoch, and they are removed when that epoch
// is no longer pinned. Open removes the files that no commit names.
//
// # Files
//
// This package is what shares a Store's state and its order of commits. Versions and scans are in
// package table, the bytes in datafile, index, buffer and codec, and the writing of files in load.
//
//	Store         store.go, snapshot.go, commit.go, recover.go, location.go, limits.go, usage.go, errors.go
//	Transactions  txn*.go, pending.go, writer.go, alter.go, claim.go, lease.go
//	Records       bookmark.go, note.go
//	Moves         flush.go, compact.go, rewrite.go, gate.go, worker.go
//	Sites         site*.go, annex.go, cold.go
//	Aggregates    aggregates.go
//	Images        image*.go
package cayenne
