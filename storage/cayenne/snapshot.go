package cayenne

import (
	"sync/atomic"

	"pimento/storage/cayenne/datafile"
	"pimento/storage/cayenne/sorted"
	"pimento/storage/cayenne/table"
)

// Snapshot is the committed state at one moment. It is immutable.
type Snapshot struct {
	catalog any
	states  sorted.Map[TableID, *tableState]
	// sequence counts commits since Open, from 1.
	sequence uint64
	// catalogSequence is the sequence of the last commit that changed catalog.
	catalogSequence uint64
	epoch           *epoch
	// bufferBytes is the size of all the write buffers.
	bufferBytes int
	// hasAggregates is false only if no table has any.
	hasAggregates bool
}

// tableState is a table in a snapshot.
type tableState struct {
	id TableID
	*table.Version
	// dataVersion is the sequence of the last commit that changed the rows.
	dataVersion uint64
}

// Catalog returns the value that Options.Fold made.
func (s *Snapshot) Catalog() any { return s.catalog }

// Sequence returns a number that rises with every commit.
func (s *Snapshot) Sequence() uint64 { return s.sequence }

// CatalogVersion returns a number that rises whenever the catalog changes.
func (s *Snapshot) CatalogVersion() uint64 { return s.catalogSequence }

// DataVersion returns a number that changes whenever a table's rows do, and
// not when they only move. It is 0 if there is no such table.
func (s *Snapshot) DataVersion(id TableID) uint64 {
	if t := s.table(id); t != nil {
		return t.dataVersion
	}
	return 0
}

// tables yields them all in the order of their IDs.
func (s *Snapshot) tables(yield func(TableID, *tableState) bool) { s.states.All(yield) }

// table returns nil if there is none.
func (s *Snapshot) table(id TableID) *tableState { return s.states.Get(id) }

// epoch is a run of snapshots during which no file was dropped.
type epoch struct {
	// pins counts transactions, the epoch before, and the store while this is its latest.
	pins atomic.Int64
	// retired and next are set when the epoch ends.
	retired []datafile.Removable
	next    *epoch
}

func newEpoch(pins int64) *epoch {
	e := &epoch{}
	e.pins.Store(pins)
	return e
}

// pin returns the latest snapshot, and keeps its files and all later ones until unpin of its epoch.
func (s *Store) pin() *Snapshot {
	for {
		snapshot := s.latest.Load()
		if pins := &snapshot.epoch.pins; tryIncrement(pins) {
			return snapshot
		}
	}
}

func tryIncrement(pins *atomic.Int64) bool {
	n := pins.Load()
	return n > 0 && pins.CompareAndSwap(n, n+1)
}

func (s *Store) unpin(e *epoch) {
	for ; e.pins.Add(-1) == 0; e = e.next {
		discard(s, e.retired)
	}
}

// publish makes a snapshot the latest. retired lists the files that it drops.
// It returns the epoch that this ends, if any, for the caller to unpin.
func (s *Store) publish(snapshot *Snapshot, retired []datafile.Removable) (ended *epoch) {
	if len(retired) > 0 {
		ended, snapshot.epoch = snapshot.epoch, newEpoch(2)
		ended.retired, ended.next = retired, snapshot.epoch
	}
	s.latest.Store(snapshot)
	return ended
}
