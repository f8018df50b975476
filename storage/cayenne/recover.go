package cayenne

import (
	"fmt"
	"path/filepath"

	"pimento/sql/vector"
	"pimento/storage/cayenne/buffer"
	"pimento/storage/cayenne/codec"
	"pimento/storage/cayenne/datafile"
	"pimento/storage/cayenne/rowset"
	"pimento/storage/cayenne/schema"
	"pimento/storage/cayenne/table"
	"pimento/storage/metastore"
	"pimento/storage/objstore"
)

// start takes the directories and brings the store to its last commit.
func (s *Store) start() error {
	if err := s.lockOwnDirs(); err != nil {
		return err
	}
	data, err := inspect(s.options.Objects)
	if err != nil {
		return err
	}
	path := filepath.Join(s.options.MetadataDir, metastoreName)
	if isMissing(path) && data.isUsed() {
		return fmt.Errorf("%q holds data, but its metastore %q is missing", s.options.Objects.Path("."), path)
	}
	sites, err := s.load()
	if err != nil {
		return err
	} else if err := data.claim(s.Identity(), path, s.Latest().hasFilesIn(data.objects)); err != nil {
		return err
	} else if err := s.claimColdTier(s.Identity(), path); err != nil {
		return err
	} else if err := sites.finish(); err != nil {
		return err
	}
	return data.sweep(s.Latest())
}

func (s *Store) lockOwnDirs() error {
	if err := s.lock(s.options.MetadataDir); err != nil || s.options.Objects != nil {
		return err
	}
	s.options.Objects = objstore.NewLocal(s.options.DataDir)
	return s.lock(s.options.DataDir)
}

func (s *Store) openMetastore(engine, dir string) (*metastore.DB, error) {
	if s.isReadOnly {
		return metastore.OpenCopy(engine, filepath.Join(dir, metastoreName))
	}
	return metastore.Open(engine, filepath.Join(dir, metastoreName))
}

// load makes the latest snapshot from the metastores.
func (s *Store) load() (*siteRecovery, error) {
	db, err := s.openMetastore(s.options.Metastore, s.options.MetadataDir)
	if err != nil {
		return nil, err
	}
	s.meta = db
	state, err := db.Load()
	if err != nil {
		return nil, fmt.Errorf("could not read metastore %q: %w", db.Path(), err)
	}
	sites := s.recoverSites(db.Identity(), state)
	snapshot, err := s.recover(db, state, sites)
	if err != nil {
		return nil, fmt.Errorf("could not read metastore %q: %w", db.Path(), err)
	}
	s.latest.Store(snapshot)
	return sites, nil
}

// recovering is a segment whose log is being replayed.
type recovering struct {
	table.Segment
	deleted rowset.Builder
	// rows gathers a buffer's small records, which are cheaper to index together.
	rows *vector.Batch
}

func (s *Store) recover(db *metastore.DB, state *metastore.State, sites *siteRecovery) (*Snapshot, error) {
	catalog, err := s.options.Fold(nil, s.keepNotes(state.Records))
	if err != nil {
		return nil, err
	}
	schemas := map[uint32]*schema.Table{}
	for _, id := range state.Tables {
		if schemas[id], err = s.options.Schema(catalog, TableID(id)); err != nil {
			return nil, err
		} else if err := sites.open(schemas[id].Site); err != nil {
			return nil, err
		}
	}
	state.Segments = append(state.Segments, sites.segments...)
	segments := map[int64]*recovering{}
	for _, stored := range state.Segments {
		if segments[stored.ID], err = s.recoverSegment(stored, schemas[stored.Table]); err != nil {
			return nil, fmt.Errorf("segment %d: %w", stored.ID, err)
		}
		s.lastSegment.Store(max(s.lastSegment.Load(), stored.ID))
	}
	for _, log := range append(sites.annexes, db) {
		err = log.Replay(func(entry metastore.Entry) error {
			if err := segments[entry.Segment].replay(entry); err != nil {
				return fmt.Errorf("log of segment %d: %w", entry.Segment, err)
			}
			return nil
		})
		if err != nil && log != db {
			return nil, fmt.Errorf("it has tables in %q: %w", log.Path(), err)
		} else if err != nil {
			return nil, err
		}
	}
	byTable := map[uint32][]*table.Segment{}
	for _, stored := range state.Segments {
		r := segments[stored.ID]
		r.Deleted = r.deleted.Set()
		r.appendRows()
		byTable[stored.Table] = append(byTable[stored.Table], &r.Segment)
	}
	snapshot := &Snapshot{catalog: catalog, sequence: 1, epoch: newEpoch(1)}
	for _, id := range state.Tables {
		version := table.Restore(schemas[id], byTable[id])
		snapshot.states.Set(TableID(id), &tableState{TableID(id), version, snapshot.sequence})
		snapshot.bufferBytes += bufferBytes(version)
	}
	s.defineAggregates(snapshot)
	return snapshot, nil
}

func (s *Store) recoverSegment(stored metastore.Segment, definition *schema.Table) (*recovering, error) {
	if definition == nil {
		return nil, codec.ErrMalformed
	}
	r := &recovering{Segment: table.Segment{Identity: &table.Identity{ID: stored.ID, Partition: stored.Partition}, Ordinal: stored.Ordinal}}
	if stored.File == nil {
		r.Buffer, r.rows = buffer.New(definition), vector.NewBatch(definition.Kinds())
		return r, nil
	}
	meta, err := datafile.DecodeMeta(stored.File)
	objects := s.objectsOf(definition)
	if meta.Cold {
		if objects, _ = s.coldTier(definition); objects == nil {
			return nil, errNoColdTier
		}
	}
	r.File = datafile.New(s.place(TableID(stored.Table), objects, stored.ID), meta)
	return r, err
}

func (r *recovering) replay(entry metastore.Entry) error {
	if r == nil {
		return codec.ErrMalformed
	}
	switch r.Logged++; {
	case entry.Kind == metastore.Deletions && r.File != nil:
		return r.deleted.Decode(entry.Data, r.Rows())
	case entry.Kind == metastore.Deletions:
		return r.deleted.Decode(entry.Data, r.Rows()+r.rows.Rows)
	case entry.Kind == metastore.Rows && r.Buffer != nil:
		if r.rows.Rows >= buffer.BlockRows {
			r.appendRows()
		}
		return buffer.DecodeRows(r.Buffer.Schema(), entry.Data, r.rows)
	}
	return codec.ErrMalformed
}

func (r *recovering) appendRows() {
	if r.Buffer != nil && r.rows.Rows > 0 {
		r.Buffer = r.Buffer.Append(r.rows, r.Deleted)
		r.rows.Reset()
	}
}
