package columnar

import (
	"context"
	"io"

	"pimento/catalog/source"
	"pimento/catalog/source/files"
	"pimento/catalog/spicepod"
	"pimento/sql/pgerror"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// Format reads and writes one kind of file.
type Format struct {
	// Open reads a file's footer. The File does not keep r.
	Open func(r io.ReaderAt, size int64) (*File, error)
	// Create starts a file. types is for its metadata, under TypesKey.
	Create func(w io.Writer, columns []Stored, types string) (Sink, error)
}

var formats = map[string]*Format{}

// Register adds a value of COPY's FORMAT and of file_format. It is called only while packages initialize.
func Register(name string, format *Format, extensions ...string) {
	formats[name] = format
	files.RegisterFormat(name, func(declared *spicepod.Dataset, _ *spicepod.ParamReader) files.Format {
		return &dataset{format: format, isCopied: declared.Acceleration != nil, footers: map[string]footer{}}
	}, extensions...)
}

// Find returns a format, or nil.
func Find(name string) *Format { return formats[name] }

// File is what a footer says. It is immutable.
type File struct {
	Columns []Column
	// Parts has the number of rows in each run that can be read alone.
	Parts []int64
	// FooterBytes estimates the memory that the File holds.
	FooterBytes int
	Reader
}

// Column is a file's column.
type Column struct {
	source.Column
	// Untyped is set if the file says only that all values are NULL. Type is then text.
	Untyped bool
}

// Reader decodes a File's parts. It is safe for concurrent use.
type Reader interface {
	Bounds(part, column int) Bounds
	// Read passes some columns of a part to emit, in batches of at most vector.BatchRows that last for one call.
	// It may leave out rows that fail a filter, whose Column is the file's and whose values have that column's type.
	Read(ctx context.Context, r io.ReaderAt, part int, columns []int, filters []source.Filter, emit func(*vector.Batch) error) error
}

// Names returns the columns' names.
func (f *File) Names() []string {
	names := make([]string, len(f.Columns))
	for i, column := range f.Columns {
		names[i] = column.Name
	}
	return names
}

// NewColumn describes a column of scalars. Its name is clipped as an identifier is.
func NewColumn(name string, s Scalar) (Column, error) {
	if err := types.CheckText([]byte(name)); err != nil {
		return Column{}, InColumn("?", err)
	}
	return Column{Column: source.Column{Name: string(types.ClipName([]byte(name))), Type: s.Type, Mod: s.Mod, Foreign: s.Foreign}, Untyped: s.Untyped}, nil
}

// InColumn adds a column's name to an error.
func InColumn(name string, err error) error {
	e := *pgerror.From(err)
	e.Message, e.Column = `column "`+name+`": `+e.Message, name
	return &e
}
