package keys

import (
	"slices"

	"pimento/catalog"
	"pimento/engine/exec"
	"pimento/engine/indexkey"
	"pimento/engine/txn"
	"pimento/planner/plan"
	"pimento/sql/pgerror"
	"pimento/sql/scan"
	"pimento/sql/vector"
)

// FindHolders is exec.Context's, for a statement that reads the table as snapshot.
//
// It looks in the snapshot, since the writer takes addresses there, and then
// locks. If a later commit has made the answer wrong, it fails with txn.TargetChanged.
func (c *Checker) FindHolders(node *plan.OnConflict, snapshot scan.Table, proposed *vector.Batch, columns []int) (*exec.Holders, error) {
	for _, index := range node.Arbiters {
		if index.Deferrable {
			return nil, about(node.Table, index.Name, pgerror.New(pgerror.ObjectNotInPrerequisiteState,
				"ON CONFLICT does not support deferrable unique constraints/exclusion constraints as arbiters"))
		}
	}
	holders, err := c.holders(node, snapshot, proposed, columns)
	if err != nil {
		return nil, err
	}
	if err := c.lockHolders(node, snapshot, proposed, holders); err != nil {
		return nil, err
	}
	latest, err := c.Txn.Latest(node.Table)
	if err != nil || latest == snapshot {
		return holders, err
	}
	current, err := c.holders(node, latest, proposed, nil)
	if err != nil {
		return nil, err
	}
	for i := range holders.Of {
		if !slices.EqualFunc(holders.Of[i], current.Of[i], func(a, b uint32) bool { return (a == vector.NoRow) == (b == vector.NoRow) }) {
			return nil, txn.TargetChanged()
		}
	}
	return holders, nil
}

// CheckUnwritten fails if one of the holders is not in before, the table as it was when the statement began.
func (c *Checker) CheckUnwritten(node *plan.OnConflict, before scan.Table, proposed *vector.Batch, holders *exec.Holders) error {
	old, err := c.holders(node, before, proposed, []int{scan.RowID})
	if err != nil {
		return err
	}
	address := func(h *exec.Holders, row uint32) int64 {
		return h.Rows.Columns[len(h.Rows.Columns)-1].Get(int(row)).Int()
	}
	for i, of := range holders.Of {
		for row, holder := range of {
			if was := old.Of[i][row]; holder != vector.NoRow && (was == vector.NoRow || address(old, was) != address(holders, holder)) {
				return exec.ErrSecondUpsert()
			}
		}
	}
	return nil
}

func (c *Checker) holders(node *plan.OnConflict, contents scan.Table, proposed *vector.Batch, columns []int) (*exec.Holders, error) {
	holders := &exec.Holders{Of: make([][]uint32, len(node.Arbiters))}
	for i, index := range node.Arbiters {
		of := slices.Repeat([]uint32{vector.NoRow}, proposed.Rows)
		holders.Of[i] = of
		keys, err := indexkey.New(c.Env, node.Table, index).Of(proposed)
		if err != nil {
			return nil, err
		}
		rows := comparableRows(index, keys)
		probe := scan.Probe{Index: uint32(index.OID), Keys: gather(keys, rows), Columns: columns}
		err = contents.(scan.Indexed).Probe(c.Env.Context, probe, func(found []uint32, batch *vector.Batch) error {
			for n, key := range found {
				of[rows[key]] = uint32(holders.Rows.Rows + n)
			}
			holders.Rows.Append(batch)
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return holders, nil
}

// comparableRows returns the rows whose keys can equal others in a unique index.
func comparableRows(index *catalog.Index, keys *vector.Batch) []uint32 {
	return complete(&vector.Batch{Columns: keys.Columns[index.EqualNulls():], Rows: keys.Rows})
}

// lockHolders locks the keys that may be inserted and the rows that may be
// updated. DO NOTHING only waits for a holder's deleter, and keeps no lock on the holder.
func (c *Checker) lockHolders(node *plan.OnConflict, snapshot scan.Table, proposed *vector.Batch, holders *exec.Holders) error {
	ctx, updates := c.Env.Context, node.Update != nil
	rows := rowsWhere(proposed.Rows, func(row int) bool {
		return updates || !slices.ContainsFunc(holders.Of, func(of []uint32) bool { return of[row] != vector.NoRow })
	})
	for i := 0; i < len(node.Arbiters) && len(rows) > 0; i++ {
		keys, err := indexkey.New(c.Env, node.Table, node.Arbiters[i]).Of(proposed)
		if err != nil {
			return err
		}
		if err := c.Txn.LockKeys(ctx, node.Table, node.Arbiters[i], gather(keys, rows), txn.NoKeyUpdate); err != nil {
			return err
		}
	}
	if holders.Rows.Rows == 0 {
		return nil
	}
	addresses := vector.Values[int64](holders.Rows.Columns[len(holders.Rows.Columns)-1])
	if updates {
		_, err := c.Txn.LockRows(ctx, node.Table, snapshot, addresses, txn.NoKeyUpdate, txn.Block)
		return err
	}
	_, err := c.Txn.LockRows(ctx, node.Table, snapshot, addresses, txn.KeyShare, txn.WaitOnly)
	if c.mayRetry(err) { // any version of the row will do
		return nil
	}
	return err
}
