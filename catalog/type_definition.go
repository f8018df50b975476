package catalog

import (
	"fmt"

	"pimento/sql/parse"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// Members is what a domain or a composite type is made of, in the shape of a table
// that holds no rows. A domain has one column, "value", with its default and constraints.
func (t *Type) Members() *Table {
	table := t.Body.Clone()
	table.OID, table.Namespace, table.Database, table.Schema, table.Name = t.Relation, t.Namespace, t.Database, t.Schema, t.Name
	table.Ownership, table.MembersOf = Ownership{OwnerRole: t.OwnerRole}, t
	return table
}

// RangeDefinition is what a range type has besides its name. Its multirange type is in the same schema.
type RangeDefinition struct {
	Subtype OID `json:"subtype"`
	// Collation is a name or empty, and Difference is the subtype_diff function. Neither changes any result.
	Collation     string `json:"collation,omitempty"`
	Difference    OID    `json:"difference,omitempty"`
	MultiName     string `json:"multi_name"`
	MultiOID      OID    `json:"multi"`
	MultiArrayOID OID    `json:"multi_array"`
}

// putType fills the record of a type.
func (r *record) putType(t *Type) error {
	if r.Defined = &t.TypeDefinition; t.Body == nil {
		return nil
	}
	return r.putTable(t.Body)
}

// userType reads the record of a type.
func (r *record) userType(c *Catalog, database *Database, schema *Schema) (_ *Type, err error) {
	t := &Type{OID: r.OID, Namespace: schema.OID, Database: database.Name, Schema: schema.Name, Name: r.Name, TypeDefinition: *r.Defined}
	if t.Kind == DomainKind || t.Kind == CompositeKind {
		if t.Body, err = r.table(c, database, schema); err != nil {
			return nil, err
		}
	}
	return t, t.link(c)
}

func describedType(oid, array OID, name string) types.Type {
	return types.Type{OID: uint32(oid), ArrayOID: uint32(array), Name: name, SQLName: parse.QuoteIdentifier(name)}
}

// link gives a type that has been read from its record its SQL.
func (t *Type) link(c *Catalog) error {
	sql := describedType(t.OID, t.ArrayOID, t.Name)
	switch {
	case t.Kind == EnumKind:
		sql.Size, sql.Category, sql.Kind, sql.Labels, sql.Codec = 4, types.CategoryEnum, vector.Bytes, t.Labels, t.Labels.Codec(sql.SQLName)
		t.SQL = types.Define(sql, ArrayName(t.Name))
	case t.Kind == DomainKind && len(t.Body.Columns) == 1:
		sql.Domain = t.domain()
		t.SQL = types.DefineDomain(sql, ArrayName(t.Name))
	case t.Kind == CompositeKind:
		sql.Fields, sql.Standalone = t.Body.fields(), true
		t.SQL = types.RowType(sql)
	case t.Kind == RangeKind && t.Range != nil:
		subtype, err := storedType(uint32(t.Range.Subtype), c.TypeByOID)
		if err != nil {
			return err
		}
		t.SQL = types.DefineRange(subtype, sql, describedType(t.Range.MultiOID, t.Range.MultiArrayOID, t.Range.MultiName), ArrayName).Single
	default:
		return fmt.Errorf("its kind %q is unknown", t.Kind)
	}
	return nil
}

// Variants returns the type, its array type, and those of its multirange if it has one.
func (t *Type) Variants() []*types.Type {
	if t.Range == nil {
		return []*types.Type{t.SQL, t.SQL.Array}
	}
	return []*types.Type{t.SQL, t.SQL.Array, t.SQL.Range.Multi, t.SQL.Range.Multi.Array}
}

// Types returns the user's types that the definition uses.
func (t *Type) Types() []OID {
	switch {
	case t.Body != nil:
		return t.Body.Types()
	case t.Range != nil && t.SQL != nil:
		return declaredTypes(t.SQL.Range.Subtype)
	}
	return nil
}

// IsTemporary reports whether the type ends with its session.
func (t *Type) IsTemporary() bool { return IsTemporarySchema(t.Schema) }

func (t *Type) lastOID() OID {
	last := max(t.ArrayOID, t.Relation)
	for _, label := range t.Labels {
		last = max(last, OID(label.OID))
	}
	if t.Range != nil {
		last = max(last, t.Range.MultiOID, t.Range.MultiArrayOID)
	} else if t.Body != nil {
		last = max(last, t.Body.lastOID())
	}
	return last
}

func (t *Type) links() (links []link) {
	add := func(parent OID, name string) { links = append(links, link{Key{parent, name}, t.OID}) }
	for _, used := range t.Types() {
		add(used, typeLink)
	}
	for _, named := range t.Named() {
		add(named, domainLink)
	}
	if add(t.ArrayOID, impliedLink); t.Range != nil {
		add(t.Range.MultiOID, impliedLink)
		add(t.Range.MultiArrayOID, impliedLink)
	} else if t.Relation != 0 {
		add(t.Relation, memberLink)
	} else if t.Body != nil {
		for _, check := range t.Body.Checks {
			add(check.OID, memberLink)
		}
	}
	return links
}

// TypeWithMember returns the composite type whose relation has an OID, the domain whose constraint has, or nil.
func (c *Catalog) TypeWithMember(oid OID) *Type {
	for _, t := range linked[*Type](c, Key{oid, memberLink}) {
		return t
	}
	return nil
}

// TypeUsers returns the tables, types and other objects whose definitions hold a type, oldest first.
func (c *Catalog) TypeUsers(oid OID) []Object { return linked[Object](c, Key{oid, typeLink}) }

// AllTypeUsers is TypeUsers with the users of those in turn, each once.
func (c *Catalog) AllTypeUsers(oid OID) (all []Object) {
	seen := map[Object]bool{}
	for queue := []OID{oid}; len(queue) > 0; queue = queue[1:] {
		for _, user := range c.TypeUsers(queue[0]) {
			if !seen[user] {
				seen[user], all, queue = true, append(all, user), append(queue, typeDefinedBy(user))
			}
		}
	}
	return all
}

// typeDefinedBy returns the OID of the type that an object is or implies, or 0.
func typeDefinedBy(object Object) OID {
	switch object := object.(type) {
	case *Type:
		return object.OID
	case *Table:
		return object.RowTypeOID()
	}
	return 0
}

// declaredTypes is TypesIn for a declaration, which also follows a table's row type.
func declaredTypes(t *types.Type) []OID {
	if row := RecordIn(t); row != nil && IsUserType(row) {
		return []OID{OID(row.OID)}
	}
	return TypesIn(t)
}

// domainLink leads from a routine or a relation to a domain whose expressions name it.
const domainLink = "named by domain"

// Named returns the routines and the relations that a domain's default and constraints name.
func (t *Type) Named() []OID {
	if t.Body == nil {
		return nil
	}
	return t.Body.Named()
}

// DomainsNaming returns the domains that have an OID in their Named, oldest first.
func (c *Catalog) DomainsNaming(oid OID) []*Type { return linked[*Type](c, Key{oid, domainLink}) }
