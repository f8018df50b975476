package txn

import (
	"pimento/catalog"
	"pimento/catalog/system"
	stored "pimento/storage/cayenne/table"
)

// Databases returns the databases of every store.
func (t *Txn) Databases() (mounts []catalog.Mount) {
	for store := range t.manager.stores {
		c, err := t.catalog(store)
		if err != nil { // the statement has failed on it already
			continue
		}
		for database := range c.Children(0) {
			_, key := database.Identity()
			if m, err := t.Mount(key.Name); err == nil {
				mounts = append(mounts, m)
			}
		}
	}
	return mounts
}

// StoredTables yields the tables of every database that have rows of their own.
func (t *Txn) StoredTables(yield func(*catalog.Table) bool) {
	for _, database := range t.Databases() {
		for schema := range database.Catalog.Children(database.OID) {
			oid, _ := schema.Identity()
			for object := range database.Catalog.Children(oid) {
				if table, ok := object.(*catalog.Table); ok && !table.IsView() && !yield(table) {
					return
				}
			}
		}
	}
}

// Connections returns how many sessions are connected to a database.
func (m *Manager) Connections(database *catalog.Database) int {
	return m.locks.Holders(m.connections(database))
}

// Stored returns a table's segments. Under SERIALIZABLE that does not count as a read of it.
func (t *Txn) Stored(table *catalog.Table) (*stored.Version, error) {
	contents, err := t.storedRows(table)
	if err != nil {
		return nil, err
	}
	return contents.(*stored.Version), nil
}

// Storage measures what Stored returns.
func (t *Txn) Storage(table *catalog.Table) (system.Storage, error) {
	version, err := t.Stored(table)
	if err != nil {
		return system.Storage{}, err
	}
	s := system.Storage{IndexBytes: map[catalog.OID]int64{}}
	for _, partition := range version.Partitions {
		for i := range partition.Segments {
			segment := &partition.Segments[i]
			s.Rows, s.DeadRows = s.Rows+int64(segment.LiveRows()), s.DeadRows+int64(segment.Deleted.Len())
			if segment.File == nil {
				s.Bytes += int64(segment.Buffer.Bytes())
				continue
			}
			s.Bytes += int64(segment.File.Size)
			for _, index := range segment.File.Indexes {
				s.IndexBytes[catalog.OID(index.ID)] += int64(index.Size)
			}
		}
	}
	return s, nil
}
