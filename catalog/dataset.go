package catalog

import (
	"time"

	"pimento/sql/pgerror"
)

// DatasetState marks a table or a view that a spicepod declares. Only the server changes such a relation.
type DatasetState struct {
	// Loaded says that the table's own rows are the dataset's. Until then, and always if it is not accelerated, they are its source's.
	Loaded bool `json:"loaded,omitempty"`
	// InMemory keeps its rows off the disk, so that a restart finds it not loaded.
	InMemory bool `json:"in_memory,omitempty"`
	// FallsBack sends a scan that finds no rows in the table to its source.
	FallsBack bool `json:"falls_back,omitempty"`
	// Writable lets clients change its rows, at its source.
	Writable bool `json:"writable,omitempty"`
	// WritesBack, with Writable, has them change its own rows instead, which a trigger then sends on.
	WritesBack bool `json:"writes_back,omitempty"`
	// IsTimed has the time of the statements that read it measured.
	IsTimed bool `json:"timed,omitempty"`
	// SourceNames is a JSON object with the source's name for each column that has another here. It is set only for a change stream.
	SourceNames string `json:"source_names,omitempty"`
	// Embedded is where its rows are if another engine keeps them.
	Embedded EmbeddedCopy `json:"embedded,omitzero"`
	// AtSource and IsTarget are set only by Table.AtSource.
	AtSource, IsTarget bool `json:"-"`
	// Contents, Storage and Layout are digests of the parts of its declaration that decide its rows, its partitions, and its keys and order.
	Contents string `json:"contents,omitempty"`
	Storage  string `json:"storage,omitempty"`
	Layout   string `json:"layout,omitempty"`
	// Aggregates is a digest of its maintained_aggregates, or empty if it has none.
	Aggregates string `json:"aggregates,omitempty"`
	// Site is where its rows are, and TargetFileBytes the size of its files. These are zero unless it declares them.
	Site            DatasetSite `json:"site,omitzero"`
	TargetFileBytes int64       `json:"target_file_bytes,omitempty"`
	Tier            DatasetTier `json:"tier,omitzero"`
}

// EmbeddedCopy names a table of an SQLite or a DuckDB database. File is empty if that does not outlive the server.
type EmbeddedCopy struct {
	Engine string `json:"engine"`
	File   string `json:"file,omitempty"`
	Table  string `json:"table"`
}

// DatasetSite has the places of a dataset's files, and the directory and the engine of the metastore that records them.
type DatasetSite struct {
	Files       string `json:"files,omitempty"`
	MetadataDir string `json:"metadata_dir,omitempty"`
	Cold        string `json:"cold,omitempty"`
	Metastore   string `json:"metastore,omitempty"`
}

// DatasetTier says when a dataset's files move to its cold tier.
type DatasetTier struct {
	WarmMaxBytes int64         `json:"warm_max_bytes"`
	Interval     time.Duration `json:"interval"`
	FileBytes    int64         `json:"file_bytes"`
}

// IsRemote reports whether a query reads the table's rows from another system.
func (t *Table) IsRemote() bool {
	return t.Remote != nil || t.Dataset != nil && (!t.Dataset.Loaded || t.Dataset.Embedded.Engine != "") && !t.IsView()
}

// IsRemoteTarget reports whether a statement that changes the table does so in another system.
func (t *Table) IsRemoteTarget() bool {
	return t.Remote != nil || t.Dataset != nil && t.Dataset.IsTarget
}

// AtSource returns a dataset as a transaction that changes its source sees it.
func (t *Table) AtSource(isTarget bool) *Table {
	table := t.Unloaded()
	table.Dataset.AtSource, table.Dataset.IsTarget = true, isTarget
	return table
}

// TakesWrites reports whether the table is a dataset whose own rows clients change.
func (t *Table) TakesWrites() bool {
	return t.Dataset != nil && t.Dataset.WritesBack && t.Dataset.Loaded
}

// FallsBack reports whether a query reads another system if it finds none of the table's own rows.
func (t *Table) FallsBack() bool { return t.Dataset != nil && t.Dataset.Loaded && t.Dataset.FallsBack }

// Unloaded returns a dataset as it is without rows of its own.
func (t *Table) Unloaded() *Table {
	table, state := t.Clone(), *t.Dataset
	state.Loaded, table.Dataset = false, &state
	return table
}

// CheckNotDataset fails for a relation that a spicepod declares.
func (t *Table) CheckNotDataset() error {
	if t.Dataset == nil {
		return nil
	} else if t.Dataset.Writable {
		return pgerror.New(pgerror.InsufficientPrivilege, `permission denied: "%s" is a dataset`, t.Name).WithHint("It takes only INSERT, UPDATE, DELETE, MERGE and COPY.")
	}
	return pgerror.New(pgerror.InsufficientPrivilege, `permission denied: "%s" is a read-only dataset`, t.Name).
		WithHint("Change its source, or its declaration in the spicepod.")
}

// Datasets returns the relations of every database that a spicepod has declared. It looks at every object.
func (c *Catalog) Datasets() (tables []*Table) {
	for objects := c.byOID.Iterator(); !objects.Done(); {
		_, object, _ := objects.Next()
		if table, ok := object.(*Table); ok && table.Dataset != nil {
			tables = append(tables, table)
		}
	}
	return tables
}
