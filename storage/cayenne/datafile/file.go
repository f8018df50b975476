package datafile

import (
	"errors"
	"fmt"
	"regexp"
	"slices"

	"pimento/storage/cayenne/cache"
	"pimento/storage/cayenne/codec"
	"pimento/storage/cayenne/index"
	"pimento/storage/cayenne/schema"
	"pimento/storage/cayenne/stats"
	"pimento/storage/objstore"
	"pimento/storage/vortex"
)

// Caches hold what has been read of files. Stores may share them, or some of them.
type Caches struct {
	Segments vortex.Cache
	// Footers has open files with their zone statistics, and Indexes the pages of index runs.
	Footers, Indexes *cache.Pool
}

// Root is the directory of a data location that holds the tables' objects.
const Root = "tables"

var ownName = regexp.MustCompile(`^` + Root + `/\d+/\d+\.(vortex|\d+\.index|spill)$`)

// IsOwnName reports whether an object has a name that Place gives.
func IsOwnName(name string) bool { return ownName.MatchString(name) }

// Place names the objects of one segment.
type Place struct {
	Store   objstore.Store
	Caches  *Caches
	Table   uint32
	Segment int64
}

// Dir returns the directory of the table's objects.
func (p Place) Dir() string { return fmt.Sprintf("%s/%d", Root, p.Table) }

func (p Place) object(suffix string) objstore.Object {
	return objstore.Object{Store: p.Store, Name: fmt.Sprintf("%s/%010d.%s", p.Dir(), p.Segment, suffix)}
}

func (p Place) data() objstore.Object { return p.object("vortex") }

func (p Place) index(id uint32) objstore.Object { return p.object(fmt.Sprintf("%d.index", id)) }

// Spill names a temporary object, which no commit ever records.
func (p Place) Spill() objstore.Object { return p.object("spill") }

// File is a finished file with its index runs. It is safe for concurrent use.
type File struct {
	Meta
	Place
	object objstore.Object
	runs   []*index.File
	// footer is shared with the Files that differ only in their runs.
	footer *cache.Slot[vortex.File]
}

// New returns the file that a Meta describes, without I/O.
func New(place Place, meta Meta) *File {
	f := &File{Meta: meta, Place: place, object: place.data(), footer: new(cache.Slot[vortex.File])}
	for _, x := range meta.Indexes {
		f.runs = append(f.runs, &index.File{Summary: x.Summary, Object: place.index(x.ID), Rows: meta.Rows, Cache: place.Caches.Indexes})
	}
	return f
}

// Index returns the run of an index, or nil.
func (f *File) Index(id uint32) *index.File {
	if i := slices.IndexFunc(f.Indexes, func(x IndexMeta) bool { return x.ID == id }); i >= 0 {
		return f.runs[i]
	}
	return nil
}

// Names returns the names of the file's objects.
func (f *File) Names() []string {
	names := []string{f.object.Name}
	for i := range f.runs {
		names = append(names, f.runs[i].Object.Name)
	}
	return names
}

// Remove deletes the file's objects and frees its share of the caches.
func (f *File) Remove() error {
	f.footer.Drop(f.Caches.Footers)
	err := f.Store.Remove(f.object.Name)
	for _, run := range f.runs {
		err = errors.Join(err, run.Remove())
	}
	return err
}

// field returns a column's place among the file's, or -1 if it was added later.
func (f *File) field(column *schema.Column) int {
	if guess := int(column.ID) - 1; guess >= 0 && guess < len(f.Columns) && f.Columns[guess].ID == column.ID {
		return guess
	}
	return slices.IndexFunc(f.Columns, func(c ColumnMeta) bool { return c.ID == column.ID })
}

// Summary returns the statistics of a column over the whole file.
func (f *File) Summary(column *schema.Column) stats.Summary {
	switch i := f.field(column); {
	case i < 0:
		return stats.Repeated(column.Type, column.Missing, f.Rows)
	case f.Columns[i].Type != column.Type.OID:
		return stats.Summary{Bounds: stats.Bounds{Rows: f.Rows, Nulls: f.Columns[i].Nulls}, Sketch: f.Columns[i].Sketch}
	default:
		return f.Columns[i].Summary
	}
}

func (f *File) open() (*vortex.File, error) {
	if opened := f.footer.Find(f.Caches.Footers); opened != nil {
		return opened, nil
	}
	opened, err := vortex.Open(f.object, int64(f.Size), vortex.ReadOptions{Cache: f.Caches.Segments})
	if err != nil {
		return nil, codec.ReadError(f.object, err)
	}
	if opened.Rows() != f.Rows || len(opened.Fields()) != len(f.Columns) {
		return nil, f.corrupt("it is not the file that was committed")
	}
	// Zones load later, and count from the start.
	const zoneBytes = 160
	size := opened.Size() + zoneBytes*len(f.Columns)*(f.Rows/ZoneRows+1)
	return f.footer.Put(f.Caches.Footers, opened, size, opened.Evict), nil
}

func (f *File) corrupt(reason string) error {
	return codec.ReadError(f.object, fmt.Errorf("%w: %s", codec.ErrMalformed, reason))
}
