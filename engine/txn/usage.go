package txn

import (
	"slices"

	"pimento/catalog"
	"pimento/storage/cayenne"
	"pimento/storage/cayenne/cache"
	stored "pimento/storage/cayenne/table"
	"pimento/storage/vortex"
)

// Usage is what the stores hold and have done.
type Usage struct {
	Stores []StoreUsage
	// Probes lists the indexes that queries have searched, except those of temporary tables.
	Probes []IndexProbes
	// The caches are sums over all stores.
	Segments, Footers, IndexPages cache.Usage
}

// StoreUsage describes one store, by the name of its first database.
type StoreUsage struct {
	Name     string
	Writable bool
	Tables   int
	cayenne.Work
	stored.Size
}

// IndexProbes counts the lookups in one index.
type IndexProbes struct {
	Table     *catalog.Table
	Index     *catalog.Index
	ByOutcome [stored.Outcomes]uint64
}

// Usage reads the latest snapshots, with no I/O. It may be called at any time, also after Close.
func (m *Manager) Usage() (u Usage) {
	var counted []any
	isNew := func(shared any) bool {
		known := slices.Contains(counted, shared)
		counted = append(counted, shared)
		return !known
	}
	for i, s := range m.stores {
		own, snapshot := StoreUsage{Name: m.names[i], Writable: s.IsWritable(), Work: s.Work()}, s.Latest()
		for id, version := range snapshot.Tables {
			own.Tables++
			for segment := range version.Segments {
				own.Add(segment)
			}
			if table, ok := catalogOf(snapshot).Object(catalog.OID(id)).(*catalog.Table); ok && !table.IsTemporary() {
				u.addProbes(table, version)
			}
		}
		u.Stores = append(u.Stores, own)
		if segments, ok := s.Caches().Segments.(*vortex.BoundedCache); ok && isNew(segments) {
			u.Segments.Add(cache.Usage(segments.Usage()))
		}
		if footers := s.Caches().Footers; isNew(footers) {
			u.Footers.Add(footers.Usage())
		}
		if pages := s.Caches().Indexes; isNew(pages) {
			u.IndexPages.Add(pages.Usage())
		}
	}
	return u
}

func (u *Usage) addProbes(table *catalog.Table, version *stored.Version) {
	for i := range table.Indexes {
		if counts, probed := version.Probes(uint32(table.Indexes[i].OID)); probed {
			u.Probes = append(u.Probes, IndexProbes{table, &table.Indexes[i], counts})
		}
	}
}
