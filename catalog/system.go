package catalog

import (
	_ "embed"
	"errors"
	"strings"
)

// The schemas that every database has without storing them.
var (
	pgCatalog         = &Schema{OID: 11, Name: "pg_catalog", Ownership: SharedSchema(BootstrapRole)}
	informationSchema = &Schema{OID: 13000, Name: "information_schema", Ownership: SharedSchema(BootstrapRole)}
)

// systemRelationNames lists PostgreSQL's system tables and views, so that a
// query of one is told that it is not built rather than that it is misspelled.
//
//go:embed system_relations.txt
var systemRelationNames string

// ErrSystemRelation is wrapped by the error for a name in that list.
var ErrSystemRelation = errors.New("system catalog")

// IsSystem reports whether s is pg_catalog or information_schema.
func (s *Schema) IsSystem() bool { return s == pgCatalog || s == informationSchema }

var systemRelations = func() map[Key]bool {
	set := map[Key]bool{}
	for _, name := range strings.Fields(systemRelationNames) {
		schema, relation, _ := strings.Cut(name, ".")
		set[Key{systemSchema(schema).OID, relation}] = true
	}
	return set
}()

func systemSchema(name string) *Schema {
	switch name {
	case pgCatalog.Name:
		return pgCatalog
	case informationSchema.Name:
		return informationSchema
	}
	return nil
}
