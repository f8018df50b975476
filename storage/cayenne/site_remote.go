package cayenne

import (
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"pimento/storage/objstore"
)

// OpenRemote returns the object storage at a URL that a site names.
type OpenRemote func(url string) (objstore.Store, error)

func isURL(place string) bool { return strings.Contains(place, "://") }

// remoteSite is object storage that tables name. No credentials are stored, so it fails until Attach brings some.
type remoteSite struct {
	url     string
	reached atomic.Pointer[objstore.Store]
	// lost has the segments whose files were gone when it was first reached.
	lost []int64
}

func (s *Store) remoteSite(url string) *remoteSite {
	s.sites.mu.Lock()
	defer s.sites.mu.Unlock()
	if s.sites.remotes[url] == nil {
		s.sites.remotes[url] = &remoteSite{url: url}
	}
	return s.sites.remotes[url]
}

// attachRemote claims and sweeps a place the first time, and afterwards only takes the new credentials.
func (s *Store) attachRemote(url string, open OpenRemote) error {
	objects, err := open(url)
	if err != nil {
		return err
	}
	remote := s.remoteSite(url)
	if remote.reached.Load() == nil {
		data, err := inspect(objects)
		if err != nil {
			return err
		} else if err := s.takeOver(data); err != nil {
			return err
		}
		remote.lost = s.Latest().filesMissing(remote, data.names)
	}
	remote.reached.Store(&objects)
	return nil
}

func (s *Snapshot) filesMissing(objects objstore.Store, present []string) (segments []int64) {
	present = slices.Sorted(slices.Values(present))
	isMissing := func(name string) bool {
		_, found := slices.BinarySearch(present, name)
		return !found
	}
	for _, state := range s.tables {
		for segment := range state.Segments {
			if f := segment.File; f != nil && f.Store == objects && slices.ContainsFunc(f.Names(), isMissing) {
				segments = append(segments, f.Segment)
			}
		}
	}
	return segments
}

// HasLostFiles reports whether Attach found files of a table missing from object storage.
func (s *Store) HasLostFiles(id TableID) bool {
	state := s.Latest().table(id)
	if state == nil {
		return false
	}
	for segment := range state.Segments {
		if f := segment.File; f != nil {
			if remote, ok := f.Store.(*remoteSite); ok && remote.reached.Load() != nil && slices.Contains(remote.lost, f.Segment) {
				return true
			}
		}
	}
	return false
}

func onRemote[T any](r *remoteSite, do func(objstore.Store) (T, error)) (none T, _ error) {
	if objects := r.reached.Load(); objects != nil {
		return do(*objects)
	}
	return none, fmt.Errorf("%s has not been reached since the server started", r.url)
}

func (r *remoteSite) Path(name string) string { return r.url + "/" + name }

func (r *remoteSite) Create(name string) (objstore.Writer, error) {
	return onRemote(r, func(s objstore.Store) (objstore.Writer, error) { return s.Create(name) })
}

func (r *remoteSite) ReadAt(name string, p []byte, offset int64) (int, error) {
	return onRemote(r, func(s objstore.Store) (int, error) { return s.ReadAt(name, p, offset) })
}

func (r *remoteSite) List(dir string) ([]string, error) {
	return onRemote(r, func(s objstore.Store) ([]string, error) { return s.List(dir) })
}

func (r *remoteSite) SyncNames(dir string) error {
	_, err := onRemote(r, func(s objstore.Store) (struct{}, error) { return struct{}{}, s.SyncNames(dir) })
	return err
}

func (r *remoteSite) Remove(name string) error {
	_, err := onRemote(r, func(s objstore.Store) (struct{}, error) { return struct{}{}, s.Remove(name) })
	return err
}

func (r *remoteSite) Address() (objstore.Address, bool) {
	if objects := r.reached.Load(); objects != nil {
		return objstore.AddressOf(*objects)
	}
	return objstore.Address{}, false
}
