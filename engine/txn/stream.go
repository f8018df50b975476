package txn

import (
	"slices"
	"strings"

	"pimento/catalog"
	"pimento/storage/cayenne"
)

// BeginMaintenance starts a transaction that belongs to no connection, and may change datasets.
func (m *Manager) BeginMaintenance() *Txn {
	t := m.Begin(0)
	t.maintains = true
	return t
}

// Dataset returns one of the default store as the transaction sees it, or nil.
func (t *Txn) Dataset(oid catalog.OID) (*catalog.Table, error) {
	c, err := t.catalog(0)
	if err != nil {
		return nil, err
	}
	table, _ := c.Object(oid).(*catalog.Table)
	return table, nil
}

// Bookmark returns the text that was last committed with a dataset, or "".
func (m *Manager) Bookmark(dataset catalog.OID) string {
	return m.stores[0].Bookmark(cayenne.TableID(dataset))
}

// SetBookmark has the commit store a text with a dataset.
func (t *Txn) SetBookmark(dataset catalog.OID, text string) {
	t.written = 0
	t.part(0).SetBookmark(cayenne.TableID(dataset), text)
}

// SkipSync lets a commit to datasets return before it is durable. Any later one that syncs makes it so.
func (t *Txn) SkipSync() { t.part(0).Unsynced = true }

// Identity tells the data directory from any other, and from a restored copy of it.
func (m *Manager) Identity() string { return m.stores[0].Identity() }

// InstanceName returns the name that it was first proposed for the data directory. A restored copy of that is named anew.
func (m *Manager) InstanceName(proposed string) (string, error) {
	const noTable = 0
	owner := m.Identity() + " "
	if name, found := strings.CutPrefix(m.Bookmark(noTable), owner); found {
		return name, nil
	}
	t := m.BeginMaintenance()
	t.SetBookmark(noTable, owner+proposed)
	return proposed, t.Commit()
}

// noteTimed is called for each dataset that a statement reads.
func (t *Txn) noteTimed(table *catalog.Table) {
	if c := t.connection; c != nil && table.Dataset.IsTimed && !c.maintains {
		t.mu.Lock()
		defer t.mu.Unlock()
		if !slices.Contains(c.timed, table) {
			c.timed = append(c.timed, table)
		}
	}
}

// TakeTimed returns the datasets with a goal for their queries' time that the connection has read since the last call.
func (c *Connection) TakeTimed() (tables []*catalog.Table) {
	tables, c.timed = c.timed, nil
	return tables
}
