package cayenne

import (
	"sync/atomic"

	"pimento/storage/cayenne/datafile"
	"pimento/storage/cayenne/table"
)

// Work is what a store has done since it opened.
type Work struct {
	// Commits are the durable ones, those of flushes and compactions too. Those of a group share one of Syncs.
	Commits, Syncs uint64
	// A rewrite is one of Flushes if any of its inputs is a buffer, and otherwise one of Compactions.
	Flushes, Compactions uint64
	// Failures counts the steps of background work that failed.
	Failures uint64
}

type workCounters struct{ commits, syncs, flushes, compactions atomic.Uint64 }

// Work may be called at any time, also after Close.
func (s *Store) Work() Work {
	return Work{Commits: s.work.commits.Load(), Syncs: s.work.syncs.Load(), Flushes: s.work.flushes.Load(),
		Compactions: s.work.compactions.Load(), Failures: s.flusher.failures.Load() + s.compactor.failures.Load()}
}

// IsWritable reports whether the store takes commits.
func (s *Store) IsWritable() bool { return s.stopped.Load() == nil }

// Caches returns the store's caches, which others may share.
func (s *Store) Caches() *datafile.Caches { return s.options.Caches }

// Tables yields every table. Only a transaction keeps their files from being removed.
func (s *Snapshot) Tables(yield func(TableID, *table.Version) bool) {
	for _, t := range s.tables {
		if !yield(t.id, t.Version) {
			return
		}
	}
}
