package catalog

import (
	"cmp"
	"errors"
	"slices"

	"pimento/sql/expr"
	"pimento/sql/extension"
	"pimento/sql/parse"
	"pimento/sql/types"
)

// Extension is an extension as a database has installed it. It is a child of
// the schema in which its members have their names, and is immutable.
type Extension struct {
	// Namespace is the OID of Schema.
	OID, Namespace, DatabaseOID OID
	Database, Schema            string
	Version, Comment            string
	Ownership
	Members *extension.Extension
}

// ProceduralLanguage is the extension that every database has. It has no record.
const ProceduralLanguage, ProceduralLanguageComment = "plpgsql", "PL/pgSQL procedural language"

// ExtensionClass is the class of a reference to any member of an extension.
const ExtensionClass ReferenceClass = "pg_extension"

const extensionLink = "extension" // from a database to its extensions

// ExtensionKey returns the key of an extension's name, which no identifier or type has.
func ExtensionKey(parent OID, name string) Key { return Key{parent, "\x00extension\x00" + name} }

// Identity implements Object.
func (e *Extension) Identity() (OID, Key) { return e.OID, ExtensionKey(e.Namespace, e.Members.Name) }

// CommentField implements Commented.
func (e *Extension) CommentField() *string { return &e.Comment }

func (r *record) extension(database *Database, schema *Schema) (*Extension, error) {
	e := &Extension{OID: r.OID, Namespace: schema.OID, DatabaseOID: database.OID, Database: database.Name, Schema: schema.Name,
		Version: r.ExtensionVersion, Members: extension.Named(r.Name)}
	if e.Members == nil {
		return nil, errors.New("this server has no such extension")
	}
	return e, nil
}

// Extensions returns those of the database, oldest first.
func (m Mount) Extensions() []*Extension {
	return linked[*Extension](m.Catalog, Key{m.OID, extensionLink})
}

// Extension returns the installation of an extension, or nil.
func (m Mount) Extension(members *extension.Extension) *Extension {
	for _, e := range m.Extensions() {
		if e.Members == members {
			return e
		}
	}
	return nil
}

// ExtensionResolver finds extensions as one statement sees them. A Scope is one, and so is the Session of a connection's types.Env.
type ExtensionResolver interface {
	// Extensions returns those among whose members a name is looked for.
	Extensions(name Name) ([]*Extension, error)
	// Installed returns nil unless the session's database has the extension.
	Installed(*extension.Extension) *Extension
}

// Extensions implements ExtensionResolver.
func (s *Scope) Extensions(name Name) ([]*Extension, error) {
	m, err := s.reach(name)
	if err != nil {
		return nil, err
	}
	installed := m.Extensions()
	if len(installed) == 0 {
		return nil, nil
	}
	schemas := s.searched(m, name)
	return slices.DeleteFunc(installed, func(e *Extension) bool {
		return !slices.ContainsFunc(schemas, func(schema *Schema) bool { return schema.OID == e.Namespace })
	}), nil
}

// Installed implements ExtensionResolver.
func (s *Scope) Installed(members *extension.Extension) *Extension {
	m, err := s.Mount(Name{})
	if err != nil {
		return nil
	}
	return m.Extension(members)
}

// MemberQualifier returns the schema and the dot that a statement must put before the name
// of an extension's function, operator or operator class. That is nothing if the search path finds it.
func (s *Scope) MemberQualifier(members *extension.Extension, isShadowed bool) string {
	e := s.Installed(members)
	if searched, _ := s.Extensions(Name{}); e == nil || !isShadowed && slices.Contains(searched, e) {
		return ""
	}
	return parse.QuoteIdentifier(e.Schema) + "."
}

func (n formNames) Qualifier(name string, isShadowed bool) string {
	return n.scope.MemberQualifier(extension.Named(name), isShadowed)
}

// extensionTypeName is TypeName for a type of an extension.
func (s *Scope) extensionTypeName(members *extension.Extension, t *types.Type) string {
	_, found, _, _ := s.TypeHolder(Name{Object: members.Type.Name})
	_, isFound := found.(*Extension)
	return s.MemberQualifier(members, !isFound) + t.SQLName
}

// Extensions returns those whose members the table's columns, indexes and expressions use.
func (t *Table) Extensions() (used []*extension.Extension) {
	for _, e := range extension.All() {
		hasType := func(c Column) bool {
			return c.Type.Contains(func(t *types.Type) bool { return extension.OfType(t) == e })
		}
		hasClass := func(i Index) bool {
			return slices.ContainsFunc(i.Order, func(o KeyOrder) bool { return extension.OfOperatorClass(o.OperatorClass) == e })
		}
		if slices.ContainsFunc(t.Columns, hasType) || slices.ContainsFunc(t.Indexes, hasClass) ||
			slices.ContainsFunc(t.expressions(), func(x *expr.Expr) bool { return UsesExtension(x, e) }) {
			used = append(used, e)
		}
	}
	return used
}

// UsesExtension reports whether x, which may be nil, calls a function of an extension or has a value of its type.
func UsesExtension(x *expr.Expr, e *extension.Extension) bool {
	return x != nil && x.Any(func(n *expr.Expr) bool { return extension.OfFunction(n.Func) == e || extension.OfType(n.Type) == e })
}

func (t *Table) expressions() []*expr.Expr {
	list := []*expr.Expr{t.PartitionBy}
	for _, column := range t.Columns {
		list = append(list, column.Default, column.Generated)
	}
	for _, check := range t.Checks {
		list = append(list, check.Condition)
	}
	for _, index := range t.Indexes {
		list = append(list, index.Exprs()...)
	}
	return list
}

// UsingExtension returns the tables of a database that use an extension's members. It looks at every one.
func (c *Catalog) UsingExtension(database OID, e *extension.Extension) (tables []*Table) {
	for schema := range c.Children(database) {
		oid, _ := schema.Identity()
		for child := range c.Children(oid) {
			if t, ok := child.(*Table); ok && slices.Contains(t.Extensions(), e) {
				tables = append(tables, t)
			}
		}
	}
	slices.SortFunc(tables, func(a, b *Table) int { return cmp.Compare(a.OID, b.OID) })
	return tables
}
