// Package iceberg is the connector of Apache Iceberg tables, behind a REST catalog or in a folder.
//
// iceberg-go speaks to catalogs, parses metadata and manifests, computes partitions, and writes data files and
// snapshots. Pruning, reading and deletes are done here, over Pimento's own Parquet reader, because they must
// follow PostgreSQL's order of NULL and NaN, and because a DELETE needs each row's position.
//
// A scan loads the table's metadata once, and so reads one snapshot. All that a snapshot names is immutable,
// and is cached by its path.
//
// A transaction writes files that nothing names yet, and its commit adds them as one snapshot. It deletes by
// position. If another commit has come first, it checks that its deleted rows are still there, follows them
// into any files that have replaced theirs, and tries again. Readers, and so refreshes, take no lock, and
// a writer holds none of this package's while it waits for a refresh.
package iceberg
