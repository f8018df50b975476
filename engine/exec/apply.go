package exec

import (
	"slices"

	"pimento/planner/plan"
	"pimento/sql/expr"
	"pimento/sql/vector"
)

// applier is one worker's instance of an Apply.
type applier struct {
	run        *run
	node       *plan.Apply
	next       push
	args       *expr.List
	on         *expr.Program
	repeated   []uint32
	left, pair vector.Batch
	// accumulated holds the right rows for the left rows in sources. Those are not
	// copied, since one may be a large document that the right side takes apart.
	noMatch, accumulated *vector.Batch
	sources              []uint32
	passed, out          vector.Batch
}

func (r *run) apply(n *plan.Apply) (*stream, error) {
	s, err := r.stream(n.Left)
	if err != nil {
		return nil, err
	}
	left, columns := s.columns, slices.Concat(s.columns, n.Right.Columns())
	return s.then(columns, func(next push) push {
		a := &applier{run: r, node: n, next: next, args: r.newEvaluator(n.Args, left),
			on: expr.Compile(expr.And(n.On...), r.scope(columns)), noMatch: r.nulls(n.Right.Columns(), 1), accumulated: r.newBatch(n.Right.Columns())}
		return a.push
	}), nil
}

// nulls returns a batch whose columns are constant NULLs.
func (r *run) nulls(columns []expr.ColumnID, rows int) *vector.Batch {
	batch := r.newBatch(columns)
	for _, column := range batch.Columns {
		column.SetConstant(column.Kind, vector.Value{}, rows)
	}
	batch.Rows = rows
	return batch
}

func (a *applier) push(batch *vector.Batch) error {
	args, err := a.args.Eval(batch)
	if err != nil {
		return err
	}
	for row := range batch.Rows {
		if err := a.joinRow(batch, row, a.run.child(a.node.Params, args, row)); err != nil {
			return err
		}
	}
	return a.flush(batch)
}

func (a *applier) joinRow(batch *vector.Batch, row int, child *run) error {
	s, err := child.stream(a.node.Right)
	if err != nil {
		return err
	}
	matched := false
	err = child.ordered(s.pick(a.node.Right.Columns()), func(right *vector.Batch) error {
		rows, err := a.on.Select(a.pairs(batch, row, right))
		if err != nil {
			return err
		}
		matched = matched || len(rows) > 0
		return a.add(batch, row, right, rows)
	})
	if err != nil || matched || a.node.Kind != plan.LeftJoin {
		return err
	}
	return a.add(batch, row, a.noMatch, vector.Identity(1))
}

func (a *applier) pairs(batch *vector.Batch, row int, right *vector.Batch) *vector.Batch {
	a.repeated = vector.Resize(a.repeated, right.Rows)
	for i := range a.repeated {
		a.repeated[i] = uint32(row)
	}
	a.left.Gather(batch, a.repeated)
	return sideBySide(&a.pair, &a.left, right)
}

func (a *applier) add(batch *vector.Batch, row int, right *vector.Batch, rows []uint32) error {
	if a.accumulated.Rows+len(rows) > vector.BatchRows {
		if err := a.flush(batch); err != nil {
			return err
		}
	}
	a.accumulated.AppendRows(right, rows)
	for range rows {
		a.sources = append(a.sources, uint32(row))
	}
	return nil
}

func (a *applier) flush(batch *vector.Batch) error {
	if a.accumulated.Rows == 0 {
		return nil
	}
	defer a.accumulated.Reset()
	a.passed.Gather(batch, a.sources)
	a.sources = a.sources[:0]
	return a.next(sideBySide(&a.out, &a.passed, a.accumulated))
}
