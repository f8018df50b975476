package iceberg

import (
	"context"
	"crypto/sha256"
	"maps"
	"slices"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"pimento/sql/vector"
)

// deletion is some rows of a data file.
type deletion struct {
	*file
	positions *roaring64.Bitmap
}

func errRowsChanged() error {
	return errConflict("Another writer of the Iceberg table has deleted or updated a row that this transaction changes.")
}

func byPath(files []*file) map[string]*file {
	found := make(map[string]*file, len(files))
	for _, f := range files {
		found[f.FilePath()] = f
	}
	return found
}

// locate returns where the rows that the transaction has deleted are in a later version of the table. It fails if any is gone.
func (c *committer) locate(ctx context.Context, now *table) (targets []deletion, _ error) {
	var others []deletion
	own := byPath(c.work.added)
	for _, path := range slices.Sorted(maps.Keys(c.work.deleted)) {
		if d := (deletion{c.scannedFile(path), c.work.deleted[path]}); own[path] != nil || now.hasRowsOf(c.pinned) {
			targets = append(targets, d)
		} else {
			others = append(others, d)
		}
	}
	if others == nil {
		return targets, nil
	}
	listed, err := now.list(ctx, nil)
	if err != nil {
		return nil, err
	}
	deletes, err := now.indexDeletes(listed.deletes)
	if err != nil {
		return nil, err
	}
	var moved []deletion
	live := byPath(listed.data)
	for _, d := range others {
		f := live[d.FilePath()]
		if f == nil {
			moved = append(moved, d)
		} else if err := now.checkLive(ctx, deletion{f, d.positions}, deletes); err != nil {
			return nil, err
		} else {
			targets = append(targets, deletion{f, d.positions})
		}
	}
	if moved == nil {
		return targets, nil
	}
	before, err := c.pinned.list(ctx, nil)
	if err != nil {
		return nil, err
	}
	old := byPath(before.data)
	found, err := now.findRows(ctx, moved, slices.DeleteFunc(listed.data, func(f *file) bool { return old[f.FilePath()] != nil }), deletes)
	return append(targets, found...), err
}

func (t *table) checkLive(ctx context.Context, d deletion, deletes *deletes) error {
	missing := d.positions.GetCardinality()
	err := t.readLive(ctx, d.file, deletes, nil, fileRead{wants: groupsWith(d.positions)}, func(_ *vector.Batch, positions []int64) error {
		for _, position := range positions {
			if d.positions.Contains(uint64(position)) {
				missing--
			}
		}
		return nil
	})
	if err == nil && missing > 0 {
		return errRowsChanged()
	}
	return err
}

// findRows looks among some new files for the rows of those that have been rewritten. Rows that are equal in all columns can stand for each other.
func (t *table) findRows(ctx context.Context, moved []deletion, candidates []*file, deletes *deletes) (found []deletion, _ error) {
	fields := t.schema.Fields()
	encoder, wanted := newKeyEncoder(fields, fields), map[[sha256.Size]byte]int{}
	for _, d := range moved {
		if err := t.readAt(ctx, d.file, fields, d.positions, func(rows *vector.Batch, _ []int64) error {
			for row := range rows.Rows {
				wanted[sha256.Sum256(encoder.encode(rows, row))]++
			}
			return nil
		}); err != nil {
			return nil, errConflict("Another writer has replaced a file of the Iceberg table, whose rows cannot be followed: %v.", err)
		}
	}
	for _, f := range candidates {
		d := deletion{f, roaring64.New()}
		if err := t.readLive(ctx, f, deletes, nil, fileRead{fields: fields}, func(rows *vector.Batch, positions []int64) error {
			for row, position := range positions {
				if key := sha256.Sum256(encoder.encode(rows, row)); wanted[key] > 0 {
					d.positions.Add(uint64(position))
					if wanted[key]--; wanted[key] == 0 {
						delete(wanted, key)
					}
				}
			}
			return nil
		}); err != nil {
			return nil, err
		} else if !d.positions.IsEmpty() {
			found = append(found, d)
		}
		if len(wanted) == 0 {
			return found, nil
		}
	}
	return nil, errRowsChanged()
}
