package metrics

import (
	"slices"

	"pimento/engine/activity"
)

var families = slices.Concat(queryFamilies, statementFamilies, resultsCacheFamilies, storageFamilies, datasetFamilies, streamFamilies, clusterFamilies)

var statementFamilies = []family{
	single(counter, "query_produced_spills", "Temporary files that statements have spilled to.", func(r *reading) uint64 { return r.SpillFiles }),
	single(counter, "query_spilled_bytes", "Bytes written to those files.", func(r *reading) uint64 { return r.SpillBytes }),
	single(counter, "pimento_parses_total", "Texts that were parsed.", func(r *reading) uint64 { return r.Parses }),
	single(counter, "pimento_plans_total", "Plans that were made.", func(r *reading) uint64 { return r.Plans }),
	labelled(gauge, "pimento_sessions", "Open sessions, by their state in pg_stat_activity.", []string{"state"}, func(r *reading, emit func(int, ...string)) {
		for _, state := range []activity.State{activity.Active, activity.Idle, activity.IdleInTransaction, activity.IdleInFailed} {
			emit(r.Sessions[state], string(state))
		}
	}),
	single(gauge, "pimento_statement_memory_bytes", "Memory that statements have reserved.", func(r *reading) int64 { return r.MemoryBytes }),
	single(gauge, "pimento_statement_memory_limit_bytes", "Memory that statements may reserve together.", func(r *reading) int64 { return r.MemoryLimit }),
}

var resultsCacheFamilies = []family{
	single(counter, "results_cache_requests", "Queries that were sought in the results cache.", func(r *reading) uint64 { return r.Cache.Hits + r.Cache.Misses }),
	single(counter, "results_cache_hits", "Queries that the results cache answered.", func(r *reading) uint64 { return r.Cache.Hits }),
	single(counter, "results_cache_misses", "Cacheable queries that had to run.", func(r *reading) uint64 { return r.Cache.Misses }),
	single(gauge, "results_cache_hit_ratio", "Hits divided by requests, since the start.", func(r *reading) float64 {
		return float64(r.Cache.Hits) / float64(max(r.Cache.Hits+r.Cache.Misses, 1))
	}),
	single(gauge, "results_cache_items_count", "Entries in the results cache.", func(r *reading) int64 { return r.Cache.Items }),
	single(gauge, "results_cache_size_bytes", "Memory that the results cache holds.", func(r *reading) int64 { return r.Cache.Bytes }),
	single(gauge, "results_cache_max_size_bytes", "Memory that the results cache may hold.", func(r *reading) int64 { return r.Cache.MaxBytes }),
	labelled(counter, "results_cache_evictions", "Entries that have left the results cache.", []string{"reason"}, func(r *reading, emit func(uint64, ...string)) {
		emit(r.Cache.EvictedForSize, "size")
		emit(r.Cache.EvictedExpired, "expired")
		emit(r.Cache.Invalidated, "invalidated")
	}),
	single(counter, "results_cache_swr_background_query_count", "Queries that were started to renew a stale entry.", func(r *reading) uint64 { return r.Renewals }),
	single(counter, "results_cache_stale_swr_count", "Stale hits whose entry was being renewed already.", func(r *reading) uint64 { return r.SparedRenewals }),
	single(counter, "pimento_results_cache_stale_hits_total", "Hits that got an expired or outdated entry.", func(r *reading) uint64 { return r.Cache.StaleHits }),
}
