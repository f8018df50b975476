package exec

import (
	"slices"

	"pimento/planner/plan"
	"pimento/sql/expr"
	"pimento/sql/function"
	"pimento/sql/vector"
)

// expander is one worker's instance of an Expand.
type expander struct {
	run   *run
	node  *plan.Expand
	next  push
	args  []*expr.List
	calls []function.Call
	// made holds the new columns for the input rows in sources.
	made        *vector.Batch
	sources     []uint32
	passed, out vector.Batch
}

func (r *run) expand(n *plan.Expand) (*stream, error) {
	s, err := r.stream(n.Input)
	if err != nil {
		return nil, err
	}
	input, added := s.columns, n.Columns()[len(n.Input.Columns()):]
	return s.then(slices.Concat(input, added), func(next push) push {
		x := &expander{run: r, node: n, next: next, made: r.newBatch(added)}
		for _, call := range n.Calls {
			x.args = append(x.args, r.newEvaluator(call.Args, input))
			x.calls = append(x.calls, function.Call{Env: r.Env, ArgTypes: call.ArgTypes(), Result: call.Type})
		}
		return x.push
	}), nil
}

func (x *expander) push(batch *vector.Batch) error {
	values := make([]*vector.Batch, len(x.args))
	for i, args := range x.args {
		var err error
		if values[i], err = args.Eval(batch); err != nil {
			return err
		}
	}
	series := make([]function.Series, len(x.args))
	for row := range batch.Rows {
		for i := range x.node.Calls {
			var err error
			if series[i], err = x.start(i, values[i], row); err != nil {
				return err
			}
		}
		if err := x.expandRow(batch, row, series); err != nil {
			return err
		}
	}
	return x.flush(batch)
}

// start returns nil if a strict function has a NULL argument, and so no rows.
func (x *expander) start(i int, args *vector.Batch, row int) (function.Series, error) {
	call, values := x.node.Calls[i], rowValues(args, row, nil)
	if call.Func.Strict && slices.ContainsFunc(values, vector.Value.IsNull) {
		return nil, nil
	}
	return call.Func.NewSeries(&x.calls[i], values)
}

func rowValues(batch *vector.Batch, row int, dst []vector.Value) []vector.Value {
	for _, column := range batch.Columns {
		dst = append(dst, column.Get(row))
	}
	return dst
}

func (x *expander) expandRow(batch *vector.Batch, row int, series []function.Series) error {
	for ordinal := int64(0); ; {
		end := len(x.sources)
		for i := range series {
			column := x.made.Columns[i]
			for series[i] != nil && column.Len() < vector.BatchRows {
				before := column.Len()
				if err := series[i].Next(column, vector.BatchRows-before); err != nil {
					return err
				}
				if column.Len() == before {
					series[i] = nil
				}
			}
			end = max(end, column.Len())
		}
		for _, column := range x.made.Columns[:len(series)] {
			for column.Len() < end {
				column.PushNull()
			}
		}
		for len(x.sources) < end {
			x.sources = append(x.sources, uint32(row))
			if ordinal++; x.node.Ordinality != 0 {
				vector.Push(x.made.Columns[len(series)], ordinal)
			}
		}
		if end < vector.BatchRows {
			return nil
		}
		if err := x.flush(batch); err != nil {
			return err
		}
	}
}

func (x *expander) flush(batch *vector.Batch) error {
	if err := x.run.cancelled(); err != nil || len(x.sources) == 0 {
		return err
	}
	x.passed.Gather(batch, x.sources)
	err := x.next(sideBySide(&x.out, &x.passed, x.made))
	x.made.Reset()
	x.sources = x.sources[:0]
	return err
}

// sideBySide makes dst share the columns of left and then those of right, and returns it.
func sideBySide(dst, left, right *vector.Batch) *vector.Batch {
	dst.Columns, dst.Rows = append(append(dst.Columns[:0], left.Columns...), right.Columns...), left.Rows
	return dst
}
