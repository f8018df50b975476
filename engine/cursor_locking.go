package engine

import (
	"context"

	"pimento/engine/cursor"
	"pimento/engine/exec"
	"pimento/engine/txn"
	"pimento/planner/plan"
	"pimento/sql/vector"
)

// lockingCursor returns a cursor that locks each row of a plan with LocksLate as it is fetched.
func (x *execution) lockingCursor(r runnable) *cursor.Cursor {
	env := *x.env
	own := &execution{Session: x.Session, env: &env, params: x.params}
	unlocked, running := *r.Statement, own.execContext(r.view)
	unlocked.Locks = nil
	c := cursor.New(false, running.SpillDir)
	c.Stream(func(ctx context.Context, emit cursor.Emit) error {
		env.Context = ctx
		var row vector.Batch
		_, err := exec.Run(running, &unlocked, func(batch *vector.Batch) (err error) {
			for i := 0; i < batch.Rows && err == nil; i++ {
				row.Slice(batch, i, i+1)
				err = own.lockAndEmit(r, &row, emit)
			}
			return err
		})
		return err
	})
	return c
}

// lockAndEmit passes a row on once it is locked, unless it is skipped or the transaction has changed it.
func (x *execution) lockAndEmit(r runnable, row *vector.Batch, emit cursor.Emit) error {
	for i, mark := range r.Locks {
		contents, err := r.view.Contents(mark.Table)
		if err != nil {
			return err
		}
		address := row.Columns[r.RowKeys[i].Address].Get(0).Int()
		wanted, err := x.lockRows(mark, contents, []int64{address})
		if txn.IsTargetChanged(err) && !x.txn.KeepsSnapshot() {
			return x.recheck(r, row, emit)
		} else if wanted {
			_, wanted, err = x.txn.Follow(mark.Table, contents, address)
		}
		if !wanted {
			return err
		}
	}
	return emit(row)
}

// recheck runs a cursor's query on a new snapshot, for the keys of a row that another transaction has changed.
func (x *execution) recheck(r runnable, row *vector.Batch, emit cursor.Emit) error {
	q := &query{node: r.query.node, prepared: r.query.prepared, paramTypes: r.query.paramTypes, described: append([]plan.Field{}, r.Fields...), forCursor: true}
	for _, key := range r.RowKeys {
		for _, field := range key.Fields {
			q.onlyKeys = append(q.onlyKeys, row.Columns[field].Get(0).Clone())
		}
	}
	x.takeSnapshot()
	again, err := x.plan(q)
	if err != nil {
		return err
	}
	// The row is handed on only when the statement is over, as the cursor may rest there for long.
	var latest *vector.Batch
	if _, err = x.execute(again, func(batch *vector.Batch) error {
		if latest == nil && batch.Rows > 0 {
			row.Slice(batch, 0, 1)
			latest = row.Clone()
		}
		return nil
	}); err != nil || latest == nil {
		return err
	}
	return emit(latest)
}
