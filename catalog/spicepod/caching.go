package spicepod

import (
	"cmp"
	"time"
)

// Defaults of the results cache.
const (
	DefaultCacheBytes = 128 << 20
	// DefaultItemTTL applies where an age must be bounded and item_ttl is not set.
	DefaultItemTTL = time.Second
)

// ResultsCache is runtime.caching.sql_results. The zero value is the default.
type ResultsCache struct {
	Disabled bool
	// MaxSize is in bytes, or 0 for DefaultCacheBytes.
	MaxSize int64
	// ItemTTL is 0 if it is not set. StaleWindow is stale_while_revalidate_ttl.
	ItemTTL, StaleWindow time.Duration
	// TinyLFU, KeysByText and Compresses are eviction_policy: tiny_lfu, cache_key_type: sql and encoding: zstd.
	TinyLFU, KeysByText, Compresses bool
}

// Bytes returns the most memory that the cache may hold.
func (c *ResultsCache) Bytes() int64 { return cmp.Or(c.MaxSize, DefaultCacheBytes) }

func (d *decoder) caching(v value, c *ResultsCache) {
	d.mapping(v, d.ignoring(fields{"sql_results": func(v value) { d.resultsCache(v, c, "max_size") }}, "search_results", "embeddings"))
}

// resultsCache also reads the old runtime.results_cache, where the size has another key.
func (d *decoder) resultsCache(v value, c *ResultsCache, sizeKey string) {
	size := func(v value) { c.MaxSize = d.bytes(v) }
	d.mapping(v, fields{
		"enabled":  func(v value) { c.Disabled = !d.boolean(v) },
		"max_size": size,
		sizeKey:    size,
		// An entry with a TTL of zero expires at once, which is not the same as having none.
		"item_ttl":                   func(v value) { c.ItemTTL = max(d.duration(v), time.Nanosecond) },
		"stale_while_revalidate_ttl": func(v value) { c.StaleWindow = d.duration(v) },
		"eviction_policy":            func(v value) { c.TinyLFU = d.oneOf(v, "lru", "tiny_lfu") == 1 },
		"cache_key_type":             func(v value) { c.KeysByText = d.oneOf(v, "plan", "sql") == 1 },
		"encoding":                   func(v value) { c.Compresses = d.oneOf(v, "none", "zstd") == 1 },
		// Keys are compared whole, so no choice of hash can change an answer.
		"hashing_algorithm": func(v value) { d.oneOf(v, "xxh3", "xxh32", "xxh64", "xxh128", "ahash", "siphash", "blake3") },
	})
}
