package cayenne

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"pimento/storage/cayenne/datafile"
	"pimento/storage/objstore"
)

// The names of the files that are not a table's.
const (
	metastoreName = "cayenne.db"
	lockName      = "cayenne.lock"
)

// lock keeps other stores out of a directory until the process ends or the store closes.
func (s *Store) lock(dir string) error {
	path := filepath.Join(dir, lockName)
	if info, err := os.Stat(path); err == nil && slices.ContainsFunc(s.locks, func(held *os.File) bool {
		heldInfo, err := held.Stat()
		return err == nil && os.SameFile(info, heldInfo)
	}) {
		return nil
	}
	flags, mode := os.O_RDWR|os.O_CREATE, syscall.LOCK_EX
	if s.isReadOnly && isMissing(path) {
		return nil
	} else if s.isReadOnly {
		flags, mode = os.O_RDONLY, syscall.LOCK_SH
	} else if err := objstore.MakeDir(dir); err != nil {
		return err
	}
	file, err := os.OpenFile(path, flags, 0o600)
	if err != nil {
		return err
	}
	s.locks = append(s.locks, file)
	err = syscall.Flock(int(file.Fd()), mode|syscall.LOCK_NB)
	if errors.Is(err, syscall.EWOULDBLOCK) {
		err = ErrInUse
	}
	if err != nil {
		return fmt.Errorf("could not lock %q: %w", dir, err)
	}
	return nil
}

// location is what a data location holds at start.
type location struct {
	objects objstore.Store
	// owner is the identity of its metastore, or empty if it has none yet.
	owner string
	// names lists the objects that a store has written.
	names []string
	// unmarked has the copies of a mirror that have no owner yet.
	unmarked []*location
}

// inspectCopies looks at each member of a mirror, since one that has been added may be another's.
func inspectCopies(objects objstore.Store) (*location, error) {
	whole := &location{objects: objects}
	var first *location
	for _, member := range objstore.Copies(objects) {
		l, err := inspect(member)
		switch {
		case err != nil:
			return nil, err
		case !l.isUsed():
			whole.unmarked = append(whole.unmarked, l)
		case first != nil && l.owner != first.owner:
			return nil, fmt.Errorf("%q and %q are not copies of the same data", first.objects.Path("."), member.Path("."))
		default:
			first, whole.owner, whole.names = l, l.owner, append(whole.names, l.names...)
		}
	}
	return whole, nil
}

func inspect(objects objstore.Store) (*location, error) {
	if len(objstore.Copies(objects)) > 1 {
		return inspectCopies(objects)
	}
	names, err := objects.List(datafile.Root)
	if err != nil {
		return nil, err
	}
	l := &location{objects: objects, names: slices.DeleteFunc(names, func(name string) bool { return !datafile.IsOwnName(name) })}
	if l.owner, err = datafile.ReadOwner(objects); err != nil {
		return nil, err
	}
	return l, nil
}

func (l *location) isUsed() bool { return l.owner != "" || len(l.names) > 0 }

// claim records the metastore as the location's owner, unless that would mix
// it up with another's data or hide that its own files are elsewhere.
func (l *location) claim(identity, metastorePath string, hasFiles bool) error {
	switch root := l.objects.Path("."); {
	case l.owner == identity:
		for _, member := range l.unmarked {
			if err := member.claim(identity, metastorePath, false); err != nil {
				return err
			}
		}
		return nil
	case l.isUsed():
		return fmt.Errorf("the data in %q does not belong to metastore %q", root, metastorePath)
	case hasFiles:
		return fmt.Errorf("the data files of metastore %q are not in %q", metastorePath, root)
	}
	w, err := l.objects.Create(datafile.OwnerName)
	if err != nil {
		return err
	}
	_, err = io.WriteString(w, identity+"\n")
	if err := errors.Join(err, objstore.Seal(w)); err != nil {
		return err
	}
	return l.objects.SyncNames(".")
}

// objectNames returns the names of the objects that the snapshot's tables use.
func (s *Snapshot) objectNames() map[string]bool {
	named := map[string]bool{}
	for _, state := range s.tables {
		for segment := range state.Segments {
			if segment.File != nil {
				for _, name := range segment.File.Names() {
					named[name] = true
				}
			}
		}
	}
	return named
}

// sweep removes the objects that no table of the snapshot names.
func (l *location) sweep(snapshot *Snapshot) error {
	named := snapshot.objectNames()
	for _, name := range l.names {
		if !named[name] {
			if err := l.objects.Remove(name); err != nil {
				return err
			}
		}
	}
	return nil
}
