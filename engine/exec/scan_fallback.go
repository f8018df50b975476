package exec

import (
	"sync/atomic"

	"pimento/planner/plan"
	"pimento/sql/vector"
)

// scanOrSource reads a dataset's copy and, only if no row of it passes the filters, the dataset's source.
func (r *run) scanOrSource(n *plan.Scan) *stream {
	var found atomic.Bool
	s := r.scanTable(n)
	s.stages[0].operators = append(s.stages[0].operators, func(next push) push {
		return func(batch *vector.Batch) error {
			found.Store(true)
			return next(batch)
		}
	})
	remote := *n
	remote.Table = n.Table.Unloaded()
	open := r.scanTable(&remote).stages[0].open
	s.stages = append(s.stages, stage{open: func() (source, error) {
		if found.Load() {
			return source{}, nil
		}
		return open()
	}})
	return s
}
