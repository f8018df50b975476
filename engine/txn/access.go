package txn

import (
	"pimento/catalog"
	"pimento/catalog/spicepod"
)

// Roles returns the latest catalog of the default store, which holds the roles.
func (m *Manager) Roles() *catalog.Catalog { return catalogOf(m.stores[0].Latest()) }

// Current returns the catalog that decides privileges in a database, given its own name. Whatever the
// snapshot, that is the latest one, so a revoke acts at once, unless the transaction has changed it.
// t is nil outside a transaction.
func (m *Manager) Current(t *Txn, database string) *catalog.Catalog {
	store := m.storeOf(database)
	if t != nil && t.written == store {
		if own, err := t.catalog(store); err == nil && own != catalogOf(t.part(store).Snapshot()) {
			return own
		}
	}
	return catalogOf(m.stores[store].Latest())
}

// CurrentMounts returns every database, in the catalog that Current gives.
func (t *Txn) CurrentMounts() (mounts []catalog.Mount) {
	for i, store := range t.manager.stores {
		c := t.manager.Current(t, t.manager.names[i])
		for database := range c.Children(0) {
			mounts = append(mounts, catalog.Mount{Database: database.(*catalog.Database), Catalog: c, Declaration: store.declaration})
		}
	}
	return mounts
}

// SetAccess stores a role, or an object of which only the owner, the privileges or the name of
// its database or schema differ. Even a read-only catalog takes that. The caller's lock keeps other DDL off it.
func (t *Txn) SetAccess(database string, object catalog.Object) error {
	part, err := t.change(database, spicepod.Read)
	if err != nil {
		return err
	}
	record, err := catalog.Encode(object)
	if err == nil {
		part.Put(catalog.RecordKey(object), record)
	}
	return err
}

// MountOf returns the database that holds a stored object.
func (t *Txn) MountOf(object catalog.Object) (_ catalog.Mount, found bool) {
	oid, key := object.Identity()
	if key.Parent != 0 {
		oid = key.Parent
	}
	for store := range t.manager.stores {
		c, err := t.catalog(store)
		if err != nil {
			continue
		}
		parent := c.Object(oid)
		if schema, ok := parent.(*catalog.Schema); ok {
			parent = c.Object(schema.Database)
		}
		if database, ok := parent.(*catalog.Database); ok {
			m, err := t.Mount(database.Name)
			return m, err == nil
		}
	}
	return catalog.Mount{}, false
}
