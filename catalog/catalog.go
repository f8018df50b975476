package catalog

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strings"
	"sync"

	"github.com/benbjohnson/immutable"
)

const (
	// Superuser is the name that the bootstrap role starts with.
	Superuser = "postgres"
	// DefaultDatabase always exists, and DefaultDatabaseAlias is another name for it.
	DefaultDatabase, DefaultDatabaseAlias = "postgres", "spice"
	// DefaultSchema is in every new database.
	DefaultSchema = "public"
	// FirstOID is the least OID of an object that is not built in.
	FirstOID OID = 16384
	// OIDStep parts the OIDs of stored objects. Those between are for what a relation implies:
	// the array of its row type at +1, its row type at +2, and a view's rule at +3.
	OIDStep OID = 4
)

// Object is whatever has a record of its own: a *Role, *Database, *Schema, *Table, *Sequence, *Type, *Routine, *Extension or *Statistics.
type Object interface {
	// Identity returns the object's OID and the name that it holds in its parent.
	Identity() (OID, Key)
}

// Key is a name among the children of an object. Databases have the parent 0.
type Key struct {
	Parent OID
	Name   string
}

// Database is a set of schemas.
type Database struct {
	Comment string
	OID     OID
	Name    string
	Ownership
	DatabaseOptions
	DefaultACLs []DefaultACL
}

// DatabaseOptions is the part of a Database that its record holds as it is.
type DatabaseOptions struct {
	// ConnectionLimit is nil if there is none.
	ConnectionLimit    *int32 `json:"connection_limit,omitempty"`
	RefusesConnections bool   `json:"refuses_connections,omitempty"`
	IsTemplate         bool   `json:"is_template,omitempty"`
	Locale             Locale `json:"locale,omitzero"`
}

// Locale is what CREATE DATABASE asked for. It is only shown: every database behaves as C.UTF-8 does.
type Locale struct {
	// Collate and CType are empty for C.UTF-8, and ICU is unless that is the provider.
	Collate  string `json:"collate,omitempty"`
	CType    string `json:"ctype,omitempty"`
	ICU      string `json:"icu,omitempty"`
	ICURules string `json:"icu_rules,omitempty"`
}

// Schema is a set of relations.
type Schema struct {
	Comment       string
	OID, Database OID
	Name          string
	Ownership
	DefaultACLs []DefaultACL
}

// Identity implements Object.
func (d *Database) Identity() (OID, Key) { return d.OID, Key{Name: d.Name} }

// Identity implements Object.
func (s *Schema) Identity() (OID, Key) { return s.OID, Key{s.Database, s.Name} }

// Identity implements Object.
func (t *Table) Identity() (OID, Key) { return t.OID, Key{t.Namespace, t.Name} }

// Keys returns every name that an object holds. A table holds its row type's and its indexes' too.
func Keys(object Object) []Key {
	_, key := object.Identity()
	keys := []Key{key}
	if e, ok := object.(*Extension); ok && e.Members.Type != nil {
		keys = append(keys, TypeKey(key.Parent, e.Members.Type.Name))
	}
	if t, ok := object.(*Type); ok && t.Range != nil {
		keys = append(keys, TypeKey(key.Parent, t.Range.MultiName))
	}
	if table, ok := object.(*Table); ok {
		keys = append(keys, TypeKey(key.Parent, key.Name))
		for _, index := range table.Indexes {
			keys = append(keys, Key{key.Parent, index.Name})
		}
	}
	return keys
}

// Catalog is the objects of one metastore at one moment.
type Catalog struct {
	byOID *immutable.SortedMap[OID, Object]
	byKey *immutable.SortedMap[Key, Object]
	// byLink finds objects by what their parts are called and refer to.
	byLink *immutable.SortedMap[link, Object]
	// derived holds what Derived has worked out, and families what DerivedFromFamily has, for each partitioned table.
	derived   *sync.Map
	families  *immutable.SortedMap[OID, *sync.Map]
	summaries *summaries
}

type oidOrder struct{}

func (oidOrder) Compare(a, b OID) int { return cmp.Compare(a, b) }

type keyOrder struct{}

func (keyOrder) Compare(a, b Key) int {
	if a.Parent != b.Parent {
		return cmp.Compare(a.Parent, b.Parent)
	}
	return strings.Compare(a.Name, b.Name)
}

// New returns an empty catalog.
func New() *Catalog {
	return &Catalog{byOID: immutable.NewSortedMap[OID, Object](oidOrder{}), byKey: immutable.NewSortedMap[Key, Object](keyOrder{}),
		byLink: immutable.NewSortedMap[link, Object](linkOrder{}), derived: &sync.Map{},
		families: immutable.NewSortedMap[OID, *sync.Map](oidOrder{}), summaries: new(summaries)}
}

// With returns c with an object added, in place of any that has its OID. It
// fails if another object holds one of its names.
func (c *Catalog) With(object Object) (*Catalog, error) {
	oid, _ := object.Identity()
	keys, links := Keys(object), linksOf(object)
	next := *c.withoutEntries(c.Object(oid), keys, links)
	next.byOID, next.summaries = next.byOID.Set(oid, object), c.summariesWith(c.Object(oid), object)
	next.renewFamilies(object)
	for _, key := range keys {
		if holder := next.Holder(key); holder != nil && holder != c.Object(oid) {
			return nil, fmt.Errorf(`the name "%s" is taken`, key.Identifier())
		}
		next.byKey = next.byKey.Set(key, object)
	}
	for _, l := range links {
		next.byLink = next.byLink.Set(l, object)
	}
	return &next, nil
}

// Without returns c without the object that has an OID.
func (c *Catalog) Without(oid OID) *Catalog {
	old := c.Object(oid)
	if old == nil {
		return c
	}
	next := c.withoutEntries(old, nil, nil)
	next.byOID = next.byOID.Delete(oid)
	return next
}

// withoutEntries returns a copy of c without the names and links of an object, which may be nil, other than those to keep.
func (c *Catalog) withoutEntries(old Object, keys []Key, links []link) *Catalog {
	next := *c
	next.derived, next.summaries = &sync.Map{}, new(summaries)
	if old == nil {
		return &next
	}
	oid, _ := old.Identity()
	next.renewFamilies(old)
	next.families = next.families.Delete(oid)
	for _, l := range linksOf(old) {
		if !slices.Contains(links, l) {
			next.byLink = next.byLink.Delete(l)
		}
	}
	for _, key := range Keys(old) {
		if !slices.Contains(keys, key) {
			next.byKey = next.byKey.Delete(key)
		}
	}
	return &next
}

// Len returns how many objects there are.
func (c *Catalog) Len() int { return c.byOID.Len() }

// Object returns the object with an OID, or nil.
func (c *Catalog) Object(oid OID) Object {
	object, _ := c.byOID.Get(oid)
	return object
}

// Holder returns the object that holds a name, or nil. For an index's name that is its table.
func (c *Catalog) Holder(key Key) Object {
	object, _ := c.byKey.Get(key)
	return object
}

// Database returns a database by its own name, or nil.
func (c *Catalog) Database(name string) *Database {
	database, _ := c.Holder(Key{Name: name}).(*Database)
	return database
}

// Children yields an object's children in the order of their names. Those of 0 are the databases.
func (c *Catalog) Children(parent OID) iter.Seq[Object] {
	return func(yield func(Object) bool) {
		entries := c.byKey.Iterator()
		entries.Seek(Key{Parent: parent})
		for key, object, ok := entries.Next(); ok && key.Parent == parent; key, object, ok = entries.Next() {
			if _, own := object.Identity(); own == key && !yield(object) {
				return
			}
		}
	}
}

// LastOID returns the greatest OID in use, or the one before FirstOID.
func (c *Catalog) LastOID() OID {
	last := FirstOID - 1
	for entries := c.byOID.Iterator(); !entries.Done(); {
		oid, object, _ := entries.Next()
		last = max(last, oid, lastAccessOID(object))
		switch object := object.(type) {
		case *Table:
			last = max(last, object.lastOID())
		case *Type:
			last = max(last, object.lastOID())
		case *Sequence:
			last = max(last, object.Counter)
		}
	}
	return last
}
