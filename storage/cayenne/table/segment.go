package table

import (
	"slices"
	"sync/atomic"

	"pimento/sql/vector"
	"pimento/storage/cayenne/buffer"
	"pimento/storage/cayenne/datafile"
	"pimento/storage/cayenne/index"
	"pimento/storage/cayenne/rowset"
	"pimento/storage/cayenne/schema"
)

// Address is a row's segment and position in one number. It is never 0.
type Address int64

// MakeAddress returns the address of a position in a segment.
func MakeAddress(segment int64, position int) Address {
	return Address(segment*rowset.Limit + int64(position))
}

// Segment returns the ID of the row's segment.
func (a Address) Segment() int64 { return int64(a) / rowset.Limit }

// Position returns the row's place in its segment.
func (a Address) Position() uint32 { return uint32(a % rowset.Limit) }

// FirstPrivateID starts the IDs of uncommitted buffers, which are unique only
// within their transaction. Every other segment has a lower one from its store.
const FirstPrivateID = 1 << 36

// Identity is the part of a segment that is the same in every version.
type Identity struct {
	ID        int64
	Partition string
	// moved is final once a published version lacks the segment.
	moved atomic.Pointer[move]
}

// move says where a segment's rows went.
type move struct {
	// addresses has the new address of each position, or 0 if its row was deleted before.
	addresses []Address
	targets   []*Identity
}

// Segment is a file or a buffer as one version has it.
type Segment struct {
	*Identity
	// One of File and Buffer is set.
	File    *datafile.File
	Buffer  *buffer.Buffer
	Deleted rowset.Set
	// Ordinal orders a partition's segments. They are at least a segment's
	// live rows apart, which leaves room for whatever replaces it.
	Ordinal int64
	// sealed is set for a buffer that takes no more rows.
	sealed bool
	// Logged counts the segment's entries in the log.
	Logged int
}

// FileSegment returns a new segment for a file.
func FileSegment(partition string, file *datafile.File) Segment {
	return Segment{Identity: &Identity{ID: file.Segment, Partition: partition}, File: file}
}

// Rows returns the number of positions, deleted ones included.
func (s *Segment) Rows() int {
	if s.File != nil {
		return s.File.Rows
	}
	return s.Buffer.Rows()
}

// LiveRows returns the number of visible rows.
func (s *Segment) LiveRows() int { return s.Rows() - s.Deleted.Len() }

// appendCursors adds a cursor for each of the segment's runs of an index, in
// position order, and reports whether the segment has the index.
func (s *Segment) appendCursors(cursors []index.Cursor, id uint32, source int) ([]index.Cursor, bool) {
	first, found := len(cursors), false
	if s.File == nil {
		var runs index.Stack
		runs, found = s.Buffer.Index(id)
		cursors = slices.Grow(cursors, len(runs))
		for _, run := range runs {
			cursors = append(cursors, run.Cursor())
		}
	} else if run := s.File.Index(id); run != nil {
		cursors, found = append(cursors, run.Cursor()), true
	}
	for i := first; i < len(cursors); i++ {
		cursors[i].Deleted, cursors[i].Source = s.Deleted, source
	}
	return cursors, found
}

// liveMask resets mask to the visible rows of the block that begins at start, and returns its length.
func (s *Segment) liveMask(start int, mask *rowset.Page) int {
	n := min(blockRows, s.Rows()-start)
	deleted := s.Deleted.Page(start / blockRows)
	if n == blockRows && deleted != nil {
		for w, word := range deleted {
			mask[w] = ^word
		}
		return n
	}
	for w := range mask {
		mask[w] = 1<<uint(min(max(n-64*w, 0), 64)) - 1
		if deleted != nil {
			mask[w] &^= deleted[w]
		}
	}
	return n
}

// columnReader reads one column of any segment, reusing its memory.
type columnReader struct {
	column *schema.Column
	file   datafile.Column
	block  vector.Vector
}

// read resets out to the rows start+rows[i] of the block that begins at start.
func (c *columnReader) read(s *Segment, start int, rows []uint32, out *vector.Vector) error {
	if s.File != nil {
		if err := c.file.Bind(s.File, c.column); err != nil {
			return err
		}
		return c.file.Read(start, rows, out)
	}
	at := s.Buffer.Schema().Position(c.column.ID)
	if at < 0 {
		out.SetConstant(c.column.Type.Kind, c.column.Missing, len(rows))
		return nil
	}
	if s.Buffer.Read(at, start/blockRows, &c.block); len(rows) == c.block.Len() {
		out.Share(&c.block)
	} else {
		out.Gather(&c.block, rows)
	}
	return nil
}

// EachBlock passes the segment's visible rows to visit, block by block, with
// the first position of the block and their offsets from it. The batch has the
// columns of table, and is valid during the call.
func (s *Segment) EachBlock(table *schema.Table, visit func(batch *vector.Batch, start int, rows []uint32) error) error {
	batch := vector.NewBatch(table.Kinds())
	if s.Buffer != nil && s.Buffer.Schema() == table && s.Deleted.Len() == 0 { // as in most commits
		for start := 0; start < s.Rows(); start += blockRows {
			for i, column := range batch.Columns {
				s.Buffer.Read(i, start/blockRows, column)
			}
			batch.Rows = min(blockRows, s.Rows()-start)
			if err := visit(batch, start, vector.Identity(batch.Rows)); err != nil {
				return err
			}
		}
		return nil
	}
	readers := make([]columnReader, len(table.Columns))
	var mask rowset.Page
	var rows []uint32
	for start := 0; start < s.Rows(); start += blockRows {
		if rows = vector.Bitmap(mask[:]).Select(s.liveMask(start, &mask), rows); len(rows) == 0 {
			continue
		}
		for i := range readers {
			readers[i].column = &table.Columns[i]
			if err := readers[i].read(s, start, rows, batch.Columns[i]); err != nil {
				return err
			}
		}
		batch.Rows = len(rows)
		if err := visit(batch, start, rows); err != nil {
			return err
		}
	}
	return nil
}

// EncodeBlocks returns some columns of a segment that is a buffer, as the log holds rows.
// It includes the deleted rows, so that the others keep their addresses.
func (s *Segment) EncodeBlocks(read *schema.Table) (blocks [][]byte) {
	whole, flat := Segment{Identity: s.Identity, Buffer: s.Buffer}, vector.NewBatch(read.Kinds())
	// Reading a buffer cannot fail.
	_ = whole.EachBlock(read, func(batch *vector.Batch, _ int, _ []uint32) error {
		flat.Reset()
		flat.Append(batch)
		blocks = append(blocks, buffer.EncodeRows(read, flat))
		return nil
	})
	return blocks
}
