package exec

import (
	"slices"

	remote "pimento/catalog/source"
	"pimento/engine/exec/spill"
	"pimento/planner/plan"
	"pimento/sql/pgerror"
	"pimento/sql/vector"
)

// remoteChanger is a changer for a table that another system keeps.
type remoteChanger struct {
	*changer
	run      *run
	table    *remote.Table
	conflict *remote.Conflict
	emit     push
	mask     int
	old      []int
	// pending has the rows that have not been sent, which share an action and a mask.
	pending       vector.Batch
	pendingAction plan.Action
	pendingMask   string
}

// Rows go in as few statements as memory allows, since the other system runs its triggers and checks its foreign keys after each.
const maxPendingRows, maxPendingBytes = 1 << 16, 16 << 20

var operations = map[plan.Action]remote.Operation{plan.Insert: remote.Insert, plan.Update: remote.Update, plan.Delete: remote.Delete}

// writeRemote is write for such a table. The statement's scans there would see its changes, so these wait for the last of them.
func (r *run) writeRemote(n *plan.Write, s *stream, emit push) error {
	contents, err := r.Catalog.Contents(n.Table)
	if err != nil {
		return err
	}
	c := &remoteChanger{changer: newChanger(n, nil, s.columns), run: r, table: contents.(*remote.Table), emit: emit,
		mask: slices.Index(s.columns, n.Mask), old: positionsOf(n.Old, s.columns)}
	if c.seen = r.changedRows(n); n.Conflict != nil {
		if c.conflict, err = r.remote(r.evaluate).Conflict(n.Conflict, c.table); err != nil {
			return err
		}
	}
	switch scans := r.scansInTransaction(r.root); {
	case r.writes != nil || n.InWith && scans > r.scansInTransaction(n):
		return pgerror.Unsupported("a WITH query that writes to a dataset, in a statement that also writes elsewhere or reads that source")
	case scans == 0:
		if err := r.ordered(s, c.apply); err != nil {
			return err
		}
		return c.flush()
	}
	held := spill.Queue{Space: &r.spill, Held: r.memory.Reserve()}
	defer held.Close()
	if err := r.ordered(s, held.Push); err != nil {
		return err
	} else if err := held.Replay(c.apply); err != nil {
		return err
	}
	return c.flush()
}

// scansInTransaction counts the scans under a node that may see what the transaction writes to another system.
func (r *run) scansInTransaction(root plan.Node) (count int) {
	plan.Walk(root, func(n plan.Node) {
		if leaf, ok := n.(*plan.Scan); ok && leaf.Pushed != nil {
			count += r.scansInTransaction(leaf.Pushed)
		} else if ok && leaf.Table.IsRemote() {
			contents, _ := r.Catalog.Contents(leaf.Table) // its scan reports that
			if table, ok := contents.(*remote.Table); ok && table.InTransaction() {
				count++
			}
		}
	})
	return count
}

// apply gathers each run of rows that have the same action and mask.
func (c *remoteChanger) apply(batch *vector.Batch) error {
	if err := c.classify(batch); err != nil {
		return err
	}
	for rows := c.acted; len(rows) > 0; {
		action, mask := c.kindOf(batch, rows[0])
		length := slices.IndexFunc(rows, func(row uint32) bool {
			otherAction, otherMask := c.kindOf(batch, row)
			return otherAction != action || string(otherMask) != string(mask)
		})
		if length < 0 {
			length = len(rows)
		}
		if action != c.pendingAction || string(mask) != c.pendingMask || c.pending.Rows >= maxPendingRows || c.pending.Size() >= maxPendingBytes {
			if err := c.flush(); err != nil {
				return err
			}
		}
		c.pending.AppendRows(batch, rows[:length])
		c.pendingAction, c.pendingMask, rows = action, string(mask), rows[length:]
	}
	return nil
}

func (c *remoteChanger) kindOf(batch *vector.Batch, row uint32) (action plan.Action, mask []byte) {
	if action = c.node.Action; c.action >= 0 {
		action = plan.Action(slot[int16](batch.Columns[c.action], int(row)))
	}
	if action != plan.Delete {
		mask = batch.Columns[c.mask].Get(int(row)).Data
	}
	return action, mask
}

// flush sends the pending rows.
func (c *remoteChanger) flush() error {
	rows, action := new(c.pending), c.pendingAction
	if c.pending = (vector.Batch{}); rows.Rows == 0 {
		return nil
	}
	w := &remote.Write{Operation: operations[action], Mask: c.pendingMask, Conflict: c.conflict}
	changes := c.changes(rows)
	if action != plan.Insert {
		w.Addresses = changes.RowIDs
	}
	if action != plan.Delete {
		w.New = changes.New
	}
	if action == plan.Update {
		w.Old = pickColumns(&vector.Batch{}, rows, c.old)
	}
	made, stored, err := c.table.Write(c.run.Env.Context, w)
	if err != nil || len(made) == 0 {
		return err
	} else if action == plan.Insert && c.action >= 0 && len(made) < rows.Rows {
		return pgerror.Unsupported("MERGE into a dataset whose source's triggers skip inserted rows")
	} else if !c.node.InWith {
		c.run.written.Add(int64(len(made)))
	}
	var kept, part vector.Batch
	kept.Gather(rows, made)
	for i, at := range c.values {
		kept.Columns[at] = stored.Columns[i]
	}
	for from := 0; from < kept.Rows && err == nil; from += vector.BatchRows {
		part.Slice(&kept, from, min(from+vector.BatchRows, kept.Rows))
		err = c.emit(&part)
	}
	return err
}
