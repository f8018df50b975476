package exec

import (
	"pimento/engine/exec/hashtable"
	"pimento/engine/exec/spill"
	"pimento/sql/vector"
)

// spilledProposals is the rest of an OnConflict's work once its keys outgrow
// memory. With one arbiter and keys that stay put, rows affect only rows of the
// same key, so each partition by that key is resolved on its own.
type spilledProposals struct {
	// keys holds those that the statement has written, and rows what it has yet to resolve.
	keys, rows *spill.Partitions
	writer     *spill.Writer
	hasher     hashtable.Hasher
}

// resolveAll resolves the rows that feed pushes, which have been partitioned depth times.
func (c *resolver) resolveAll(feed func(push) error, depth int) error {
	var waiting vector.Batch
	var spilled *spilledProposals
	c.canSpill = len(c.arbiters) == 1 && !c.movesKeys && depth < spill.MaxDepth
	err := feed(func(batch *vector.Batch) (err error) {
		if spilled != nil {
			keys, err := c.arbiters[0].key.Of(batch)
			if err != nil {
				return err
			}
			return spilled.write(c.arbiters[0], batch, keys)
		}
		if waiting.Append(batch); waiting.Rows < proposalRows && waiting.Size() < proposalBytes {
			return nil
		}
		err = c.resolve(&waiting)
		waiting = vector.Batch{}
		if err == nil && c.canSpill && c.held.ShouldSpill(c.arbiters[0].size()) {
			spilled, err = c.spillKeys(depth)
		}
		return err
	})
	switch {
	case err != nil:
		return err
	case spilled != nil:
		return c.resolveSpilled(spilled, depth)
	case waiting.Rows > 0:
		return c.resolve(&waiting)
	}
	return nil
}

func (s *spilledProposals) write(a *arbiter, batch, keys *vector.Batch) error {
	return s.writer.Write(batch, vector.Identity(batch.Rows), s.hasher.Hash(a.key.Types, keys.Columns, keys.Rows))
}

func (c *resolver) spillKeys(depth int) (*spilledProposals, error) {
	a := c.arbiters[0]
	s := &spilledProposals{keys: c.run.spill.NewPartitions(depth), rows: c.run.spill.NewPartitions(depth)}
	s.writer = s.keys.NewWriter()
	var chosen []uint32
	var keys vector.Batch
	err := eachRange(0, len(a.states), func(from, to int) error {
		chosen = chosen[:0]
		for key := from; key < to; key++ {
			if a.states[key] == written {
				chosen = append(chosen, uint32(key))
			}
		}
		return pushRows(func(keys *vector.Batch) error { return s.write(a, keys, keys) }, a.keys.Keys, chosen, &keys)
	})
	if err == nil {
		err = s.writer.Flush()
	}
	s.writer = s.rows.NewWriter()
	c.forgetKeys()
	return s, err
}

func (c *resolver) forgetKeys() {
	for _, a := range c.arbiters {
		a.keys, a.states = hashtable.NewGroups(a.key.Types), nil
	}
	c.held.Release()
}

func (c *resolver) resolveSpilled(s *spilledProposals, depth int) error {
	if err := s.writer.Flush(); err != nil {
		return err
	}
	a := c.arbiters[0]
	for i, rows := range s.rows.Files {
		err := c.run.ordered(fileStream(nil, s.keys.Files[i]), func(keys *vector.Batch) error {
			for _, added := a.keys.Add(keys); len(added) > 0; added = added[1:] {
				a.states = append(a.states, written)
			}
			return nil
		})
		if err == nil {
			err = c.resolveAll(func(add push) error { return c.run.ordered(fileStream(nil, rows), add) }, depth+1)
		}
		if c.forgetKeys(); err != nil {
			return err
		}
	}
	return nil
}
