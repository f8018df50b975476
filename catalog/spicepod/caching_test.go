package spicepod

import (
	"strings"
	"testing"
	"time"
)

func TestResultsCache(t *testing.T) {
	for text, want := range map[string]ResultsCache{
		"{}": {},
		"{caching: {sql_results: {enabled: false, max_size: 1.5MiB, item_ttl: 1m30s, stale_while_revalidate_ttl: 2}}}": {
			Disabled: true, MaxSize: 3 << 19, ItemTTL: 90 * time.Second, StaleWindow: 2 * time.Second},
		"{caching: {sql_results: {eviction_policy: tiny_lfu, cache_key_type: sql, encoding: zstd, hashing_algorithm: ahash}}}": {
			TinyLFU: true, KeysByText: true, Compresses: true},
		"{results_cache: {enabled: true, cache_max_size: 2mb, item_ttl: 500Ms}}": {MaxSize: 2e6, ItemTTL: 500 * time.Microsecond},
	} {
		if pod, err := Parse("pod.yaml", []byte("runtime: "+text)); err != nil {
			t.Errorf("%s: %v", text, err)
		} else if pod.ResultsCache != want {
			t.Errorf("%s: got %+v", text, pod.ResultsCache)
		}
	}
	for setting, want := range map[string]string{"max_size: lots": "not a size", "max_size: 0": "not a size", "item_ttl: 5 fortnights": "not a duration",
		"item_ttl: -1s": "not a duration", "enabled: maybe": "invalid value", "encoding: zst": `"zstd"`, "item_tll: 1s": `"item_ttl"`} {
		if _, err := Parse("pod.yaml", []byte("runtime: {caching: {sql_results: {"+setting+"}}}")); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", setting, err, want)
		}
	}
}

func FuzzParseDuration(f *testing.F) {
	for _, seed := range []string{"1", "1.5h", "1h 30m", "10Ms", "99999999999w", "."} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		d, ok := ParseDuration(text)
		if d < 0 || !ok && d != 0 {
			t.Fatalf("%q is %v, %t", text, d, ok)
		}
		if again, _ := ParseDuration(d.String()); ok && (again-d).Abs() > d>>40 {
			t.Fatalf("%q is %v, which is %v", text, d, again)
		}
	})
}
