package exec

import (
	"slices"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"pimento/planner/plan"
	"pimento/sql/expr"
	"pimento/sql/pgerror"
	"pimento/sql/vector"
)

// changer turns a Write's input rows into calls on the table's writer.
type changer struct {
	node            *plan.Write
	writer          Writer
	action, rowID   int
	values          []int
	seen            *roaring64.Bitmap
	acted, inserted []uint32
	deleted         []int64
	// replaced is for a replacer, and has an address or 0 for each of inserted.
	replacer        Replacer
	replaced        []int64
	newRows, picked vector.Batch
}

func (r *run) write(n *plan.Write) (*stream, error) {
	s, err := r.stream(n.Input)
	if err != nil {
		return nil, err
	}
	return serialStream(s.columns, func(emit push) error {
		if n.Table.IsRemoteTarget() {
			return r.writeRemote(n, s, emit)
		} else if hasTriggers(n.Table) {
			return r.writeTriggered(n, s, emit)
		}
		writer, err := r.openWriter(n)
		if err != nil {
			return err
		}
		c := newChanger(n, writer, s.columns)
		c.seen = r.changedRows(n)
		var kept vector.Batch
		err = r.ordered(s, func(batch *vector.Batch) error {
			acted, err := c.apply(batch)
			if err != nil {
				return err
			}
			if !n.InWith {
				r.written.Add(int64(len(acted)))
			}
			return pushRows(emit, batch, acted, &kept)
		})
		if err != nil {
			return err
		}
		return writer.Finish()
	}), nil
}

func (r *run) openWriter(n *plan.Write) (Writer, error) {
	if r.writes == nil {
		return r.OpenWriter(r.Catalog, n.Table)
	}
	if n.Action == plan.Insert {
		return r.writes.OpenWriter(n.Table, nil)
	}
	contents, err := r.Catalog.Contents(n.Table)
	if err != nil {
		return nil, err
	}
	return r.writes.OpenWriter(n.Table, contents)
}

// changedRows returns where n notes the addresses that it changes, or nil if none can come twice.
func (r *run) changedRows(n *plan.Write) *roaring64.Bitmap {
	switch {
	case r.writes != nil:
		if r.changed[n.Table.OID] == nil {
			r.changed[n.Table.OID] = roaring64.New()
		}
		return r.changed[n.Table.OID]
	case n.Repeats != plan.NoRepeats:
		return roaring64.New()
	}
	return nil
}

func newChanger(n *plan.Write, writer Writer, columns []expr.ColumnID) *changer {
	replacer, _ := writer.(Replacer)
	return &changer{node: n, writer: writer, replacer: replacer, values: positionsOf(n.Values, columns),
		action: slices.Index(columns, n.ActionColumn), rowID: slices.Index(columns, n.RowID)}
}

// apply returns the rows that it acted on.
func (c *changer) apply(batch *vector.Batch) ([]uint32, error) {
	if c.action < 0 && c.node.Action == plan.Insert {
		return vector.Identity(batch.Rows), c.writer.Insert(pickColumns(&c.newRows, batch, c.values))
	}
	if err := c.classify(batch); err != nil {
		return nil, err
	}
	if len(c.deleted) > 0 {
		if err := c.writer.Delete(c.deleted); err != nil {
			return nil, err
		}
	}
	insert := c.writer.Insert
	if c.replacer != nil {
		insert = func(rows *vector.Batch) error { return c.replacer.Replace(c.replaced, rows) }
	}
	return c.acted, pushRows(insert, pickColumns(&c.newRows, batch, c.values), c.inserted, &c.picked)
}

func (c *changer) classify(batch *vector.Batch) error {
	c.acted, c.inserted, c.deleted, c.replaced = c.acted[:0], c.inserted[:0], c.deleted[:0], c.replaced[:0]
	for row := range batch.Rows {
		action := c.node.Action
		if c.action >= 0 {
			action = plan.Action(slot[int16](batch.Columns[c.action], row))
		}
		var rowID int64
		if action != plan.Insert {
			rowID = slot[int64](batch.Columns[c.rowID], row)
			if c.seen != nil && !c.seen.CheckedAdd(uint64(rowID)) {
				if c.node.Repeats != plan.FailRepeats {
					continue
				}
				return pgerror.New(pgerror.CardinalityViolation, "MERGE command cannot affect row a second time").
					WithHint("Ensure that not more than one source row matches any one target row.")
			}
		}
		if c.replacer != nil && action != plan.Delete {
			c.replaced = append(c.replaced, rowID)
		} else if action != plan.Insert {
			c.deleted = append(c.deleted, rowID)
		}
		if action != plan.Delete {
			c.inserted = append(c.inserted, uint32(row))
		}
		c.acted = append(c.acted, uint32(row))
	}
	return nil
}

// slot returns a row of a flat or constant vector.
func slot[T any](v *vector.Vector, row int) T { return vector.Values[T](v)[row&v.Mask()] }
