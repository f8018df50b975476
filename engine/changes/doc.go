// Package changes keeps datasets' copies in step with their sources' change streams.
//
// # Seats
//
// A dataset has a Seat on a stream, which datasets of one source may share. engine/refresh defines
// and fills its table, and then has it Join at a Bookmark. Whenever the followed tables change, the
// stream is read again from the earliest of their positions, and each skips what it has.
//
// A seat that is expected (its copy is visible, and about to join) holds the stream back for a while,
// so that tables move together through a restart. Both that and one whose snapshot is being copied keep
// the source from being told of progress. A table that fails is expected back once. After that it is out, and holds nothing.
//
// # Batches
//
// A session's reader appends events to a batch. Its applier takes the transactions that have ended, works
// out their net effect on each key, and commits that together with the tables' bookmarks. It so takes more
// at once the further it is behind. The reader waits while the batch is full. A source transaction that
// fills one alone goes piece by piece into a local transaction, which stays open until its end.
//
// # Durability
//
// A commit need not be synced. A crash then loses it whole, with its bookmarks, and the source sends it again.
// About once a second a checkpoint syncs the bookmarks of all tables, and only then is the source told.
package changes
