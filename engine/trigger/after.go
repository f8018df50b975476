package trigger

import (
	"cmp"
	"slices"

	"pimento/catalog"
	"pimento/engine/exec"
	"pimento/planner/plan"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// record keeps changes that have been made for the transition tables and the AFTER ROW triggers.
func (w *writer) record(c exec.Changes) error {
	for action, p := range w.phases {
		if p == nil || p.old == nil && p.new == nil {
			continue
		}
		rows := rowsWhere(c.Actions, func(a plan.Action) bool { return a == plan.Action(action) })
		if err := p.old.add(c.Old, rows); err != nil {
			return err
		} else if err := p.new.add(c.New, rows); err != nil {
			return err
		}
	}
	if w.whole != nil && len(w.after) == 0 {
		return nil
	}
	firings, err := w.firingsOf(c)
	if err != nil {
		return err
	}
	return w.logFirings(pair(c.Old, c.New), firings)
}

func rowsWhere(actions []plan.Action, test func(plan.Action) bool) (rows []uint32) {
	for row, action := range actions {
		if test(action) {
			rows = append(rows, uint32(row))
		}
	}
	return rows
}

// firing is an AFTER ROW trigger that is due for one of some changes.
type firing struct {
	row     uint32
	action  plan.Action
	trigger *rowTrigger
}

// effect is what a member's triggers see of a change.
type effect struct {
	member *member
	action plan.Action
}

// effectsOf groups changes by their effects. An update that moves a row has two.
func (w *writer) effectsOf(c exec.Changes) (map[effect][]uint32, error) {
	sources, err := w.sources(c.RowIDs)
	if err != nil {
		return nil, err
	}
	var destinations []*member
	if added := rowsWhere(c.Actions, func(a plan.Action) bool { return a != plan.Delete }); len(added) > 0 {
		if destinations, err = w.destinations(gather(c.New, added)); err != nil {
			return nil, err
		}
	}
	effects := map[effect][]uint32{}
	for row, action := range c.Actions {
		add := func(m *member, action plan.Action) {
			effects[effect{m, action}] = append(effects[effect{m, action}], uint32(row))
		}
		if action == plan.Delete {
			add(sources[row], action)
			continue
		} else if action == plan.Update && destinations[0] != sources[row] {
			add(sources[row], plan.Delete)
			action = plan.Insert
		}
		add(destinations[0], action)
		destinations = destinations[1:]
	}
	return effects, nil
}

// firingsOf tests the triggers' conditions, and returns what is due in order.
func (w *writer) firingsOf(c exec.Changes) (firings []firing, _ error) {
	effects, err := w.effectsOf(c)
	for e, rows := range effects {
		for _, t := range e.member.after {
			if !t.operations.Has(e.action.Operation()) {
				continue
			}
			chosen := vector.Identity(len(rows))
			if t.condition != nil {
				if chosen, err = t.condition.Select(gather(pair(c.Old, c.New), rows)); err != nil {
					return nil, err
				}
			}
			for _, at := range chosen {
				firings = append(firings, firing{rows[at], e.action, t})
			}
		}
	}
	slices.SortFunc(firings, func(a, b firing) int {
		return cmp.Or(cmp.Compare(a.row, b.row), cmp.Compare(b.action, a.action), cmp.Compare(a.trigger.number, b.trigger.number))
	})
	return firings, err
}

// logFirings adds an entry for each: the old row, the new row, the action and the trigger's number.
func (w *writer) logFirings(pairs *vector.Batch, firings []firing) error {
	for chunk := range slices.Chunk(firings, vector.BatchRows) {
		if w.log == nil {
			w.log = w.newLog()
		}
		var action, number vector.Vector
		rows := make([]uint32, len(chunk))
		actions, numbers := vector.Alloc[plan.Action](&action, vector.Int16, len(chunk)), vector.Alloc[int32](&number, vector.Int32, len(chunk))
		for i, f := range chunk {
			rows[i], actions[i], numbers[i] = f.row, f.action, int32(f.trigger.number)
			f.trigger.isDue, w.log.lasts = true, w.log.lasts || f.trigger.Deferrable
		}
		entries := &vector.Batch{Columns: append(slices.Clip(gather(pairs, rows).Columns), &action, &number), Rows: len(chunk)}
		if err := w.log.add(entries, vector.Identity(len(chunk))); err != nil {
			return err
		}
	}
	return nil
}

// queue gives the checker those AFTER ROW triggers that are due and have a chosen name.
func (w *writer) queue(isChosen func(name string) bool) {
	for _, t := range w.after {
		if t.isDue && isChosen(t.Name) {
			w.Queue(t.member.table, t.Trigger, w)
		}
	}
}

// Fire implements keys.Occasion for the AFTER ROW triggers.
func (w *writer) Fire(env *types.Env, triggers []*catalog.Trigger) error {
	mount, err := w.Txn.Mount(w.Table.Database)
	if err != nil {
		return err
	}
	chosen, width := map[*catalog.Trigger]bool{}, len(w.kinds)
	for _, trigger := range triggers {
		chosen[trigger] = len(mount.Catalog.Triggered(trigger.OID)) > 0 // it may have been dropped since
	}
	for i := 0; ; i++ {
		batch, err := w.log.batch(i)
		for row := 0; err == nil && batch != nil && row < batch.Rows; row++ {
			entry := rowAt(batch.Columns, row)
			if action, t := plan.Action(entry[2*width].Int()), w.after[entry[2*width+1].Int()]; chosen[t.Trigger] {
				event := t.event(action, entry[:width], entry[width:2*width])
				event.Transitions = w.phases[action].transitions(t.Trigger)
				_, err = w.call(env, event)
			}
		}
		if err != nil || batch == nil {
			return err
		}
	}
}
