package files

import (
	"context"
	"io"
	"slices"
	"strings"

	"pimento/catalog/source"
	"pimento/catalog/spicepod"
)

// Object is one file of a Store.
type Object struct {
	// Name is its whole path in the store, with slashes. Errors show it, so it holds no secret.
	Name string
	// Size is in bytes, or -1 if only reading tells.
	Size int64
	// Version differs after any change of the contents. It is empty if the store cannot tell.
	Version string
}

// Store holds files. It is safe for concurrent use.
type Store interface {
	// List returns the object that is named path, or else all that lie at any depth under the
	// folder of that name, in any order. If there is neither, it returns nothing and no error.
	List(ctx context.Context, path string) ([]Object, error)
	// Open reads an object from its start.
	Open(ctx context.Context, object Object) (io.ReadCloser, error)
	// OpenRanges opens an object for reads at any offset, which ctx governs.
	OpenRanges(ctx context.Context, object Object) (Ranges, error)
	// Close releases idle connections.
	Close()
}

// Ranges is an open object. ReadAt is safe for concurrent use.
type Ranges interface {
	io.ReaderAt
	io.Closer
	Size() int64
}

// Format reads one kind of file for one dataset. It is safe for concurrent use.
// Its errors need not name the file, except those of Describe.
type Format interface {
	// Describe returns the columns of some files together, and an estimate of all their rows. There is at least one.
	Describe(ctx context.Context, files []*File) (*source.Schema, error)
	// Names returns those of the columns that Describe would find in one file.
	Names(ctx context.Context, file *File) ([]string, error)
	// Plan says how one file would be read, and may leave out the parts that the filters reject. The
	// file's columns are matched to the request's by FindColumn, and one that it lacks is NULL. The plan
	// holds nothing open, as it may never be read. Its Text is ignored, and the request has no partition column.
	Plan(ctx context.Context, file *File, request *source.Request) (*source.Plan, error)
}

// FormatOpener reads a format's parameters, and does no I/O.
type FormatOpener func(dataset *spicepod.Dataset, params *spicepod.ParamReader) Format

var (
	formats = map[string]FormatOpener{}
	// formatOfExtension has the name of each extension's format.
	formatOfExtension = map[string]string{}
)

// RegisterFormat adds a value of file_format, with its extensions, such as ".csv". It is called only while packages initialize.
func RegisterFormat(name string, open FormatOpener, extensions ...string) {
	formats[name] = open
	for _, extension := range extensions {
		formatOfExtension[extension] = name
	}
}

// StoreOpener returns the store of a location that no dataset declares, with the server's own credentials. It does no I/O.
type StoreOpener func(location string) (Store, error)

var stores = map[string]StoreOpener{}

// RegisterStore adds a scheme of the URLs that COPY reads. It is called only while packages initialize.
func RegisterStore(scheme string, open StoreOpener) { stores[scheme] = open }

// FindStore returns a scheme's opener, or nil.
func FindStore(scheme string) StoreOpener { return stores[scheme] }

// FindColumn returns the position of a table's column among a file's, or -1. Case counts only if it must.
func FindColumn(names []string, name string) int {
	if i := slices.Index(names, name); i >= 0 {
		return i
	}
	return slices.IndexFunc(names, func(other string) bool { return strings.EqualFold(other, name) })
}
