package cayenne

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"pimento/storage/cayenne/aggregate"
	"pimento/storage/cayenne/table"
)

// defaultAggregateBytes bounds the groups of one aggregate of one table, unless Options say otherwise.
const defaultAggregateBytes = 1 << 30

func (s *Store) aggregateBytes() int {
	return cmp.Or(int(s.options.AggregateBytes), defaultAggregateBytes)
}

// defineAggregates gives a snapshot's tables the aggregates of its catalog, and returns those that have gained one.
func (s *Store) defineAggregates(snapshot *Snapshot) (gained []TableID) {
	if s.options.Aggregates == nil {
		return nil
	}
	wanted := s.options.Aggregates(snapshot.catalog)
	if len(wanted) == 0 && !snapshot.hasAggregates {
		return nil
	}
	snapshot.hasAggregates = len(wanted) > 0
	for id, state := range snapshot.tables {
		had := state.Aggregates()
		if len(had) == 0 && len(wanted) == 0 {
			continue
		}
		var list []*aggregate.Kept
		for _, d := range wanted[state.id] {
			if at := aggregate.Find(had, d); aggregate.Find(list, d) >= 0 || !d.Fits(state.Schema) {
				continue
			} else if at >= 0 {
				list = append(list, had[at])
			} else if state.LiveRows() == 0 {
				list = append(list, &aggregate.Kept{Definition: d, State: &aggregate.State{}})
			} else {
				list, gained = append(list, &aggregate.Kept{Definition: d}), append(gained, state.id)
			}
		}
		if !slices.Equal(list, had) {
			e := state.Edit(nil)
			e.SetAggregates(list)
			snapshot.states.Set(id, &tableState{id, e.Version(), state.dataVersion})
		}
	}
	return gained
}

// prepareUpkeep does the work of the commit's aggregates on the latest snapshot, so that others need not wait for it.
func (t *Txn) prepareUpkeep() {
	latest, tables := t.store.Latest(), t.tables
	for id, change := range tables.All {
		if state := latest.table(id); state == nil || len(state.Aggregates()) == 0 || change.outdated {
			continue
		}
		if base, err := change.base(latest, id); err == nil { // the commit reports it
			prepared := *change
			prepared.upkeep = change.delta.Upkeep(t.store.aggregateBytes())
			prepared.upkeep.After(base)
			t.put(id, &prepared)
		}
	}
}

// keepUp gives the version that e makes from base its aggregates.
func (c *tableChange) keepUp(d *draft, e *table.Editor, base *table.Version) {
	if len(base.Aggregates()) == 0 {
		return
	} else if c.upkeep == nil {
		c.upkeep = c.delta.Upkeep(d.store.aggregateBytes())
	}
	e.SetAggregates(c.upkeep.After(base))
}

// reviewAggregates has the background build what the tables lack.
func (s *Store) reviewAggregates(ids ...TableID) {
	for _, id := range ids {
		if len(s.unbuilt(id)) > 0 {
			s.aggregator.add(id)
		}
	}
}

func (s *Store) unbuilt(id TableID) []*aggregate.Kept {
	return s.aggregatesThat(id, (*aggregate.Kept).NeedsBuilding)
}

// aggregatesThat returns those of a table's latest aggregates that match, given its number of rows.
func (s *Store) aggregatesThat(id TableID, match func(k *aggregate.Kept, rows int) bool) (list []*aggregate.Kept) {
	if v := s.Latest().Version(id); v != nil {
		for _, kept := range v.Aggregates() {
			if match(kept, v.LiveRows()) {
				list = append(list, kept)
			}
		}
	}
	return list
}

// finishUpkeep follows a commit. It builds the aggregates that are new, so that the next statement finds them ready.
func (s *Store) finishUpkeep(gained, changed []TableID) {
	for _, id := range gained {
		// That includes any that the background has already begun, at another commit's request.
		missing := s.aggregatesThat(id, func(k *aggregate.Kept, _ int) bool { return k.State == nil && k.TooManyRows == 0 })
		_ = s.buildAggregates(s.running, id, missing) // the background tries again, and reports it
	}
	s.reviewAggregates(gained...)
	s.reviewAggregates(changed...)
}

// restFactor is how many times longer than a rebuild took the background then rests, so
// that a table whose least or greatest values keep being deleted is not scanned without end.
const restFactor = 4

// tendAggregates is one step of the aggregator.
func (s *Store) tendAggregates(ctx context.Context, id TableID) (again bool, err error) {
	start, unbuilt := time.Now(), s.unbuilt(id)
	isWorn := slices.ContainsFunc(unbuilt, func(k *aggregate.Kept) bool { return k.State != nil })
	err = s.buildAggregates(ctx, id, unbuilt)
	if again = len(s.unbuilt(id)) > 0; isWorn || again {
		select {
		case <-ctx.Done():
		case <-time.After(restFactor * time.Since(start)):
		}
	}
	return again, err
}

func (s *Store) buildAggregates(ctx context.Context, id TableID, list []*aggregate.Kept) (err error) {
	for _, kept := range list {
		err = errors.Join(err, ignoreDropped(s.buildAggregate(ctx, id, kept.Definition)))
	}
	return err
}

// editAggregate commits a change to what a table keeps of one aggregate, if it still has it.
func (s *Store) editAggregate(id TableID, d *aggregate.Definition, edit func(*aggregate.Kept)) (*table.Version, error) {
	return s.move(id, func(e *table.Editor) {
		list := slices.Clone(e.Aggregates())
		if at := aggregate.Find(list, d); at >= 0 {
			edited := *list[at]
			edit(&edited)
			list[at] = &edited
			e.SetAggregates(list)
		}
	})
}

// buildAggregate scans a version of a table while commits note their changes in a backlog, and then applies those.
func (s *Store) buildAggregate(ctx context.Context, id TableID, d *aggregate.Definition) error {
	defer s.unpin(s.pin().epoch)
	var point *aggregate.Backlog
	v, err := s.editAggregate(id, d, func(k *aggregate.Kept) {
		point = cmp.Or(k.Backlog, &aggregate.Backlog{}) // builds that overlap share one, and the first to finish ends it
		k.Backlog = point
	})
	if err != nil || point == nil {
		return err
	}
	var state *aggregate.State
	failure := guard(func() (err error) {
		if state, err = v.Aggregated(ctx, d, s.aggregateBytes()); err == nil && state.Bytes() > s.aggregateBytes() {
			return aggregate.ErrTooLarge
		} else if backlog := s.backlog(id, d); err == nil && backlog.Includes(point) { // which leaves the committer little to do
			state, err = backlog.CatchUp(state, point)
			point = backlog
		}
		return err
	})
	isTooLarge := errors.Is(failure, aggregate.ErrTooLarge)
	_, err = s.editAggregate(id, d, func(k *aggregate.Kept) {
		if !k.Backlog.Includes(point) { // another build has finished, or the table has been emptied or has changed too much
			return
		} else if failure == nil {
			k.State, failure = k.Backlog.CatchUp(state, point)
		}
		if k.Backlog, k.TooManyRows = nil, 0; isTooLarge {
			k.TooManyRows = v.LiveRows()
		}
	})
	if isTooLarge {
		s.options.Log.Warn().Uint32("table", uint32(id)).Int("limit_bytes", s.aggregateBytes()).
			Msg("a maintained aggregate has too many groups for its memory, so queries read the rows; group by less, or raise the memory limit")
		return err
	}
	return errors.Join(failure, err)
}

// backlog returns the latest of an aggregate, or nil.
func (s *Store) backlog(id TableID, d *aggregate.Definition) *aggregate.Backlog {
	if v := s.Latest().Version(id); v != nil {
		if at := aggregate.Find(v.Aggregates(), d); at >= 0 {
			return v.Aggregates()[at].Backlog
		}
	}
	return nil
}
