package exec

import (
	"cmp"
	"slices"
	"sync"

	"pimento/planner/plan"
	"pimento/sql/expr"
	"pimento/sql/memory"
	"pimento/sql/vector"
)

const (
	// maxFinestGroups is where grouping by all keys first stops being cheaper than the copies that it saves.
	maxFinestGroups = 1 << 17
	// guessedGroupBytes is what a row that is still to be grouped is taken to add.
	guessedGroupBytes = 256
)

// groupingSets puts the groups of every set in one table, whose keys include
// the sets' labels. While it pays, a worker groups rows by all keys, and only
// those groups go to each set; otherwise each row does.
func (r *run) groupingSets(n *plan.GroupingSets) (*stream, error) {
	read := n.Finest().Reads()
	s, err := r.streamFor(n.Input, read)
	if err != nil {
		return nil, err
	}
	all := &plan.Aggregate{Keys: n.GroupColumns(), Calls: n.Calls}
	finest := finestGroups{run: r, node: n, columns: read.List()}
	if s = s.pick(finest.columns); len(n.Keys) > 0 && !slices.ContainsFunc(n.Calls, needsAllRows) {
		s.then(s.columns, finest.divert)
	}
	args := (&plan.Aggregate{Calls: n.Calls}).Reads().List()
	s.then(slices.Concat(all.Keys, args), r.copyForEachSet(n, positionsOf(n.Keys, s.columns), positionsOf(args, s.columns)))
	parts, overflow, err := r.feedGroups(all, s, 0)
	if err != nil {
		return nil, err
	}
	spread := make([]*grouping, len(finest.parts))
	if err = r.each(len(spread), func(i int) error {
		spread[i] = r.newGrouping(all)
		return finest.parts[i].spread(spread[i], r.newSetLabeller(n))
	}); err != nil {
		return nil, err
	}
	// The group of an empty set exists even if no row does.
	totals, labeller := r.newGrouping(all), r.newSetLabeller(n)
	for set, keys := range n.Sets {
		if len(keys) == 0 {
			totals.groupsOf(labeller.label(&vector.Batch{Rows: 1}, set))
		}
	}
	return r.finishGroups(all, s.columns, append(slices.Concat(parts, spread), totals), overflow, 0)
}

func (r *run) copyForEachSet(n *plan.GroupingSets, keysAt, argsAt []int) operator {
	return func(next push) push {
		var keys, args, out vector.Batch
		labeller := r.newSetLabeller(n)
		return func(batch *vector.Batch) error {
			pickColumns(&keys, batch, keysAt)
			pickColumns(&args, batch, argsAt)
			for set := range n.Sets {
				if err := cmp.Or(next(sideBySide(&out, labeller.label(&keys, set), &args)), r.cancelled()); err != nil {
					return err
				}
			}
			return nil
		}
	}
}

// finestGroups is what workers have grouped by all keys.
type finestGroups struct {
	run     *run
	node    *plan.GroupingSets
	columns []expr.ColumnID
	mu      sync.Mutex
	parts   []*finestPart
}

type finestPart struct {
	*feeder
	// promised is the memory that the groups may take in all sets.
	promised memory.Reservation
}

// divert keeps the batches that it groups from next. The first always passes,
// so that a small input is added up in its own order.
func (f *finestGroups) divert(next push) push {
	var part *finestPart
	first, full := true, false
	return func(batch *vector.Batch) error {
		if first || full {
			first = false
			return next(batch)
		}
		if part == nil {
			part = &finestPart{feeder: f.run.newGrouping(f.node.Finest()).newFeeder(f.columns), promised: f.run.memory.Reserve()}
			f.mu.Lock()
			f.parts = append(f.parts, part)
			f.mu.Unlock()
		}
		size := (part.size() + guessedGroupBytes*batch.Rows) * len(f.node.Sets)
		if full = part.promised.ShouldSpill(size) || part.grouping.len() > maxFinestGroups; full {
			part.promised.Record(part.size() * len(f.node.Sets))
			return next(batch)
		}
		return part.push(batch)
	}
}

// spread merges each group into one group of every set.
func (p *finestPart) spread(into *grouping, labeller *setLabeller) error {
	defer p.grouping.held.Release()
	p.promised.Release()
	var keys vector.Batch
	groups := vector.Identity(p.grouping.len())
	return eachRange(0, len(groups), func(from, to int) error {
		keys.Slice(p.grouping.groups.Keys, from, to)
		for set := range labeller.node.Sets {
			if err := into.merge(p.grouping, groups[from:to], into.groupsOf(labeller.label(&keys, set))); err != nil {
				return err
			}
		}
		into.held.Record(into.size())
		return nil
	})
}

// setLabeller turns the keys of rows into the columns that identify their group in one set.
type setLabeller struct {
	node           *plan.GroupingSets
	constants, out *vector.Batch
}

func (r *run) newSetLabeller(n *plan.GroupingSets) *setLabeller {
	return &setLabeller{node: n, constants: r.newBatch(n.GroupColumns()), out: &vector.Batch{}}
}

func (l *setLabeller) label(keys *vector.Batch, set int) *vector.Batch {
	for i, column := range l.constants.Columns {
		var value vector.Value
		if label := i - len(l.node.Keys); label >= 0 {
			value = vector.ValueOf(vector.Int32, l.node.Labels[label].Values[set])
		}
		column.SetConstant(column.Kind, value, keys.Rows)
	}
	l.out.Columns, l.out.Rows = append(l.out.Columns[:0], l.constants.Columns...), keys.Rows
	for _, key := range l.node.Sets[set] {
		l.out.Columns[key] = keys.Columns[key]
	}
	return l.out
}
