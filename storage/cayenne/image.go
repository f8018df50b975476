package cayenne

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"pimento/storage/cayenne/datafile"
	"pimento/storage/cayenne/table"
	"pimento/storage/metastore"
	"pimento/storage/objstore"
)

// Image is all that a store has committed at one moment, wherever it is kept. It must be closed.
type Image struct {
	store    *Store
	snapshot *Snapshot
	// records are those of the store's own metastore, without the ones that name sites.
	records []Record
}

func newImage(s *Store, snapshot *Snapshot, records []Record) *Image {
	return &Image{s, snapshot, slices.DeleteFunc(records, func(r Record) bool { return strings.HasPrefix(r.Key, sitePrefix) })}
}

// Capture returns images of running stores, all of one moment. Commits wait only while the records are read.
// Callers must agree on the order of the stores.
func Capture(stores ...*Store) (images []*Image, err error) {
	if len(stores) == 0 {
		return nil, nil
	}
	s := stores[0]
	// No commit of this turn's group has been written yet, so the metastore agrees with the latest snapshot.
	err = s.commit(func(*draft) error {
		records, err := s.meta.Records()
		if err != nil {
			return err
		}
		if images, err = Capture(stores[1:]...); err == nil {
			images = slices.Insert(images, 0, newImage(s, s.pin(), records))
		}
		return err
	})
	if err != nil {
		return nil, errors.Join(err, CloseImages(images))
	}
	return images, nil
}

// OpenImage reads a store that no server has open, and keeps servers out until it is closed. It changes nothing.
func OpenImage(options Options, open OpenRemote) (*Image, error) {
	if options.Aggregates = nil; options.Caches == nil {
		options.Caches = NewCaches(DefaultCacheSizes(0))
	}
	s := &Store{options: options, isReadOnly: true}
	image, err := s.readImage(open)
	if err != nil {
		return nil, errors.Join(err, s.release())
	}
	return image, nil
}

func (s *Store) readImage(open OpenRemote) (*Image, error) {
	if err := s.lockOwnDirs(); err != nil {
		return nil, err
	} else if _, err := s.load(); err != nil {
		return nil, err
	}
	for _, state := range s.Latest().tables {
		// Its rows would seem to be none.
		if dir := s.annexDir(state.Schema.Site); s.checkAttached(state.Schema) != nil {
			return nil, fmt.Errorf("metastore %q is missing or has been replaced", filepath.Join(dir, metastoreName))
		}
	}
	for url, remote := range s.sites.remotes {
		objects, err := open(url)
		if err != nil {
			return nil, err
		}
		remote.reached.Store(&objects)
	}
	records, err := s.meta.Records()
	return newImage(s, s.Latest(), records), err
}

// CloseImages lets the images' files go.
func CloseImages(images []*Image) (err error) {
	for _, im := range images {
		if im.store.isReadOnly {
			err = errors.Join(err, im.store.release())
		} else {
			im.store.unpin(im.snapshot.epoch)
		}
	}
	return err
}

// Snapshot returns the catalog and the tables.
func (im *Image) Snapshot() *Snapshot { return im.snapshot }

// tables yields those that outlast a restart.
func (im *Image) tables(yield func(*tableState) bool) {
	for _, state := range im.snapshot.tables {
		if !state.Schema.Transient && !yield(state) {
			return
		}
	}
}

// checkOwners returns an error for each location that is not marked as the store's, since its files may be another's of the same names.
func (im *Image) checkOwners() (faults []error) {
	hasFiles := map[objstore.Store]bool{im.store.options.Objects: false}
	for state := range im.tables {
		for segment := range state.Segments {
			if segment.File != nil {
				hasFiles[segment.File.Store] = true
			}
		}
	}
	for objects, isNeeded := range hasFiles {
		if owner, err := datafile.ReadOwner(objects); err != nil || owner != im.store.Identity() && (isNeeded || owner != "") {
			faults = append(faults, cmp.Or(err, fmt.Errorf("%q is missing or damaged, or is not that of metastore %q",
				objects.Path(datafile.OwnerName), filepath.Join(im.store.options.MetadataDir, metastoreName))))
		}
	}
	return faults
}

// describeTable adds to a change what makes a table from nothing. Unless keepsCold is set, no file is marked as cold.
func describeTable(change *metastore.Change, id TableID, version *table.Version, keepsCold bool) {
	change.CreatedTables = append(change.CreatedTables, uint32(id))
	for s := range version.Segments {
		stored := metastore.Segment{ID: s.ID, Table: uint32(id), Partition: s.Partition, Ordinal: s.Ordinal}
		if s.File != nil {
			meta := s.File.Meta
			meta.Cold = meta.Cold && keepsCold
			stored.File = meta.Encode()
		} else {
			for _, block := range s.EncodeBlocks(version.Schema) {
				change.Log = append(change.Log, metastore.Entry{Segment: s.ID, Kind: metastore.Rows, Data: block})
			}
		}
		if change.AddedSegments = append(change.AddedSegments, stored); s.Deleted.Len() > 0 {
			change.Log = append(change.Log, metastore.Entry{Segment: s.ID, Kind: metastore.Deletions, Data: s.Deleted.Encode()})
		}
	}
}
