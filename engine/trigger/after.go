package trigger

import (
	"slices"

	"pimento/catalog"
	"pimento/engine/exec"
	"pimento/planner/plan"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// rowEvents is the keys.Occasion of a write's AFTER ROW triggers.
type rowEvents struct {
	writer *writer
	// log has, for each change, the old row, the new row, the action, and whether each of the triggers is due.
	log *rowLog
	// due says which of the triggers are for any change.
	due []bool
}

// record keeps changes that have been made for the transition tables and the AFTER ROW triggers.
func (w *writer) record(c exec.Changes) error {
	for action, p := range w.phases {
		if p == nil || p.old == nil && p.new == nil {
			continue
		}
		rows := rowsOf(c.Actions, plan.Action(action).Operation())
		if err := p.old.add(c.Old, rows); err != nil {
			return err
		} else if err := p.new.add(c.New, rows); err != nil {
			return err
		}
	}
	if len(w.after) == 0 {
		return nil
	} else if w.events == nil {
		lasting := slices.ContainsFunc(w.after, func(t *rowTrigger) bool { return t.Deferrable })
		w.events = &rowEvents{writer: w, log: w.newLog(lasting), due: make([]bool, len(w.after))}
	}
	return w.events.add(c)
}

// rowsOf returns the changes that are one of some operations.
func rowsOf(actions []plan.Action, operations catalog.TriggerType) (rows []uint32) {
	for row, action := range actions {
		if operations.Has(action.Operation()) {
			rows = append(rows, uint32(row))
		}
	}
	return rows
}

func (e *rowEvents) add(c exec.Changes) error {
	pairs, action := pair(c.Old, c.New), &vector.Vector{}
	copy(vector.Alloc[plan.Action](action, vector.Int16, pairs.Rows), c.Actions)
	entries := &vector.Batch{Columns: append(slices.Clip(pairs.Columns), action), Rows: pairs.Rows}
	var wanted []uint32
	for i, t := range e.writer.after {
		rows, err := t.dueFor(pairs, rowsOf(c.Actions, t.operations))
		if err != nil {
			return err
		}
		column := &vector.Vector{}
		due := vector.Alloc[bool](column, vector.Bool, pairs.Rows)
		clear(due)
		for _, row := range rows {
			due[row], e.due[i] = true, true
		}
		entries.Columns, wanted = append(entries.Columns, column), append(wanted, rows...)
	}
	slices.Sort(wanted)
	return e.log.add(entries, slices.Compact(wanted))
}

// dueFor narrows some rows of pairs to those for which the trigger's condition holds.
func (t *rowTrigger) dueFor(pairs *vector.Batch, rows []uint32) ([]uint32, error) {
	if t.condition == nil || len(rows) == 0 {
		return rows, nil
	}
	chosen, err := t.condition.Select(gather(pairs, rows))
	for i, at := range chosen {
		rows[i] = rows[at]
	}
	return rows[:len(chosen)], err
}

// queue gives the checker those AFTER ROW triggers that are due and have a chosen name.
func (w *writer) queue(isChosen func(name string) bool) {
	for i, t := range w.after {
		if w.events != nil && w.events.due[i] && isChosen(t.Name) {
			w.Queue(w.Table, t.Trigger, w.events)
		}
	}
}

func (e *rowEvents) Fire(env *types.Env, triggers []*catalog.Trigger) error {
	mount, err := e.writer.Txn.Mount(e.writer.Table.Database)
	if err != nil {
		return err
	}
	// One that was deferred may have been dropped since.
	table, _ := mount.Catalog.Object(e.writer.Table.OID).(*catalog.Table)
	triggers = slices.DeleteFunc(triggers, func(t *catalog.Trigger) bool { return table == nil || table.TriggerByOID(t.OID) == nil })
	for i := 0; ; i++ {
		batch, err := e.log.batch(i)
		for row := 0; err == nil && batch != nil && row < batch.Rows; row++ {
			err = e.fireRow(env, triggers, batch, row)
		}
		if err != nil || batch == nil {
			return err
		}
	}
}

func (e *rowEvents) fireRow(env *types.Env, triggers []*catalog.Trigger, batch *vector.Batch, row int) error {
	w, width := e.writer, len(e.writer.kinds)
	entry := rowAt(batch.Columns, row)
	action := plan.Action(entry[2*width].Int())
	for i, t := range w.after {
		if !vector.As[bool](entry[2*width+1+i]) || !slices.Contains(triggers, t.Trigger) {
			continue
		}
		event := w.event(t.Trigger, action, entry[:width], entry[width:2*width])
		event.Transitions = w.phases[action].transitions(t.Trigger)
		if _, err := w.call(env, event); err != nil {
			return err
		}
	}
	return nil
}
