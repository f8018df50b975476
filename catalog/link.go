package catalog

import "cmp"

// link leads to an object from a key that many may share: the name of a
// constraint in a schema, or a relation with the kind of link as its name.
type link struct {
	from Key
	to   OID
}

// The kinds of link from a relation.
const (
	referencedLink = "referenced" // to a table with a foreign key to it
	namedLink      = "named"      // to a table with a regclass constant for it
	ownsLink       = "owns"       // to a sequence of one of its columns
	typeLink       = "type"       // from a type to what uses it
	impliedLink    = "implied"    // from an array type or a multirange to the type that it comes with
	memberLink     = "member"     // from the relation or a constraint of a type to the type
	indexLink      = "index"      // to the table of which it is an index
	constraintLink = "constraint" // from a constraint to its table
)

type linkOrder struct{}

func (linkOrder) Compare(a, b link) int {
	return cmp.Or(keyOrder{}.Compare(a.from, b.from), cmp.Compare(a.to, b.to))
}

func linksOf(object Object) []link {
	if e, ok := object.(*Extension); ok {
		return []link{{Key{e.DatabaseOID, extensionLink}, e.OID}}
	}
	if t, ok := object.(*Table); ok {
		return append(t.links(), dependencyLinks(t)...)
	} else if t, ok := object.(*Type); ok {
		return t.links()
	} else if s, ok := object.(*Sequence); ok && s.Owner.Table != 0 {
		return []link{{Key{s.Owner.Table, ownsLink}, s.OID}}
	}
	return dependencyLinks(object)
}

func (t *Table) links() (links []link) {
	add := func(parent OID, name string) { links = append(links, link{Key{parent, name}, t.OID}) }
	for _, relation := range t.Named() {
		add(relation, namedLink)
	}
	if t.Bound != nil {
		add(t.Bound.Parent, partitionLink)
	}
	if len(t.Aggregates) > 0 {
		links = append(links, link{aggregatesKey, t.OID})
	}
	for _, used := range t.Types() {
		add(used, typeLink)
	}
	for _, index := range t.Indexes {
		add(index.OID, indexLink)
		if index.IsConstraint() {
			add(t.Namespace, index.Name)
			add(index.Constraint, constraintLink)
		}
	}
	for _, check := range t.Checks {
		add(t.Namespace, check.Name)
		add(check.OID, constraintLink)
	}
	for _, key := range t.ForeignKeys {
		add(t.Namespace, key.Name)
		add(key.OID, constraintLink)
		add(key.Table, referencedLink)
	}
	return append(links, t.triggerLinks()...)
}

func linked[T Object](c *Catalog, from Key) (objects []T) {
	entries := c.byLink.Iterator()
	entries.Seek(link{from: from})
	for l, object, ok := entries.Next(); ok && l.from == from; l, object, ok = entries.Next() {
		objects = append(objects, object.(T))
	}
	return objects
}

// Referencing returns the tables that have a foreign key to a table, which may be one of them, oldest first.
func (c *Catalog) Referencing(table OID) []*Table {
	return linked[*Table](c, Key{table, referencedLink})
}

// WithConstraint returns the tables of a schema that have a constraint of a name.
func (c *Catalog) WithConstraint(schema OID, name string) []*Table {
	return linked[*Table](c, Key{schema, name})
}

// TableWithConstraint returns the table that has the constraint with an OID, or nil.
func (c *Catalog) TableWithConstraint(oid OID) *Table {
	for _, table := range linked[*Table](c, Key{oid, constraintLink}) {
		return table
	}
	return nil
}

// IndexByOID returns an index and its table, or nil.
func (c *Catalog) IndexByOID(oid OID) (*Table, *Index) {
	for _, table := range linked[*Table](c, Key{oid, indexLink}) {
		return table, find(table.Indexes, func(i *Index) bool { return i.OID == oid })
	}
	return nil, nil
}
