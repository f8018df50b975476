package trigger

import (
	"slices"

	"pimento/catalog"
	"pimento/catalog/partition"
	"pimento/engine/exec"
	"pimento/planner/plan"
	"pimento/sql/expr"
	"pimento/sql/pgerror"
	"pimento/sql/scan"
	"pimento/sql/vector"
)

// actions is in the order of BEFORE STATEMENT triggers. AFTER STATEMENT triggers have the reverse.
var actions = [...]plan.Action{plan.Insert, plan.Update, plan.Delete}

// writer implements exec.Triggered.
type writer struct {
	*statement
	exec.Target
	// phases is by action.
	phases [len(actions) + 1]*phase
	// whole is the one member, or nil if the table is partitioned. leaves then has those met so far.
	whole  *member
	leaves map[catalog.OID]*member
	router *partition.Router
	// after lists the members' AFTER ROW triggers, and log their firings. That is nil until there is one.
	after                []*rowTrigger
	log                  *rowLog
	intercepts, readsOld bool
	// out enforces keys and writes to pieces. Both are nil for a view.
	out    exec.Writer
	pieces *pieces
	// generate is nil unless the plan has left generated columns to compute.
	generate *expr.List
	kinds    []vector.Kind
}

func (s *statement) Open(target exec.Target) (_ exec.Triggered, err error) {
	w, table := &writer{statement: s, Target: target}, target.Table
	for _, action := range actions {
		if target.Operations.Has(action.Operation()) {
			if w.phases[action], err = s.enter(&target, action.Operation()); err != nil {
				return nil, err
			}
			w.readsOld = w.readsOld || w.phases[action].old != nil
		}
	}
	if table.IsPartitioned() {
		w.leaves, w.intercepts, w.readsOld = map[catalog.OID]*member{}, table.InterceptsRows(), true
	} else {
		w.whole = w.newMember(table, nil)
		w.intercepts = len(w.whole.before) > 0
		w.readsOld = w.readsOld || w.intercepts || len(w.after) > 0
	}
	for _, column := range table.Columns {
		if w.kinds = append(w.kinds, column.Type.Kind); column.Generated != nil && w.generate == nil && table.InterceptsRows() {
			w.generate = exec.Regenerate(table, s.Env)
		}
	}
	if table.IsView() {
		return w, nil
	}
	if w.Contents == nil {
		if w.Contents, err = s.Txn.Contents(table); err != nil {
			return nil, err
		}
	}
	w.pieces = &pieces{Indexed: w.Contents.(scan.Indexed), statement: s, table: table}
	if table.IsPartitioned() { // each piece enforces keys
		w.out = routedPieces{w.pieces}
		return w, nil
	}
	w.out, err = s.Watch(w.pieces, table, w.pieces)
	return w, err
}

func pair(old, new *vector.Batch) *vector.Batch {
	return &vector.Batch{Columns: slices.Concat(old.Columns, new.Columns), Rows: old.Rows}
}

func (w *writer) Insert(rows *vector.Batch) error { return w.Replace(make([]int64, rows.Rows), rows) }

func (w *writer) Replace(rowIDs []int64, rows *vector.Batch) error {
	changes := exec.Changes{Actions: slices.Repeat([]plan.Action{plan.Update}, rows.Rows), RowIDs: rowIDs, New: rows}
	for i, id := range rowIDs {
		if id == 0 {
			changes.Actions[i] = plan.Insert
		}
	}
	_, _, err := w.Apply(changes)
	return err
}

func (w *writer) Delete(rowIDs []int64) error {
	_, _, err := w.Apply(exec.Changes{Actions: slices.Repeat([]plan.Action{plan.Delete}, len(rowIDs)), RowIDs: rowIDs})
	return err
}

func (w *writer) Apply(c exec.Changes) (made []uint32, written *vector.Batch, err error) {
	if err := w.complete(&c); err != nil {
		return nil, nil, err
	}
	if made = vector.Identity(len(c.Actions)); w.intercepts {
		made, c, err = w.interceptEach(c)
	} else if w.out != nil {
		c.New, err = w.write(c)
	}
	if err != nil || len(made) == 0 {
		return nil, nil, err
	}
	return made, c.New, w.record(c)
}

// complete gives changes both their rows. Those that do not exist, or that nothing reads, are NULLs.
func (w *writer) complete(c *exec.Changes) (err error) {
	if c.New == nil {
		c.New = w.nulls(len(c.Actions))
	}
	switch {
	case c.Old != nil:
	case w.readsOld && slices.ContainsFunc(c.RowIDs, isAddress):
		c.Old, err = w.pieces.Fetch(c.RowIDs, w.Table.Positions(w.Table.ColumnIDs()))
	default:
		c.Old = w.nulls(len(c.Actions))
	}
	return err
}

func isAddress(id int64) bool { return id != 0 }

func (w *writer) nulls(rows int) *vector.Batch {
	batch := vector.NewBatch(w.kinds)
	for i, v := range batch.Columns {
		v.SetConstant(w.kinds[i], vector.Value{}, rows)
	}
	batch.Rows = rows
	return batch
}

// write stores changes, and returns their new rows as stored.
func (w *writer) write(c exec.Changes) (rows *vector.Batch, err error) {
	var deleted, replaced []int64
	var added []uint32
	for i, action := range c.Actions {
		if action == plan.Delete {
			deleted = append(deleted, c.RowIDs[i])
		} else {
			added, replaced = append(added, uint32(i)), append(replaced, c.RowIDs[i])
		}
	}
	updated := slices.DeleteFunc(slices.Clone(replaced), func(id int64) bool { return id == 0 })
	if err := w.checkUntouched(deleted, "deleted"); err != nil {
		return nil, err
	} else if err := w.checkUntouched(updated, "updated"); err != nil {
		return nil, err
	}
	if len(deleted) > 0 {
		if err := w.out.Delete(deleted); err != nil || len(added) == 0 {
			return c.New, err
		}
	}
	if rows, err = w.generated(c.New); err != nil {
		return nil, err
	}
	stored := rows
	if len(deleted) > 0 {
		stored = gather(rows, added)
	}
	if replacer, ok := w.out.(exec.Replacer); ok {
		return rows, replacer.Replace(replaced, stored)
	} else if len(updated) > 0 {
		if err := w.out.Delete(updated); err != nil {
			return nil, err
		}
	}
	return rows, w.out.Insert(stored)
}

func (w *writer) generated(rows *vector.Batch) (*vector.Batch, error) {
	if w.generate == nil {
		return rows, nil
	}
	return w.generate.Eval(rows)
}

func gather(batch *vector.Batch, rows []uint32) *vector.Batch {
	gathered := &vector.Batch{}
	gathered.Gather(batch, rows)
	return gathered
}

// checkUntouched fails if a statement that a trigger ran has changed one of the rows at some addresses.
func (w *writer) checkUntouched(addresses []int64, verb string) error {
	if len(addresses) == 0 || w.Txn.Writers() == w.writers {
		return nil
	}
	if gone, err := w.Txn.HasDeleted(w.Table, w.pieces.Indexed, addresses); !gone {
		return err
	}
	return pgerror.New(pgerror.TriggeredDataChangeViolation, "tuple to be %s was already modified by an operation triggered by the current command", verb).
		WithHint("Consider using an AFTER trigger instead of a BEFORE trigger to propagate changes to other rows.")
}

func (w *writer) Current() (scan.Table, error) {
	current, err := w.Txn.Contents(w.Table)
	if err != nil || current == w.pieces.Indexed {
		return current, err
	}
	if err := w.pieces.Finish(); err != nil {
		return nil, err
	}
	if current, err = w.Txn.Contents(w.Table); err == nil {
		w.pieces.Indexed = current.(scan.Indexed)
	}
	return current, err
}

// keyTriggerName is how the names of the triggers that enforce foreign keys begin in PostgreSQL, where names give the order.
const keyTriggerName = "RI_ConstraintTrigger"

func (w *writer) Finish() error {
	w.queue(func(name string) bool { return name < keyTriggerName })
	if w.out != nil {
		if err := w.out.Finish(); err != nil {
			return err
		}
	}
	w.queue(func(name string) bool { return name >= keyTriggerName })
	for _, p := range slices.Backward(w.phases[:]) {
		if p == nil {
			continue
		} else if err := w.leave(&w.Target, p); err != nil {
			return err
		}
	}
	return nil
}

// pieces is a table's writer that may be finished any number of times, and the rows whose addresses it takes.
type pieces struct {
	scan.Indexed
	statement *statement
	table     *catalog.Table
	current   exec.Writer
}

func (p *pieces) open() (err error) {
	if s := p.statement; p.current == nil && p.table.IsPartitioned() {
		p.current, err = s.OpenRouted(s.Checker, p.table, p.Indexed)
	} else if p.current == nil {
		s.writers++
		p.current, err = s.OpenWriter(p.table, p.Indexed)
	}
	return err
}

func (p *pieces) Insert(rows *vector.Batch) error {
	if err := p.open(); err != nil {
		return err
	}
	return p.current.Insert(rows)
}

func (p *pieces) Delete(rowIDs []int64) error {
	if err := p.open(); err != nil {
		return err
	}
	return p.current.Delete(rowIDs)
}

// routedPieces is the pieces of a partitioned table.
type routedPieces struct{ *pieces }

func (p routedPieces) Replace(rowIDs []int64, rows *vector.Batch) error {
	if err := p.open(); err != nil {
		return err
	}
	return p.current.(exec.Replacer).Replace(rowIDs, rows)
}

// Finish does nothing if p is nil.
func (p *pieces) Finish() error {
	if p == nil || p.current == nil {
		return nil
	}
	finished := p.current
	p.current = nil
	return finished.Finish()
}
