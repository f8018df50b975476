package txn

import (
	"context"

	"pimento/catalog"
	"pimento/catalog/spicepod"
	"pimento/sql/pgerror"
	"pimento/sql/scan"
	"pimento/storage/cayenne"
	"pimento/storage/cayenne/schema"
)

// Sources finds the rows of a dataset that has none of its own.
type Sources interface {
	Contents(table *catalog.Table) (scan.Table, error)
	// BeginWrite starts a transaction at the source of a dataset.
	BeginWrite(table *catalog.Table, isolation string) (Remote, error)
}

// SetSources says where the rows of datasets are.
func (m *Manager) SetSources(sources Sources) { m.sources.Store(&sources) }

// NoteSourceChange outdates the stamps of all results that were read from other systems.
func (m *Manager) NoteSourceChange() { m.sourceVersion.Add(1) }

// Maintain lets the connection's transactions change datasets, and read their own rows before they are loaded.
func (c *Connection) Maintain() { c.maintains = true }

// Maintains reports whether the transaction may change datasets.
func (t *Txn) Maintains() bool { return t.maintains || t.connection != nil && t.connection.maintains }

// mayChange fails for a dataset, unless the transaction maintains it.
func (t *Txn) mayChange(object catalog.Object) error {
	if table, ok := object.(*catalog.Table); ok && !t.Maintains() {
		return table.CheckNotDataset()
	}
	return nil
}

func (t *Txn) mayChangeRows(table *catalog.Table) error {
	if table.TakesWrites() {
		return nil
	}
	return t.mayChange(table)
}

// changeRows is changeObject for a writer.
func (t *Txn) changeRows(table *catalog.Table) (*cayenne.Txn, error) {
	if table.TakesWrites() {
		return t.change(table.Database, spicepod.ReadWrite)
	}
	return t.changeObject(table.Database, table, spicepod.ReadWrite)
}

func (t *Txn) remoteRows(table *catalog.Table) (scan.Table, error) {
	if table.Remote != nil {
		return table.Remote, nil
	} else if t.remote != nil {
		return t.remote.Contents(table)
	} else if sources := t.manager.sources.Load(); sources != nil {
		return (*sources).Contents(table)
	}
	return nil, pgerror.New(pgerror.ObjectNotInPrerequisiteState, `dataset "%s" is not loaded`, table.Name)
}

// SetDataset stores a relation that differs from old only in its Dataset and its privileges. If its rows
// move to or from memory, or to another site, they are dropped. The caller holds ACCESS EXCLUSIVE on it, or is alone.
func (t *Txn) SetDataset(ctx context.Context, old, table *catalog.Table) error {
	if err := t.SetAccess(table.Database, table); err != nil || table.IsView() {
		return err
	}
	part := t.part(t.manager.storeOf(table.Database))
	if was, now := SchemaOf(old), SchemaOf(table); was.InMemory == now.InMemory && was.Site == now.Site {
		if was.TargetFileBytes == now.TargetFileBytes && was.Tier == now.Tier {
			return nil
		}
		return part.AlterTable(ctx, cayenne.TableID(table.OID), now)
	}
	if err := part.DropTable(cayenne.TableID(table.OID)); err != nil {
		return err
	}
	return part.CreateTable(cayenne.TableID(table.OID), SchemaOf(table))
}

// AttachSite readies a site for the datasets of the default store.
func (m *Manager) AttachSite(site catalog.DatasetSite, open cayenne.OpenRemote) error {
	return m.stores[0].Attach(schema.Site(site), open)
}

// HasLostFiles reports whether AttachSite has found some of a dataset's files missing.
func (m *Manager) HasLostFiles(table *catalog.Table) bool {
	return m.stores[0].HasLostFiles(cayenne.TableID(table.OID))
}

// restoreLostTables gives empty tables to the datasets whose rows were in memory, or at a site that is gone.
func (m *Manager) restoreLostTables() error {
	t := m.Begin(0)
	defer t.Rollback()
	for _, old := range m.Roles().Datasets() {
		if old.IsView() || m.stores[0].Latest().Version(cayenne.TableID(old.OID)) != nil {
			continue
		}
		table := old.Unloaded()
		table.Dataset.Site = catalog.DatasetSite{}
		if err := t.SetAccess(table.Database, table); err != nil {
			return err
		} else if err := t.part(0).CreateTable(cayenne.TableID(table.OID), SchemaOf(table)); err != nil {
			return err
		}
	}
	return t.Commit()
}
