package txn

import (
	"fmt"
	"strconv"
	"time"

	"pimento/catalog"
	"pimento/engine/lock"
)

// The system catalogs that pg_locks names as the classes of objects.
const (
	databaseClass  catalog.OID = 1262
	namespaceClass catalog.OID = 2615
)

// ListedLock is a lock or a wait, in pg_locks' terms.
type ListedLock struct {
	// Type is relation, object, tuple, transactionid or advisory.
	Type, Mode         string
	Database, Relation catalog.OID
	// Class, Object and SubID are set for object and advisory.
	Class, Object catalog.OID
	SubID         int
	ProcessID     int32
	// WaitingSince is zero if the lock is held. Otherwise Blockers has the processes that are in the way.
	WaitingSince time.Time
	Blockers     []int32
}

// Locks lists the locks and the waits of every session. Database is 0 for an object that is not committed.
func (m *Manager) Locks() (list []ListedLock) {
	for _, l := range m.locks.List() {
		on, isHeld := l.Target, l.WaitingSince.IsZero()
		c := catalogOf(m.stores[on.store].Latest())
		listed := ListedLock{Type: "relation", Mode: l.Mode.String(), Database: databaseOf(c, on.oid),
			ProcessID: l.ProcessID, WaitingSince: l.WaitingSince, Blockers: l.Blockers}
		switch _, isSchema := c.Object(on.oid).(*catalog.Schema); {
		case on.oid == 0 && isHeld, isHeld && on.kind != objectTarget && on.kind != advisoryTarget:
			continue
		case on.kind == advisoryTarget:
			listed.Type = "advisory"
			listed.Class, listed.Object, listed.SubID = advisoryKey(on.name)
		case l.Mode == 0 || on.kind == nameTarget: // PostgreSQL waits for the transaction that wrote the row
			listed.Type, listed.Mode, listed.Database = "transactionid", lock.Share.String(), 0
		case on.kind == tableTurnTarget || on.kind == rowTurnTarget:
			listed.Type, listed.Relation = "tuple", on.oid
		case listed.Database == on.oid:
			listed.Type, listed.Class, listed.Object = "object", databaseClass, on.oid
		case isSchema:
			listed.Type, listed.Class, listed.Object = "object", namespaceClass, on.oid
		default:
			listed.Relation = on.oid
		}
		list = append(list, listed)
	}
	return list
}

func databaseOf(c *catalog.Catalog, oid catalog.OID) catalog.OID {
	for object := c.Object(oid); object != nil; object = c.Object(oid) {
		if _, ok := object.(*catalog.Database); ok {
			return oid
		}
		_, key := object.Identity()
		oid = key.Parent
	}
	return 0
}

// advisoryKey splits a key, which is one bigint or a pair of integers, as pg_locks does.
func advisoryKey(name string) (high, low catalog.OID, form int) {
	if key, err := strconv.ParseInt(name, 10, 64); err == nil {
		return catalog.OID(key >> 32), catalog.OID(key), 1
	}
	var first, second int32
	_, _ = fmt.Sscanf(name, "(%d, %d)", &first, &second) // there is no third form
	return catalog.OID(first), catalog.OID(second), 2
}

// DatabaseOID identifies the connection's database.
func (c *Connection) DatabaseOID() catalog.OID { return c.oid }
