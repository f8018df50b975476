package table

import (
	"context"

	"pimento/sql/vector"
	"pimento/storage/cayenne/partition"
)

// Size is what some segments hold.
type Size struct {
	// Rows are the visible ones. DeletedRows stay until their segment is rewritten.
	Rows, DeletedRows int
	// BufferRows includes deleted ones.
	BufferRows, BufferBytes      int
	Files, FileBytes, IndexBytes int
}

// Add counts a segment.
func (z *Size) Add(s *Segment) {
	z.Rows, z.DeletedRows = z.Rows+s.LiveRows(), z.DeletedRows+s.Deleted.Len()
	if s.File == nil {
		z.BufferRows, z.BufferBytes = z.BufferRows+s.Rows(), z.BufferBytes+s.Buffer.Bytes()
		return
	}
	z.Files, z.FileBytes = z.Files+1, z.FileBytes+s.File.Size
	for i := range s.File.Indexes {
		z.IndexBytes += s.File.Indexes[i].Size
	}
}

// PartitionValue returns, as a vector of one row, the value of the partition
// expression in p. A key cannot be decoded, so it is computed from a row.
func (v *Version) PartitionValue(ctx context.Context, p *Partition) (*vector.Vector, error) {
	columns := v.Schema.PartitionBy.Columns().List()
	row := vector.NewBatch(v.Schema.Project(columns).Kinds())
	row.Rows = 1
	for i, id := range columns {
		reader := columnReader{column: &v.Schema.Columns[v.Schema.Position(id)]}
		if err := reader.read(&p.Segments[0], 0, vector.Identity(1), row.Columns[i]); err != nil {
			return nil, err
		}
	}
	return partition.Compile(ctx, v.Schema.PartitionBy, columns).Eval(row)
}
