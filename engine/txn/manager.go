package txn

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"

	"pimento/catalog"
	"pimento/catalog/spicepod"
	"pimento/engine/lock"
	"pimento/engine/sequence"
	"pimento/sql/pgerror"
	"pimento/storage/cayenne"
	"pimento/storage/cayenne/datafile"
	"pimento/storage/cayenne/schema"
)

// Manager holds a server's stores and starts transactions on them.
type Manager struct {
	// stores begins with the default store, and names has each one's first database.
	stores  []*store
	names   []string
	locks   lock.Manager[target]
	rows    rowLocks
	exports exports
	lastOID atomic.Uint64
	sources atomic.Pointer[Sources]
	// sourceVersion rises when the rows of another system are known to have changed.
	sourceVersion atomic.Uint64
	// serial orders the commits of SERIALIZABLE transactions across stores.
	serial   sync.Mutex
	restored Restored
}

type store struct {
	*cayenne.Store
	// declaration is nil in the default store.
	declaration *spicepod.Catalog
	counters    *sequence.Counters
}

// Open opens or creates the default store and one for each declared catalog.
func Open(config Config) (*Manager, error) {
	m := &Manager{}
	if err := m.open(&config); err != nil {
		return nil, errors.Join(err, m.Close())
	}
	return m, nil
}

func (m *Manager) open(config *Config) (err error) {
	if m.restored, err = ReadRestored(config.DataDir); err != nil {
		return err
	} else if m.restored.IgnoresPlaces {
		config.Log.Info().Str("see", filepath.Join(config.DataDir, RestoredName)).
			Msg("the data directory has been restored, and keeps all catalogs and datasets, whatever places a spicepod names")
	}
	declared, caches := config.Catalogs, *config.sharedCaches()
	if err := m.addStore(config, nil, caches); err != nil {
		return err
	}
	for i := range declared {
		name := declared[i].Name
		if name == catalog.DefaultDatabase || name == catalog.DefaultDatabaseAlias || catalogOf(m.stores[0].Latest()).Database(name) != nil {
			return fmt.Errorf("catalog %q has the name of a database; give it another name in the spicepod", name)
		}
		if err = m.addStore(config, &declared[i], caches); err == nil {
			err = config.NoteCatalog(name)
		}
		if err != nil {
			return fmt.Errorf("catalog %q: %w", name, err)
		}
	}
	for i := range m.stores {
		if err := m.bootstrap(i); err != nil {
			return err
		}
	}
	if err := m.restoreLostTables(); err != nil {
		return err
	}
	return m.bootstrapTemplates()
}

func (m *Manager) addStore(config *Config, declaration *spicepod.Catalog, caches datafile.Caches) error {
	var name string
	if declaration != nil {
		name = declaration.Name
	}
	options, err := config.placedOptions(name, m.restored, caches)
	if err != nil {
		return err
	}
	opened, err := cayenne.Open(options)
	if err != nil {
		return err
	}
	counters, err := sequence.Open(catalogOf(opened.Latest()), opened.Notes(), opened.WriteNotes)
	if err != nil {
		return errors.Join(err, opened.Close())
	}
	m.stores = append(m.stores, &store{Store: opened, declaration: declaration, counters: counters})
	m.names = append(m.names, cmp.Or(name, catalog.DefaultDatabase))
	m.lastOID.Store(max(m.lastOID.Load(), uint64(catalogOf(opened.Latest()).LastOID())))
	return nil
}

// bootstrap gives an empty store its database.
func (m *Manager) bootstrap(store int) error {
	if catalogOf(m.stores[store].Latest()).Database(m.names[store]) != nil {
		return nil
	}
	t := m.Begin(0)
	defer t.Rollback()
	database := &catalog.Database{Name: m.names[store], Ownership: catalog.Ownership{OwnerRole: catalog.BootstrapRole}}
	if store == 0 {
		database.Comment = "default administrative connection database"
	}
	if err := t.createDatabase(store, database); err != nil {
		return err
	}
	return t.Commit()
}

// Close releases the stores. Every transaction must have ended.
func (m *Manager) Close() error {
	var errs []error
	for _, s := range m.stores {
		errs = append(errs, s.counters.Close(), s.Close())
	}
	return errors.Join(errs...)
}

// Checkpoint writes every store's buffered rows to files.
func (m *Manager) Checkpoint(ctx context.Context) error {
	for _, s := range m.stores {
		if err := s.Checkpoint(ctx); err != nil {
			return err
		}
	}
	return nil
}

// storeOf returns the place of the store that holds a database, given its own name.
func (m *Manager) storeOf(database string) int { return max(slices.Index(m.names, database), 0) }

func (m *Manager) newOID() (catalog.OID, error) {
	oid := m.lastOID.Add(uint64(catalog.OIDStep)) &^ uint64(catalog.OIDStep-1)
	if oid > math.MaxUint32 {
		return 0, pgerror.New(pgerror.ProgramLimitExceeded, "there are no more object identifiers")
	}
	return catalog.OID(oid), nil
}

func catalogOf(snapshot *cayenne.Snapshot) *catalog.Catalog {
	return snapshot.Catalog().(*catalog.Catalog)
}

func fold(base any, changes []cayenne.Record, database string) (_ any, err error) {
	c, ok := base.(*catalog.Catalog)
	if !ok && database == "" {
		c = catalog.NewWithRoles()
	} else if !ok {
		c = catalog.New()
	}
	// Types and tables may be made of each other, so at start-up one can come before what it needs.
	for len(changes) > 0 {
		var waiting []cayenne.Record
		for _, change := range changes {
			waiting = slices.DeleteFunc(waiting, func(earlier cayenne.Record) bool { return earlier.Key == change.Key })
			if next, failure := c.Replay(change.Key, change.Value, database); failure == nil {
				c = next
			} else if waiting = append(waiting, change); len(waiting) == 1 {
				err = failure
			}
		}
		if len(waiting) == len(changes) {
			return nil, err
		}
		changes = waiting
	}
	return c, nil
}

func storedSchema(c any, id cayenne.TableID) (*schema.Table, error) {
	table, ok := c.(*catalog.Catalog).Object(catalog.OID(id)).(*catalog.Table)
	if !ok {
		return nil, pgerror.New(pgerror.DataCorrupted, "table %d has rows but no definition", id)
	}
	return SchemaOf(table), nil
}

// SchemaOf returns a table as storage knows it.
func SchemaOf(table *catalog.Table) *schema.Table {
	s := &schema.Table{PartitionBy: table.PartitionBy, ClusterBy: table.ClusterBy, InMemory: table.Dataset != nil && table.Dataset.InMemory}
	if d := table.Dataset; d != nil {
		s.Site, s.TargetFileBytes, s.Tier = schema.Site(d.Site), d.TargetFileBytes, schema.Tier(d.Tier)
	}
	s.Transient = s.InMemory || table.IsTemporary()
	for _, c := range slices.Concat(table.Columns, table.HiddenColumns()) {
		column := schema.Column{ID: c.ID, Name: c.Name, Type: c.Type, Mod: c.Mod, NotNull: c.NotNull}
		if c.Missing != nil {
			column.Missing = c.Missing.Value
		}
		s.Columns = append(s.Columns, column)
	}
	for _, index := range table.Indexes {
		if !index.IsBuilt() {
			continue
		}
		stored := schema.Index{ID: uint32(index.OID), Name: index.Name, Unique: index.Unique, EqualNulls: index.EqualNulls(), Deferred: index.Deferrable}
		for _, column := range table.StoredKey(&index) {
			stored.Columns = append(stored.Columns, column.ID)
		}
		s.Indexes = append(s.Indexes, stored)
	}
	return s
}
