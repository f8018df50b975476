// Package backup copies a server's stores to a directory, brings them back, and verifies either.
//
// A backup has each store as an image of one moment, in one directory, wherever the server kept its
// files and annexes. It is always made as a tar stream, by a running server or from a stopped one's
// files, and Receive unpacks that. The list of checksums is written last, and only once it has been
// found to match, so a directory without it is never taken for a backup.
//
// A restore makes new stores, with new identities, in places that no store has. It marks the data
// directory with a txn.Restored, which keeps its server away from the original's places and streams.
//
// Nothing here changes a data directory or a backup that it reads. docs/operations.md has the format.
package backup
