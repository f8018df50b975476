package objstore

import (
	"errors"
	"io"
	"strings"
)

// ErrSync is wrapped by the error of a failed sync. What reached the disk is
// then unknown, and syncing again proves nothing.
var ErrSync = errors.New("sync failed")

// Store is a set of objects. It is safe for concurrent use.
type Store interface {
	// Create starts an object, replacing any of that name.
	Create(name string) (Writer, error)
	// SyncNames makes the names of the objects in a directory durable. The root is ".".
	SyncNames(dir string) error
	// ReadAt reads a closed object as io.ReaderAt does.
	ReadAt(name string, p []byte, offset int64) (int, error)
	// Remove deletes an object if it exists.
	Remove(name string) error
	// List returns the sorted names of the objects under a directory, at any depth.
	List(dir string) ([]string, error)
	// Path describes an object's place, for messages.
	Path(name string) string
}

// Writer writes one object.
type Writer interface {
	io.WriteCloser
	// Sync makes what was written durable.
	Sync() error
}

// Object is a name in a Store.
type Object struct {
	Store Store
	Name  string
}

// ReadAt implements io.ReaderAt.
func (o Object) ReadAt(p []byte, offset int64) (int, error) { return o.Store.ReadAt(o.Name, p, offset) }

func (o Object) String() string { return o.Store.Path(o.Name) }

// Seal syncs and closes w.
func Seal(w Writer) error { return errors.Join(w.Sync(), w.Close()) }

// Abandon closes a Writer whose object is about to be removed, and spares one that can the work of finishing it.
func Abandon(w Writer) error {
	if upload, ok := w.(interface{ Abandon() error }); ok {
		return upload.Abandon()
	}
	return w.Close()
}

func isUnder(name, dir string) bool { return dir == "." || strings.HasPrefix(name, dir+"/") }
