package table

import (
	"context"
	"sync"

	"pimento/sql/vector"
	"pimento/storage/cayenne/aggregate"
	"pimento/storage/cayenne/rowset"
	"pimento/storage/cayenne/schema"
)

// Aggregates returns what a committed version keeps of its rows. The list is read-only.
func (v *Version) Aggregates() []*aggregate.Kept { return v.aggregates }

// Aggregates returns those of the next version.
func (e *Editor) Aggregates() []*aggregate.Kept { return e.next.aggregates }

// SetAggregates replaces those of the next version. Whoever changes its rows must do so last.
func (e *Editor) SetAggregates(list []*aggregate.Kept) { e.next.aggregates = list }

// Aggregated returns the groups of the rows of v, which may be nil.
func (v *Version) Aggregated(ctx context.Context, d *aggregate.Definition, maxBytes int) (*aggregate.State, error) {
	if v == nil {
		return &aggregate.State{}, nil
	}
	b, columns := aggregate.NewBuilder(d, maxBytes), v.Schema.Project(d.Columns())
	for s := range v.Segments {
		err := s.EachBlock(columns, func(batch *vector.Batch, _ int, _ []uint32) error {
			if ctx.Err() != nil {
				return context.Cause(ctx)
			}
			return b.Add(batch)
		})
		if err != nil {
			return nil, err
		}
	}
	return b.State(), nil
}

// removed returns the groups of the rows that d deletes from base.
func (d Delta) removed(base *Version, definition *aggregate.Definition, maxBytes int) (*aggregate.State, error) {
	if d.deletedRows == 0 {
		return &aggregate.State{}, nil
	}
	b, columns := aggregate.NewBuilder(definition, maxBytes), base.Schema.Project(definition.Columns())
	e := base.Edit(nil)
	e.deleting = func(s *Segment, rows rowset.Set) error { return s.eachOf(columns, rows, b.Add) }
	if err := d.remove(e); err != nil {
		return nil, err
	}
	return b.State(), nil
}

// eachOf passes some of the segment's rows to visit, block by block. The batch has the columns of table.
func (s *Segment) eachOf(table *schema.Table, positions rowset.Set, visit func(*vector.Batch) error) error {
	batch, readers := vector.NewBatch(table.Kinds()), make([]*columnReader, len(table.Columns))
	for i := range readers {
		readers[i] = newColumnReader(&table.Columns[i])
	}
	defer releaseReaders(readers)
	var rows []uint32
	for start := 0; start < s.Rows(); start += blockRows {
		page := positions.Page(start / blockRows)
		if page == nil {
			continue
		}
		rows = vector.Bitmap(page[:]).Select(blockRows, rows)
		for i, reader := range readers {
			if err := reader.read(s, start, rows, batch.Columns[i]); err != nil {
				return err
			}
		}
		batch.Rows = len(rows)
		if err := visit(batch); err != nil {
			return err
		}
	}
	return nil
}

// Upkeep takes the aggregates of committed versions through a delta. It reads the changed rows
// once, so a commit can do that before its turn, and then only adds them to the latest groups.
type Upkeep struct {
	delta    Delta
	maxBytes int
	steps    map[*aggregate.Definition]*upkeepStep
}

type upkeepStep struct {
	change aggregate.Change
	err    error
	// after is the last outcome, and before what it was made from.
	before, after *aggregate.Kept
}

// Upkeep returns d's. maxBytes bounds each aggregate.
func (d Delta) Upkeep(maxBytes int) *Upkeep {
	return &Upkeep{delta: d, maxBytes: maxBytes, steps: map[*aggregate.Definition]*upkeepStep{}}
}

// After returns the aggregates that base has once the delta is applied.
func (u *Upkeep) After(base *Version) (list []*aggregate.Kept) {
	for _, kept := range base.aggregates {
		if kept.Definition.Fits(base.Schema) {
			list = append(list, u.after(base, kept))
		}
	}
	return list
}

func (u *Upkeep) after(base *Version, kept *aggregate.Kept) *aggregate.Kept {
	d, start := kept.Definition, kept
	if u.delta.cleared {
		start = &aggregate.Kept{Definition: d, State: &aggregate.State{}}
	} else if !kept.Follows() {
		return kept
	}
	step := u.steps[d]
	if step == nil {
		step = &upkeepStep{}
		if step.change.Removed, step.err = u.delta.removed(base, d, u.maxBytes); step.err == nil {
			step.change.Added, step.err = u.delta.added.Aggregated(context.Background(), d, u.maxBytes)
		}
		u.steps[d] = step
	}
	if step.err != nil { // the next build reports it, if it lasts
		return &aggregate.Kept{Definition: d}
	} else if step.before != kept {
		step.before, step.after = kept, start.After(step.change, u.maxBytes)
	}
	return step.after
}

// uncommitted is how a version that Over made has its aggregates.
type uncommitted struct {
	base *Version
	mu   sync.Mutex
	*Upkeep
}

// A transaction's changes are added to the groups again after each of its writes. That beats
// a scan if they are few, or less than this share of the table.
const (
	fewUncommittedRows = 1 << 12
	uncommittedShare   = 16
	// maxUncommittedBytes bounds the groups that include them.
	maxUncommittedBytes = 1 << 30
)

func (d Delta) changedRows() (rows int) {
	rows = d.deletedRows
	if d.added != nil {
		rows += d.added.liveRows
	}
	return rows
}

// States implements aggregate.Source.
func (v *Version) States(d *aggregate.Definition) ([]*aggregate.State, error) {
	list, own := v.aggregates, v.uncommitted
	if own != nil {
		list = own.base.aggregates
	}
	at := aggregate.Find(list, d)
	if at < 0 || !d.Fits(v.Schema) {
		return nil, aggregate.Unbuilt
	}
	kept := list[at]
	if own != nil {
		if own.delta.changedRows() > max(fewUncommittedRows, v.liveRows/uncommittedShare) {
			return nil, aggregate.Uncommitted
		}
		own.mu.Lock()
		defer own.mu.Unlock()
		kept = own.after(own.base, kept)
	}
	if kept.State == nil && kept.TooManyRows > 0 {
		return nil, aggregate.TooLarge
	} else if kept.State == nil {
		return nil, aggregate.Unbuilt
	}
	return []*aggregate.State{kept.State}, nil
}
