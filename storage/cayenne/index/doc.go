// Package index is sorted runs of (key, position), in memory and in files.
//
// A key is, for each column, a zero byte and the value's types.AppendKey, or a
// one byte for NULL. Keys therefore compare as bytes in SQL's order with NULLs
// last, and the key of leading columns is a prefix of the whole. Entries with
// equal keys are in position order.
//
// Runs are immutable and know nothing of deletions: a Cursor is given those.
//
// There is no tree for a whole table. Each file has a File, which is written with it and read by
// checksummed pages, and each buffer a Stack of runs in memory. A Cursor reads either kind.
// Ranges (cursor.go), many keys at once (probe.go) and the search for duplicates (merge.go) all
// move cursors forward only, and skip the pages that cannot have a key.
//
// A Set is the keys that a transaction has locked. It can point at the runs that hold them, so a
// bulk write's locks take no memory. A Digest lets verification compare a run with its rows.
//
// Keys and files are part of the stored format, which docs/storage.md gives.
package index
