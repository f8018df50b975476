package cayenne

import (
	"context"
	"slices"

	"pimento/storage/cayenne/table"
)

// stallFactor is how many times its threshold a table's backlog may reach before its writers wait.
const stallFactor = 4

func isBuffer(s *table.Segment) bool { return s.Buffer != nil }

// bufferBytes is 0 for no version.
func bufferBytes(v *table.Version) (bytes int) {
	if v != nil {
		_, bytes = v.Buffered()
	}
	return bytes
}

// review has the background look at tables.
func (s *Store) review(ids ...TableID) {
	for _, id := range ids {
		s.flusher.add(id)
		s.compactor.add(id)
		s.promoter.add(id)
	}
}

// deservesReview picks a few of the commits that leave a table's list of segments as it is.
func (l *limits) deservesReview(before, after *table.Version) bool {
	rows, bytes := min(l.deadRows, l.flushRows)/2, l.flushBytes/256
	return before == nil || before.Churn()/rows != after.Churn()/rows || bufferBytes(before)/bytes != bufferBytes(after)/bytes
}

// overflows reports whether a table's buffers have reached factor times the threshold.
func (l *limits) overflows(v *table.Version, factor int) bool {
	rows, bytes := v.Buffered()
	return rows >= factor*l.flushRows || bytes >= factor*l.flushBytes
}

// needsFlush also holds if a partition has many buffers, which keep the files between them from being merged.
func (l *limits) needsFlush(v *table.Version) bool {
	entries := 0
	for _, p := range v.Partitions {
		buffers := 0
		for i := range p.Segments {
			if s := &p.Segments[i]; isBuffer(s) {
				buffers, entries = buffers+1, entries+s.Logged
			}
		}
		if buffers >= l.mergeFiles {
			return true
		}
	}
	return entries >= l.flushEntries || l.overflows(v, 1)
}

// flush turns a table's buffers into files, if that is due.
func (s *Store) flush(ctx context.Context, id TableID, due func(*table.Version) bool) (done bool, err error) {
	return s.rewriteTable(ctx, id, policy{lanes: bufferLane, due: due,
		inputs: func(v *table.Version) [][]table.Segment { return s.options.limits.adjacent(v, isBuffer) }})
}

// Flush turns a table's committed buffers into files, and reports whether it had any.
func (s *Store) Flush(ctx context.Context, id TableID) (bool, error) {
	hasBuffers := func(v *table.Version) bool { return bufferBytes(v) > 0 }
	if state := s.Latest().table(id); state == nil || !hasBuffers(state.Version) {
		return false, nil
	}
	return s.flush(ctx, id, hasBuffers)
}

// flushLargest flushes the table that has the most in buffers, if all together have so many bytes.
func (s *Store) flushLargest(ctx context.Context, bytes int) (done bool, err error) {
	due := func(*table.Version) bool { return s.Latest().bufferBytes >= bytes }
	if !due(nil) {
		return false, nil
	}
	var tables []*tableState
	for _, state := range s.Latest().tables {
		tables = append(tables, state)
	}
	slices.SortFunc(tables, func(a, b *tableState) int { return bufferBytes(b.Version) - bufferBytes(a.Version) })
	for i := 0; i < len(tables) && !done && err == nil; i++ {
		done, err = s.flush(ctx, tables[i].id, due)
	}
	return done, err
}

// tendBuffers is one step of the flusher.
func (s *Store) tendBuffers(ctx context.Context, id TableID) (again bool, err error) {
	if err := s.repack(ctx, id); err != nil {
		return false, err
	}
	if _, err := s.flush(ctx, id, s.options.limits.needsFlush); err != nil {
		return false, err
	}
	return s.flushLargest(ctx, s.options.limits.bufferBytes/2)
}

// isWorn reports whether a segment is a buffer of deleted rows and so few
// others that a commit can copy them without holding up those behind it.
func (l *limits) isWorn(s *table.Segment) bool {
	live := s.LiveRows()
	return isBuffer(s) && s.Deleted.Len() >= max(l.deadRows, 3*live) && live <= l.smallRows/4 && s.Buffer.Bytes()/s.Rows()*live <= l.smallBytes/4
}

// repack replaces a table's worn buffers with new ones. A small table that is
// updated all the time thus stays small, and never needs a file.
func (s *Store) repack(ctx context.Context, id TableID) error {
	state, isWorn := s.Latest().table(id), s.options.limits.isWorn
	if state == nil || len(s.options.limits.adjacent(state.Version, isWorn)) == 0 {
		return nil
	}
	return s.gates.pass(ctx, id, bufferLane, func(context.Context) error {
		_, err := s.move(id, func(e *table.Editor) { e.Repack(isWorn) })
		return ignoreDropped(err)
	})
}

// throttle makes a writer do the background's work on a table, or wait for it, if that has fallen far behind.
func (s *Store) throttle(ctx context.Context, id TableID) error {
	l := s.options.limits
	state := s.Latest().table(id)
	if state != nil && l.overflows(state.Version, stallFactor) {
		if _, err := s.flush(ctx, id, func(v *table.Version) bool { return l.overflows(v, stallFactor) }); err != nil {
			return err
		}
	}
	if _, err := s.flushLargest(ctx, l.bufferBytes); err != nil || state == nil {
		return err
	}
	if backlog := stallFactor * l.mergeFiles; state.LooseFiles()-state.PartitionCount() >= backlog-1 {
		// A failure is the compactor's to report. On a full disk, the write may be the one that makes room.
		_, _ = s.rewriteTable(ctx, id, policy{lanes: fileLane, inputs: func(v *table.Version) [][]table.Segment { return s.mergeable(v, backlog) }})
		return context.Cause(ctx)
	}
	return nil
}

// Relieve moves the rows that the transaction holds in memory to files of its
// own, if they are many. It changes their addresses, so it belongs between statements.
func (t *Txn) Relieve(ctx context.Context) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	l, tables := t.store.options.limits, t.tables
	if t.heldRows < l.flushRows && t.heldBytes < l.flushBytes || len(t.writers) > 0 {
		return nil
	}
	for id := range tables.All {
		change := t.change(id)
		own := change.delta.Own()
		if own == nil || !fitsFiles(own) || change.outdated {
			continue
		}
		var rewrites []*table.Rewrite
		for _, inputs := range l.adjacent(own, isBuffer) {
			r, err := t.store.merge(ctx, id, own, inputs, false)
			if err != nil {
				return err
			}
			rewrites, t.staged = append(rewrites, r), append(t.staged, r.Files()...)
		}
		change.delta = change.delta.Editing(func(e *table.Editor) {
			for _, r := range rewrites {
				e.Replace(r)
			}
		})
		change.view, change.viewBase = nil, nil
		t.put(id, &change)
	}
	return nil
}
