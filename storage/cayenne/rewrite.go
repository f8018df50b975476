package cayenne

import (
	"context"
	"errors"
	"slices"

	"golang.org/x/sync/errgroup"

	"pimento/sql/vector"
	"pimento/storage/cayenne/datafile"
	"pimento/storage/cayenne/load"
	"pimento/storage/cayenne/table"
)

// parallelRewrites is how many of a table's rewrites run at once, so that their syncs overlap.
const parallelRewrites = 2

// policy says which segments of a table to replace with new files.
type policy struct {
	lanes lanes
	// promotes sends the new files to the cold tier. Otherwise they stay in that of their inputs.
	promotes bool
	// due, if set, must hold for anything to be done.
	due func(*table.Version) bool
	// inputs returns lists of adjacent segments, each of which is merged.
	inputs func(*table.Version) [][]table.Segment
}

// rewriteTable follows a policy once, and reports whether there was work that it could do.
func (s *Store) rewriteTable(ctx context.Context, id TableID, p policy) (done bool, err error) {
	needed := func() bool {
		state := s.Latest().table(id)
		return state != nil && fitsFiles(state.Version) && (p.due == nil || p.due(state.Version)) && len(p.inputs(state.Version)) > 0
	}
	if !needed() {
		return false, nil
	}
	err = s.gates.pass(ctx, id, p.lanes, func(ctx context.Context) error {
		// Whoever went first may have done the work.
		if done = true; !needed() {
			return nil
		}
		return ignoreDropped(s.rewriteSegments(ctx, id, p))
	})
	return done, err
}

func (s *Store) rewriteSegments(ctx context.Context, id TableID, p policy) error {
	defer s.unpin(s.pin().epoch)
	v, err := s.move(id, func(e *table.Editor) {
		if p.lanes&bufferLane != 0 {
			e.Seal()
		}
	})
	if err != nil || !fitsFiles(v) {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallelRewrites)
	for _, inputs := range p.inputs(v) {
		group.Go(func() error {
			return guard(func() error { return s.rewrite(ctx, id, v, inputs, p.promotes || isCold(&inputs[0])) })
		})
	}
	return group.Wait()
}

func ignoreDropped(err error) error {
	if errors.Is(err, errDropped) {
		return nil
	}
	return err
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

func (s *Store) rewrite(ctx context.Context, id TableID, v *table.Version, inputs []table.Segment, toCold bool) error {
	r, err := s.merge(ctx, id, v, inputs, toCold)
	if err != nil {
		return err
	}
	if _, err = s.move(id, func(e *table.Editor) { e.Replace(r) }); err != nil {
		discard(s, r.Files())
	} else if slices.ContainsFunc(inputs, func(input table.Segment) bool { return isBuffer(&input) }) {
		s.work.flushes.Add(1)
	} else {
		s.work.compactions.Add(1)
	}
	return err
}

// merge writes the visible rows of adjacent segments to new files.
func (s *Store) merge(ctx context.Context, id TableID, v *table.Version, inputs []table.Segment, toCold bool) (*table.Rewrite, error) {
	r := &table.Rewrite{Inputs: inputs, Addresses: make([][]table.Address, len(inputs))}
	for i := range inputs {
		r.Addresses[i] = make([]table.Address, inputs[i].Rows())
	}
	config := s.loadConfig(id, v.Schema)
	if toCold {
		cold, tier := s.coldTier(v.Schema)
		config.TargetFileBytes, config.NewPlace = tier.FileBytes, func() datafile.Place { return s.place(id, cold, s.newSegmentID()) }
	}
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
		return nil, s.writeFailure(err)
	}
	outputs, err := loader.Finish()
	for _, output := range outputs {
		output.File.Cold = toCold
		r.Outputs = append(r.Outputs, table.FileSegment(output.Partition, output.File))
	}
	return r, s.writeFailure(err)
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
