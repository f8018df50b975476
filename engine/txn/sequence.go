package txn

import (
	"reflect"

	"pimento/catalog"
	"pimento/catalog/spicepod"
	"pimento/engine/sequence"
	"pimento/sql/scan"
	"pimento/sql/vector"
)

// Sequence returns a sequence and its counter, or nil if no sequence has the
// OID. Whatever the snapshot, the definition is the latest one or the transaction's own.
func (t *Txn) Sequence(oid catalog.OID) (*catalog.Sequence, *sequence.Counter) {
	for i, store := range t.manager.stores {
		own, changed := t.ownSequence(i, oid)
		s, counter := store.counters.Find(func() *catalog.Sequence {
			if changed {
				return own
			}
			return sequenceIn(catalogOf(store.Latest()), oid)
		})
		if s != nil {
			return s, counter
		}
	}
	return nil, nil
}

func sequenceIn(c *catalog.Catalog, oid catalog.OID) *catalog.Sequence {
	s, _ := c.Object(oid).(*catalog.Sequence)
	return s
}

// ownSequence reports whether the transaction has changed a sequence, and returns it unless that was a drop.
func (t *Txn) ownSequence(store int, oid catalog.OID) (_ *catalog.Sequence, changed bool) {
	if store != t.written && store != t.scratch {
		return nil, false
	}
	c, err := t.catalog(store)
	if err != nil { // the statement has failed on it already
		return nil, false
	}
	own := sequenceIn(c, oid)
	return own, own != sequenceIn(catalogOf(t.part(store).Snapshot()), oid)
}

// MayAdvance fails if a sequence's catalog is read-only.
func (t *Txn) MayAdvance(s *catalog.Sequence) error {
	if s.IsTemporary() {
		return nil
	}
	return t.manager.stores[t.manager.storeOf(s.Database)].allows(spicepod.ReadWrite)
}

// AlterSequence replaces a sequence's definition. The caller holds a lock that
// keeps other DDL off it, and the lock on its new name.
func (t *Txn) AlterSequence(old, s *catalog.Sequence) error {
	access, restarted := spicepod.ReadWriteCreate, *old
	if restarted.Counter, restarted.Initial = s.Counter, s.Initial; reflect.DeepEqual(&restarted, s) {
		access = spicepod.ReadWrite // as TRUNCATE needs
	}
	part, err := t.changeObject(s.Database, s, access)
	if err != nil {
		return err
	}
	if _, counter := t.Sequence(s.OID); old.Counter == s.Counter && (old.Increment != s.Increment || old.Min != s.Min || old.Max != s.Max) {
		if err := counter.Settle(); err != nil {
			return err
		}
	}
	t.sequences = append(t.sequences, old, s)
	return create(part, s)
}

// trackCounter notes an object that is created or dropped, in case it has a counter.
func (t *Txn) trackCounter(object catalog.Object) {
	if s, ok := object.(*catalog.Sequence); ok {
		t.sequences = append(t.sequences, s)
	}
}

// forgetCounters drops the counters that the transaction's end leaves without a definition.
func (t *Txn) forgetCounters() {
	for _, s := range t.sequences {
		store := t.manager.stores[t.manager.storeOf(s.Database)]
		store.counters.Forget(s, catalogOf(store.Latest()))
	}
	t.sequences = nil
}

func (t *Txn) sequenceRow(named *catalog.Sequence) (scan.Table, error) {
	s, counter := t.Sequence(named.OID)
	if s == nil {
		return nil, catalog.NoSuchRelation(catalog.Name{Object: named.Name})
	}
	position, ahead := counter.Read(s)
	return scan.Row{vector.ValueOf(vector.Int64, position.Last), vector.ValueOf(vector.Int64, ahead), vector.BoolValue(position.Called)}, nil
}

// RelationName returns the full name of a table, an index or a sequence in any database.
func (t *Txn) RelationName(oid catalog.OID) (_ catalog.Name, found bool) {
	for store := range t.manager.stores {
		if c, err := t.catalog(store); err == nil {
			if name, found := c.RelationName(oid); found {
				return name, true
			}
		}
	}
	return catalog.Name{}, false
}
