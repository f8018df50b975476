package exec

import (
	"slices"

	"pimento/planner/plan"
	"pimento/sql/vector"
)

// groupingSets groups a copy of each row for each set, in one table whose keys include the set's labels.
func (r *run) groupingSets(n *plan.GroupingSets) (*stream, error) {
	read := n.Finest().Reads()
	s, err := r.streamFor(n.Input, read)
	if err != nil {
		return nil, err
	}
	s = s.pick(read.List())
	all := &plan.Aggregate{Keys: n.GroupColumns(), Calls: n.Calls}
	// The group of an empty set exists before any row does.
	seed, labeller := r.newGrouping(all), r.newSetLabeller(n)
	for set, keys := range n.Sets {
		if len(keys) == 0 {
			seed.groupsOf(labeller.label(&vector.Batch{Rows: 1}, set))
		}
	}
	keysAt, args := positionsOf(n.Keys, s.columns), (&plan.Aggregate{Calls: n.Calls}).Reads().List()
	argsAt := positionsOf(args, s.columns)
	s.then(slices.Concat(all.Keys, args), func(next push) push {
		var keys, values, out vector.Batch
		labeller := r.newSetLabeller(n)
		return func(batch *vector.Batch) error {
			pickColumns(&keys, batch, keysAt)
			pickColumns(&values, batch, argsAt)
			for set := range n.Sets {
				if err := next(sideBySide(&out, labeller.label(&keys, set), &values)); err != nil {
					return err
				}
				if err := r.cancelled(); err != nil {
					return err
				}
			}
			return nil
		}
	})
	return r.group(all, s, seed, 0)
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
