// Package guest lets one process read and write the files of another's store, as a cluster's executors do.
//
// To read, the owner's Sharer describes some partitions of a table's version as a Share: the files, their
// deletions, and the rows that are in no file yet. A Guest makes a version of that, and scans it as the owner
// would. The owner's transaction keeps the files in place meanwhile.
//
// To write, the owner gives a Lease of segment IDs. A Guest stages synced files under them, and the owner
// adopts those into its transaction or revokes the lease (cayenne.Writer).
//
// A guest has no metastore. Only the owner commits, and only it removes a file that a commit may name.
// A guest uses a location only if that has the owner which the share or the lease expects.
package guest
