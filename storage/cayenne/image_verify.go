package cayenne

import (
	"context"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"pimento/sql/cores"
	"pimento/storage/cayenne/table"
)

// Verify reads every file, compares each index with its rows, and checks the unique ones. It passes report
// each fault, which names its file, with the table or else 0. The metastores have been checked as they were read.
func (im *Image) Verify(ctx context.Context, report func(TableID, error)) error {
	for _, fault := range im.checkOwners() {
		report(0, fault)
	}
	for state := range im.tables {
		faults := verifyFiles(ctx, state.Version)
		if faults == nil { // the search trusts the runs
			faults = verifyUniqueness(ctx, state.Version)
		}
		if err := context.Cause(ctx); err != nil {
			return err
		}
		for _, fault := range faults {
			report(state.id, fault)
		}
	}
	return nil
}

func verifyFiles(ctx context.Context, v *table.Version) []error {
	files := slices.DeleteFunc(slices.Collect(v.Segments), func(s *table.Segment) bool { return s.File == nil })
	faults := make([][]error, len(files))
	var workers errgroup.Group
	workers.SetLimit(cores.Count())
	for i := 0; i < len(files) && ctx.Err() == nil; i++ {
		workers.Go(func() error {
			if err := guard(func() error {
				faults[i] = files[i].Verify(ctx, v.Schema)
				return nil
			}); err != nil {
				faults[i] = []error{fmt.Errorf("could not read data file %q: %w", files[i].File.Store.Path(files[i].File.Name()), err)}
			}
			return nil
		})
	}
	_ = workers.Wait() // none fails
	return slices.Concat(faults...)
}

func verifyUniqueness(ctx context.Context, v *table.Version) (faults []error) {
	for i := range v.Schema.Indexes {
		definition := &v.Schema.Indexes[i]
		if !definition.Unique {
			continue
		}
		if key, err := table.Empty(v.Schema).FindDuplicate(ctx, definition, v); err != nil {
			faults = append(faults, err)
		} else if key != nil {
			faults = append(faults, &DuplicateKeyError{Index: definition, Values: key})
		}
	}
	return faults
}

// Size returns what the image's tables hold.
func (im *Image) Size() (tables int, size table.Size) {
	for state := range im.tables {
		tables++
		for segment := range state.Segments {
			size.Add(segment)
		}
	}
	return tables, size
}
