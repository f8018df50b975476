package files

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

	"pimento/catalog/source"
	"pimento/catalog/source/ranged"
	"pimento/catalog/spicepod"
)

func init() {
	source.Register("file", func(dataset *spicepod.Dataset, params *spicepod.ParamReader) (source.Source, error) {
		_, location := params.From(dataset)
		if location == "" {
			return nil, errors.New("from names no file: write file:PATH")
		}
		if !filepath.IsAbs(location) {
			location = filepath.Join(dataset.Dir, location)
		}
		return New(Disk{}, filepath.ToSlash(filepath.Clean(location)), dataset, params)
	})
}

// Disk is the Store of the server's own files. It follows symbolic links.
type Disk struct{}

// List implements Store.
func (Disk) List(ctx context.Context, path string) ([]Object, error) {
	var objects []Object
	var walk func(path string, parents []fs.FileInfo) error
	walk = func(path string, parents []fs.FileInfo) error {
		info, err := os.Stat(path)
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return nil
		case err != nil:
			return err
		case info.Mode().IsRegular():
			objects = append(objects, Object{filepath.ToSlash(path), info.Size(), versionOf(info)})
			return nil
		case !info.IsDir() || slices.ContainsFunc(parents, func(parent fs.FileInfo) bool { return os.SameFile(parent, info) }):
			return nil
		}
		entries, err := os.ReadDir(path)
		for _, entry := range entries {
			if err == nil && !strings.HasPrefix(entry.Name(), ".") {
				err = walk(filepath.Join(path, entry.Name()), append(parents, info))
			}
		}
		if err != nil {
			return err
		}
		return ctx.Err()
	}
	err := walk(path, nil)
	return objects, err
}

func versionOf(info fs.FileInfo) string {
	return fmt.Sprint(info.Size(), "@", info.ModTime().UnixNano())
}

// Open implements Store.
func (Disk) Open(_ context.Context, object Object) (io.ReadCloser, error) {
	return os.Open(object.Name)
}

// OpenRanges implements Store. Each part of a file is read under the footer of the listed version, so no other may stand in.
func (Disk) OpenRanges(_ context.Context, object Object) (Ranges, error) {
	file, err := os.Open(object.Name)
	if err != nil {
		return nil, err
	}
	info, err := file.Stat()
	if err == nil && object.Version != "" && versionOf(info) != object.Version {
		err = ranged.ErrChanged
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return diskRanges{file, info}, nil
}

// Close implements Store.
func (Disk) Close() {}

type diskRanges struct {
	*os.File
	opened fs.FileInfo
}

func (r diskRanges) Size() int64 { return r.opened.Size() }

// Close fails if the file has been written to meanwhile.
func (r diskRanges) Close() error {
	info, err := r.Stat()
	if err == nil && versionOf(info) != versionOf(r.opened) {
		err = ranged.ErrChanged
	}
	return errors.Join(err, r.File.Close())
}
