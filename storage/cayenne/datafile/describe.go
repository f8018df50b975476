package datafile

import (
	"pimento/storage/cayenne/codec"
	"pimento/storage/cayenne/schema"
	"pimento/storage/vortex"
)

// Name returns the file's path in its data location.
func (f *File) Name() string { return f.object.Name }

// Has reports whether the file stores a column, which it does not if that was added later.
func (f *File) Has(column *schema.Column) bool { return f.field(column) >= 0 }

// Stored opens a column that the file Has.
func (f *File) Stored(column *schema.Column) (*vortex.Column, error) {
	opened, err := f.open()
	if err != nil {
		return nil, err
	}
	return opened.Column(f.field(column)), nil
}

// Encodings is vortex.Column.Encodings for a column that the file Has.
func (f *File) Encodings(column *schema.Column) ([]string, error) {
	stored, err := f.Stored(column)
	if err != nil {
		return nil, err
	}
	names, err := stored.Encodings()
	if err != nil {
		return nil, codec.ReadError(f.object, err)
	}
	return names, nil
}
