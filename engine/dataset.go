package engine

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"time"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/catalog"
	"pimento/catalog/system"
	"pimento/engine/txn"
	"pimento/planner/bind"
	"pimento/sql/parse"
	"pimento/sql/pgerror"
	"pimento/sql/types"
	"pimento/storage/objstore"
)

// Datasets is what keeps the datasets of a spicepod.
type Datasets interface {
	txn.Sources
	// RefreshTable refreshes an accelerated dataset, and waits for the outcome.
	RefreshTable(ctx context.Context, table *catalog.Table) error
	// Rows returns those of pimento_datasets.
	Rows(database string, isShown func(catalog.Name) bool) []system.Row
	// StreamRows returns those of pimento_replication.
	StreamRows(isShown func(catalog.Name) bool) []system.Row
	// AwaitPosition returns once a dataset's copy has its source's changes up to a position.
	AwaitPosition(ctx context.Context, table *catalog.Table, position string) error
	// NoteQuery takes the time of a statement that has read a dataset which IsTimed.
	NoteQuery(table *catalog.Table, took time.Duration)
}

// SetDatasets must precede the first client's session.
func (e *Engine) SetDatasets(datasets Datasets) {
	e.datasets = datasets
	e.stores.SetSources(datasets)
}

// Dirs returns the absolute paths of the data directory, and of the one for temporary files.
func (e *Engine) Dirs() (data, spill string) {
	data, _ = filepath.Abs(e.dataDir) // it fails only without a working directory
	spill, _ = filepath.Abs(e.spillDir)
	return data, spill
}

// Stores returns what the engine's transactions run on.
func (e *Engine) Stores() *txn.Manager { return e.stores }

// TypeSQL names a type of a dataset's column, whatever the search path.
func (e *Engine) TypeSQL(t *types.Type, mod int32) string {
	if own, ok := e.stores.Roles().Object(catalog.OID(cmp.Or(t.Element, t).OID)).(*catalog.Type); ok {
		return parse.QuoteIdentifier(own.Schema) + "." + t.Format(mod)
	}
	return t.Format(mod)
}

// NoteSourceChange drops the cached results that were read from other systems.
func (e *Engine) NoteSourceChange() { e.stores.NoteSourceChange() }

// AttachSite takes the places in which a dataset is to be kept. remotes say how to reach those in object storage.
func (e *Engine) AttachSite(site catalog.DatasetSite, remotes ...*objstore.Remote) error {
	return e.stores.AttachSite(site, func(url string) (objstore.Store, error) {
		return remotes[slices.IndexFunc(remotes, func(r *objstore.Remote) bool { return r.String() == url })].Open(e.spillDir)
	})
}

// HasLostFiles reports whether AttachSite has found some of a dataset's files missing.
func (e *Engine) HasLostFiles(table *catalog.Table) bool { return e.stores.HasLostFiles(table) }

// DatasetDatabases returns the databases that have datasets.
func (e *Engine) DatasetDatabases() (names []string) {
	for _, table := range e.stores.Roles().Datasets() {
		if !slices.Contains(names, table.Database) {
			names = append(names, table.Database)
		}
	}
	return names
}

// DatasetRelations returns the relations of a database that spicepods have declared, as last committed.
func (e *Engine) DatasetRelations(database string) []*catalog.Table {
	return slices.DeleteFunc(e.stores.Roles().Datasets(), func(t *catalog.Table) bool { return t.Database != database })
}

// refreshDataset runs REFRESH MATERIALIZED VIEW if that names a dataset.
func (x *execution) refreshDataset(statement *pg_query.RefreshMatViewStmt) (isDataset bool, _ error) {
	const command = "REFRESH MATERIALIZED VIEW"
	table, err := x.view().Table(bind.TableName(statement.Relation))
	switch {
	case err != nil || table.Dataset == nil || x.engine.datasets == nil:
		return false, nil
	case !x.actor().Owns(table.Access()):
		return true, catalog.NotOwner("table", table.Name)
	case statement.SkipData:
		return true, pgerror.Unsupported("%s ... WITH NO DATA of a dataset", command)
	}
	if err := x.checkWritable(command); err != nil {
		return true, err
	}
	// The refresh is a transaction of its own, which could not be undone, and would wait for this one's locks.
	return true, x.alone(command+" of a dataset", func() error { return x.engine.datasets.RefreshTable(x.env.Context, table) })
}
