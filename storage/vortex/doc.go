// Package vortex reads and writes files in the Vortex columnar format.
//
// # Model
//
// A file holds a table: [Field]s of a [DType] each. A column is cut into
// chunks, each stored as one segment that holds a cascade of lightweight
// encodings, and into zones of [ZoneRows] rows with [Stats] for pruning.
//
// Values cross the API as [Vector]s, which are Arrow-layout buffers. [Values]
// and [NewVector] convert between vectors and typed slices without a copy.
//
// # Writing
//
// A [Writer] streams onto an io.Writer and holds at most one chunk of rows.
// [Writer.Append] takes batches of any size. To encode on many cores, call
// [Writer.EncodeChunk] from each and pass the results to [Writer.WriteChunk]
// in order.
//
// # Reading
//
// [Open] reads a file's tail. A [Column] then loads segments on demand: each
// is read, checked against its checksum, validated and parsed once, and kept
// in a [Cache]. Reading a cached segment into a reused Vector does no I/O,
// parsing or allocation. Files and columns are safe for concurrent use.
//
// Parsed segments are immutable and owned by the garbage collector, so what a
// vector shares with one stays valid after eviction.
//
// # Bad input
//
// No file makes the reader panic or allocate without bound. A damaged file
// gives [ErrCorrupt], and one that needs an encoding, layout or type that is
// not built gives [ErrUnsupported] with its name.
//
// The format is little-endian and is read in place, so big-endian machines
// get ErrUnsupported.
package vortex
