package txn

import (
	"pimento/catalog"
	"pimento/catalog/spicepod"
	"pimento/storage/cayenne"
)

// UseTemporary returns the name of the connection's temporary schema, and has
// Mount look for that schema from now on. Only the connection's own database has one.
func (t *Txn) UseTemporary(database string) (schema string, ok bool) {
	if t.connection == nil || t.connection.Database != database {
		return "", false
	}
	t.connection.temporary = catalog.TemporarySchemaName(t.owner.ProcessID)
	return t.connection.temporary, true
}

// UsesTemporary reports whether the connection may have a temporary schema.
func (c *Connection) UsesTemporary() bool { return c.temporary != "" }

// HasTemporaryWrites reports whether the transaction has changed a temporary object or its rows.
func (t *Txn) HasTemporaryWrites() bool { return t.scratch != noStore }

func (t *Txn) temporaryIn(database string) string {
	if t.connection == nil || t.connection.Database != database {
		return ""
	}
	return t.connection.temporary
}

// changeObject is change for one object. A temporary one never reaches a
// metastore, so it needs no access to its catalog and goes with writes to any other.
func (t *Txn) changeObject(database string, object catalog.Object, access spicepod.Access) (*cayenne.Txn, error) {
	if err := t.mayChange(object); err != nil {
		return nil, err
	} else if !catalog.IsTemporary(object) || t.temporaryIn(database) == "" {
		return t.change(database, access)
	}
	t.scratch = t.manager.storeOf(database)
	return t.part(t.scratch), nil
}

// apart returns the store that has the transaction's temporary changes and no others, or noStore.
func (t *Txn) apart() int {
	if t.scratch == t.written {
		return noStore
	}
	return t.scratch
}
