package iceberg

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/uuid"

	"pimento/catalog/source/files"
	"pimento/catalog/source/ranged"
	"pimento/sql/pgerror"
	"pimento/storage/objstore"
)

// maxMetadataBytes bounds a metadata file, a manifest list and a manifest.
const maxMetadataBytes = 512 << 20

var bucketSchemes = []string{"s3", "s3a", "s3n"}

// Paths in Iceberg's metadata look like URLs, but have no escapes.

func bucketPath(location string) (string, bool) {
	scheme, path, _ := strings.Cut(location, "://")
	return path, slices.Contains(bucketSchemes, scheme)
}

func localPath(location string) (string, bool) {
	if path, ok := strings.CutPrefix(location, "file:"); ok {
		return strings.TrimPrefix(path, "//"), true
	}
	return location, !strings.Contains(location, "://")
}

func errScheme(location string) error {
	scheme, _, _ := strings.Cut(location, "://")
	return pgerror.Unsupported("an Iceberg table at %s://", scheme).WithHint("Its files may be at file://, s3:// or s3a://.")
}

// store is the disk, or an s3.Store.
type store interface {
	Get(ctx context.Context, path string) (io.ReadCloser, error)
	OpenRanges(ctx context.Context, object files.Object) (files.Ranges, error)
	Children(ctx context.Context, folder string) ([]string, error)
	Put(ctx context.Context, path string, data []byte, mustBeNew bool) error
	Remove(ctx context.Context, path string) error
}

// storage reaches the files of one table.
type storage struct {
	connection *connection
	buckets    store
	// isLocal is set if the table's metadata is on the server's disk. No other table may name a file there.
	isLocal bool
}

func (c *connection) storageAt(location string, granted map[string]string) *storage {
	_, isLocal := localPath(location)
	return &storage{c, c.bucketStore(granted), isLocal}
}

// use does an action on a location, and names both in its error.
func (s *storage) use(action, location string, do func(store, string) error) (err error) {
	if path, ok := bucketPath(location); ok {
		err = do(s.buckets, path)
	} else if path, ok = localPath(location); !ok {
		return errScheme(location)
	} else if !s.isLocal || !filepath.IsAbs(path) {
		return pgerror.Unsupported(`the path "%s" in an Iceberg table`, location).WithDetail("A path must be absolute, and a table in a bucket cannot have files on the server's disk.")
	} else {
		err = do(disk{}, path)
	}
	if isAny(err, fs.ErrNotExist, ranged.ErrChanged) {
		return pgerror.New(pgerror.UndefinedFile, `could not %s "%s": it does not exist, or is not the file that the table names`, action, location).Because(fs.ErrNotExist)
	} else if known, ok := errors.AsType[*pgerror.Error](err); ok {
		e := *known
		e.Message = fmt.Sprintf(`could not %s "%s": %s`, action, location, e.Message)
		return &e
	} else if err != nil {
		return fmt.Errorf(`could not %s "%s": %w`, action, location, err)
	}
	return nil
}

// get reads a whole file, and undoes any gzip or zstd.
func (s *storage) get(ctx context.Context, location string) (data []byte, err error) {
	err = s.use("read", location, func(st store, path string) error {
		body, err := st.Get(ctx, path)
		if err == nil {
			body, err = files.Decompress(body)
		}
		if err != nil {
			return err
		} else if data, err = io.ReadAll(io.LimitReader(body, maxMetadataBytes+1)); len(data) > maxMetadataBytes {
			err = pgerror.New(pgerror.ProgramLimitExceeded, "it is larger than %d MB", maxMetadataBytes>>20)
		}
		return errors.Join(err, body.Close())
	})
	return data, err
}

// open lends a file for reads at any offset.
func (s *storage) open(ctx context.Context, f *file, read func(files.Ranges) error) error {
	return s.use("read", f.FilePath(), func(st store, path string) error {
		ranges, err := st.OpenRanges(ctx, files.Object{Name: path, Size: f.FileSizeBytes()})
		if err != nil {
			return err
		}
		return errors.Join(read(ranges), ranges.Close())
	})
}

// children returns the names in a folder, if there is one. Those of folders end with a slash.
func (s *storage) children(ctx context.Context, location string) (names []string, err error) {
	err = s.use("list", location, func(st store, path string) (err error) {
		names, err = st.Children(ctx, path)
		return err
	})
	return names, err
}

func (s *storage) put(ctx context.Context, location string, data []byte, mustBeNew bool) error {
	return s.use("write", location, func(st store, path string) error { return st.Put(ctx, path, data, mustBeNew) })
}

func (s *storage) remove(ctx context.Context, location string) error {
	return s.use("remove", location, func(st store, path string) error { return st.Remove(ctx, path) })
}

type disk struct{ files.Disk }

func (disk) Get(_ context.Context, path string) (io.ReadCloser, error) { return os.Open(path) }
func (disk) Remove(_ context.Context, path string) error               { return os.Remove(path) }

func (disk) Children(_ context.Context, folder string) (names []string, _ error) {
	entries, err := os.ReadDir(folder)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, entry := range entries {
		if entry.IsDir() {
			names = append(names, entry.Name()+"/")
		} else {
			names = append(names, entry.Name())
		}
	}
	return names, err
}

// Put makes the file durable, and never shows a part of it.
func (disk) Put(_ context.Context, path string, data []byte, mustBeNew bool) error {
	dir, name := objstore.NewLocal(filepath.Dir(path)), "."+uuid.NewString()
	if err := objstore.MakeDir(dir.Path(".")); err != nil {
		return err
	}
	draft, err := dir.Create(name)
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(dir.Path(name)) }() // unless it was renamed
	publish := os.Rename
	if mustBeNew {
		publish = os.Link
	}
	_, err = draft.Write(data)
	if err := errors.Join(err, objstore.Seal(draft)); err != nil {
		return err
	} else if err := publish(dir.Path(name), path); err != nil {
		return err
	}
	return dir.SyncNames(".")
}
