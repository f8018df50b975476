package metrics

import (
	"strings"

	"github.com/prometheus/client_golang/prometheus"

	"pimento/catalog"
	"pimento/engine/txn"
	"pimento/storage/cayenne/cache"
	"pimento/storage/cayenne/table"
)

type store = txn.StoreUsage

var storageFamilies = []family{
	labelled(counter, "cayenne_lookup_index_probe_total", "Scans that searched an index.", []string{"table", "shape", "outcome"}, readProbes),
	perStore(counter, "pimento_commits_total", "Durable commits, those of flushes and compactions too.", func(s *store) uint64 { return s.Commits }),
	perStore(counter, "pimento_commit_syncs_total", "Syncs of the metastore, which concurrent commits share.", func(s *store) uint64 { return s.Syncs }),
	perStore(counter, "pimento_flushes_total", "Rewrites of write buffers to files.", func(s *store) uint64 { return s.Flushes }),
	perStore(counter, "pimento_compactions_total", "Rewrites of files alone.", func(s *store) uint64 { return s.Compactions }),
	perStore(counter, "pimento_background_failures_total", "Background flushes and compactions that failed.", func(s *store) uint64 { return s.Failures }),
	perStore(gauge, "pimento_writable", "1, or 0 once the store has stopped taking writes.", func(s *store) int {
		if s.Writable {
			return 1
		}
		return 0
	}),
	perStore(gauge, "pimento_stored_tables", "Stored tables.", func(s *store) int { return s.Tables }),
	perStore(gauge, "pimento_rows", "Visible rows.", func(s *store) int { return s.Rows }),
	perStore(gauge, "pimento_deleted_rows", "Deleted rows that still take space.", func(s *store) int { return s.DeletedRows }),
	perStore(gauge, "pimento_write_buffer_rows", "Rows in write buffers, deleted ones included.", func(s *store) int { return s.BufferRows }),
	perStore(gauge, "pimento_write_buffer_bytes", "Memory of write buffers.", func(s *store) int { return s.BufferBytes }),
	perStore(gauge, "pimento_data_files", "Vortex files of the latest snapshot.", func(s *store) int { return s.Files }),
	perStore(gauge, "pimento_data_file_bytes", "Size of those files.", func(s *store) int { return s.FileBytes }),
	perStore(gauge, "pimento_index_file_bytes", "Size of the index files beside them.", func(s *store) int { return s.IndexBytes }),
	perCache(counter, "pimento_storage_cache_hits_total", "Reads that a cache of storage served.", func(u cache.Usage) uint64 { return u.Hits }),
	perCache(counter, "pimento_storage_cache_misses_total", "Reads that it did not serve.", func(u cache.Usage) uint64 { return u.Misses }),
	perCache(gauge, "pimento_storage_cache_bytes", "Memory that a cache of storage holds.", func(u cache.Usage) int64 { return u.Bytes }),
	perCache(gauge, "pimento_storage_cache_limit_bytes", "Memory that it may hold.", func(u cache.Usage) int64 { return u.MaxBytes }),
}

func perStore[N number](kind prometheus.ValueType, name, help string, read func(*store) N) family {
	return labelled(kind, name, help, []string{"store"}, func(r *reading, emit func(N, ...string)) {
		for i := range r.Stores {
			emit(read(&r.Stores[i]), r.Stores[i].Name)
		}
	})
}

func perCache[N number](kind prometheus.ValueType, name, help string, read func(cache.Usage) N) family {
	return labelled(kind, name, help, []string{"cache"}, func(r *reading, emit func(N, ...string)) {
		emit(read(r.Segments), "segments")
		emit(read(r.Footers), "footers")
		emit(read(r.IndexPages), "indexes")
	})
}

var outcomeNames = [table.Outcomes]string{table.NoMatch: "empty", table.Unselective: "unselective", table.Selected: "selected", table.Unbuilt: "unbuilt"}

// readProbes sums the indexes whose labels come out equal, as those of two on the same columns do.
func readProbes(r *reading, emit func(uint64, ...string)) {
	sums := map[[3]string]uint64{}
	for _, p := range r.Probes {
		name, shape := tableLabel(p.Table), shapeLabel(p.Table, p.Index)
		for outcome, count := range p.ByOutcome {
			sums[[3]string{name, shape, outcomeNames[outcome]}] += count
		}
	}
	for labels, sum := range sums {
		emit(sum, labels[:]...)
	}
}

// tableLabel leaves out the default database, and its default schema.
func tableLabel(t *catalog.Table) string {
	switch {
	case t.Database != catalog.DefaultDatabase:
		return t.Database + "." + t.Schema + "." + t.Name
	case t.Schema != "public":
		return t.Schema + "." + t.Name
	}
	return t.Name
}

// shapeLabel does not spell out expressions, whose constants are not for clients without credentials.
func shapeLabel(t *catalog.Table, index *catalog.Index) string {
	names := make([]string, len(index.Columns))
	for place := range names {
		if names[place] = "expr"; index.Expression(place) == nil {
			names[place] = t.KeyColumn(index, place).Name
		}
	}
	if len(names) == 1 {
		return names[0]
	}
	return "(" + strings.Join(names, ", ") + ")"
}
