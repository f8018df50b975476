package table

import (
	"context"
	"fmt"

	"pimento/sql/vector"
	"pimento/storage/cayenne/codec"
	"pimento/storage/cayenne/datafile"
	"pimento/storage/cayenne/index"
	"pimento/storage/cayenne/schema"
)

// Verify decodes all of a segment that is a file, and compares each index's run with its rows. It returns an error for each damaged object.
func (s *Segment) Verify(ctx context.Context, table *schema.Table) (faults []error) {
	rowsErr := s.File.Verify()
	if rowsErr == nil {
		whole := Segment{Identity: s.Identity, File: s.File}
		rowsErr = whole.EachBlock(table, func(*vector.Batch, int, []uint32) error { return context.Cause(ctx) })
	}
	if rowsErr != nil {
		faults = append(faults, rowsErr)
	}
	for i := range table.Indexes {
		if err := s.verifyRun(ctx, table, &table.Indexes[i], rowsErr == nil); err != nil {
			faults = append(faults, err)
		}
	}
	return faults
}

func (s *Segment) verifyRun(ctx context.Context, table *schema.Table, definition *schema.Index, hasRows bool) error {
	run := s.File.Index(definition.ID)
	if run == nil {
		return fmt.Errorf(`data file "%s" has no run of the index "%s"`, s.File.Store.Path(s.File.Name()), definition.Name)
	}
	stored, err := run.Digest()
	if err != nil {
		return err
	} else if err := datafile.CheckEnd(run.Object, run.Size); err != nil || !hasRows {
		return err
	}
	var computed index.Digest
	if err := s.EachRun(ctx, table, definition, func(part *index.Run) error {
		computed.Add(part)
		return nil
	}); err != nil || computed == stored {
		return err
	}
	return codec.ReadError(run.Object, fmt.Errorf(`%w: the index "%s" does not match the rows of %s`, codec.ErrMalformed, definition.Name, s.File.Name()))
}
