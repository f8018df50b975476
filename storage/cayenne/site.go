package cayenne

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"pimento/sql/pgerror"
	"pimento/storage/cayenne/schema"
	"pimento/storage/objstore"
)

// The keys of the records that name sites start with these. No key of the catalog may start with sitePrefix.
const (
	sitePrefix  = "site/"
	annexPrefix = sitePrefix + "metastore/"
	filesPrefix = sitePrefix + "files/"
)

// sites is where the tables are that have a Site. What it holds stays until the store closes.
type sites struct {
	// attaching orders the changes to the maps, and is held during their I/O.
	attaching sync.Mutex
	// identity is that of the store's own metastore, which owns every site.
	identity string

	mu sync.RWMutex
	// Several paths may lead to one value. A nil annex is the store's own metastore.
	files   map[string]objstore.Store
	annexes map[string]*annex
	remotes map[string]*remoteSite
}

func put[T any](s *sites, in map[string]T, path string, value T) {
	s.mu.Lock()
	defer s.mu.Unlock()
	in[path] = value
}

// sameDirectory finds a directory in a map by any of its paths.
func sameDirectory[T any](in map[string]T, dir string) (value T, found bool) {
	info, err := os.Stat(dir)
	for path, value := range in {
		if other, failure := os.Stat(path); path == dir || err == nil && failure == nil && os.SameFile(info, other) {
			return value, true
		}
	}
	return value, false
}

// annexDir returns the directory of a site's metastore.
func (s *Store) annexDir(site schema.Site) string {
	if site.MetadataDir == "" && site.Metastore != "" {
		return filepath.Join(s.options.MetadataDir, site.Metastore)
	}
	return cmp.Or(site.MetadataDir, s.options.MetadataDir)
}

// annexOf returns nil for a table whose segments are in the store's own metastore.
func (s *Store) annexOf(definition *schema.Table) *annex {
	if definition.Site == (schema.Site{}) {
		return nil
	}
	s.sites.mu.RLock()
	defer s.sites.mu.RUnlock()
	return s.sites.annexes[s.annexDir(definition.Site)]
}

// objectsOf returns where a table's files are.
func (s *Store) objectsOf(definition *schema.Table) objstore.Store {
	if definition.InMemory && (!s.options.SharesPartitions || definition.PartitionBy == nil) {
		return &s.memory
	} else if definition.Site.Files == "" {
		return s.options.Objects
	} else if isURL(definition.Site.Files) {
		return s.remoteSite(definition.Site.Files)
	}
	s.sites.mu.RLock()
	defer s.sites.mu.RUnlock()
	return s.sites.files[definition.Site.Files]
}

func (s *Store) checkAttached(definition *schema.Table) error {
	if definition.Site == (schema.Site{}) {
		return nil
	}
	s.sites.mu.RLock()
	_, found := s.sites.annexes[s.annexDir(definition.Site)]
	s.sites.mu.RUnlock()
	if !found || s.objectsOf(definition) == nil {
		return pgerror.Internal("the site %v is not attached", definition.Site)
	}
	return nil
}

// Attach takes a site's places, creating them if need be, so that tables can be created there.
// Tables that are in object storage cannot be read until it has been called.
func (s *Store) Attach(site schema.Site, open OpenRemote) error {
	s.sites.attaching.Lock()
	defer s.sites.attaching.Unlock()
	if err := s.writable(); err != nil {
		return err
	} else if err := s.attachAnnex(s.annexDir(site), site.Metastore); err != nil {
		return err
	}
	for _, place := range []string{site.Files, site.Cold} {
		var err error
		if isURL(place) {
			err = s.attachRemote(place, open)
		} else if place != "" {
			err = s.attachFiles(place)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *Store) writeRecords(records ...Record) error {
	return s.commit(func(d *draft) error {
		d.Records = records
		return nil
	})
}

func (s *Store) attachAnnex(dir, engine string) (err error) {
	a, found := sameDirectory(s.sites.annexes, dir)
	if found {
		if a == nil && engine != s.options.Metastore || a != nil && engine != a.engine {
			return fmt.Errorf("the metastore in %q is open with another cayenne_metastore; give its datasets the same one, and restart", dir)
		}
	} else if a, err = s.openAnnex(dir, engine); err != nil {
		return err
	} else if err := s.linkAnnex(a); err != nil {
		return errors.Join(err, a.db.Close())
	}
	put(&s.sites, s.sites.annexes, dir, a)
	return nil
}

func (s *Store) openAnnex(dir, engine string) (*annex, error) {
	if err := s.lock(dir); err != nil {
		return nil, err
	}
	db, err := s.openMetastore(engine, dir)
	return &annex{dir: dir, engine: engine, key: s.annexKey(dir), db: db}, err
}

func (s *Store) linkAnnex(a *annex) error {
	if err := a.adopt(s.sites.identity); err != nil {
		return err
	}
	record, err := a.record(a.link)
	if err != nil {
		return err
	}
	return s.writeRecords(record)
}

func (s *Store) attachFiles(dir string) error {
	if objects, found := sameDirectory(s.sites.files, dir); found {
		put(&s.sites, s.sites.files, dir, objects)
		return nil
	}
	data, err := s.inspectDir(dir)
	if err != nil {
		return err
	} else if err := s.checkOwner(data); err != nil {
		return err
	}
	// The record lets Open sweep the directory when no table is left to name it.
	if err := s.writeRecords(Record{Key: filesPrefix + dir, Value: []byte{}}); err != nil {
		return err
	} else if err := s.takeOver(data); err != nil {
		return err
	}
	put(&s.sites, s.sites.files, dir, data.objects)
	return nil
}

func (s *Store) inspectDir(dir string) (*location, error) {
	if err := s.lock(dir); err != nil {
		return nil, err
	}
	return inspect(objstore.NewLocal(dir))
}

func (s *Store) checkOwner(data *location) error {
	if data.isUsed() && data.owner != s.sites.identity {
		return fmt.Errorf("the data in %q belongs to a catalog or to another data directory; name another place, or remove the data if it is not needed", data.objects.Path("."))
	}
	return nil
}

// takeOver claims and sweeps a location to which nothing is being written.
func (s *Store) takeOver(data *location) error {
	if err := s.checkOwner(data); err != nil {
		return err
	} else if err := data.claim(s.sites.identity, filepath.Join(s.options.MetadataDir, metastoreName), s.Latest().hasFilesIn(data.objects)); err != nil {
		return err
	}
	return data.sweep(s.Latest())
}

// hasFilesIn reports whether a table has a file in a location.
func (s *Snapshot) hasFilesIn(objects objstore.Store) bool {
	for _, state := range s.tables {
		for segment := range state.Segments {
			if segment.File != nil && segment.File.Store == objects {
				return true
			}
		}
	}
	return false
}

func (s *sites) close() (err error) {
	s.attaching.Lock()
	defer s.attaching.Unlock()
	for path, a := range s.annexes {
		if a != nil && a.dir == path {
			err = errors.Join(err, a.db.Close())
		}
	}
	return err
}
