// Package metastore is Cayenne's durable state in SQLite: catalog records,
// tables, their segments, and a log of the rows and deletions of each segment.
//
// It is read once, at start, and then only written. Each Commit is one SQLite
// transaction in WAL mode, synced. Blobs are opaque here. A DB belongs
// to one goroutine at a time, and the caller keeps other processes out.
//
// A Commit takes the changes of many transactions, and makes all or none. Its error means
// none, unless it wraps ErrUnknownOutcome. A Change that is Unsynced becomes durable with the next that is not.
//
// SQLite alone would take some damage for data, or for the end of its WAL. So:
//
//   - Rows have checksums (checksum.go), and a bad one is ErrCorrupt.
//   - A mark says how much of the WAL has been synced, and Open refuses to lose any of that (mark.go).
//   - A reserve of disk lets the commit that frees space through when the disk is full (reserve.go).
//
// Format numbers the layout, with that of everything which the blobs name. Open upgrades an older
// one and refuses a newer. OpenCopy reads a stopped store without changing it. Another engine with
// SQLite's file format can be registered, as turso is.
package metastore
