package objstore

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"sync"
)

// Local is a Store in a directory. It keeps no file open between reads, so the
// number of objects is not bounded by that of file descriptors.
type Local struct {
	root string
	// dirs keeps Remove from deleting an empty directory that Create is about to use.
	dirs sync.RWMutex
}

// NewLocal returns the Store in a directory that exists.
func NewLocal(root string) *Local { return &Local{root: root} }

// Path implements Store.
func (l *Local) Path(name string) string { return filepath.Join(l.root, filepath.FromSlash(name)) }

// Create implements Store.
func (l *Local) Create(name string) (Writer, error) {
	l.dirs.RLock()
	defer l.dirs.RUnlock()
	if err := os.MkdirAll(l.Path(path.Dir(name)), 0o700); err != nil {
		return nil, err
	}
	file, err := os.OpenFile(l.Path(name), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return nil, err
	}
	return localWriter{file}, nil
}

type localWriter struct{ *os.File }

func (w localWriter) Sync() error {
	if err := w.File.Sync(); err != nil {
		return fmt.Errorf("%w: %w", ErrSync, err)
	}
	return nil
}

// SyncNames implements Store. It syncs the directory's parents too, since it may be new.
func (l *Local) SyncNames(dir string) error {
	for ; ; dir = path.Dir(dir) {
		file, err := os.Open(l.Path(dir))
		if err != nil {
			return err
		}
		if err := Seal(localWriter{file}); err != nil || dir == "." {
			return err
		}
	}
}

// Replace durably gives an object new contents, all at once.
func (l *Local) Replace(name string, contents []byte) error {
	draft := name + ".new"
	w, err := l.Create(draft)
	if err != nil {
		return err
	}
	_, err = w.Write(contents)
	if err = errors.Join(err, Seal(w)); err == nil {
		err = os.Rename(l.Path(draft), l.Path(name))
	}
	if err != nil {
		return errors.Join(err, l.Remove(draft))
	}
	return l.SyncNames(path.Dir(name))
}

// ReadAt implements Store.
func (l *Local) ReadAt(name string, p []byte, offset int64) (int, error) {
	file, err := os.Open(l.Path(name))
	if err != nil {
		return 0, err
	}
	n, err := file.ReadAt(p, offset)
	_ = file.Close() // nothing was written
	return n, err
}

// Remove implements Store. A directory goes with its last object.
func (l *Local) Remove(name string) error {
	if err := os.Remove(l.Path(name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if dir := path.Dir(name); dir != "." {
		l.dirs.Lock()
		defer l.dirs.Unlock()
		_ = os.Remove(l.Path(dir)) // fails unless empty
	}
	return nil
}

// List implements Store.
func (l *Local) List(dir string) ([]string, error) {
	var names []string
	err := fs.WalkDir(os.DirFS(l.root), dir, func(name string, entry fs.DirEntry, err error) error {
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		if err == nil && !entry.IsDir() {
			names = append(names, name)
		}
		return err
	})
	slices.Sort(names)
	return names, err
}

// MakeDir durably creates a directory and its missing parents.
func MakeDir(dir string) error {
	if _, err := os.Stat(dir); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	parent := filepath.Dir(filepath.Clean(dir))
	if err := MakeDir(parent); err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	return NewLocal(parent).SyncNames(".")
}
