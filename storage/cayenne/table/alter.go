package table

import (
	"context"
	"sync/atomic"

	"pimento/sql/vector"
	"pimento/storage/cayenne/datafile"
	"pimento/storage/cayenne/index"
	"pimento/storage/cayenne/rowset"
	"pimento/storage/cayenne/schema"
)

// RunID names one segment's part of an index.
type RunID struct {
	Segment *Identity
	Index   uint32
}

// Run is the entries of a new index for a segment that was written without it.
type Run struct {
	// File serves a file, and Memory the first Rows rows of a buffer.
	File   *index.File
	Memory index.Stack
	Rows   int
}

// HasIndex reports whether the segment has its part of an index.
func (s *Segment) HasIndex(id uint32) bool {
	if s.File != nil {
		return s.File.Index(id) != nil
	}
	_, found := s.Buffer.Index(id)
	return found
}

// EachRun passes visit the entries of an index for the segment's rows, in
// position order. Deleted rows are among them, since older versions see those.
func (s Segment) EachRun(ctx context.Context, table *schema.Table, definition *schema.Index, visit func(*index.Run) error) error {
	keys := table.Project(definition.Columns)
	chunk := vector.NewBatch(keys.Kinds())
	s.Deleted = rowset.Set{}
	return s.EachBlock(keys, func(batch *vector.Batch, start int, _ []uint32) error {
		chunk.Append(batch)
		end := start + batch.Rows
		if chunk.Rows < datafile.ChunkRows && end < s.Rows() {
			return context.Cause(ctx)
		}
		defer chunk.Reset()
		return visit(index.NewRun(keys, definition, chunk, end-chunk.Rows))
	})
}

// Redefine changes the table's columns. No segment changes, since each is read by column ID.
func (e *Editor) Redefine(definition *schema.Table) {
	e.next.Schema, e.next.estimates = definition, new(atomic.Pointer[estimates])
}

// Reindex gives each segment those runs that it lacks of the definition's
// indexes, as far as runs has them. It returns the files' runs of other
// indexes, which it takes away.
func (e *Editor) Reindex(runs map[RunID]Run) (dropped []*index.File) {
	for _, p := range e.next.Partitions {
		for i, s := range p.Segments {
			for _, x := range e.next.Schema.Indexes {
				if run := runs[RunID{s.Identity, x.ID}]; run.Rows != s.Rows() || s.HasIndex(x.ID) {
					continue
				} else if s.File != nil {
					s.File = s.File.WithRun(x.ID, run.File)
				} else {
					s.Buffer = s.Buffer.WithIndex(x.ID, run.Memory)
				}
			}
			if s.File != nil {
				var others []*index.File
				s.File, others = s.File.WithOnly(e.next.Schema.HasIndex)
				dropped = append(dropped, others...)
			}
			if e.journal != nil && s.File != p.Segments[i].File {
				e.describe(&s)
			}
			e.own(p.Key).Segments[i] = s
		}
	}
	return dropped
}

// FullyIndexed reports whether every segment has every index.
func (v *Version) FullyIndexed() bool {
	for s := range v.Segments {
		for _, x := range v.Schema.Indexes {
			if !s.HasIndex(x.ID) {
				return false
			}
		}
	}
	return true
}

// Own returns the transaction's own segments, or nil.
func (d Delta) Own() *Version { return d.added }

// Editing returns d with an edit made to the transaction's own segments.
func (d Delta) Editing(edit func(*Editor)) Delta {
	if d.added != nil {
		e := d.added.Edit(nil)
		edit(e)
		d.added = e.Version()
	}
	return d
}

// LiveRows returns the number of visible rows.
func (v *Version) LiveRows() int { return v.liveRows }
