// Package table is the immutable versions of a Cayenne table: how one is made
// from another, and how one is scanned.
//
// An Editor makes the next version, and when it does so for a commit it also
// writes down the change for the metastore, so the two cannot disagree. A Delta
// is one transaction's pending writes, which an Editor applies to any version.
//
// A Version has Partitions, and those have Segments, each a file or a buffer with a set of deleted
// positions. Versions share whatever an edit has not touched. A row's Address is its segment's ID
// and its position, and holds until a rewrite replaces the segment. That leaves a map on the old
// segment's Identity, which all versions share, so that older addresses can be followed.
//
// A scan skips partitions, files and zones by their bounds, and uses an index in the segments
// where that finds few rows. Neither changes its answer.
//
// This package takes no part in the order of commits, in durability or in the lifetime of files.
// Those are package cayenne's.
//
//	Model    version.go, segment.go, statistics.go, describe.go
//	Changes  edit.go, delta.go, alter.go, repack.go, follow.go, aggregates.go
//	Scans    scan.go, reader.go, spans.go, alternatives.go
//	Indexes  lookup.go, probe.go, unique.go, outcome.go
//	Locks    claim.go
//	Checks   verify.go
package table
