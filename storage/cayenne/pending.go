package cayenne

import (
	"slices"

	"pimento/storage/cayenne/schema"
	"pimento/storage/cayenne/sorted"
	"pimento/storage/cayenne/table"
)

// pending is a transaction's writes. A copy of it never changes, and costs the same however many there are.
type pending struct {
	records []Record
	tables  sorted.Map[TableID, *tableChange]
	// heldRows and heldBytes are the size of the buffers that could become files.
	heldRows, heldBytes int
}

// change returns the zero value for a table without writes.
func (p *pending) change(id TableID) tableChange {
	if c := p.tables.Get(id); c != nil {
		return *c
	}
	return tableChange{}
}

// put replaces a table's writes, or forgets them if change is nil.
func (p *pending) put(id TableID, change *tableChange) {
	p.hold(p.tables.Get(id), -1)
	p.hold(change, 1)
	if p.tables = p.tables.Fork(); change == nil {
		p.tables.Delete(id)
	} else {
		p.tables.Set(id, change)
	}
}

func (p *pending) hold(c *tableChange, sign int) {
	if c != nil && c.delta.Own() != nil && fitsFiles(c.delta.Own()) {
		rows, bytes := c.delta.Own().Buffered()
		p.heldRows, p.heldBytes = p.heldRows+sign*rows, p.heldBytes+sign*bytes
	}
}

// tableChange is the pending writes to one table.
type tableChange struct {
	// dropped removes the committed table. created, if set, is the empty version of a new one.
	dropped bool
	created *table.Version
	// basis is the committed definition under which the writes were made.
	basis *schema.Table
	// altered is set if the transaction has changed that definition.
	altered *alteration
	// outdated is set while the rows are not of the definition's types.
	outdated bool
	delta    table.Delta
	// view caches delta over viewBase, but for the partitions in stale.
	view, viewBase *table.Version
	stale          []string
	// upkeep is set at commit if the table has aggregates.
	upkeep *table.Upkeep
}

// base returns the version to which the delta applies in a snapshot.
func (c *tableChange) base(snapshot *Snapshot, id TableID) (*table.Version, error) {
	if c.created != nil {
		return c.created, nil
	}
	if state := snapshot.table(id); state != nil && !c.dropped {
		if c.basis != nil && c.basis != state.Schema {
			return nil, errRedefined()
		}
		return c.altered.of(state.Version), nil
	}
	return nil, errNoTable()
}

// seen returns the rows that the transaction reads at a snapshot, and keeps them in c.
func (c *tableChange) seen(snapshot *Snapshot, id TableID) (*table.Version, error) {
	base, err := c.base(snapshot, id)
	if err != nil {
		return nil, err
	} else if c.outdated {
		return nil, errOutdated(id)
	}
	return c.viewOf(base)
}

// viewOf returns the delta over base, and keeps that in c.
func (c *tableChange) viewOf(base *table.Version) (_ *table.Version, err error) {
	view := c.view
	if c.viewBase != base {
		view, err = c.delta.Over(base)
	} else if len(c.stale) > 0 {
		view, err = c.delta.OverAgain(base, view, c.stale)
	}
	if err == nil {
		c.view, c.viewBase, c.stale = view, base, nil
	}
	return view, err
}

// touch notes that the delta has changed in some partitions.
func (c *tableChange) touch(partitions []string) { c.stale = slices.Concat(c.stale, partitions) }
