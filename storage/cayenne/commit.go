package cayenne

import (
	"sync"

	"pimento/sql/pgerror"
	"pimento/storage/cayenne/datafile"
	"pimento/storage/cayenne/table"
	"pimento/storage/metastore"
)

// draft is the snapshot that one commit is making, and the record of how.
type draft struct {
	Snapshot
	table.Journal
	// transient takes the edits of the tables that the metastore does not know.
	transient table.Journal
	// annexed takes those of the tables whose segments are in an annex.
	annexed map[*annex]*table.Journal
	store   *Store
}

func (d *draft) journalOf(version *table.Version) *table.Journal {
	if version.Schema.Transient {
		return &d.transient
	}
	a := d.store.annexOf(version.Schema)
	if a == nil {
		return &d.Journal
	} else if d.annexed == nil {
		d.annexed = map[*annex]*table.Journal{}
	}
	if d.annexed[a] == nil {
		d.annexed[a] = &table.Journal{}
	}
	return d.annexed[a]
}

// edit starts the next version of a table, for put.
func (d *draft) edit(id TableID, version *table.Version) *table.Editor {
	return version.Edit(d.store.newSegmentID).Record(d.journalOf(version), uint32(id))
}

// put adds or replaces a table.
func (d *draft) put(state *tableState) {
	var before *table.Version
	if old := d.table(state.id); old != nil {
		before = old.Version
	}
	d.states.Set(state.id, state)
	d.bufferBytes += bufferBytes(state.Version) - bufferBytes(before)
	if d.reshapes(state) || d.store.options.limits.deservesReview(before, state.Version) {
		d.store.commits.changed = append(d.store.commits.changed, state.id)
	}
}

// reshapes reports whether the commit may have given a table segments to merge. A review looks at
// every partition, so one new buffer in one of several, if that has few segments, does not count.
func (d *draft) reshapes(state *tableState) bool {
	j := d.journalOf(state.Version)
	if len(j.AddedSegments) != 1 || len(j.RemovedSegments) > 0 {
		return len(j.AddedSegments)+len(j.RemovedSegments) > 0
	}
	added := &j.AddedSegments[0]
	p := state.Partition(added.Partition)
	return added.File != nil || state.PartitionCount() < 2 || p == nil || len(p.Segments) >= d.store.options.limits.mergeFiles
}

// request is a commit that waits for its turn.
type request struct {
	// apply makes the commit's changes to the latest snapshot, or fails it.
	apply func(*draft) error
	err   error
	// turn gets true if the request is to lead the next group, and false when it is done.
	turn chan bool
}

// commitQueue groups commits so that they share a sync. The first to arrive
// leads: it writes all that are waiting, then hands the lead to the first that
// came meanwhile. A lone commit thus runs on its own goroutine without a switch.
type commitQueue struct {
	mu      sync.Mutex
	waiting []*request
	led     bool
	// changed belongs to the leader. It lists the tables that the group may leave in need of a rewrite.
	changed []TableID
}

// commit is the one path by which anything changes. It returns once the change is durable and visible.
func (s *Store) commit(apply func(*draft) error) error {
	q, own := &s.commits, &request{apply: apply, turn: make(chan bool, 1)}
	q.mu.Lock()
	q.waiting = append(q.waiting, own)
	follows := q.led
	q.led = true
	q.mu.Unlock()
	if follows && !<-own.turn {
		return own.err
	}

	q.mu.Lock()
	group := q.waiting
	q.waiting = nil
	q.mu.Unlock()
	ended := s.commitGroup(group)

	q.mu.Lock()
	if q.led = len(q.waiting) > 0; q.led {
		q.waiting[0].turn <- true
	}
	q.mu.Unlock()
	if ended != nil {
		s.unpin(ended)
	}
	for _, r := range group[1:] {
		r.turn <- false
	}
	return own.err
}

// commitGroup applies, records and publishes requests. It returns what publish does.
func (s *Store) commitGroup(group []*request) *epoch {
	next := s.latest.Load()
	var changes []*metastore.Change
	var retired []datafile.Removable
	annexed, commits := annexChanges{}, uint64(0)
	for _, r := range group {
		d := &draft{Snapshot: *next, store: s}
		d.states, d.sequence = d.states.Fork(), d.sequence+1
		if r.err = s.writable(); r.err == nil {
			r.err = guard(func() error { return r.apply(d) })
		}
		if r.err == nil {
			r.err = d.readyAnnexes()
		}
		if r.err != nil {
			continue
		}
		// The copy lets the journal be collected.
		snapshot := d.Snapshot
		next, retired = &snapshot, append(append(retired, d.Retired...), d.transient.Retired...)
		if annexed.add(d) || !d.IsEmpty() {
			commits++
		}
		if !d.IsEmpty() {
			changes = append(changes, &d.Change)
		}
	}
	if commits > 0 {
		if err := s.commitAcross(changes, annexed); err != nil {
			for _, r := range group {
				if r.err == nil {
					r.err = s.writeFailure(err)
				}
			}
			return nil
		}
		s.work.commits.Add(commits)
		if len(annexed) > 0 || metastore.NeedsSync(changes) {
			s.work.syncs.Add(1)
		}
		for _, change := range changes {
			for _, record := range change.Records {
				s.keepBookmark(record)
			}
		}
	}
	ended := s.publish(next, retired)
	s.review(s.commits.changed...)
	s.commits.changed = nil
	return ended
}

// guard turns a panic into an error, for work that others wait on.
func guard(work func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = pgerror.Internal("storage failed unexpectedly: %v", cause)
		}
	}()
	return work()
}
