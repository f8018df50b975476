package catalog

import (
	"slices"
	"strings"

	"pimento/sql/expr"
	"pimento/sql/extension"
	"pimento/sql/parse"
	"pimento/sql/pgerror"
	"pimento/sql/types"
)

// Type is a type that a user has defined, with its array type. It is immutable.
//
// Types are compared by address, so each version of a catalog has one SQL for
// an OID, which all of its objects share. A new definition has a new SQL, and
// Replay reads the objects that use it again.
type Type struct {
	// Namespace is the OID of Schema.
	OID, Namespace         OID
	Database, Schema, Name string
	Comment                string
	Ownership
	TypeDefinition
	// Body has the columns and the constraints of Members, for a domain or a composite type.
	Body *Table
	// SQL is set once the type is in a catalog.
	SQL *types.Type
}

// TypeDefinition is the part of a Type that its record holds as it is.
type TypeDefinition struct {
	Kind     TypeKind   `json:"kind"`
	ArrayOID OID        `json:"array"`
	Labels   types.Enum `json:"labels,omitempty"`
	// Relation is a composite type's OID in pg_class.
	Relation OID              `json:"relation,omitempty"`
	Range    *RangeDefinition `json:"range,omitempty"`
}

// TypeKind is a letter of pg_type.typtype.
type TypeKind string

// The kinds.
const (
	EnumKind      TypeKind = "e"
	DomainKind    TypeKind = "d"
	CompositeKind TypeKind = "c"
	RangeKind     TypeKind = "r"
)

// Clone returns a copy to edit.
func (t *Type) Clone() *Type {
	c := *t
	if t.Body != nil {
		c.Body = t.Body.Clone()
	}
	return &c
}

// typePrefix, which no identifier holds, keeps the names of types apart from those of relations.
const typePrefix = "\x00"

// TypeKey returns the key of a type's name in a schema. A table holds one too, for its row type.
func TypeKey(schema OID, name string) Key { return Key{schema, typePrefix + name} }

// Identifier returns the name that a user gave.
func (k Key) Identifier() string {
	name, _, _ := strings.Cut(strings.TrimLeft(k.Name, typePrefix), routineSuffix)
	return name
}

// Identity implements Object.
func (t *Type) Identity() (OID, Key) { return t.OID, TypeKey(t.Namespace, t.Name) }

// CommentField implements Commented.
func (t *Type) CommentField() *string { return &t.Comment }

// ArrayName returns the name in pg_type of the array type of a type.
func ArrayName(element string) string { return parse.Clip("_"+element, parse.MaxIdentifierBytes) }

// IsUserType reports whether a catalog defines t.
func IsUserType(t *types.Type) bool { return OID(t.OID) >= FirstOID }

// UserType returns the definition of a type or of one that it implies, or nil if it is built in or gone.
func (c *Catalog) UserType(oid OID) *Type {
	if t, ok := c.Object(oid).(*Type); ok {
		return t
	}
	for _, t := range linked[*Type](c, Key{oid, impliedLink}) {
		return t
	}
	return nil
}

// TypeByOID returns a built-in or a user's type, or nil.
func (c *Catalog) TypeByOID(oid uint32) *types.Type {
	if t := types.ByOID(oid); t != nil || oid == 0 {
		return t
	}
	if t := c.UserType(OID(oid)); t != nil {
		variants := t.Variants()
		return variants[slices.IndexFunc(variants, func(v *types.Type) bool { return v.OID == oid })]
	}
	return c.rowTypeByOID(OID(oid))
}

// relink returns c after reading again what uses a type that has a new definition.
func (c *Catalog) relink(oid OID) (*Catalog, error) {
	for _, user := range c.TypeUsers(oid) {
		data, err := Encode(user)
		if err == nil {
			c, err = c.Replay(RecordKey(user), data, "")
		}
		if err != nil {
			return nil, err
		}
	}
	return c, nil
}

// Types returns the user's types that the table's columns and expressions use.
func (t *Table) Types() (used []OID) {
	for i := range t.Columns {
		used = append(used, declaredTypes(t.Columns[i].DeclaredType())...)
	}
	for _, e := range append(t.Expressions(), t.aggregateExprs()...) {
		used = append(used, TypesOf(e)...)
	}
	return used
}

// Expressions returns all that are stored with the table.
func (t *Table) Expressions() []*expr.Expr {
	all := append(t.keyExprs(), t.PartitionBy)
	for _, column := range t.Columns {
		all = append(all, column.Default, column.Generated)
	}
	for _, check := range t.Checks {
		all = append(all, check.Condition)
	}
	for _, index := range t.Indexes {
		all = append(all, index.Exprs()...)
	}
	return slices.DeleteFunc(all, func(e *expr.Expr) bool { return e == nil })
}

// TypesIn returns the user's types that t is made of.
func TypesIn(t *types.Type) (used []OID) {
	switch {
	case DomainOf(t) != nil:
		return []OID{OID(t.OID)}
	case t.Element != nil:
		return TypesIn(t.Element)
	case IsUserType(t) && t.Range != nil:
		return []OID{OID(t.Range.Single.OID)}
	case IsUserType(t) && RecordIn(t) == nil:
		return []OID{OID(t.OID)}
	}
	for _, field := range t.Fields {
		used = append(used, TypesIn(field.Type)...)
	}
	return used
}

// TypesOf returns the user's types that e uses. e may be nil.
func TypesOf(e *expr.Expr) (used []OID) {
	if e != nil {
		e.Any(func(n *expr.Expr) bool {
			used = append(used, TypesIn(n.Type)...)
			return false
		})
	}
	return used
}

// TypeResolver finds types as one statement sees them. A Scope is one, and so is the Session of a connection's types.Env.
type TypeResolver interface {
	// Type resolves a name. It returns nil if the schema exists and the type does not.
	Type(name Name) (*types.Type, error)
	// TypeByOID returns nil if there is no such type.
	TypeByOID(oid uint32) *types.Type
}

// TypeHolder resolves the name of a type, or of its array type. It returns a built-in
// type, or else the *Type or the *Table that holds the name, or neither.
func (s *Scope) TypeHolder(name Name) (builtin *types.Type, holder Object, isArray bool, err error) {
	m, err := s.reach(name)
	if err != nil {
		return nil, nil, false, err
	}
	schemas := s.searched(m, name)
	if name.Schema != "" && len(schemas) == 0 {
		return nil, nil, false, NoSuchSchema(name.Schema)
	}
	element, mayBeArray := strings.CutPrefix(name.Object, "_")
	for _, schema := range schemas {
		if t := types.ByName(name.Object); t != nil && schema == PgCatalog {
			return t, nil, false, nil
		} else if table := SystemRelationNamed(Key{schema.OID, name.Object}); table != nil {
			return nil, table.in(m.Name), false, nil
		} else if holder := m.Catalog.Holder(TypeKey(schema.OID, name.Object)); holder != nil {
			return nil, holder, false, nil
		} else if holder := m.Catalog.Holder(TypeKey(schema.OID, element)); holder != nil && mayBeArray {
			return nil, holder, true, nil
		}
	}
	return nil, nil, false, nil
}

// Type implements TypeResolver.
func (s *Scope) Type(name Name) (*types.Type, error) {
	t, holder, isArray, err := s.TypeHolder(name)
	switch holder := holder.(type) {
	case *Type:
		if t = holder.SQL; holder.Range != nil && (name.Object == holder.Range.MultiName || isArray && name.Object[1:] == holder.Range.MultiName) {
			t = t.Range.Multi
		}
	case *Table:
		t = holder.RowType()
	case *Extension:
		t = holder.Members.Type
	}
	if isArray {
		return t.Array, err
	}
	return t, err
}

// TypeByOID implements TypeResolver.
func (s *Scope) TypeByOID(oid uint32) *types.Type {
	m, err := s.Mount(Name{})
	if err != nil {
		return types.ByOID(oid)
	}
	return m.Catalog.TypeByOID(oid)
}

// TypeName returns a type's SQL name with its modifier, and with its schema unless the search path finds it.
func (s *Scope) TypeName(t *types.Type, mod int32) string {
	if members := extension.OfType(t); members != nil {
		return s.extensionTypeName(members, t)
	}
	m, err := s.Mount(Name{})
	if err != nil || !IsUserType(t) {
		return t.Format(mod)
	}
	if defined := m.Catalog.UserType(OID(t.OID)); defined != nil {
		if _, found, _, _ := s.TypeHolder(Name{Object: defined.Name}); found != Object(defined) {
			return parse.QuoteIdentifier(defined.Schema) + "." + t.Format(mod)
		}
	} else if table := m.Catalog.TableWithRowType(OID(t.OID)); table != nil {
		if _, found, _, _ := s.TypeHolder(Name{Object: table.Name}); found != Object(table) {
			return parse.QuoteIdentifier(table.Schema) + "." + t.Format(mod)
		}
	}
	return t.Format(mod)
}

// NoSuchType is the error for a type that does not exist.
func NoSuchType(name Name) *pgerror.Error {
	return pgerror.New(pgerror.UndefinedObject, `type "%s" does not exist`, name)
}
