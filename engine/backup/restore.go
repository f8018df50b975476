package backup

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"pimento/catalog"
	"pimento/catalog/spicepod"
	"pimento/engine/changes"
	"pimento/engine/txn"
	"pimento/storage/cayenne"
)

// What may become of the writes that a backup has and their sources may lack.
const (
	SendWrites    = "send"
	DiscardWrites = "discard"
)

// Target says where and how to restore.
type Target struct {
	// DataDir must be missing or empty.
	DataDir string
	// Pod, unless nil, names the places of what does not go there. No store may have them.
	Pod *spicepod.Pod
	// PendingWrites must be SendWrites or DiscardWrites if the backup has any.
	PendingWrites string
}

// Restore checks a backup and the places, and only then writes. If it fails after that, no server takes the data directory.
func Restore(ctx context.Context, dir string, to Target) (_ *Manifest, err error) {
	m, err := readManifest(dir)
	if err != nil {
		return nil, err
	} else if err := checkEmpty(to.DataDir); err != nil {
		return nil, err
	} else if err := errors.Join(checkSums(ctx, dir)...); err != nil {
		return nil, err
	}
	c, err := whole(openBackup(dir, m))
	if err != nil {
		return nil, err
	}
	defer func() { err = cmp.Or(err, c.Close()) }()
	restored := txn.Restored{Unfinished: true, IgnoresPlaces: to.Pod == nil, AvoidsStreams: true}
	to.Pod = cmp.Or(to.Pod, &spicepod.Pod{})
	config := configOf(to.DataDir, to.Pod)
	plans := make([]cayenne.Restoration, len(c.images))
	for i, name := range withDefault(c.catalogs) {
		plan := &plans[i]
		plan.Image, plan.OpenRemote = c.images[i], remotesOf(to.Pod)
		if plan.Options, err = config.StoreOptions(name, restored); err != nil {
			return nil, err
		} else if err := cmp.Or(to.placeDatasets(plan), to.settleWrites(plan), plan.CheckVacant()); err != nil {
			return nil, err
		}
	}
	if err := makePrivateDir(to.DataDir); err != nil {
		return nil, err
	} else if err := restored.Write(to.DataDir); err != nil {
		return nil, err
	}
	for i, name := range withDefault(c.catalogs) {
		// Two stores may have been given one place.
		if err = cmp.Or(config.NoteCatalog(name), plans[i].CheckVacant()); err == nil {
			err = plans[i].Run(ctx)
		}
		if err != nil {
			return nil, fmt.Errorf("%v; before you try again, remove %q and whatever the restore has put in other places", err, to.DataDir)
		}
	}
	restored.Unfinished = false
	return m, restored.Write(to.DataDir)
}

// placeDatasets rids the datasets' records of the original's places.
func (to *Target) placeDatasets(plan *cayenne.Restoration) error {
	for _, old := range catalogOf(plan.Image).Datasets() {
		table := old.Unloaded()
		storage, err := to.storageOf(table)
		if err != nil {
			return err
		}
		d := table.Dataset
		d.Loaded, d.Embedded = old.Dataset.Loaded && d.Embedded.Engine == "", catalog.EmbeddedCopy{}
		if !d.InMemory && !table.IsView() {
			d.Site, d.Tier = txn.SiteOf(storage)
		}
		if *d == *old.Dataset {
			continue
		}
		record, err := catalog.Encode(table)
		if err != nil {
			return err
		}
		plan.Edits = append(plan.Edits, cayenne.Record{Key: catalog.RecordKey(table), Value: record})
	}
	return nil
}

// storageOf returns where the pod has a dataset. It fails if that is a database of SQLite or DuckDB that exists.
func (to *Target) storageOf(table *catalog.Table) (spicepod.Storage, error) {
	var declared *spicepod.Dataset
	if table.Database == catalog.DefaultDatabase {
		declared = to.Pod.Dataset(table.Schema, table.Name)
	}
	for _, remote := range to.Pod.RemoteCatalogs {
		if remote.Template.Name == table.Database {
			declared = remote.Dataset(table.Schema, table.Name, "")
		}
	}
	if declared == nil || declared.Acceleration == nil {
		return spicepod.Storage{}, nil
	}
	params := declared.Acceleration.Params.Reader()
	storage, file := declared.ReadStorage(params), declared.ReadEmbeddedFile(params)
	if err := params.Err(); err != nil {
		return storage, errors.New(params.Redact(err.Error()))
	} else if file != "" && exists(file) {
		return storage, fmt.Errorf("%q %w", params.Redact(file), cayenne.ErrOccupied)
	}
	return storage, nil
}

// settleWrites has the operator decide, since the original may have sent the writes and then newer ones, or may not have.
func (to *Target) settleWrites(plan *cayenne.Restoration) error {
	c := catalogOf(plan.Image)
	database := c.Database(changes.Outbox.Database)
	if database == nil {
		return nil
	}
	schema, _ := c.Holder(catalog.Key{Parent: database.OID, Name: changes.Outbox.Schema}).(*catalog.Schema)
	if schema == nil {
		return nil
	}
	outbox, _ := c.Holder(catalog.Key{Parent: schema.OID, Name: changes.Outbox.Object}).(*catalog.Table)
	if outbox == nil {
		return nil
	}
	id := cayenne.TableID(outbox.OID)
	switch rows := plan.Image.Snapshot().Version(id); {
	case to.PendingWrites == DiscardWrites:
		plan.Emptied = append(plan.Emptied, id)
	case to.PendingWrites != SendWrites && rows != nil && rows.LiveRows() > 0:
		return fmt.Errorf("the backup has writes that had not yet returned from their source (%d), and the original may have sent newer ones since; give --pending-writes %s or %s",
			rows.LiveRows(), SendWrites, DiscardWrites)
	}
	return nil
}
