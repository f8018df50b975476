package exec

import (
	"slices"

	"pimento/planner/plan"
	"pimento/sql/expr"
	"pimento/sql/vector"
)

func (r *run) newEvaluator(list []*expr.Expr, columns []expr.ColumnID) *expr.List {
	return expr.CompileList(list, r.scope(columns))
}

// project computes only what is wanted or volatile, so that an unused column raises no error.
func (r *run) project(n *plan.Project, wanted expr.ColumnSet) (*stream, error) {
	var output []expr.ColumnID
	var exprs []*expr.Expr
	read := expr.ColumnSet{}
	for i, e := range n.Exprs {
		if wanted == nil || wanted.Has(n.Output[i]) || e.IsVolatile() {
			output, exprs = append(output, n.Output[i]), append(exprs, e)
			e.AddColumns(&read)
		}
	}
	s, err := r.streamFor(n.Input, read)
	if err != nil {
		return nil, err
	}
	input := s.columns
	if slices.ContainsFunc(exprs, (*expr.Expr).NeedsRowOrder) {
		s = r.inOrder(s)
	}
	return s.then(output, func(next push) push {
		e := r.newEvaluator(exprs, input)
		return func(batch *vector.Batch) error {
			out, err := e.Eval(batch)
			if err != nil {
				return err
			}
			return next(out)
		}
	}), nil
}

// inOrder returns s for operators that must meet its rows in order. All workers still make the rows.
func (r *run) inOrder(s *stream) *stream {
	return serialStream(s.columns, func(emit push) error { return r.ordered(s, emit) }).afterwards(s.close)
}

func (r *run) filter(n *plan.Filter) (*stream, error) {
	s, err := r.stream(n.Input)
	if err != nil {
		return nil, err
	}
	return s.then(s.columns, r.filterOperator(n.Conditions, s.columns)), nil
}

func (r *run) filterOperator(conditions []*expr.Expr, columns []expr.ColumnID) operator {
	return func(next push) push {
		condition := expr.Compile(expr.And(conditions...), r.scope(columns))
		var kept vector.Batch
		return func(batch *vector.Batch) error {
			rows, err := condition.Select(batch)
			if err != nil {
				return err
			}
			return pushRows(next, batch, rows, &kept)
		}
	}
}

// pushRows pushes some rows of batch, which are ascending, gathering them into scratch if it must.
func pushRows(next push, batch *vector.Batch, rows []uint32, scratch *vector.Batch) error {
	switch len(rows) {
	case 0:
		return nil
	case batch.Rows:
		return next(batch)
	}
	scratch.Gather(batch, rows)
	return next(scratch)
}

func (r *run) values(n *plan.Values) *stream {
	return serialStream(n.Output, func(emit push) error {
		batch, scope := r.newBatch(n.Output), r.scope(nil)
		return eachRange(0, len(n.Rows), func(from, to int) error {
			batch.Reset()
			for _, row := range n.Rows[from:to] {
				for i, e := range row {
					value, err := expr.Evaluate(e, scope)
					if err != nil {
						return err
					}
					batch.Columns[i].PushValue(value)
				}
			}
			batch.Rows = to - from
			if err := r.cancelled(); err != nil {
				return err
			}
			return emit(batch)
		})
	})
}
