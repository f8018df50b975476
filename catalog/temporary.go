package catalog

import (
	"slices"
	"strconv"
	"strings"

	"pimento/sql/pgerror"
)

// TemporaryAlias stands for the session's own temporary schema. An object is
// temporary if it is in such a schema: nothing of it reaches the metastore.
const TemporaryAlias = "pg_temp"

const (
	temporaryPrefix = TemporaryAlias + "_"
	// temporaryMark ends the record key of a temporary object.
	temporaryMark = "/temporary"
)

// OnCommit is what the end of a transaction does to a temporary table. The zero value keeps its rows.
type OnCommit string

// The actions.
const (
	DeleteRows OnCommit = "delete rows"
	DropTable  OnCommit = "drop"
)

// TemporarySchemaName returns the name of a session's temporary schema.
func TemporarySchemaName(processID int32) string {
	return temporaryPrefix + strconv.Itoa(int(processID))
}

// IsTemporarySchema reports whether a schema's name is that of some session's temporary schema.
func IsTemporarySchema(name string) bool { return strings.HasPrefix(name, temporaryPrefix) }

// IsTemporary reports whether the schema holds a session's temporary objects.
func (s *Schema) IsTemporary() bool { return IsTemporarySchema(s.Name) }

// IsTemporary reports whether the table ends with its session.
func (t *Table) IsTemporary() bool { return IsTemporarySchema(t.Schema) }

// IsTemporary reports whether the sequence ends with its session.
func (s *Sequence) IsTemporary() bool { return IsTemporarySchema(s.Schema) }

// IsTemporary reports whether an object ends with its session.
func IsTemporary(object Object) bool {
	o, ok := object.(interface{ IsTemporary() bool })
	return ok && o.IsTemporary()
}

// IsTemporaryRecord reports whether a key that RecordKey returned is a temporary object's.
func IsTemporaryRecord(key string) bool { return strings.HasSuffix(key, temporaryMark) }

// Persistence returns the table's relpersistence, which its indexes share.
func (t *Table) Persistence() string { return persistence(t.IsTemporary(), t.Unlogged) }

// Persistence returns the sequence's relpersistence.
func (s *Sequence) Persistence() string { return persistence(s.IsTemporary(), s.Unlogged) }

func persistence(temporary, unlogged bool) string {
	switch {
	case temporary:
		return "t"
	case unlogged:
		return "u"
	}
	return "p"
}

// TemporarySchema returns the session's temporary schema, or nil if it has none in this database.
func (m Mount) TemporarySchema() *Schema {
	if m.Temporary == "" {
		return nil
	}
	return m.Schema(m.Temporary)
}

// IsOthers reports whether a schema is another session's temporary one.
func (m Mount) IsOthers(schema *Schema) bool {
	return schema.IsTemporary() && schema.Name != m.Temporary
}

// StartsWithTemporary reports whether the search path puts new relations in the temporary schema, which need not exist yet.
func (s *Scope) StartsWithTemporary(m Mount) bool {
	at := slices.Index(s.SearchPath, TemporaryAlias)
	if at < 0 {
		return false
	}
	before := *s
	before.SearchPath = s.SearchPath[:at]
	return len(before.Path(m)) == 0
}

func errOthersTemporary() error {
	return pgerror.New(pgerror.FeatureNotSupported, "cannot access temporary tables of other sessions")
}
