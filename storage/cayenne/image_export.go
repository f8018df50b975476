package cayenne

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"

	"pimento/storage/cayenne/codec"
	"pimento/storage/cayenne/datafile"
	"pimento/storage/cayenne/schema"
	"pimento/storage/metastore"
	"pimento/storage/objstore"
)

// readAheadBytes is how much of an object one request copies.
const readAheadBytes = 8 << 20

// Export passes put the files of a store that has all of the image in one directory, under a new identity. OpenExported reads it.
func (im *Image) Export(ctx context.Context, scratchDir string, put func(name string, size int64, contents io.Reader) error) error {
	if err := errors.Join(im.checkOwners()...); err != nil {
		return err
	}
	file, identity, err := im.exportMetastore(ctx, scratchDir)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }() // it is only read
	info, err := file.Stat()
	if err != nil {
		return err
	} else if err := put(metastoreName, info.Size(), file); err != nil {
		return err
	} else if err := put(datafile.OwnerName, int64(len(identity)+1), strings.NewReader(identity+"\n")); err != nil {
		return err
	}
	buffer := bufio.NewReaderSize(nil, readAheadBytes)
	for state := range im.tables {
		for segment := range state.Segments {
			if segment.File == nil {
				continue
			}
			for object, size := range segment.File.Objects {
				buffer.Reset(&objectReader{ctx: ctx, object: object, size: size})
				if err := put(object.Name, size, buffer); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// exportMetastore returns a file that has no name any more.
func (im *Image) exportMetastore(ctx context.Context, scratchDir string) (_ *os.File, identity string, _ error) {
	dir, err := os.MkdirTemp(scratchDir, "backup-")
	if err != nil {
		return nil, "", err
	}
	defer func() { _ = os.RemoveAll(dir) }() // it only takes room
	path := filepath.Join(dir, metastoreName)
	db, err := metastore.Open("", path)
	if err != nil {
		return nil, "", err
	}
	err = db.Commit([]*metastore.Change{{Records: im.records, Unsynced: true}})
	for state := range im.tables {
		if err = errors.Join(err, context.Cause(ctx)); err != nil {
			break
		}
		change := &metastore.Change{Unsynced: true}
		describeTable(change, state.id, state.Version, true)
		err = db.Commit([]*metastore.Change{change})
	}
	if err == nil {
		err = db.Checkpoint()
	}
	if err := errors.Join(err, db.Close()); err != nil {
		return nil, "", err
	}
	file, err := os.Open(path)
	return file, db.Identity(), err
}

// OpenExported is OpenImage for a directory that has what Export gave. Of the options it takes those that read the catalog.
func OpenExported(dir string, options Options) (*Image, error) {
	objects := objstore.NewLocal(dir)
	return OpenImage(Options{MetadataDir: dir, Objects: objects, Cold: objects, Caches: options.Caches, Fold: options.Fold,
		Schema: func(catalog any, id TableID) (*schema.Table, error) {
			definition, err := options.Schema(catalog, id)
			if err != nil {
				return nil, err
			}
			moved := *definition
			moved.Site = schema.Site{}
			return &moved, nil
		}}, nil)
}

// objectReader reads size bytes of an object, and fails if it has fewer.
type objectReader struct {
	ctx          context.Context
	object       objstore.Object
	offset, size int64
}

func (r *objectReader) Read(p []byte) (int, error) {
	if r.offset == r.size {
		return 0, io.EOF
	} else if err := context.Cause(r.ctx); err != nil {
		return 0, err
	}
	p = p[:min(int64(len(p)), r.size-r.offset)]
	if n, err := r.object.ReadAt(p, r.offset); n < len(p) {
		return 0, codec.ReadError(r.object, err)
	}
	r.offset += int64(len(p))
	return len(p), nil
}
