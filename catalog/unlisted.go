package catalog

import (
	"slices"

	"pimento/sql/extension"
)

// StatementsExtension is the extension whose views are there without it.
const StatementsExtension = "pg_stat_statements"

// runtimeSchema is only the home of its relations. It takes no name, so a user can have a schema runtime too.
var runtimeSchema = &Schema{OID: 9949, Name: "runtime"}

// IsUnlisted reports whether t is a system relation that a new PostgreSQL database lacks. The catalogs
// leave those out, so that no tool takes them for a user's, and any other relation can have their names.
func (t *Table) IsUnlisted() bool { return t.System != nil && t.System.Unlisted }

// UnlistedRelations returns the relations that SystemRelations leaves out.
func UnlistedRelations() []*Table { return systemRelations().unlisted }

// unlisted returns the unlisted relation that a name stands for if nothing else holds it, or nil.
func (s *Scope) unlisted(m Mount, name Name) *Table {
	i := slices.IndexFunc(UnlistedRelations(), func(t *Table) bool { return t.Name == name.Object })
	if i < 0 {
		return nil
	}
	t := UnlistedRelations()[i]
	isFound := name.Schema == t.Schema || name.Schema == "" && (t.Namespace == PgCatalog.OID || slices.Contains(s.SearchPath, t.Schema))
	if installed := m.Extension(extension.Named(StatementsExtension)); installed != nil && t.Namespace == PgCatalog.OID {
		isFound = isFound || name.Schema == installed.Schema
	}
	if !isFound {
		return nil
	}
	return t.in(m.Name)
}
