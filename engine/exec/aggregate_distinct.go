package exec

import (
	"slices"
	"sync"

	"pimento/engine/exec/spill"
	"pimento/planner/plan"
	"pimento/sql/expr"
	"pimento/sql/vector"
)

// passColumn says which calls a row is for, in an aggregate whose calls have a Pass.
const passColumn expr.ColumnID = 0

// sharesDistinct reports whether only DISTINCT keeps workers from sharing an aggregate.
func sharesDistinct(calls []plan.AggregateCall) bool {
	return slices.ContainsFunc(calls, needsAllRows) &&
		!slices.ContainsFunc(calls, func(call plan.AggregateCall) bool { return len(call.Order) > 0 || call.Func.OrderSensitive })
}

// distinctPass finds the distinct rows of an aggregate's keys and some arguments, as the input goes by.
type distinctPass struct {
	node     *plan.Aggregate
	overflow *spill.Partitions
	mu       sync.Mutex
	feeders  []*feeder
}

// groupInPasses gives the input to the calls that have no DISTINCT, and then each set of distinct rows to the calls that want it.
func (r *run) groupInPasses(n *plan.Aggregate, s *stream) (*stream, error) {
	input, inPasses := s.columns, &plan.Aggregate{Keys: n.Keys, Calls: slices.Clone(n.Calls)}
	var passes []*distinctPass
	for i := range inPasses.Calls {
		call := &inPasses.Calls[i]
		if call.Pass = 1; call.Distinct {
			columns := (&plan.Aggregate{Keys: n.Keys, Calls: n.Calls[i : i+1]}).Reads().List()
			at := slices.IndexFunc(passes, func(p *distinctPass) bool { return slices.Equal(p.node.Keys, columns) })
			if at < 0 {
				at, passes = len(passes), append(passes, &distinctPass{node: &plan.Aggregate{Keys: columns}})
			}
			call.Pass, call.Distinct = 2+at, false
		}
	}
	for _, p := range passes {
		s.then(input, p.watch(r, input))
	}
	r.labelPass(s, input, 1)
	for i, p := range passes {
		s.stages = append(s.stages, stage{nested: func() (*stream, error) {
			parts, err := finishFeeders(p.feeders)
			if err != nil {
				return nil, err
			}
			rows, err := r.finishGroups(p.node, p.node.Keys, parts, p.overflow, 0)
			if err != nil {
				return nil, err
			}
			return r.labelPass(rows, input, 2+i), nil
		}})
	}
	return r.group(inPasses, s, nil, 0)
}

// watch passes batches on unchanged.
func (p *distinctPass) watch(r *run, input []expr.ColumnID) operator {
	positions := positionsOf(p.node.Keys, input)
	partitions := sync.OnceValue(func() *spill.Partitions {
		p.overflow = r.spill.NewPartitions(0)
		return p.overflow
	})
	return func(next push) push {
		f := r.newGrouping(p.node).newFeeder(p.node.Keys)
		f.partitions = partitions
		p.mu.Lock()
		defer p.mu.Unlock()
		p.feeders = append(p.feeders, f)
		var picked vector.Batch
		return func(batch *vector.Batch) error {
			if err := f.push(pickColumns(&picked, batch, positions)); err != nil {
				return err
			}
			return next(batch)
		}
	}
}

// labelPass gives s some columns, of which those that it lacks are NULL, and then passColumn.
func (r *run) labelPass(s *stream, columns []expr.ColumnID, pass int) *stream {
	positions := positionsOf(columns, s.columns)
	return s.then(append(slices.Clip(columns), passColumn), func(next push) push {
		var out vector.Batch
		constants := make([]vector.Vector, len(columns)+1)
		return func(batch *vector.Batch) error {
			out.Columns, out.Rows = out.Columns[:0], batch.Rows
			for i, position := range positions {
				if position >= 0 {
					out.Columns = append(out.Columns, batch.Columns[position])
					continue
				}
				constants[i].SetConstant(r.columns.Type(columns[i]).Kind, vector.Value{}, batch.Rows)
				out.Columns = append(out.Columns, &constants[i])
			}
			label := &constants[len(columns)]
			label.SetConstant(vector.Int32, vector.ValueOf(vector.Int32, int32(pass)), batch.Rows)
			out.Columns = append(out.Columns, label)
			return next(&out)
		}
	})
}
