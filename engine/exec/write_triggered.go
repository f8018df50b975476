package exec

import (
	"slices"

	"pimento/catalog"
	"pimento/planner/plan"
	"pimento/sql/expr"
	"pimento/sql/scan"
	"pimento/sql/vector"
)

// Target is a table with triggers, and what a write says that it does to it.
type Target struct {
	Table *catalog.Table
	// Contents has the rows at the write's addresses. It is nil for a view or an INSERT.
	Contents   scan.Table
	Operations catalog.TriggerType
	// Assigned has the columns that an update names.
	Assigned []expr.ColumnID
	// Upserts says that each row goes through Propose first.
	Upserts bool
}

// Changes is what a write does to some rows.
type Changes struct {
	Actions []plan.Action
	// RowIDs is 0 where a row is inserted.
	RowIDs []int64
	// New is nil in a plain DELETE, and Old unless the target is a view.
	Old, New *vector.Batch
}

// Triggered is the writer of a Target. Its results are valid until its next call.
type Triggered interface {
	Replacer
	// Apply makes the changes that the triggers let through. It returns their rows, and New as it is for those alone.
	Apply(changes Changes) (made []uint32, written *vector.Batch, err error)
	// Propose returns what the triggers make of one row of an upsert, or nil.
	Propose(row *vector.Batch) (*vector.Batch, error)
	// Current returns the table with all that triggers have written, in which later addresses then are.
	Current() (scan.Table, error)
}

func hasTriggers(table *catalog.Table) bool { return table.HasTriggers() }

// callsTriggersMidway reports whether a write may run a routine between two rows, when no other worker may use the session.
func callsTriggersMidway(table *catalog.Table) bool {
	return table.InterceptsRows() || table.TriggersBelow != 0 || slices.ContainsFunc(table.Triggers, func(t catalog.Trigger) bool { return t.When != nil })
}

// writeTriggered is write for a table that has triggers.
func (r *run) writeTriggered(n *plan.Write, s *stream, emit push) (err error) {
	target := Target{Table: n.Table, Operations: n.Operations(), Assigned: n.Assigned, Upserts: n.Action == plan.Insert && n.ActionColumn != 0}
	if n.Action != plan.Insert && !n.Table.IsView() {
		if target.Contents, err = r.Catalog.Contents(n.Table); err != nil {
			return err
		}
	}
	writer, err := r.writes.OpenTriggered(target)
	if err != nil {
		return err
	}
	r.triggered[n.Table.OID] = writer
	c, old := newChanger(n, writer, s.columns), positionsOf(n.Old, s.columns)
	if !n.Table.IsView() {
		c.seen = r.changedRows(n)
	}
	var acted, kept, oldRows vector.Batch
	err = r.ordered(s, func(batch *vector.Batch) error {
		if err := c.classify(batch); err != nil || len(c.acted) == 0 {
			return err
		}
		acted.Gather(batch, c.acted)
		changes := c.changes(&acted)
		if n.Old != nil {
			changes.Old = pickColumns(&oldRows, &acted, old)
		}
		made, written, err := writer.Apply(changes)
		if err != nil || len(made) == 0 {
			return err
		}
		if !n.InWith {
			r.written.Add(int64(len(made)))
		}
		kept.Gather(&acted, made)
		out := vector.Batch{Columns: slices.Clone(kept.Columns), Rows: kept.Rows}
		for i, at := range c.values {
			out.Columns[at] = written.Columns[i]
		}
		return emit(&out)
	})
	if err != nil {
		return err
	}
	return writer.Finish()
}

func (c *changer) changes(batch *vector.Batch) Changes {
	changes := Changes{Actions: slices.Repeat([]plan.Action{c.node.Action}, batch.Rows), RowIDs: make([]int64, batch.Rows)}
	for row := range batch.Rows {
		if c.action >= 0 {
			changes.Actions[row] = plan.Action(slot[int16](batch.Columns[c.action], row))
		}
		if changes.Actions[row] != plan.Insert {
			changes.RowIDs[row] = slot[int64](batch.Columns[c.rowID], row)
		}
	}
	if c.node.Action != plan.Delete {
		changes.New = pickColumns(&c.newRows, batch, c.values)
	}
	return changes
}

// proposeEach resolves rows one by one, since a trigger sees each before its key is looked up, and after the row before it is written.
func (c *resolver) proposeEach(batch *vector.Batch) error {
	writer := c.run.triggered[c.node.Table.OID]
	var one vector.Batch
	for row := range batch.Rows {
		one.Slice(batch, row, row+1)
		proposed, err := writer.Propose(&one)
		if proposed != nil {
			err = c.resolve(proposed)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
