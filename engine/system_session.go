package engine

import (
	"pimento/catalog"
	"pimento/catalog/system"
	"pimento/sql/types"
	stored "pimento/storage/cayenne/table"
)

var _ system.Session = functionSession{}

func (s functionSession) Scope() *catalog.Scope { return &s.view().Scope }

func (s functionSession) Databases() []catalog.Mount { return s.txn.Databases() }

func (s functionSession) Connections(database *catalog.Database) int {
	return s.engine.stores.Connections(database)
}

func (s functionSession) Storage(table *catalog.Table) (system.Storage, error) {
	return s.txn.Storage(table)
}

func (s functionSession) Stored(table *catalog.Table) (*stored.Version, error) {
	return s.txn.Stored(table)
}

func (s functionSession) SequencePosition(oid catalog.OID) (position catalog.Position) {
	if found, counter := s.txn.Sequence(oid); found != nil {
		position, _ = counter.Read(found)
	}
	return position
}

func (s functionSession) ObjectID(class types.ObjectClass, text string) (uint32, error) {
	oid, err := system.ObjectID(s, class, text)
	return uint32(oid), err
}

func (s functionSession) ObjectName(class types.ObjectClass, oid uint32) string {
	return system.ObjectName(s, class, catalog.OID(oid))
}
