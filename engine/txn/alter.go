package txn

import (
	"reflect"

	"pimento/catalog"
	"pimento/catalog/spicepod"
	"pimento/sql/pgerror"
)

// Alter replaces the definition of a table, whose rows stay. The caller holds
// a lock that keeps other DDL off the table, and the locks on its new names.
func (t *Txn) Alter(old, table *catalog.Table) error {
	part, err := t.change(table.Database, spicepod.ReadWriteCreate)
	if err != nil {
		return err
	}
	if !reflect.DeepEqual(schemaOf(old), schemaOf(table)) {
		return pgerror.Unsupported("changing the columns or indexes of a table")
	}
	record, err := catalog.Encode(table)
	if err != nil {
		return err
	}
	part.Put(catalog.RecordKey(table), record)
	return nil
}
