package txn

import (
	"math"
	"slices"
	"sync/atomic"

	"pimento/catalog"
	"pimento/storage/cayenne"
)

// Stamp names the definitions and the rows that a result was computed from. It keeps none of them alive.
type Stamp []version

// version is that of a table's rows, or of its store's catalog if oid is 0.
type version struct {
	store uint32
	oid   catalog.OID
	// isFamily is set if the rows are those of the table's partitions.
	isFamily bool
	number   uint64
}

// elsewhere is the store of a version that stands for the rows of all other systems.
const elsewhere = math.MaxUint32

// IsRemote reports whether some of the rows came from another system, whose changes no version shows.
func (s Stamp) IsRemote() bool {
	return slices.ContainsFunc(s, func(v version) bool { return v.store == elsewhere })
}

func (v version) in(snapshot *cayenne.Snapshot) uint64 {
	if v.oid == 0 {
		return snapshot.CatalogVersion()
	} else if v.isFamily {
		return familyIn(snapshot, v.oid).version(snapshot)
	}
	return snapshot.DataVersion(cayenne.TableID(v.oid))
}

// family is a partitioned table and all that is below it.
type family struct {
	members []*catalog.Table
	// last spares a look at every partition until the next commit.
	last atomic.Pointer[familyVersion]
}

type familyVersion struct{ sequence, number uint64 }

type familyKey struct{}

func familyIn(snapshot *cayenne.Snapshot, root catalog.OID) *family {
	c := catalogOf(snapshot)
	f, _ := catalog.DerivedFromFamily(c, root, familyKey{}, func() (*family, error) {
		if table, ok := c.Object(root).(*catalog.Table); ok {
			return &family{members: c.Family(table)}, nil
		}
		return &family{}, nil
	})
	return f
}

// version returns the latest of the members' versions and the catalog's, all of which count the same commits.
func (f *family) version(snapshot *cayenne.Snapshot) uint64 {
	if last := f.last.Load(); last != nil && last.sequence == snapshot.Sequence() {
		return last.number
	}
	number := snapshot.CatalogVersion()
	for _, table := range f.members {
		number = max(number, snapshot.DataVersion(cayenne.TableID(table.OID)))
	}
	f.last.Store(&familyVersion{snapshot.Sequence(), number})
	return number
}

// Validity is how a snapshot differs from a Stamp.
type Validity uint8

// The validities, from best to worst.
const (
	Same Validity = iota
	RowsChanged
	DefinitionsChanged
)

// AddToStamp adds some tables, and the catalogs that have been consulted, as the snapshot has them.
// The transaction must have no writes. It reports false if the stamp has one of them at another version.
func (t *Txn) AddToStamp(stamp *Stamp, tables []*catalog.Table) bool {
	agrees := true
	add := func(store int, oid catalog.OID, isFamily bool) {
		v := version{store: uint32(store), oid: oid, isFamily: isFamily}
		v.number = v.in(t.part(store).Snapshot())
		for _, other := range *stamp {
			if other.store == v.store && other.oid == v.oid {
				agrees = agrees && other == v
				return
			}
		}
		*stamp = append(*stamp, v)
	}
	for store := range t.parts { // the first has the roles
		if store == 0 || t.hasPart(store) {
			add(store, 0, false)
		}
	}
	for _, table := range tables {
		store := t.manager.storeOf(table.Database)
		if (table.IsRemote() || table.FallsBack()) && !stamp.IsRemote() {
			*stamp = append(*stamp, version{store: elsewhere, number: t.manager.sourceVersion.Load()})
		}
		if !table.IsRemote() {
			add(store, table.OID, table.IsPartitioned())
		}
	}
	return agrees
}

func (t *Txn) hasPart(store int) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.parts[store] != nil
}

// Compare checks a stamp against the transaction's snapshot. The definitions must also be the latest, since those decide privileges.
func (t *Txn) Compare(stamp Stamp) (validity Validity) {
	for _, v := range stamp {
		if v.store == elsewhere {
			validity = max(validity, t.manager.Compare(Stamp{v}))
			continue
		}
		switch differs := v.in(t.part(int(v.store)).Snapshot()) != v.number; {
		case v.oid == 0 && (differs || v.in(t.manager.stores[v.store].Latest()) != v.number):
			return DefinitionsChanged
		case differs:
			validity = RowsChanged
		}
	}
	return validity
}

// Compare checks a stamp against the latest commits. Versions only rise, so those that are equal now have been all along.
func (m *Manager) Compare(stamp Stamp) (validity Validity) {
	for _, v := range stamp {
		switch {
		case v.store == elsewhere:
			if v.number != m.sourceVersion.Load() {
				validity = RowsChanged
			}
		case v.in(m.stores[v.store].Latest()) == v.number:
		case v.oid == 0:
			return DefinitionsChanged
		default:
			validity = RowsChanged
		}
	}
	return validity
}

// Definitions returns the stamp of every store's latest catalog.
func (m *Manager) Definitions() Stamp {
	stamp := make(Stamp, len(m.stores))
	for i, s := range m.stores {
		stamp[i] = version{store: uint32(i), number: s.Latest().CatalogVersion()}
	}
	return stamp
}

// NoteReads counts a stamp's tables among those that a SERIALIZABLE transaction has read.
func (t *Txn) NoteReads(stamp Stamp) {
	if !t.serializable {
		return
	}
	for _, v := range stamp {
		if v.isFamily {
			for _, table := range familyIn(t.part(int(v.store)).Snapshot(), v.oid).members {
				t.noteRead(table)
			}
		} else if v.oid != 0 {
			t.noteVersion(target{store: int(v.store), oid: v.oid}, v.number)
		}
	}
}
