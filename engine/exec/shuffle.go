package exec

import (
	"pimento/engine/exec/spill"
	"pimento/planner/plan"
	"pimento/planner/shuffle"
)

func (r *run) shuffle(n *plan.Shuffle) *stream {
	return &stream{columns: n.Columns(), stages: []stage{{nested: func() (*stream, error) {
		// No row is passed on before Trino has sent its last, so that the scheduler can take over at any point.
		rows := &sharedRows{Queue: spill.Queue{Space: &r.spill, Held: r.memory.Reserve()}, columns: n.Columns()}
		if ranOn := r.onTrino(n.Input, rows.Push); ranOn != "" {
			r.Profile.noteRanOn(n, ranOn)
			return rows.stream().afterwards(rows.Close), nil
		}
		rows.Close()
		if err := r.cancelled(); err != nil {
			return nil, err
		}
		r.Profile.noteRanOn(n, "the scheduler")
		s, err := r.stream(n.Input)
		if err != nil {
			return nil, err
		}
		return s.pick(n.Columns()), nil
	}}}}
}

// onTrino is Cluster.Shuffle for a part of the plan.
func (r *run) onTrino(n plan.Node, emit push) (ranOn string) {
	query := shuffle.Translate(n, r.columns, r.evaluate)
	if query == nil {
		return ""
	}
	leaves := make([]*Fragment, len(query.Leaves))
	for i, leaf := range query.Leaves {
		if leaves[i] = r.fragment(leaf.Root); leaves[i] == nil {
			return ""
		}
		leaves[i].Columns = query.Columns
	}
	return r.Cluster.Shuffle(query, leaves, emit)
}
