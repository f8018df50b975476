package catalog

import (
	"bytes"
	"encoding/json"
	"fmt"

	"pimento/catalog/form"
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
	Comment string `json:"comment,omitempty"`
	accessRecord
	ExtensionVersion string `json:"extension_version,omitempty"`

	Columns []columnRecord `json:"columns,omitempty"`
	// LastColumn is left out unless that column has been dropped.
	LastColumn    expr.ColumnID     `json:"last_column,omitempty"`
	LastHidden    expr.ColumnID     `json:"last_hidden,omitempty"`
	Indexes       []indexRecord     `json:"indexes,omitempty"`
	Checks        []checkRecord     `json:"checks,omitempty"`
	ForeignKeys   []ForeignKey      `json:"foreign_keys,omitempty"`
	Triggers      []triggerRecord   `json:"triggers,omitempty"`
	KeyFiring     map[OID]Firing    `json:"key_firing,omitempty"`
	TriggersBelow TriggerType       `json:"triggers_below,omitempty"`
	PartitionBy   storedExpr        `json:"partition_by,omitempty"`
	ClusterBy     []expr.ColumnID   `json:"cluster_by,omitempty"`
	View          *ViewDefinition   `json:"view,omitempty"`
	Dataset       *DatasetState     `json:"dataset,omitempty"`
	Aggregates    []aggregateRecord `json:"aggregates,omitempty"`
	Unlogged      bool              `json:"unlogged,omitempty"`
	Parameters    []string          `json:"parameters,omitempty"`
	OnCommit      OnCommit          `json:"on_commit,omitempty"`

	PartitionForm   form.Form             `json:"partition_form,omitempty"`
	ReplicaIdentity string                `json:"replica_identity,omitempty"`
	Statistics      *StatisticsDefinition `json:"statistics,omitempty"`
	PartitionKey    *partitionKeyRecord   `json:"partition_key,omitempty"`
	Bound           *Bound                `json:"bound,omitempty"`

	Type     uint32           `json:"type,omitempty"`
	Sequence *SequenceOptions `json:"sequence,omitempty"`
	Defined  *TypeDefinition  `json:"defined,omitempty"`

	Routine *RoutineDefinition `json:"routine,omitempty"`
}

type columnRecord struct {
	ID         expr.ColumnID `json:"id"`
	Name       string        `json:"name"`
	Type       uint32        `json:"type"`
	Mod        int32         `json:"mod"`
	Comment    string        `json:"comment,omitempty"`
	NotNull    bool          `json:"not_null,omitempty"`
	Default    storedExpr    `json:"default,omitempty"`
	Missing    storedExpr    `json:"missing,omitempty"`
	Generated  storedExpr    `json:"generated,omitempty"`
	Form       form.Form     `json:"form,omitempty"`
	Collation  string        `json:"collation,omitempty"`
	Identity   Identity      `json:"identity,omitempty"`
	DefaultOID OID           `json:"default_oid,omitempty"`
	ACL        ACL           `json:"acl,omitempty"`
	Hints      ColumnHints   `json:"hints,omitzero"`
}

type checkRecord struct {
	OID       OID        `json:"oid"`
	Name      string     `json:"name"`
	Condition storedExpr `json:"condition"`
	NotValid  bool       `json:"not_valid,omitempty"`
	NoInherit bool       `json:"no_inherit,omitempty"`
	Form      form.Form  `json:"form,omitempty"`
	Comment   string     `json:"comment,omitempty"`
}

// RecordKey returns the key of an object's record. Parents sort before their children.
func RecordKey(object Object) string {
	oid, _ := object.Identity()
	return recordKey(object, oid)
}

func recordKey(object Object, oid OID) string {
	rank, _ := kindOf(object)
	if IsTemporary(object) {
		return fmt.Sprintf("%d/%d%s", rank, oid, temporaryMark)
	}
	return fmt.Sprintf("%d/%d", rank, oid)
}

func kindOf(object Object) (rank int, kind string) {
	switch object.(type) {
	case *Role:
		return 0, "role"
	case *Database:
		return 1, "database"
	case *Schema:
		return 2, "schema"
	case *Extension:
		return 3, "extension"
	case *Type:
		return 3, "type"
	case *Statistics:
		return 6, "statistics"
	case *Sequence:
		return 4, "sequence"
	case *Routine:
		return 4, "routine"
	}
	return 5, "table"
}

// Encode returns an object's record.
func Encode(object Object) ([]byte, error) {
	oid, key := object.Identity()
	_, kind := kindOf(object)
	r := record{Version: recordVersion, Kind: kind, OID: oid, Parent: key.Parent, Name: key.Identifier()}
	if commented, ok := object.(Commented); ok {
		r.Comment = *commented.CommentField()
	}
	r.putAccess(object)
	switch object := object.(type) {
	case *Extension:
		r.Name, r.ExtensionVersion = object.Members.Name, object.Version
	case *Statistics:
		r.Name, r.Statistics = object.Name, &object.StatisticsDefinition
	case *Table:
		if err := r.putTable(object); err != nil {
			return nil, err
		}
	case *Type:
		if err := r.putType(object); err != nil {
			return nil, err
		}
	case *Routine:
		r.Routine = &object.RoutineDefinition
	case *Sequence:
		r.Type, r.Sequence = object.Type.OID, &object.SequenceOptions
	}
	return json.Marshal(r)
}

func (r *record) putTable(t *Table) (err error) {
	store := func(e *expr.Expr) (stored storedExpr) {
		if err == nil {
			stored, err = storeExpr(e)
		}
		return stored
	}
	for _, c := range t.Columns {
		r.Columns = append(r.Columns, columnRecord{ID: c.ID, Name: c.Name, Type: c.DeclaredType().OID, Mod: c.Mod, NotNull: c.NotNull, Comment: c.Comment, DefaultOID: c.DefaultOID,
			Default: store(c.Default), Missing: store(c.Missing), Generated: store(c.Generated), Form: c.Form, Identity: c.Identity, Collation: c.Collation, ACL: c.ACL, Hints: c.Hints})
	}
	r.View, r.PartitionForm = t.View, t.PartitionForm
	r.ReplicaIdentity, r.Dataset, r.Aggregates = t.ReplicaIdentity, t.Dataset, storeAggregates(t.Aggregates, store)
	r.PartitionKey, r.Bound = t.PartitionKey.record(store), t.Bound
	r.Unlogged, r.OnCommit, r.Parameters = t.Unlogged, t.OnCommit, t.Parameters
	if t.Position(t.LastColumn) < 0 {
		r.LastColumn = t.LastColumn
	}
	for _, trigger := range t.Triggers {
		r.Triggers = append(r.Triggers, triggerRecord{trigger, store(trigger.When)})
	}
	r.KeyFiring, r.TriggersBelow = t.KeyFiring, t.TriggersBelow
	for _, c := range t.Checks {
		r.Checks = append(r.Checks, checkRecord{c.OID, c.Name, store(c.Condition), c.NotValid, c.NoInherit, c.Form, c.Comment})
	}
	r.Indexes, r.LastHidden = storeIndexes(t.Indexes, store), t.LastHidden
	r.ForeignKeys, r.ClusterBy, r.PartitionBy = t.ForeignKeys, t.ClusterBy, store(t.PartitionBy)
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
	if commented, ok := object.(Commented); ok && err == nil {
		*commented.CommentField() = r.Comment
	}
	if err == nil {
		r.fillAccess(object)
		c, err = c.With(object)
	}
	if err == nil && typeDefinedBy(object) != 0 {
		c, err = c.relink(typeDefinedBy(object))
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
		} else if r.Role != nil {
			return &Role{OID: r.OID, Name: r.Name, RoleOptions: *r.Role}, nil
		}
	case *Database:
		if r.Kind == "schema" {
			return &Schema{OID: r.OID, Database: r.Parent, Name: r.Name}, nil
		}
	case *Schema:
		if database, ok := c.Object(parent.Database).(*Database); ok && r.Kind == "table" {
			return r.table(c, database, parent)
		} else if ok && r.Statistics != nil {
			return &Statistics{OID: r.OID, Namespace: parent.OID, Schema: parent.Name, Name: r.Name, StatisticsDefinition: *r.Statistics}, nil
		} else if ok && r.Kind == "extension" {
			return r.extension(database, parent)
		} else if ok && r.Defined != nil {
			return r.userType(c, database, parent)
		} else if ok && r.Routine != nil {
			return &Routine{OID: r.OID, Namespace: parent.OID, Database: database.Name, Schema: parent.Name, Name: r.Name,
				RoutineDefinition: *r.Routine, resolved: &signatureCache{}}, nil
		} else if ok && r.Kind == "sequence" && r.Sequence != nil {
			t, err := storedType(r.Type, types.ByOID)
			return &Sequence{OID: r.OID, Namespace: parent.OID, Database: database.Name, Schema: parent.Name, Name: r.Name,
				Type: t, SequenceOptions: *r.Sequence}, err
		}
	}
	return nil, fmt.Errorf("its parent %d is missing", r.Parent)
}

func (r *record) table(defined *Catalog, database *Database, schema *Schema) (_ *Table, err error) {
	load := func(stored storedExpr) (e *expr.Expr) {
		if err == nil {
			e, err = stored.load(defined.TypeByOID)
		}
		return e
	}
	t := &Table{OID: r.OID, Namespace: schema.OID, Database: database.Name, Schema: schema.Name, Name: r.Name,
		LastColumn: r.LastColumn, ForeignKeys: r.ForeignKeys, ClusterBy: r.ClusterBy}
	for _, c := range r.Columns {
		columnType, err := storedType(c.Type, defined.TypeByOID)
		if err != nil {
			return nil, err
		}
		t.Columns = append(t.Columns, Column{ID: c.ID, Name: c.Name, NotNull: c.NotNull, Comment: c.Comment, DefaultOID: c.DefaultOID,
			Default: load(c.Default), Missing: load(c.Missing), Generated: load(c.Generated), Form: c.Form, Identity: c.Identity, Collation: c.Collation, Hints: c.Hints, ACL: c.ACL})
		t.Columns[len(t.Columns)-1].Declare(columnType, c.Mod)
		t.LastColumn = max(t.LastColumn, c.ID)
	}
	t.ReplicaIdentity, t.Dataset, t.Aggregates = r.ReplicaIdentity, r.Dataset, loadAggregates(r.Aggregates, load)
	t.Indexes, t.LastHidden = loadIndexes(r.Indexes, load), r.LastHidden
	for _, stored := range r.Triggers {
		stored.When = load(stored.Condition)
		t.Triggers = append(t.Triggers, stored.Trigger)
	}
	t.KeyFiring, t.TriggersBelow = r.KeyFiring, r.TriggersBelow
	for _, c := range r.Checks {
		t.Checks = append(t.Checks, Check{c.OID, c.Name, load(c.Condition), c.NotValid, c.NoInherit, c.Form, c.Comment})
	}
	t.PartitionBy, t.PartitionForm, t.View = load(r.PartitionBy), r.PartitionForm, r.View
	t.PartitionKey, t.Bound = r.PartitionKey.key(load), r.Bound
	t.Unlogged, t.OnCommit, t.Parameters = r.Unlogged, r.OnCommit, r.Parameters
	return t, err
}

// typeFinder returns the type that has an OID, or nil.
type typeFinder func(oid uint32) *types.Type

func storedType(oid uint32, find typeFinder) (*types.Type, error) {
	if t := find(oid); t != nil {
		return t, nil
	}
	return nil, fmt.Errorf("type %d is unknown", oid)
}
