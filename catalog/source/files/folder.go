package files

import (
	"context"
	"slices"

	"pimento/catalog/source"
	"pimento/catalog/spicepod"
	"pimento/sql/pgerror"
	"pimento/sql/types"
)

// Folder is the source of a folder, for a connector that keeps track of its files.
type Folder struct{ *table }

// NewFolder is New for a location that is a folder.
func NewFolder(store Store, location string, dataset *spicepod.Dataset, params *spicepod.ParamReader) (Folder, error) {
	opened, err := New(store, location, dataset, params)
	if err != nil {
		return Folder{}, err
	}
	return Folder{opened.(*table)}, nil
}

// fixedStore lists the same objects whatever the store has.
type fixedStore struct {
	Store
	objects []Object
}

func (s fixedStore) List(context.Context, string) ([]Object, error) {
	return slices.Clone(s.objects), nil
}

// Of returns the folder as if it had only some objects. That need not be closed.
func (f Folder) Of(objects ...Object) Folder {
	part := *f.table
	part.store = fixedStore{f.store, objects}
	return Folder{&part}
}

// Files returns the objects that a scan would read, in the order of their names. There may be none.
func (f Folder) Files(ctx context.Context) (objects []Object, _ error) {
	found, err := f.list(ctx)
	if pgerror.Is(err, pgerror.UndefinedFile) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	for _, file := range found.files {
		objects = append(objects, file.Object)
	}
	return objects, nil
}

// Exceeds reports whether the files have a column or a partition key besides some. It fails for a partition's value that its column would alter.
func (f Folder) Exceeds(ctx context.Context, columns []source.Column) (bool, error) {
	found, err := f.list(ctx)
	if err != nil {
		return false, err
	}
	for _, file := range found.files {
		names, err := found.format.Names(ctx, file)
		var p partition
		if err == nil && f.isPartitioned {
			p = found.partitionOf(file)
			err = f.checkPartition(p, columns)
		}
		if err != nil || Unmatched(names, columns) != nil || Unmatched(p.keys, columns) != nil {
			return err == nil, file.Blame(err)
		}
	}
	return false, nil
}

// checkPartition refuses a value, such as 007, for which Describe would not have chosen its column's type.
func (f Folder) checkPartition(p partition, columns []source.Column) error {
	for _, column := range columns {
		at := FindColumn(p.keys, column.Name)
		if at < 0 || p.values[at] == "" || column.Type == types.Text || partitionType(p.values[at:at+1]) == column.Type {
			continue
		}
		if declared, err := DeclaredColumn(f.dataset, column.Name); err != nil || declared.Type != nil {
			continue // Describe has reported the one, and the type's own input decides the other
		}
		return pgerror.New(pgerror.InvalidTextRepresentation, `partition "%s": "%s" is not written as a %s is`, column.Name, p.values[at], column.Type.SQLName).
			WithHint("Declare the column's type under columns.")
	}
	return nil
}

// Unmatched returns the places of those of a file's columns that none of a table's would read.
func Unmatched(names []string, columns []source.Column) (places []int) {
	isRead := make([]bool, len(names))
	for _, column := range columns {
		if at := FindColumn(names, column.Name); at >= 0 {
			isRead[at] = true
		}
	}
	for at := range names {
		if !isRead[at] {
			places = append(places, at)
		}
	}
	return places
}
