package trigger

import (
	"cmp"
	"slices"

	"pimento/catalog"
	"pimento/engine/exec"
	"pimento/engine/txn"
	"pimento/planner/plan"
	"pimento/sql/vector"
)

// interceptEach makes changes one by one, each as the BEFORE or INSTEAD OF triggers leave it. It returns those that were made.
func (w *writer) interceptEach(c exec.Changes) (made []uint32, result exec.Changes, err error) {
	if err := w.lock(c); err != nil {
		return nil, result, err
	}
	result.New = vector.NewBatch(w.kinds)
	one := exec.Changes{}
	for i, action := range c.Actions {
		one.Actions, one.RowIDs = c.Actions[i:i+1], c.RowIDs[i:i+1]
		if action != plan.Insert && w.out != nil && w.intercepts(action) {
			if err := w.checkUntouched(one.RowIDs, "updated"); err != nil {
				return nil, result, err
			}
		}
		row := rowAt(c.New.Columns, i)
		if action != plan.Insert || !w.Upserts {
			if row, err = w.intercept(action, rowAt(c.Old.Columns, i), row); err != nil {
				return nil, result, err
			} else if row == nil {
				continue
			}
		}
		if one.New = w.batchOf(row); w.out != nil {
			if one.New, err = w.write(one); err != nil {
				return nil, result, err
			}
		}
		made, result.Actions = append(made, uint32(i)), append(result.Actions, action)
		result.New.Append(one.New)
	}
	if len(made) > 0 {
		result.Old = gather(c.Old, made)
	}
	return made, result, nil
}

func (w *writer) intercepts(action plan.Action) bool {
	return slices.ContainsFunc(w.before, func(t *rowTrigger) bool { return t.operations.Has(action.Operation()) })
}

// lock takes the rows that are to change, so that no trigger acts on one that another transaction is changing.
func (w *writer) lock(c exec.Changes) error {
	addresses := slices.DeleteFunc(slices.Clone(c.RowIDs), func(id int64) bool { return id == 0 })
	if len(addresses) == 0 {
		return nil
	} else if err := w.checkUntouched(addresses, "updated"); err != nil {
		return err
	}
	strength := txn.NoKeyUpdate
	if !slices.Contains(c.Actions, plan.Update) {
		strength = txn.Update
	}
	_, err := w.Txn.LockRows(w.Env.Context, w.Table, w.pieces.Indexed, addresses, strength, txn.Block)
	return err
}

// intercept passes a change through the triggers. It returns the new row, the old one of a delete, or nil to skip the change.
func (w *writer) intercept(action plan.Action, old, row Row) (Row, error) {
	for _, t := range w.before {
		if !t.operations.Has(action.Operation()) {
			continue
		}
		var result Row
		var holds bool
		var flushed error
		err := w.Txn.Interleave(func() { flushed = w.pieces.Finish() }, func() (err error) {
			if holds, err = w.holds(t, old, row); holds {
				result, err = w.call(w.Env, w.eventBefore(t, action, old, row))
			}
			return err
		})
		if err = cmp.Or(flushed, err); err != nil || holds && result == nil {
			return nil, err
		} else if holds && action != plan.Delete {
			row = result
		}
	}
	if action == plan.Delete {
		return old, nil
	}
	return row, nil
}

func (w *writer) holds(t *rowTrigger, old, row Row) (bool, error) {
	if t.condition == nil {
		return true, nil
	}
	chosen, err := t.condition.Select(pair(w.batchOf(old), w.batchOf(row)))
	return err == nil && len(chosen) > 0, err
}

func (w *writer) eventBefore(t *rowTrigger, action plan.Action, old, row Row) *Event {
	if w.generate != nil && t.Function != catalog.SuppressRedundantUpdates {
		row = slices.Clone(row)
		for i := range w.Table.Columns {
			if w.Table.Columns[i].Generated != nil { // it is not computed yet
				row[i] = vector.Value{}
			}
		}
	}
	return w.event(t.Trigger, action, old, row)
}

func (w *writer) event(trigger *catalog.Trigger, action plan.Action, old, row Row) *Event {
	e := &Event{Table: w.Table, Trigger: trigger, Operation: action.Operation()}
	if action != plan.Insert {
		e.Old = old
	}
	if action != plan.Delete {
		e.New = row
	}
	return e
}

func (w *writer) Propose(proposed *vector.Batch) (*vector.Batch, error) {
	row, err := w.intercept(plan.Insert, make(Row, len(w.kinds)), rowAt(proposed.Columns, 0))
	if row == nil {
		return nil, err
	}
	return w.generated(w.batchOf(row))
}

func rowAt(columns []*vector.Vector, at int) Row {
	row := make(Row, len(columns))
	for i, v := range columns {
		row[i] = v.Get(at)
	}
	return row
}

func (w *writer) batchOf(row Row) *vector.Batch {
	batch := vector.NewBatch(w.kinds)
	for i, v := range batch.Columns {
		v.PushValue(row[i])
	}
	batch.Rows = 1
	return batch
}
