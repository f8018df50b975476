package catalog

import (
	"bytes"
	"encoding/json"
	"fmt"

	"pimento/sql/expr"
	"pimento/sql/pgerror"
	"pimento/sql/types"
)

// recordVersion rises with each change that an older server would misread. A
// new field alone needs none, since a record with an unknown field is refused.
const recordVersion = 1

// record is an object's stored form, as JSON. Types are named by their OIDs.
type record struct {
	Version int    `json:"version"`
	Kind    string `json:"kind"`
	OID     OID    `json:"oid"`
	Parent  OID    `json:"parent,omitempty"`
	Name    string `json:"name"`

	Columns     []columnRecord  `json:"columns,omitempty"`
	Indexes     []indexRecord   `json:"indexes,omitempty"`
	PartitionBy storedExpr      `json:"partition_by,omitempty"`
	ClusterBy   []expr.ColumnID `json:"cluster_by,omitempty"`
}

type columnRecord struct {
	ID      expr.ColumnID `json:"id"`
	Name    string        `json:"name"`
	Type    uint32        `json:"type"`
	Mod     int32         `json:"mod"`
	NotNull bool          `json:"not_null,omitempty"`
	Default storedExpr    `json:"default,omitempty"`
}

type indexRecord struct {
	OID     OID             `json:"oid"`
	Name    string          `json:"name"`
	Columns []expr.ColumnID `json:"columns"`
	Unique  bool            `json:"unique,omitempty"`
	Primary bool            `json:"primary,omitempty"`
}

// RecordKey returns the key of an object's record. Parents sort before their children.
func RecordKey(object Object) string {
	oid, _ := object.Identity()
	rank, _ := kindOf(object)
	return fmt.Sprintf("%d/%d", rank, oid)
}

func kindOf(object Object) (rank int, kind string) {
	switch object.(type) {
	case *Database:
		return 1, "database"
	case *Schema:
		return 2, "schema"
	}
	return 5, "table"
}

// Encode returns an object's record.
func Encode(object Object) ([]byte, error) {
	oid, key := object.Identity()
	_, kind := kindOf(object)
	r := record{Version: recordVersion, Kind: kind, OID: oid, Parent: key.Parent, Name: key.Name}
	if table, ok := object.(*Table); ok {
		if err := r.putTable(table); err != nil {
			return nil, err
		}
	}
	return json.Marshal(r)
}

func (r *record) putTable(t *Table) (err error) {
	for _, c := range t.Columns {
		column := columnRecord{ID: c.ID, Name: c.Name, Type: c.Type.OID, Mod: c.Mod, NotNull: c.NotNull}
		if column.Default, err = storeExpr(c.Default); err != nil {
			return err
		}
		r.Columns = append(r.Columns, column)
	}
	for _, index := range t.Indexes {
		r.Indexes = append(r.Indexes, indexRecord(index))
	}
	r.ClusterBy = t.ClusterBy
	r.PartitionBy, err = storeExpr(t.PartitionBy)
	return err
}

// Replay returns c after a record is written, or deleted if data is nil. A
// spicepod names its catalog anew at each start, so database, unless empty,
// replaces the name in a database's record.
func (c *Catalog) Replay(key string, data []byte, database string) (*Catalog, error) {
	if data == nil {
		var rank int
		var oid OID
		_, err := fmt.Sscanf(key, "%d/%d", &rank, &oid)
		return c.Without(oid), err
	}
	var r record
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(&r)
	if r.Version > recordVersion {
		return nil, pgerror.New(pgerror.FeatureNotSupported, "the catalog has format %d, and this server reads up to %d", r.Version, recordVersion)
	} else if err != nil {
		return nil, pgerror.New(pgerror.DataCorrupted, "cannot read catalog record %s: %w", key, err)
	}
	if r.Kind == "database" && database != "" {
		r.Name = database
	}
	object, err := r.object(c)
	if err == nil {
		c, err = c.With(object)
	}
	if err != nil {
		return nil, pgerror.New(pgerror.DataCorrupted, `cannot read the definition of %s "%s": %w`, r.Kind, r.Name, err)
	}
	return c, nil
}

func (r *record) object(c *Catalog) (Object, error) {
	switch parent := c.Object(r.Parent).(type) {
	case nil:
		if r.Kind == "database" {
			return &Database{OID: r.OID, Name: r.Name}, nil
		}
	case *Database:
		if r.Kind == "schema" {
			return &Schema{OID: r.OID, Database: r.Parent, Name: r.Name}, nil
		}
	case *Schema:
		if database, ok := c.Object(parent.Database).(*Database); ok && r.Kind == "table" {
			return r.table(database, parent)
		}
	}
	return nil, fmt.Errorf("its parent %d is missing", r.Parent)
}

func (r *record) table(database *Database, schema *Schema) (_ *Table, err error) {
	t := &Table{OID: r.OID, Namespace: schema.OID, Database: database.Name, Schema: schema.Name, Name: r.Name, ClusterBy: r.ClusterBy}
	for _, c := range r.Columns {
		column := Column{ID: c.ID, Name: c.Name, Mod: c.Mod, NotNull: c.NotNull}
		if column.Type, err = storedType(c.Type); err != nil {
			return nil, err
		}
		if column.Default, err = c.Default.load(); err != nil {
			return nil, err
		}
		t.Columns = append(t.Columns, column)
	}
	for _, index := range r.Indexes {
		t.Indexes = append(t.Indexes, Index(index))
	}
	t.PartitionBy, err = r.PartitionBy.load()
	return t, err
}

func storedType(oid uint32) (*types.Type, error) {
	if t := types.ByOID(oid); t != nil {
		return t, nil
	}
	return nil, fmt.Errorf("type %d is unknown", oid)
}
