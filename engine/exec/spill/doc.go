// Package spill keeps rows that do not fit in memory in temporary files, as Arrow IPC streams.
//
// A file is unlinked as soon as it is made, so no crash leaves one behind.
//
// A Space owns the files of one statement or cursor, and closing it frees them all. A File is a list of batches, which
// is read only once writing has ended. A Queue stays in memory while its reservation allows. Partitions divide rows
// among files by bits of their hash that hash tables do not use, and by other bits at each depth.
package spill
