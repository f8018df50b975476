package trigger

import (
	"cmp"
	"slices"

	"pimento/catalog"
	"pimento/engine/exec"
	"pimento/engine/rowcheck"
	"pimento/engine/txn"
	"pimento/planner/plan"
	"pimento/sql/pgerror"
	"pimento/sql/vector"
)

// interceptEach makes changes one by one, each as the BEFORE or INSTEAD OF triggers leave it. It returns those that were made.
func (w *writer) interceptEach(c exec.Changes) (made []uint32, result exec.Changes, err error) {
	sources, err := w.sources(c.RowIDs)
	if err == nil {
		err = w.lock(c)
	}
	if err != nil {
		return nil, result, err
	}
	result.New = vector.NewBatch(w.kinds)
	for i, action := range c.Actions {
		one := exec.Changes{Actions: c.Actions[i : i+1], RowIDs: c.RowIDs[i : i+1]}
		row := rowAt(c.New.Columns, i)
		if action != plan.Insert {
			row, err = w.beforeChange(sources[i], one, rowAt(c.Old.Columns, i), row)
		} else if !w.Upserts {
			row, err = w.beforeInsert(row)
		}
		if err != nil {
			return nil, result, err
		} else if row == nil {
			continue
		}
		if one.New = w.batchOf(row); w.out != nil {
			if one.New, err = w.write(one); err != nil {
				return nil, result, err
			}
		}
		made, result.Actions, result.RowIDs = append(made, uint32(i)), append(result.Actions, action), append(result.RowIDs, c.RowIDs[i])
		result.New.Append(one.New)
	}
	if len(made) > 0 {
		result.Old = gather(c.Old, made)
	}
	return made, result, nil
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

// beforeChange is intercept for one update or delete, which may move the row to another partition.
func (w *writer) beforeChange(source *member, one exec.Changes, old, row Row) (_ Row, err error) {
	if w.out != nil {
		if err := w.checkUntouched(one.RowIDs, "updated"); err != nil {
			return nil, err
		}
	}
	if row, err = w.intercept(source, one.Actions[0], old, row); row == nil || one.Actions[0] == plan.Delete {
		return row, err
	}
	if destination, err := w.destination(row); err != nil || destination == source || destination == stray {
		return row, err
	} else if deleted, err := w.intercept(source, plan.Delete, old, row); deleted == nil {
		return nil, err
	}
	if row, err = w.beforeInsert(row); row == nil && err == nil { // the delete stands
		err = w.deleteMoved(one.RowIDs)
	}
	return row, err
}

// beforeInsert is intercept for a new row.
func (w *writer) beforeInsert(row Row) (Row, error) {
	m, err := w.destination(row)
	if err != nil || len(m.before) == 0 {
		return row, err
	} else if row, err = w.intercept(m, plan.Insert, make(Row, len(row)), row); row == nil {
		return nil, err
	}
	if now, err := w.destination(row); err != nil || now == m {
		return row, err
	}
	checker, own := rowcheck.New(m.table, w.Env), w.batchOf(row)
	own.Columns = arranged(m, own.Columns)
	checker.Named = w.Table
	return nil, checker.BoundError(own, 0)
}

// checkStays fails if a trigger that a partition has from its parent has taken a new row out of it.
func (w *writer) checkStays(t *rowTrigger, row Row) error {
	if t.Parent == 0 {
		return nil
	} else if now, err := w.destination(row); err != nil || now == t.member {
		return err
	}
	return pgerror.New(pgerror.FeatureNotSupported, "moving row to another partition during a BEFORE FOR EACH ROW trigger is not supported").
		WithDetail(`Before executing trigger "%s", the row was to be in partition "%s.%s".`, t.Name, t.member.table.Schema, t.member.table.Name)
}

// intercept passes a change through a member's triggers. It returns the new row, the old one of a delete, or nil to skip the change.
func (w *writer) intercept(m *member, action plan.Action, old, row Row) (Row, error) {
	for _, t := range m.before {
		if !t.operations.Has(action.Operation()) {
			continue
		}
		var result Row
		var holds bool
		var flushed error
		err := w.Txn.Interleave(func() { flushed = w.pieces.Finish() }, func() (err error) {
			if holds, err = w.holds(t, old, row); holds {
				result, err = w.call(w.Env, t.event(action, old, w.ungenerated(t, row)))
			}
			return err
		})
		if err = cmp.Or(flushed, err); err != nil || holds && result == nil {
			return nil, err
		} else if holds && action != plan.Delete {
			row = m.restore(result)
		}
		if holds && action == plan.Insert {
			if err := w.checkStays(t, row); err != nil {
				return nil, err
			}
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

// ungenerated returns a new row as a routine sees it before it is written: with NULL in its generated columns.
func (w *writer) ungenerated(t *rowTrigger, row Row) Row {
	if w.generate == nil || t.Function == catalog.SuppressRedundantUpdates {
		return row
	}
	row = slices.Clone(row)
	for i := range w.Table.Columns {
		if w.Table.Columns[i].Generated != nil {
			row[i] = vector.Value{}
		}
	}
	return row
}

func (w *writer) Propose(proposed *vector.Batch) (*vector.Batch, error) {
	row, err := w.beforeInsert(rowAt(proposed.Columns, 0))
	if row == nil || err != nil {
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

// deleteMoved deletes a row whose BEFORE DELETE triggers have fired.
func (w *writer) deleteMoved(address []int64) error {
	c := exec.Changes{Actions: []plan.Action{plan.Delete}, RowIDs: address}
	if err := w.complete(&c); err != nil {
		return err
	} else if _, err := w.write(c); err != nil {
		return err
	}
	return w.record(c)
}
