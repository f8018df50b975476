package exec

import (
	"pimento/engine/exec/hashtable"
	"pimento/engine/exec/spill"
	"pimento/sql/memory"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// deduplicator passes on the first of each set of equal rows, on one goroutine.
// Once the rows that it remembers outgrow the budget, it puts off those that
// it does not know until finish.
type deduplicator struct {
	run      *run
	types    []*types.Type
	next     push
	depth    int
	seen     *hashtable.Groups
	held     memory.Reservation
	overflow *spill.Partitions
	writer   *spill.Writer

	hasher  hashtable.Hasher
	unknown []uint32
	first   vector.Batch
}

func (r *run) newDeduplicator(rowTypes []*types.Type, depth int, next push) *deduplicator {
	return &deduplicator{run: r, types: rowTypes, next: next, depth: depth, seen: hashtable.NewGroups(rowTypes), held: r.memory.Reserve()}
}

func (d *deduplicator) push(batch *vector.Batch) error {
	if d.overflow != nil {
		d.unknown = d.unknown[:0]
		for row, group := range d.seen.Find(batch) {
			if group == vector.NoRow {
				d.unknown = append(d.unknown, uint32(row))
			}
		}
		return d.writer.Write(batch, d.unknown, d.hasher.Hash(d.types, batch.Columns, batch.Rows))
	}
	_, added := d.seen.Add(batch)
	if d.held.ShouldSpill(d.seen.Size()) && d.depth < spill.MaxDepth {
		d.overflow = d.run.spill.NewPartitions(d.depth)
		d.writer = d.overflow.NewWriter()
	}
	return pushRows(d.next, batch, added, &d.first)
}

func (d *deduplicator) finish() error {
	d.seen = nil
	if d.held.Release(); d.overflow == nil {
		return nil
	}
	if err := d.writer.Flush(); err != nil {
		return err
	}
	for _, file := range d.overflow.Files {
		part := d.run.newDeduplicator(d.types, d.depth+1, d.next)
		if err := d.run.ordered(fileStream(nil, file), part.push); err != nil {
			return err
		}
		if err := part.finish(); err != nil {
			return err
		}
	}
	return nil
}
