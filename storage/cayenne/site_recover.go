package cayenne

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"pimento/storage/cayenne/datafile"
	"pimento/storage/cayenne/schema"
	"pimento/storage/metastore"
	"pimento/storage/objstore"
)

// siteRecovery is what Open knows of the sites.
type siteRecovery struct {
	*Store
	// records are those whose keys start with sitePrefix.
	records []Record
	// found has the directories that tables name and that exist.
	found []*location
	// annexes has those that tables name, and segments is theirs.
	annexes  []*metastore.DB
	segments []metastore.Segment
}

// recoverSites takes the records of sites out of the stored ones.
func (s *Store) recoverSites(identity string, state *metastore.State) *siteRecovery {
	s.sites.identity, s.sites.annexes, s.sites.files = identity, map[string]*annex{s.options.MetadataDir: nil}, map[string]objstore.Store{}
	if s.sites.remotes = map[string]*remoteSite{}; s.options.DataDir != "" {
		s.sites.files[s.options.DataDir] = s.options.Objects
	}
	r := &siteRecovery{Store: s}
	state.Records = slices.DeleteFunc(state.Records, func(record Record) bool {
		isSite := strings.HasPrefix(record.Key, sitePrefix)
		if isSite {
			r.records = append(r.records, record)
		}
		return isSite
	})
	return r
}

func isMissing(path string) bool {
	_, err := os.Stat(path)
	return errors.Is(err, fs.ErrNotExist)
}

// open opens what exists of a site.
func (r *siteRecovery) open(site schema.Site) error {
	if site == (schema.Site{}) {
		return nil
	}
	dir := r.annexDir(site)
	if err := r.resumeAnnex(dir, site.Metastore); err != nil && !errors.Is(err, errNotLinked) {
		return fmt.Errorf("it has tables in %q: %w", filepath.Join(dir, metastoreName), err)
	} else if site.Files == "" || isURL(site.Files) {
		return nil
	}
	objects, found := sameDirectory(r.sites.files, site.Files)
	if !found {
		objects = objstore.NewLocal(site.Files)
	}
	if r.sites.files[site.Files] = objects; found || isMissing(site.Files) {
		return nil
	} else if err := r.lock(site.Files); err != nil {
		return err
	}
	data, err := inspect(objects)
	if err == nil && data.isUsed() {
		r.found = append(r.found, data)
	}
	return err
}

func (r *siteRecovery) resumeAnnex(dir, engine string) error {
	if a, found := sameDirectory(r.sites.annexes, dir); found {
		r.sites.annexes[dir] = a
		return nil
	}
	links := map[string]Record{}
	for _, record := range r.records {
		if path, isLink := strings.CutPrefix(record.Key, annexPrefix); isLink {
			links[r.absoluteDir(path)] = record
		}
	}
	link, found := sameDirectory(links, dir)
	if !found || isMissing(filepath.Join(dir, metastoreName)) {
		return errNotLinked
	}
	a, err := r.openAnnex(dir, engine)
	if err != nil {
		return err
	}
	a.key = link.Key
	state, err := a.resume(link.Value)
	if err != nil {
		return errors.Join(err, a.db.Close())
	}
	r.sites.annexes[dir], r.annexes, r.segments = a, append(r.annexes, a.db), append(r.segments, state.Segments...)
	return nil
}

// isFound reports whether a location is the store's own or still has its mark.
func (r *siteRecovery) isFound(objects objstore.Store) bool {
	return objects == r.options.Objects || slices.ContainsFunc(r.found, func(l *location) bool { return l.objects == objects })
}

// finish drops the tables whose site is gone, sweeps the others' and lets go of those that have no tables.
func (r *siteRecovery) finish() error {
	for _, data := range r.found {
		if err := data.claim(r.sites.identity, filepath.Join(r.options.MetadataDir, metastoreName), false); err != nil {
			return err
		}
	}
	if err := r.dropLost(); err != nil {
		return err
	}
	for path, objects := range r.sites.files {
		if !r.isFound(objects) {
			delete(r.sites.files, path)
		}
	}
	for _, data := range r.found {
		if err := data.sweep(r.Latest()); err != nil {
			return err
		}
	}
	var forgotten []Record
	for _, record := range r.records {
		if r.abandon(record.Key) {
			forgotten = append(forgotten, Record{Key: record.Key})
		}
	}
	return r.writeRecords(forgotten...)
}

func (r *siteRecovery) dropLost() error {
	t := r.Begin()
	defer t.Rollback()
	for _, state := range t.snapshot.tables {
		site, objects := state.Schema.Site, r.objectsOf(state.Schema)
		_, hasMetastore := r.sites.annexes[r.annexDir(site)]
		if hasMetastore && (isURL(site.Files) || r.isFound(objects)) {
			continue
		}
		dir := datafile.Place{Table: uint32(state.id)}.Dir()
		if names, err := objects.List(dir); err != nil && !isURL(site.Files) { // object storage is swept once it is reached
			return err
		} else if len(names) > 0 {
			return fmt.Errorf("%q holds data, but its metastore %q is missing or has been replaced; put it back, or remove the data to load it anew",
				objects.Path(dir), filepath.Join(r.annexDir(site), metastoreName))
		}
		r.options.Log.Warn().Str("files", objects.Path(".")).Str("metadata", r.annexDir(site)).Msg("dropped the rows of a table whose directory is gone")
		if err := t.DropTable(state.id); err != nil {
			return err
		}
	}
	return t.Commit()
}

// abandon reports whether the record of a site is of no more use, after removing what a crash has left there.
func (r *siteRecovery) abandon(key string) bool {
	dir, isFiles := strings.CutPrefix(key, filesPrefix)
	if !isFiles {
		for _, a := range r.sites.annexes {
			if a != nil && a.key == key {
				return false
			}
		}
		return true
	} else if _, inUse := sameDirectory(r.sites.files, dir); inUse || isMissing(dir) {
		return !inUse
	}
	data, err := r.inspectDir(dir)
	if err == nil && data.owner == r.sites.identity {
		if err = data.sweep(&Snapshot{}); err == nil {
			err = data.objects.Remove(datafile.OwnerName)
		}
	}
	r.unlock(dir)
	if err != nil {
		r.options.Log.Warn().Err(err).Str("directory", dir).Msg("could not clear a directory that no table uses")
	}
	return err == nil
}

// unlock undoes lock for a directory that is not also a metastore's.
func (s *Store) unlock(dir string) {
	if _, isMetadata := sameDirectory(s.sites.annexes, dir); isMetadata {
		return
	}
	s.locks = slices.DeleteFunc(s.locks, func(held *os.File) bool {
		return held.Name() == filepath.Join(dir, lockName) && held.Close() == nil
	})
}

// absoluteDir undoes annexKey.
func (s *Store) absoluteDir(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(s.options.MetadataDir, path)
}

// annexKey names an annex in the store's own directory by its name there, so that they can be moved together.
func (s *Store) annexKey(dir string) string {
	if filepath.Dir(dir) == filepath.Clean(s.options.MetadataDir) {
		dir = filepath.Base(dir)
	}
	return annexPrefix + dir
}
