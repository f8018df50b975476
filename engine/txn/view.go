package txn

import (
	"slices"
	"sync"

	"pimento/catalog"
	"pimento/catalog/system"
	"pimento/sql/scan"
	"pimento/storage/cayenne"
)

// Mount finds a database by any of its names, or fails with 3D000.
func (t *Txn) Mount(name string) (catalog.Mount, error) {
	if name == catalog.DefaultDatabaseAlias {
		name = catalog.DefaultDatabase
	}
	store := t.manager.storeOf(name)
	c, err := t.catalog(store)
	if err != nil {
		return catalog.Mount{}, err
	}
	if database := c.Database(name); database != nil {
		return catalog.Mount{Database: database, Catalog: c, Declaration: t.manager.stores[store].declaration, Temporary: t.temporaryIn(name)}, nil
	}
	declared := t.manager.names[1:]
	if i, _ := catalog.Match(name, declared); i >= 0 && declared[i] != name {
		return t.Mount(declared[i])
	}
	return catalog.Mount{}, catalog.NoSuchDatabase(name)
}

// Version identifies the definitions that a transaction has consulted.
type Version []*catalog.Catalog

// Version returns the version of the catalogs that have been consulted so far.
func (t *Txn) Version() Version {
	if t.remote != nil { // see ChooseDataset
		return Version{&catalog.Catalog{}}
	}
	version := make(Version, len(t.parts))
	t.mu.Lock()
	parts := slices.Clone(t.parts)
	t.mu.Unlock()
	for store, part := range parts {
		if part != nil {
			version[store], _ = t.catalog(store) // a catalog that fails has not been consulted
		}
	}
	return version
}

// Sees reports whether the transaction has the same definitions as the one that gave version.
func (t *Txn) Sees(version Version) bool {
	for store, c := range version {
		if c != nil {
			if own, err := t.catalog(store); err != nil || own != c {
				return false
			}
		}
	}
	return t.remote == nil
}

// View is the catalog.View of one statement.
type View struct {
	catalog.Scope
	// Transitions has the rows of each transition table, by name, if the statement is a trigger function's. They are rows of Triggered.
	Transitions map[string]scan.Table
	Triggered   *catalog.Table
	// Overlay has the tables that a refresh finds in place of the catalog's.
	Overlay map[catalog.Name]*catalog.Table
	txn     *Txn

	mu sync.Mutex
	// contents keeps a table's rows as they first were, however long the statement runs.
	contents map[*catalog.Table]scan.Table
}

// View returns a view for a statement that has all of its locks, or will read no rows until it has.
func (t *Txn) View(database string, user *catalog.Actor, searchPath []string) *View {
	return &View{Scope: catalog.Scope{Database: database, User: user.Name, Actor: user, SearchPath: searchPath, Open: t.Mount}, txn: t}
}

// Table implements catalog.View.
func (v *View) Table(name catalog.Name) (*catalog.Table, error) {
	if name.Schema == "" && v.Transitions[name.Object] != nil {
		return v.Triggered.AsTransition(name.Object), nil
	}
	if v.Overlay != nil {
		if table := v.Overlay[catalog.Name{Schema: name.Schema, Object: name.Object}]; table != nil {
			return table, nil
		}
	}
	return v.Scope.Table(name)
}

// Contents implements catalog.View.
func (v *View) Contents(table *catalog.Table) (scan.Table, error) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if contents := v.contents[table]; contents != nil {
		return contents, nil
	}
	contents, err := v.open(table)
	if err != nil {
		return nil, err
	}
	if v.contents == nil {
		v.contents = map[*catalog.Table]scan.Table{}
	}
	v.contents[table] = contents
	return contents, nil
}

func (v *View) open(table *catalog.Table) (scan.Table, error) {
	if table.System != nil {
		return system.Contents(table, &v.Scope)
	} else if rows := v.Transitions[table.Name]; table.IsTransition && rows != nil {
		return rows, nil
	} else if table.IsTransition {
		return nil, catalog.NoSuchRelation(catalog.Name{Object: table.Name})
	} else if err := table.CheckPopulated(); err != nil {
		return nil, err
	}
	return v.txn.Contents(table)
}

// Contents returns a table as of the snapshot, with the changes of every writer of the transaction that has finished.
func (t *Txn) Contents(table *catalog.Table) (scan.Table, error) {
	if t.flushInterleaved(); table.Sequence != nil {
		return t.sequenceRow(table.Sequence)
	} else if table.Dataset != nil {
		t.noteTimed(table)
	}
	if table.IsRemote() && (table.Remote != nil || !t.Maintains()) {
		return t.remoteRows(table)
	} else if table.IsPartitioned() {
		return t.openPartitioned(table, (*cayenne.Txn).Reader, t.noteRead)
	}
	t.noteRead(table)
	return t.storedRows(table)
}

func (t *Txn) storedRows(table *catalog.Table) (scan.Table, error) {
	return t.part(t.manager.storeOf(table.Database)).Table(cayenne.TableID(table.OID))
}

func (t *Txn) noteRead(table *catalog.Table) {
	if t.serializable {
		store := t.manager.storeOf(table.Database)
		t.noteVersion(target{store: store, oid: table.OID}, t.part(store).Snapshot().DataVersion(cayenne.TableID(table.OID)))
	}
}

func (t *Txn) noteVersion(table target, seen uint64) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.read == nil {
		t.read = map[target]uint64{}
	}
	t.read[table] = seen
}
