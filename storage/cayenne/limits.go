package cayenne

import (
	"pimento/storage/cayenne/cache"
	"pimento/storage/cayenne/datafile"
	"pimento/storage/cayenne/load"
	"pimento/storage/vortex"
)

// limits are the sizes at which rows change hands.
type limits struct {
	// A statement that inserts more than smallRows or smallBytes writes files.
	smallRows, smallBytes int
	// A table whose buffers have flushRows or flushBytes is flushed, and so is a transaction.
	flushRows, flushBytes int
	// So is one whose buffers have flushEntries in the log, which a flush deletes while other commits wait.
	flushEntries int
	// The largest buffers are flushed once all together have half of bufferBytes, and writers wait at the whole.
	bufferBytes int
	pileBytes   int
	// rewriteRows bounds the inputs of one rewrite, and so its map of addresses.
	rewriteRows int
	// mergeFiles is the fewest files that compaction merges. Those under tinyRows count as equal in size.
	mergeFiles, tinyRows int
	// deadRows is the fewest deleted rows that a segment is replaced to be rid of.
	deadRows int
}

// limitsFor gives three eighths of writeBytes to buffers. The rest is for a
// load: its pile, twice that in flight, and twice that of keys.
func limitsFor(writeBytes int64) *limits {
	eighth := load.PileBytes(writeBytes)
	return &limits{
		smallRows: datafile.ChunkRows / 2, smallBytes: min(8<<20, eighth/2),
		flushRows: 4 * datafile.ChunkRows, flushBytes: min(32<<20, eighth), flushEntries: datafile.ChunkRows,
		bufferBytes: 3 * eighth, pileBytes: eighth, rewriteRows: eighth / 8,
		mergeFiles: 8, tinyRows: 2 * datafile.ZoneRows, deadRows: 2048,
	}
}

// CacheSizes are in bytes.
type CacheSizes struct{ Segments, Footers, Indexes int64 }

// DefaultCacheSizes shares out a budget, or else a modest one if that is 0.
func DefaultCacheSizes(budget int64) CacheSizes {
	const parts = 4 + 2 + 1
	part := int64(64 << 20)
	if budget > 0 {
		part = budget / parts
	}
	return CacheSizes{Segments: 4 * part, Footers: 2 * part, Indexes: part}
}

// NewCaches returns empty caches.
func NewCaches(sizes CacheSizes) *datafile.Caches {
	return &datafile.Caches{Segments: vortex.NewCache(sizes.Segments),
		Footers: cache.NewPool(int(sizes.Footers)), Indexes: cache.NewPool(int(sizes.Indexes))}
}
