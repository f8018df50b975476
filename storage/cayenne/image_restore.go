package cayenne

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"

	"pimento/storage/cayenne/schema"
	"pimento/storage/cayenne/table"
	"pimento/storage/objstore"
)

// Restoration makes a new store of an image.
type Restoration struct {
	Image *Image
	// Options are those of the new store, and OpenRemote reaches its sites.
	Options    Options
	OpenRemote OpenRemote
	// Edits change the image's catalog. They may give tables other sites.
	Edits []Record
	// Emptied has the tables whose rows are left out.
	Emptied []TableID
}

// definitions returns each table as the edits leave it.
func (r *Restoration) definitions() (map[TableID]*schema.Table, error) {
	catalog, err := r.Options.Fold(r.Image.snapshot.catalog, r.Edits)
	if err != nil {
		return nil, err
	}
	definitions := map[TableID]*schema.Table{}
	for state := range r.Image.tables {
		if definitions[state.id], err = r.Options.Schema(catalog, state.id); err != nil {
			return nil, err
		}
	}
	return definitions, nil
}

// CheckVacant fails if some store has, or has had, one of the places that Run would use. It changes nothing.
func (r *Restoration) CheckVacant() error {
	definitions, err := r.definitions()
	if err != nil {
		return err
	}
	metadataDirs, locations := []string{r.Options.MetadataDir}, []objstore.Store{r.Options.Objects, r.Options.Cold}
	if r.Options.Objects == nil {
		locations[0] = objstore.NewLocal(r.Options.DataDir)
	}
	isListed := map[string]bool{"": true}
	for _, definition := range definitions {
		if dir := definition.Site.MetadataDir; dir != "" {
			metadataDirs = append(metadataDirs, dir)
		}
		for _, place := range []string{definition.Site.Files, definition.Site.Cold} {
			if isListed[place] {
				continue
			}
			var objects objstore.Store = objstore.NewLocal(place)
			if isListed[place] = true; isURL(place) {
				if objects, err = r.OpenRemote(place); err != nil {
					return err
				}
			}
			locations = append(locations, objects)
		}
	}
	for _, dir := range metadataDirs {
		if !isMissing(filepath.Join(dir, metastoreName)) {
			return fmt.Errorf("%q %w", dir, ErrOccupied)
		}
	}
	for _, objects := range slices.DeleteFunc(locations, func(objects objstore.Store) bool { return objects == nil }) {
		if data, err := inspect(objects); err != nil {
			return err
		} else if data.isUsed() {
			return fmt.Errorf("%q %w", objects.Path("."), ErrOccupied)
		}
	}
	return nil
}

// Run follows CheckVacant. It copies the files, and then commits all else at once.
func (r *Restoration) Run(ctx context.Context) (err error) {
	definitions, err := r.definitions()
	if err != nil {
		return err
	}
	s, err := Open(r.Options)
	if err != nil {
		return err
	}
	// Its snapshot never learns of the tables, so it is fit only to be closed.
	defer func() { err = errors.Join(err, s.Close()) }()
	versions, buffer := map[TableID]*table.Version{}, make([]byte, readAheadBytes)
	for state := range r.Image.tables {
		definition := definitions[state.id]
		if versions[state.id] = state.Version; slices.Contains(r.Emptied, state.id) {
			versions[state.id] = table.Empty(definition)
		}
		if definition.Site != (schema.Site{}) {
			if err := s.Attach(definition.Site, r.OpenRemote); err != nil {
				return err
			}
		}
	}
	for id, version := range versions {
		if err := s.copyFiles(ctx, version, definitions[id], buffer); err != nil {
			return err
		}
	}
	return s.commit(func(d *draft) error {
		d.Records = slices.Concat(r.Image.records, r.Edits)
		for id, version := range versions {
			cold, _ := s.coldTier(definitions[id])
			describeTable(&d.journalOf(table.Empty(definitions[id])).Change, id, version, cold != nil)
		}
		d.listAnnexedTables()
		return nil
	})
}

// copyFiles durably puts a version's files where a definition has them.
func (s *Store) copyFiles(ctx context.Context, version *table.Version, definition *schema.Table, buffer []byte) error {
	dirs := map[objstore.Store]string{}
	for segment := range version.Segments {
		if segment.File == nil {
			continue
		}
		to := s.objectsOf(definition)
		if cold, _ := s.coldTier(definition); segment.File.Cold && cold != nil {
			to = cold
		}
		dirs[to] = segment.File.Dir()
		for object, size := range segment.File.Objects {
			w, err := to.Create(object.Name)
			if err != nil {
				return err
			}
			// Hiding a file's ReadFrom makes the copy use the buffer.
			if _, err := io.CopyBuffer(struct{ io.Writer }{w}, &objectReader{ctx: ctx, object: object, size: size}, buffer); err != nil {
				return errors.Join(err, objstore.Abandon(w))
			} else if err := objstore.Seal(w); err != nil {
				return err
			}
		}
	}
	for objects, dir := range dirs {
		if err := objects.SyncNames(dir); err != nil {
			return err
		}
	}
	return nil
}
