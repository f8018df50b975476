package cayenne

import (
	"context"
	"errors"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"pimento/sql/vector"
	"pimento/storage/cayenne/datafile"
	"pimento/storage/cayenne/load"
	"pimento/storage/cayenne/table"
)

const (
	// maxRewriteRows bounds the inputs of one rewrite, and so its map of addresses.
	maxRewriteRows = 8 << 20
	// parallelRewrites is how many run at once, so that their syncs overlap.
	parallelRewrites = 2
	// stallFactor is how many times the flush threshold a table's buffers may reach before its writers wait.
	stallFactor = 4
	// flushRetryDelay is the pause after a background flush fails.
	flushRetryDelay = time.Second
)

func isBuffer(s *table.Segment) bool { return s.Buffer != nil }

func isBufferOrHasDeletions(s *table.Segment) bool { return isBuffer(s) || s.Deleted.Len() > 0 }

func isUntidy(v *table.Version) bool {
	return fitsFiles(v) && len(adjacentRuns(v, isBufferOrHasDeletions)) > 0
}

// Checkpoint leaves every table's files holding exactly its live rows. It needs
// no lock of the caller's. Replaced files go once older transactions end.
func (s *Store) Checkpoint(ctx context.Context) error {
	for _, state := range s.Latest().tables {
		if err := s.rewriteTable(ctx, state.id, isUntidy, isBufferOrHasDeletions); err != nil {
			return err
		}
		// A background flush that has just done the work still holds the files that it replaced.
		if err := s.gates.pass(ctx, state.id, bothLanes, func(context.Context) error { return nil }); err != nil {
			return err
		}
	}
	return nil
}

// needsFlush reports whether a table's buffers have reached factor times the threshold.
func (s *Store) needsFlush(v *table.Version, factor int) bool {
	rows, bytes := v.Buffered()
	return (rows >= factor*s.options.limits.flushRows || bytes >= factor*s.options.limits.flushBytes) && fitsFiles(v)
}

func (s *Store) wantFlush() {
	select {
	case s.flushWanted <- struct{}{}:
	default:
	}
}

func (s *Store) flushInBackground(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-s.flushWanted:
		}
		failed := false
		for _, state := range s.Latest().tables {
			if err := s.flush(ctx, state.id, 1); err != nil && ctx.Err() == nil {
				s.options.Log.Error().Err(err).Uint32("table", uint32(state.id)).Msg("could not flush a write buffer")
				failed = true
			}
		}
		if failed {
			select {
			case <-ctx.Done():
			case <-time.After(flushRetryDelay):
			}
		}
	}
}

// throttle makes a writer do the flush itself if the background has fallen far behind.
func (s *Store) throttle(ctx context.Context, id TableID) error { return s.flush(ctx, id, stallFactor) }

// flush turns a table's buffers into files if they have reached factor times the threshold.
func (s *Store) flush(ctx context.Context, id TableID, factor int) error {
	return s.rewriteTable(ctx, id, func(v *table.Version) bool { return s.needsFlush(v, factor) }, isBuffer)
}

// rewriteTable replaces the chosen segments of a table with new files, if the
// table needs it. Adjacent ones are merged.
func (s *Store) rewriteTable(ctx context.Context, id TableID, needs func(*table.Version) bool, chosen func(*table.Segment) bool) error {
	needed := func() bool {
		state := s.Latest().table(id)
		return state != nil && needs(state.Version)
	}
	if !needed() {
		return nil
	}
	return s.gates.pass(ctx, id, bothLanes, func(ctx context.Context) error {
		if !needed() {
			return nil // whoever went first did the work
		}
		if err := s.rewriteSegments(ctx, id, chosen); !errors.Is(err, errDropped) {
			return err
		}
		return nil
	})
}

func (s *Store) rewriteSegments(ctx context.Context, id TableID, chosen func(*table.Segment) bool) error {
	defer s.unpin(s.pin().epoch)
	sealed, err := s.move(id, (*table.Editor).Seal)
	if err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallelRewrites)
	for _, inputs := range adjacentRuns(sealed, chosen) {
		group.Go(func() error {
			return guard(func() error { return s.rewrite(ctx, id, sealed, inputs) })
		})
	}
	return group.Wait()
}

var errDropped = errors.New("the table was dropped")

// move commits an edit that leaves a table's visible rows as they are, and returns its result.
func (s *Store) move(id TableID, edit func(*table.Editor)) (result *table.Version, err error) {
	err = s.commit(func(d *draft) error {
		state := d.table(id)
		if state == nil {
			return errDropped
		}
		e := d.edit(id, state.Version)
		edit(e)
		result = e.Version()
		d.put(&tableState{id, result, state.dataVersion})
		return nil
	})
	return result, err
}

// adjacentRuns returns the runs of chosen segments, each within one partition.
func adjacentRuns(v *table.Version, chosen func(*table.Segment) bool) (runs [][]table.Segment) {
	for _, p := range v.Partitions {
		for start, end := 0, 0; start < len(p.Segments); start = max(end, start+1) {
			rows := 0
			for end = start; end < len(p.Segments) && rows < maxRewriteRows && chosen(&p.Segments[end]); end++ {
				rows += p.Segments[end].Rows()
			}
			if end > start {
				runs = append(runs, p.Segments[start:end])
			}
		}
	}
	return runs
}

func (s *Store) rewrite(ctx context.Context, id TableID, v *table.Version, inputs []table.Segment) error {
	r := &table.Rewrite{Inputs: inputs, Addresses: make([][]table.Address, len(inputs))}
	for i := range inputs {
		r.Addresses[i] = make([]table.Address, inputs[i].Rows())
	}
	config := s.loadConfig(id, v.Schema)
	// A row's tag is its address with the input's number in place of its ID.
	config.Placed = func(tags []int64, segment int64, first int) {
		for i, tag := range tags {
			old := table.Address(tag)
			r.Addresses[old.Segment()][old.Position()] = table.MakeAddress(segment, first+i)
		}
	}
	loader := load.New(ctx, config)
	defer loader.Abort()
	if err := copyRows(loader, v, inputs); err != nil {
		return s.writeFailure(err)
	}
	outputs, err := loader.Finish()
	if err != nil {
		return s.writeFailure(err)
	}
	var files []*datafile.File
	for _, output := range outputs {
		r.Outputs, files = append(r.Outputs, table.FileSegment(output.Partition, output.File)), append(files, output.File)
	}
	if _, err = s.move(id, func(e *table.Editor) { e.Replace(r) }); err != nil {
		discard(s, files)
	}
	return err
}

func copyRows(loader *load.Loader, v *table.Version, inputs []table.Segment) error {
	var tags vector.Vector
	for i := range inputs {
		err := inputs[i].EachBlock(v.Schema, func(batch *vector.Batch, start int, rows []uint32) error {
			slots := vector.Alloc[int64](&tags, vector.Int64, len(rows))
			for j, row := range rows {
				slots[j] = int64(table.MakeAddress(int64(i), start+int(row)))
			}
			tagged := &vector.Batch{Columns: append(slices.Clip(batch.Columns), &tags), Rows: batch.Rows}
			return loader.Add(inputs[i].Partition, tagged, vector.Identity(len(rows)), load.RowBytes(tagged))
		})
		if err != nil {
			return err
		}
	}
	return nil
}
