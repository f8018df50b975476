package spicepod

const (
	maxCacheMB = 1 << 24
	// noCache is the size of a cache of 0 MB, since a size of 0 means that none is given.
	noCache = 1
)

// Compression is a strategy for new files.
type Compression string

// The strategies.
const (
	BtrBlocks Compression = "btrblocks"
	Zstd      Compression = "zstd"
)

// Tuning is the parameters that both a catalog and the runtime take. A zero field is not given.
type Tuning struct {
	FooterCache, SegmentCache int64 // in bytes
	Compression               Compression
}

// withTuning adds the readers of a Tuning to others.
func (d *decoder) withTuning(t *Tuning, readers fields) fields {
	size := func(bytes *int64) func(value) {
		return func(v value) {
			if v.text != "auto" {
				*bytes = max(d.integer(v, 0, maxCacheMB)<<20, noCache)
			}
		}
	}
	readers["cayenne_footer_cache_mb"], readers["cayenne_segment_cache_mb"] = size(&t.FooterCache), size(&t.SegmentCache)
	readers["cayenne_compression_strategy"] = func(v value) {
		d.oneOf(v, string(BtrBlocks), string(Zstd))
		t.Compression = Compression(v.text)
	}
	return readers
}
