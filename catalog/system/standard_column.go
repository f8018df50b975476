package system

import (
	"slices"
	"strconv"

	"pimento/catalog"
	"pimento/sql/lists"
)

func shownColumns(c *Context, r class) []attribute {
	if !r.isStandard() || c.isOthers(r.Schema) {
		return nil
	}
	return where(liveAttributes(r), func(a attribute) bool { return c.holdsColumn(a, catalog.ColumnPrivileges) })
}

// ownedColumns makes a row of each column that passes a test, in the tables that the role owns.
func ownedColumns(test func(*Context, attribute) bool) func(*Context, class) []attribute {
	return func(c *Context, r class) []attribute {
		return where(shownColumns(c, r), func(a attribute) bool { return c.Actor().Owns(&r.Ownership) && test(c, a) })
	}
}

// attributeType returns a column's type, or the one that its domain is over.
func attributeType(a attribute) catalog.OID {
	if domain := catalog.DomainOf(a.Domain); domain != nil {
		return typeOID(domain.Value().DeclaredType())
	}
	return typeOID(a.DeclaredType())
}

// ofIdentity makes a column that is NULL except for an identity column.
func ofIdentity(value func(*catalog.Sequence) any, otherwise any) func(*Context, attribute) any {
	return func(c *Context, a attribute) any {
		if a.Identity != "" {
			for _, s := range c.Catalog.Owned(a.of.OID) {
				if s.Owner.Identity && s.Owner.Column == a.ID {
					return value(s)
				}
			}
		}
		return otherwise
	}
}

func (c *Context) nameOfCollation(oid catalog.OID) (schema, name string) {
	if oid == 0 || oid == defaultCollation {
		return "", ""
	}
	name, _ = c.listedName(collationListing, oid)
	return catalog.PgCatalog.Name, name
}

// generatedFrom is a generated column and one that it reads.
type generatedFrom struct {
	attribute
	source *catalog.Column
}

func init() {
	table := fullName("table", func(c *Context, a attribute) (string, string) { return nameOfClass(c, a.of) })
	column := merge(table, columns{"column_name": func(a attribute) any { return a.Name }})
	number := func(a attribute) any { return a.number }
	domain := fullName("domain", func(c *Context, a attribute) (string, string) {
		t := a.declaredType(c)
		return c.nameOfType(choose(t.base != 0, t.oid, 0))
	})
	collation := fullName("collation", func(c *Context, a attribute) (string, string) { return c.nameOfCollation(a.collation(c)) })
	rows := size{10 * systemRelationCount, 8}
	defineStandard("columns", overClasses(shownColumns, standardKeys, rows, column, domain, collation, dataTypeColumns("udt", attributeType),
		figureColumns(func(a attribute) (catalog.OID, int32) { return typeOID(a.Type), a.Mod }), columns{
			"ordinal_position":    number,
			"dtd_identifier":      number,
			"is_nullable":         func(c *Context, a attribute) any { return !a.NotNull && !a.declaredType(c).notNull() },
			"is_self_referencing": false,
			"is_identity":         func(a attribute) any { return a.Identity != "" },
			"identity_generation": func(a attribute) any {
				return map[catalog.Identity]any{catalog.IdentityAlways: "ALWAYS", catalog.IdentityByDefault: "BY DEFAULT"}[a.Identity]
			},
			"identity_start":        ofIdentity(func(s *catalog.Sequence) any { return s.Start }, nil),
			"identity_increment":    ofIdentity(func(s *catalog.Sequence) any { return s.Increment }, nil),
			"identity_maximum":      ofIdentity(func(s *catalog.Sequence) any { return s.Max }, nil),
			"identity_minimum":      ofIdentity(func(s *catalog.Sequence) any { return s.Min }, nil),
			"identity_cycle":        ofIdentity(func(s *catalog.Sequence) any { return s.Cycle }, false),
			"is_generated":          func(a attribute) any { return choose(a.Generated != nil, "ALWAYS", "NEVER") },
			"is_updatable":          func(c *Context, a attribute) any { return c.changesAllowed(a.of.Table, a.ID) == allChanges },
			"column_default":        func(c *Context, a attribute) any { return c.shownIf(a.expression() != nil && a.Generated == nil, a) },
			"generation_expression": func(c *Context, a attribute) any { return c.shownIf(a.Generated != nil, a) },
		}))
	defineStandard("column_udt_usage", overClasses(ownedColumns(func(*Context, attribute) bool { return true }), standardKeys, rows, column,
		fullName("udt", func(c *Context, a attribute) (string, string) { return c.nameOfType(typeOID(a.Type)) })))
	defineStandard("column_domain_usage", overClasses(ownedColumns(func(c *Context, a attribute) bool { return a.declaredType(c).base != 0 }),
		standardKeys, rows, column, domain))
	defineStandard("column_column_usage", overClasses(func(c *Context, r class) (list []generatedFrom) {
		for _, a := range ownedColumns(func(_ *Context, a attribute) bool { return a.Generated != nil })(c, r) {
			for _, id := range columnsRead(a.Generated) {
				list = append(list, generatedFrom{a, &r.Columns[r.Position(id)]})
			}
		}
		return list
	}, standardKeys, size{}, fullName("table", func(c *Context, g generatedFrom) (string, string) { return nameOfClass(c, g.of) }), columns{
		"column_name":      func(g generatedFrom) any { return g.source.Name },
		"dependent_column": func(g generatedFrom) any { return g.Name },
	}))

	object := merge(fullName("object", func(_ *Context, d descriptor) (string, string) { return d.schema, d.name }),
		columns{"object_type": func(d descriptor) any { return d.kind }})
	defineStandard("data_type_privileges", relation[descriptor]{all: (*Context).descriptors, size: rows,
		columns: merge(object, columns{"dtd_identifier": func(d descriptor) any { return d.number }})})
	defineStandard("element_types", relation[descriptor]{size: size{100, 1},
		all: func(c *Context) []descriptor {
			return where(c.descriptors(), func(d descriptor) bool { return d.element != 0 })
		},
		columns: merge(object, dataTypeColumns("udt", func(d descriptor) catalog.OID { return d.element }),
			fullName("collation", func(c *Context, d descriptor) (string, string) { return c.nameOfCollation(d.collation) }), columns{
				"collection_type_identifier": func(d descriptor) any { return d.number },
				"dtd_identifier":             func(d descriptor) any { return "a" + strconv.Itoa(d.number) },
			})})

	domainBase := func(t *typeRow) catalog.OID { return t.base }
	domainName := fullName("domain", func(c *Context, t *typeRow) (string, string) { return c.nameOfType(t.oid) })
	domains := func(c *Context) []*typeRow {
		return where(c.types(), func(t *typeRow) bool { return t.base != 0 })
	}
	defineStandard("domains", relation[*typeRow]{all: domains, columns: merge(domainName, dataTypeColumns("udt", domainBase),
		figureColumns(func(t *typeRow) (catalog.OID, int32) { return t.base, int32(t.modifier) }),
		fullName("collation", func(c *Context, t *typeRow) (string, string) { return c.nameOfCollation(t.collation) }), columns{"dtd_identifier": 1, "domain_default": typeDefault,
			"data_type": func(c *Context, t *typeRow) any {
				return choose(c.typeRow(t.base).schema == catalog.PgCatalog, c.typeName(t.base), "USER-DEFINED")
			}})})
	defineStandard("domain_udt_usage", relation[*typeRow]{all: domains,
		columns: merge(domainName, fullName("udt", func(c *Context, t *typeRow) (string, string) { return c.nameOfType(t.base) }))})
}

// descriptor is one use of a type in an object: a column, a parameter or a result. element is 0 unless the type is an array.
type descriptor struct {
	schema, name, kind string
	number             int
	element, collation catalog.OID
}

func (c *Context) descriptors() []descriptor {
	elementOf := func(t *typeRow) catalog.OID { return choose(t.length == -1, t.element, 0) }
	ofTables := flatMap(c.classes(), func(r class) []descriptor {
		return lists.Map(shownColumns(c, r), func(a attribute) descriptor {
			return descriptor{r.Schema, r.Name, "TABLE", a.number, elementOf(a.declaredType(c)), a.collation(c)}
		})
	})
	return slices.Concat(ofTables, flatMap(c.usableRoutines(), func(f *routine) (list []descriptor) {
		for number, p := range slices.Concat([]parameter{{of: f.result}}, f.parameters()) {
			if t := c.typeRow(p.of); t != nil {
				list = append(list, descriptor{f.schema.Name, f.specificName(), "ROUTINE", number, elementOf(t), 0})
			}
		}
		return list
	}))
}
