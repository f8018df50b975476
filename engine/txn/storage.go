package txn

import (
	"cmp"
	"context"
	"path"
	"path/filepath"

	"github.com/rs/zerolog"

	"pimento/catalog"
	"pimento/catalog/spicepod"
	"pimento/sql/memory"
	"pimento/storage/cayenne"
	"pimento/storage/cayenne/aggregate"
	"pimento/storage/cayenne/datafile"
	"pimento/storage/cayenne/schema"
	"pimento/storage/objstore"
	"pimento/storage/vortex"
)

// Config says which stores to open, and what they may use.
type Config struct {
	DataDir  string
	Catalogs []spicepod.Catalog
	// Cluster is nil outside one.
	Cluster *spicepod.Scheduler
	// Tuning applies wherever a catalog has none of its own.
	Tuning spicepod.Tuning
	// CacheBytes bounds the caches whose sizes are not given, and WriteBytes
	// the rows on their way to files. 0 is no bound.
	CacheBytes, WriteBytes int64
	// Statements may be nil. It lends what it does not need to a cache of segments whose size is not given.
	Statements *memory.Budget
	Log        zerolog.Logger
}

// sharedCaches returns the caches of the stores that do not size their own.
func (c *Config) sharedCaches() *datafile.Caches {
	sizes := cayenne.DefaultCacheSizes(c.CacheBytes)
	sizes.Footers, sizes.Segments = cmp.Or(c.Tuning.FooterCache, sizes.Footers), cmp.Or(c.Tuning.SegmentCache, sizes.Segments)
	caches := cayenne.NewCaches(sizes)
	if c.Statements != nil && c.Tuning.SegmentCache == 0 {
		c.Statements.Lend(func(loan int64) { caches.Segments.(*vortex.BoundedCache).Resize(sizes.Segments + loan) })
	}
	return caches
}

// storeOptions takes the zero Catalog for the default store.
func (c *Config) storeOptions(dir string, declared spicepod.Catalog, caches datafile.Caches) cayenne.Options {
	own := cayenne.NewCaches(cayenne.CacheSizes{Footers: declared.FooterCache, Segments: declared.SegmentCache})
	if declared.FooterCache > 0 {
		caches.Footers = own.Footers
	}
	if declared.SegmentCache > 0 {
		caches.Segments = own.Segments
	}
	options := cayenne.Options{
		MetadataDir:      cmp.Or(declared.MetadataDir, filepath.Join(dir, "metadata")),
		DataDir:          cmp.Or(declared.DataDir, filepath.Join(dir, "data")),
		Metastore:        declared.Metastore,
		SharesPartitions: c.Cluster != nil,
		TargetFileBytes:  declared.TargetFileSize,
		Caches:           &caches,
		WriteBytes:       c.WriteBytes / int64(1+len(c.Catalogs)),
		Fold:             func(base any, changes []cayenne.Record) (any, error) { return fold(base, changes, declared.Name) },
		IsTransient:      catalog.IsTemporaryRecord,
		Schema:           storedSchema,
		Aggregates:       storedAggregates,
		AggregateBytes:   c.CacheBytes / 4,
		Log:              c.Log,
	}
	if cmp.Or(declared.Compression, c.Tuning.Compression) == spicepod.Zstd {
		options.Compression = vortex.Zstd
	}
	return options
}

// storedAggregates gives each table that has rows the aggregates that are maintained on it, or on a table of which it is a partition.
func storedAggregates(value any) map[cayenne.TableID][]*aggregate.Definition {
	c, byTable := value.(*catalog.Catalog), map[cayenne.TableID][]*aggregate.Definition{}
	for _, m := range c.Maintained() {
		for _, table := range c.Family(m.On) {
			if id := cayenne.TableID(table.OID); !table.IsPartitioned() {
				byTable[id] = append(byTable[id], m.On.AggregateIn(table, m.Definition))
			}
		}
	}
	return byTable
}

// sharedPlace returns where in a cluster's state_location the files are that would be under a part of the data directory. It is zero without one.
func (c *Config) sharedPlace(dir string) (place objstore.Address) {
	if c.Cluster == nil {
		return place
	} else if place = c.Cluster.State; place.Dir != "" {
		place.Dir = filepath.Join(place.Dir, dir, "data")
	} else if place.Remote.URLs != nil {
		place.Remote.URLs = []string{place.Remote.URLs[0] + "/" + path.Join(dir, "data")}
	}
	return place
}

// openRemotes connects to the object storage that a catalog names, or else to the shared place.
func openRemotes(options *cayenne.Options, declared *spicepod.Catalog, shared objstore.Address) (err error) {
	if declared.Datalake != nil {
		lake := declared.Datalake
		options.Tier = schema.Tier{WarmMaxBytes: lake.WarmMaxBytes, Interval: lake.PromotionInterval, FileBytes: lake.TargetFileSize}
		if options.Cold, err = lake.Remote.Open(options.MetadataDir); err != nil {
			return err
		}
	}
	if declared.Remote != nil {
		shared = objstore.Address{Remote: *declared.Remote}
	} else if declared.DataDir != "" {
		return nil
	}
	if options.DataDir = cmp.Or(shared.Dir, options.DataDir); shared.Remote.URLs != nil {
		options.DataDir = ""
		options.Objects, err = shared.Remote.Open(options.MetadataDir)
	}
	return err
}

// Vacuum compacts a table's committed rows. It changes no result, so it needs neither a lock nor write access.
func (t *Txn) Vacuum(ctx context.Context, table *catalog.Table, full bool) error {
	return t.manager.stores[t.manager.storeOf(table.Database)].Vacuum(ctx, cayenne.TableID(table.OID), full)
}

// Flush puts some tables' committed rows in files. Like a lock, it moves the statement's snapshot forward, and so may fail with ErrCatalogChanged.
func (t *Txn) Flush(ctx context.Context, tables []*catalog.Table) error {
	hasMoved := false
	for i := 0; i < len(tables) && !t.keepsSnapshot; i++ {
		done, err := t.manager.stores[t.manager.storeOf(tables[i].Database)].Flush(ctx, cayenne.TableID(tables[i].OID))
		if hasMoved = hasMoved || done; err != nil {
			return err
		}
	}
	if hasMoved && t.refresh() {
		return ErrCatalogChanged
	}
	return nil
}

// Analyze renews the statistics of a table's committed rows.
func (t *Txn) Analyze(table *catalog.Table) {
	t.manager.stores[t.manager.storeOf(table.Database)].Analyze(cayenne.TableID(table.OID))
}

// EndStatement keeps a transaction of many small statements from holding all their rows in memory.
func (t *Txn) EndStatement(ctx context.Context) error {
	for _, store := range [...]int{t.written, t.apart()} {
		if store != noStore {
			if err := t.part(store).Relieve(ctx); err != nil {
				return err
			}
		}
	}
	return nil
}
