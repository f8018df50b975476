package catalog

import (
	"slices"
	"strings"

	"pimento/catalog/spicepod"
	"pimento/sql/pgerror"
)

// Mount is a database as one statement sees it.
type Mount struct {
	*Database
	Catalog *Catalog
	// Declaration is nil unless a spicepod declares the database.
	Declaration *spicepod.Catalog
	// Temporary names the session's temporary schema. It is empty until the session has needed one here.
	Temporary string
}

// Schema returns a schema by name, or nil.
func (m Mount) Schema(name string) *Schema {
	if name == TemporaryAlias {
		return m.TemporarySchema()
	}
	if schema, ok := m.Catalog.Holder(Key{m.OID, name}).(*Schema); ok {
		return schema
	}
	return systemSchema(name)
}

// Shows reports whether the database's include patterns let a table be seen.
func (m Mount) Shows(table *Table) bool {
	return m.Declaration == nil || table.IsTemporary() || m.Declaration.Includes(table.Schema, table.Name)
}

// Scope resolves the names of one statement.
type Scope struct {
	Database, User string
	SearchPath     []string
	// Actor is the role whose privileges the statement has.
	Actor *Actor
	// Open finds a database by any of its names, or fails with 3D000.
	Open func(database string) (Mount, error)
}

// Mount returns the database that a name is in. Another than the session's needs the privilege to connect to it.
func (s *Scope) Mount(name Name) (Mount, error) {
	if name.Database == "" {
		return s.Open(s.Database)
	}
	m, err := s.Open(name.Database)
	if err == nil && m.Name != s.Database && s.Actor != nil {
		err = s.Actor.CheckConnect(m.Database)
	}
	return m, err
}

// Path returns the schemas of the search path that exist in a database, and that the role may use.
func (s *Scope) Path(m Mount) []*Schema {
	path := make([]*Schema, 0, len(s.SearchPath))
	for _, name := range s.SearchPath {
		if name == "$user" {
			name = s.User
		}
		if schema := m.Schema(name); schema != nil && !slices.Contains(path, schema) && s.mayUse(m, schema) {
			path = append(path, schema)
		}
	}
	return path
}

// FullPath is Path after the schemas that are searched first unless it names them.
func (s *Scope) FullPath(m Mount) []*Schema {
	path := s.Path(m)
	for _, implicit := range [...]*Schema{PgCatalog, m.TemporarySchema()} {
		if implicit != nil && !slices.Contains(path, implicit) {
			path = slices.Insert(path, 0, implicit)
		}
	}
	return path
}

// CheckSchema implements View.
func (s *Scope) CheckSchema(name Name) error {
	m, err := s.Mount(name)
	if err == nil && m.Schema(name.Schema) == nil {
		return NoSuchSchema(name.Schema)
	}
	return err
}

// Relation returns the table that holds a name, as its own or as an index's, or nil. It is for
// statements that change the table, and fails on a sequence or a system relation.
func (s *Scope) Relation(name Name) (*Table, error) {
	table, err := s.relation(name)
	if table != nil && table.System != nil {
		return nil, table.CheckNotSystem()
	}
	return table, err
}

func (s *Scope) relation(name Name) (*Table, error) {
	holder, err := s.Holder(name)
	if _, ok := holder.(*Sequence); ok {
		return nil, pgerror.New(pgerror.WrongObjectType, `"%s" is not a table`, name.Object)
	}
	table, _ := holder.(*Table)
	return table, err
}

// searched returns the schemas in which a name is looked for.
func (s *Scope) searched(m Mount, name Name) []*Schema {
	if name.Schema == "" {
		return s.FullPath(m)
	} else if schema := m.Schema(name.Schema); schema != nil {
		return []*Schema{schema}
	}
	return nil
}

// Holder returns the table or the sequence that holds a name, or nil.
func (s *Scope) Holder(name Name) (Object, error) {
	m, err := s.reach(name)
	if err != nil {
		return nil, err
	}
	for _, schema := range s.searched(m, name) {
		key := Key{schema.OID, name.Object}
		if schema.IsSystem() {
			if table := SystemRelationNamed(key); table != nil {
				return table.in(m.Name), nil
			}
		}
		holder := m.Catalog.Holder(key)
		if table, isTable := holder.(*Table); holder != nil && (!isTable || m.Shows(table)) {
			if m.IsOthers(schema) {
				return nil, errOthersTemporary()
			}
			return holder, nil
		}
	}
	if table := s.unlisted(m, name); table != nil {
		return table, nil
	}
	return nil, nil
}

// Table resolves a table's name, or fails with PostgreSQL's error.
func (s *Scope) Table(name Name) (*Table, error) {
	switch table, err := s.relation(name); {
	case err != nil:
		return nil, err
	case table == nil:
		return nil, NoSuchRelation(name)
	case table.Name != name.Object:
		return nil, pgerror.New(pgerror.WrongObjectType, `cannot open relation "%s"`, name.Object).
			WithDetail("This operation is not supported for indexes.")
	default:
		return table, nil
	}
}

// String returns the parts that are given, joined by dots and not quoted.
func (n Name) String() string {
	return strings.Join(slices.DeleteFunc([]string{n.Database, n.Schema, n.Object}, func(part string) bool { return part == "" }), ".")
}

// Match returns the place of name among candidates: that of the exact one, or
// else that of the only one that differs in case alone, or else -1.
func Match(name string, candidates []string) (place int, ambiguous bool) {
	if place = slices.Index(candidates, name); place >= 0 {
		return place, false
	}
	for i, candidate := range candidates {
		if strings.EqualFold(name, candidate) {
			if place >= 0 {
				return -1, true
			}
			place = i
		}
	}
	return place, false
}

// NoSuchDatabase is the error for a database that does not exist.
func NoSuchDatabase(name string) *pgerror.Error {
	return pgerror.New(pgerror.InvalidCatalogName, `database "%s" does not exist`, name)
}

// NoSuchSchema is the error for a schema that does not exist.
func NoSuchSchema(name string) *pgerror.Error {
	return pgerror.New(pgerror.InvalidSchemaName, `schema "%s" does not exist`, name)
}
