package exec

import (
	"slices"

	"pimento/engine/exec/hashtable"
	"pimento/engine/exec/spill"
	"pimento/sql/expr"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// A table that has outgrown the processor's caches costs a miss for each row, and more to grow. If most rows still start a group by then,
// a worker stops grouping, and only divides its rows by hash. Each share is then grouped alone, in a small table.
const (
	scatterGroups = 1 << 16
	scatterShares = 256
	// Rows are divided a chunk at a time, which fits the cache.
	chunkRows, chunkBytes = 1 << 16, 4 << 20
)

// shareOf takes bits that neither tables nor spill files use.
func shareOf(hash uint64) int { return int(hash % scatterShares) }

// scatter is the rows that one worker has not grouped.
type scatter struct {
	keyTypes []*types.Type
	keysAt   []int
	chunks   []chunk
	bytes    int

	// open has the rows of the next chunk, and shares the share of each.
	open   vector.Batch
	shares []uint8
	order  []uint32
	hasher hashtable.Hasher
	keys   vector.Batch
}

// chunk has its rows in the order of their shares.
type chunk struct {
	rows   *vector.Batch
	starts [scatterShares + 1]uint32
}

func (s *scatter) size() int { return s.bytes + s.open.Size() }

func (s *scatter) hash(batch *vector.Batch) []uint64 {
	return s.hasher.Hash(s.keyTypes, pickColumns(&s.keys, batch, s.keysAt).Columns, batch.Rows)
}

func (s *scatter) push(batch *vector.Batch) {
	for _, hash := range s.hash(batch) {
		s.shares = append(s.shares, uint8(shareOf(hash)))
	}
	if s.open.Append(batch); s.open.Rows >= chunkRows || s.open.Size() >= chunkBytes && s.open.Rows >= chunkRows/4 {
		s.closeChunk()
	}
}

func (s *scatter) closeChunk() {
	if s.open.Rows == 0 {
		return
	}
	c := chunk{rows: &vector.Batch{}}
	for _, share := range s.shares {
		c.starts[int(share)+1]++
	}
	for share := range scatterShares {
		c.starts[share+1] += c.starts[share]
	}
	next := c.starts
	s.order = vector.Resize(s.order, len(s.shares))
	for row, share := range s.shares {
		s.order[next[share]] = uint32(row)
		next[share]++
	}
	c.rows.AppendRows(&s.open, s.order)
	s.chunks, s.bytes, s.shares = append(s.chunks, c), s.bytes+c.rows.Size(), s.shares[:0]
	s.open.Reset()
}

func (f *feeder) shouldScatter() bool {
	g := f.grouping
	return g.len() >= scatterGroups && 5*g.len() > 2*f.rows && f.overflow == nil && f.partitions != nil && !g.run.NoShortcuts && !slices.ContainsFunc(g.node.Calls, needsAllRows)
}

// scatter is push once it has begun. If memory runs short, the rows go to files after all.
func (f *feeder) scatter(batch *vector.Batch) error {
	g := f.grouping
	if g.scattered.push(batch); !g.held.ShouldSpill(f.size()) {
		return nil
	}
	f.overflow = f.partitions().NewWriter()
	err := g.spillScattered(f.overflow)
	f.allowed = 2 * f.size()
	return err
}

func (g *grouping) spillScattered(to *spill.Writer) error {
	s := g.scattered
	s.closeChunk()
	g.scattered = nil
	defer func() { g.held.Record(g.size()) }()
	for i, c := range s.chunks {
		if err := eachBatch(c.rows, func(batch *vector.Batch) error { return to.Write(batch, vector.Identity(batch.Rows), s.hash(batch)) }); err != nil {
			return err
		}
		s.chunks[i] = chunk{}
	}
	return nil
}

func hasScattered(part *grouping) bool { return part.scattered != nil }

// groupShares finishes groupings of which some have scattered rows of the given columns. No share outlives its results.
func (r *run) groupShares(parts []*grouping, columns []expr.ColumnID) (source, error) {
	shares, err := r.divide(parts, scatterShares, shareOf)
	scattered := slices.DeleteFunc(slices.Clone(parts), func(part *grouping) bool { return !hasScattered(part) })
	return source{splits: scatterShares, newReader: func(emit push) reader {
		var rows vector.Batch
		results := newGroupReader(parts[0])
		return reader{read: func(share int) error {
			g, err := r.gatherShare(parts, shares, share)
			if err != nil {
				return err
			}
			defer g.held.Release()
			f := g.newFeeder(columns)
			for _, part := range scattered {
				for i := range part.scattered.chunks {
					c := &part.scattered.chunks[i]
					if err := eachRange(int(c.starts[share]), int(c.starts[share+1]), func(from, to int) error {
						rows.Slice(c.rows, from, to)
						return f.push(&rows)
					}); err != nil {
						return err
					}
				}
			}
			return results.emitAll(g, emit)
		}}
	}}, err
}
