package datafile

import (
	"errors"
	"slices"

	"pimento/storage/cayenne/index"
	"pimento/storage/objstore"
)

// Removable is a File or one index run of it.
type Removable interface{ Remove() error }

// WithRun returns the file with the run of one more index.
func (f *File) WithRun(id uint32, run *index.File) *File {
	next := *f
	next.Indexes, next.runs = append(slices.Clip(f.Indexes), IndexMeta{id, run.Summary}), append(slices.Clip(f.runs), run)
	return &next
}

// WithOnly returns the file with the runs of the wanted indexes alone, and the other runs.
func (f *File) WithOnly(wanted func(id uint32) bool) (kept *File, others []*index.File) {
	next := *f
	next.Indexes, next.runs = nil, nil
	for i, x := range f.Indexes {
		if wanted(x.ID) {
			next.Indexes, next.runs = append(next.Indexes, x), append(next.runs, f.runs[i])
		} else {
			others = append(others, f.runs[i])
		}
	}
	if others == nil {
		return f, nil
	}
	return &next, others
}

// RunBuilder makes the run of a new index for a finished file, in bounded memory.
type RunBuilder struct {
	File *File
	// Keys beyond MaxBytes go to the temporary objects that NewPlace names.
	MaxBytes int
	NewPlace func() Place

	runs    []*index.Run
	bytes   int
	spilled []*index.File
}

// Add takes the entries of the file's next rows.
func (b *RunBuilder) Add(run *index.Run) error {
	b.runs, b.bytes = append(b.runs, run), b.bytes+run.Bytes()
	if b.bytes < b.MaxBytes {
		return nil
	}
	spill, err := b.write(b.NewPlace().Spill(), index.Cursors(b.runs), objstore.Writer.Close)
	if err == nil {
		b.runs, b.bytes, b.spilled = nil, 0, append(b.spilled, spill)
	}
	return err
}

// Finish writes the run, and syncs its contents but not its name.
func (b *RunBuilder) Finish(id uint32) (*index.File, error) {
	var cursors []index.Cursor
	for _, spill := range b.spilled {
		cursors = append(cursors, spill.Cursor())
	}
	return b.write(b.File.index(id), append(cursors, index.Cursors(b.runs)...), objstore.Seal)
}

func (b *RunBuilder) write(object objstore.Object, cursors []index.Cursor, end func(objstore.Writer) error) (*index.File, error) {
	summary, err := writeIndex(object, cursors, end)
	if err != nil {
		return nil, errors.Join(err, object.Store.Remove(object.Name))
	}
	return &index.File{Summary: summary, Object: object, Rows: b.File.Rows, Cache: b.File.Caches.Indexes}, nil
}

// Close removes the temporary objects. What it cannot remove is swept at the next start.
func (b *RunBuilder) Close() {
	for _, spill := range b.spilled {
		_ = spill.Remove()
	}
}
