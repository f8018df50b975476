// Package datafile keeps a table's rows in a Vortex file, with a run of each
// index beside it.
//
// Each SQL type has a standard Vortex type. A column with a value which that
// cannot hold is stored, in that file only, in a plain type without loss.
// docs/storage.md lists both. A reader tells them apart by the file's own types.
//
// A file is written once. Encode does the costly work on a chunk, on any goroutine, and a Writer
// appends the chunks in order. A later index adds a run beside the file, and changes nothing in it (runs.go).
//
// The metastore keeps a file's Meta, which is enough to plan and prune, so a File is made without
// I/O. Its footer, segments and index pages are read on demand into Caches, which may drop them.
// Meta names columns by ID: a rename touches no file, and a file simply lacks a column that was added later.
//
// A Place names a segment's objects in a data location, and the object OwnerName says whose the location is.
package datafile
