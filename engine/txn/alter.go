package txn

import (
	"context"
	"reflect"

	"pimento/catalog"
	"pimento/catalog/spicepod"
	"pimento/storage/cayenne"
)

// Alter replaces the definition of a table. The caller holds a lock that keeps
// other DDL off the table, and writers too if columns or indexes change, and the
// locks on its new names. A new unique index may fail with *cayenne.DuplicateKeyError.
func (t *Txn) Alter(ctx context.Context, old, table *catalog.Table) error {
	part, err := t.changeObject(table.Database, table, spicepod.ReadWriteCreate)
	if err != nil || !table.IsView() && reflect.DeepEqual(old, table) {
		return err
	}
	record, err := catalog.Encode(table)
	if err != nil {
		return err
	}
	if stored := SchemaOf(table); !table.IsView() && !reflect.DeepEqual(SchemaOf(old), stored) {
		if err := part.AlterTable(ctx, cayenne.TableID(table.OID), stored); err != nil {
			return err
		}
	}
	part.Put(catalog.RecordKey(table), record)
	return nil
}
