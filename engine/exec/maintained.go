package exec

import (
	"errors"

	"pimento/catalog"
	"pimento/planner/plan"
	"pimento/planner/pushdown"
	"pimento/sql/expr"
	"pimento/sql/memory"
	"pimento/sql/scan"
	"pimento/sql/vector"
	"pimento/storage/cayenne/aggregate"
)

const (
	noGroupMatches  aggregate.Doubt = "no group matches, and the dataset falls back to its source"
	groupsTooLarge  aggregate.Doubt = "the statement has too little memory for the groups"
	conditionFailed aggregate.Doubt = "a condition fails for some group"
)

// maintained reads all the groups that it needs before it returns any, since the last may show that the rows must be read instead.
func (r *run) maintained(n *plan.Maintained, wanted expr.ColumnSet) (*stream, error) {
	leaf, held := n.Groups(), r.memory.Reserve()
	groups, err := r.readGroups(leaf, &held)
	if doubt, ok := errors.AsType[aggregate.Doubt](err); ok {
		if held.Release(); r.Profile != nil {
			r.Profile.noteDoubt(n, doubt)
		}
		return r.streamFor(n.Otherwise, wanted)
	} else if err != nil {
		return nil, err
	}
	r.groupsRead.Store(leaf, groups.afterwards(held.Release))
	return r.streamFor(n.Input, wanted)
}

// groups returns what maintained has just read.
func (r *run) groups(n *plan.GroupScan) *stream {
	s, _ := r.groupsRead.LoadAndDelete(n)
	return s.(*stream)
}

func (r *run) readGroups(n *plan.GroupScan, held *memory.Reservation) (*stream, error) {
	contents, err := r.Catalog.Contents(n.Table)
	if err != nil {
		return nil, err
	}
	source, ok := contents.(aggregate.Source)
	if !ok {
		return nil, aggregate.Unbuilt
	}
	states, err := source.States(n.Aggregate.Definition)
	if err != nil {
		return nil, err
	}
	batch, err := aggregate.Read(n.Aggregate.Definition, states, aggregate.Request{Parts: n.Parts, Filters: r.keyHints(n), RollsUp: n.RollsUp,
		Check: func(bytes int) error {
			if held.ShouldSpill(bytes) {
				return groupsTooLarge
			}
			return r.cancelled()
		}})
	if err != nil {
		return nil, err
	}
	rows, err := r.passingGroups(n, batch)
	if err != nil {
		return nil, conditionFailed // the rows decide whether it is reached
	} else if len(rows) == 0 && n.Table.FallsBack() {
		return nil, noGroupMatches
	}
	return (&table{columns: n.Output, rows: batch}).streamRows(rows), nil
}

// keyHints translates what it can of the filters, as for a table whose columns are the aggregate's keys.
func (r *run) keyHints(n *plan.GroupScan) (hints []scan.Filter) {
	if r.NoIndexes || len(n.Filters) == 0 {
		return nil
	}
	keys := &plan.Scan{Table: &catalog.Table{}}
	for _, key := range n.Aggregate.Keys {
		keys.Table.Columns = append(keys.Table.Columns, catalog.Column{Type: key.Type})
	}
	for i, part := range n.Parts {
		if part.Kind == aggregate.Key {
			keys.Output, keys.Positions = append(keys.Output, n.Output[i]), append(keys.Positions, part.Of)
		}
	}
	for _, condition := range n.Filters {
		pushdown.Translator{Scan: keys, Evaluate: r.evaluate}.Offer(condition, &hints)
	}
	return hints
}

func (r *run) passingGroups(n *plan.GroupScan, groups *vector.Batch) (rows []uint32, _ error) {
	filter, first := expr.Compile(expr.And(n.Filters...), r.scope(n.Output)), uint32(0)
	err := eachBatch(groups, func(batch *vector.Batch) error {
		passing, err := filter.Select(batch)
		for _, row := range passing {
			rows = append(rows, first+row)
		}
		first += uint32(batch.Rows)
		return err
	})
	return rows, err
}

func (p *Profile) noteDoubt(n *plan.Maintained, doubt aggregate.Doubt) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.node(n).Fallback = string(doubt)
}
