package catalog

import (
	"pimento/sql/parse"
	"pimento/sql/types"
	"slices"
)

// RowType returns the type of a table's rows.
func (t *Table) RowType() *types.Type { return t.RowTypeWith(t.fields()) }

// RowTypeWith is RowType as it was when the table had other columns.
func (t *Table) RowTypeWith(fields []types.Field) *types.Type {
	return rowType(uint32(t.RowTypeOID()), uint32(t.RowArrayOID()), t.Name, fields)
}

func (t *Table) fields() []types.Field {
	fields := make([]types.Field, len(t.Columns))
	for i := range fields {
		fields[i].Name = t.Columns[i].Name
		fields[i].Type, fields[i].Mod = t.Columns[i].Declared()
	}
	return fields
}

func rowType(oid, arrayOID uint32, name string, fields []types.Field) *types.Type {
	return types.RowType(types.Type{OID: oid, ArrayOID: arrayOID, Name: name, SQLName: parse.QuoteIdentifier(name), Fields: fields})
}

// RecordIn returns t, or the type of its elements, if that is a table's row type or an anonymous record, and otherwise nil.
func RecordIn(t *types.Type) *types.Type {
	if t.Element != nil && t.Domain == nil {
		t = t.Element
	}
	if t.Fields == nil || t.Standalone || t.Domain != nil {
		return nil
	}
	return t
}

// TableWithRowType returns the user's table whose row type, or its array type, has an OID, or nil.
func (c *Catalog) TableWithRowType(oid OID) *Table {
	if table, ok := c.Object(oid - oid%OIDStep).(*Table); ok && (oid == table.RowTypeOID() || oid == table.RowArrayOID()) {
		return table
	}
	return nil
}

// rowTypeByOID returns the row type of a table, or its array type, or nil.
func (c *Catalog) rowTypeByOID(oid OID) *types.Type {
	tables := SystemRelations()
	if i := slices.IndexFunc(UnlistedRelations(), func(t *Table) bool { return oid == t.RowTypeOID() || oid == t.RowArrayOID() }); i >= 0 {
		tables = UnlistedRelations()[i : i+1]
	}
	if table := c.TableWithRowType(oid); table != nil {
		tables = []*Table{table}
	}
	for _, table := range tables {
		if oid == table.RowTypeOID() {
			return table.RowType()
		} else if oid == table.RowArrayOID() {
			return table.RowType().Array
		}
	}
	return nil
}

// storedRow spells out the record type of a stored expression, or that of its elements, since no record of the catalog does.
type storedRow struct {
	OID      uint32        `json:"oid"`
	ArrayOID uint32        `json:"array"`
	Name     string        `json:"name"`
	Fields   []storedField `json:"fields"`
}

type storedField struct {
	Name string     `json:"name"`
	Type uint32     `json:"type"`
	Mod  int32      `json:"mod"`
	Row  *storedRow `json:"row,omitempty"`
}

func storeRow(t *types.Type) *storedRow {
	if t = RecordIn(t); t == nil {
		return nil
	}
	row := &storedRow{OID: t.OID, ArrayOID: t.ArrayOID, Name: t.Name}
	for _, f := range t.Fields {
		row.Fields = append(row.Fields, storedField{f.Name, f.Type.OID, f.Mod, storeRow(f.Type)})
	}
	return row
}

// load returns the type that has an OID, which r spells out unless it is nil.
func (r *storedRow) load(oid uint32, find typeFinder) (_ *types.Type, err error) {
	if r == nil {
		return storedType(oid, find)
	}
	fields := make([]types.Field, len(r.Fields))
	for i, f := range r.Fields {
		fields[i].Name, fields[i].Mod = f.Name, f.Mod
		if fields[i].Type, err = f.Row.load(f.Type, find); err != nil {
			return nil, err
		}
	}
	t := rowType(r.OID, r.ArrayOID, r.Name, fields)
	if oid == r.ArrayOID {
		return t.Array, nil
	}
	return t, nil
}
