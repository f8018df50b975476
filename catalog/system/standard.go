package system

import (
	"pimento/catalog"
)

// This file and the other standard_* files compute information_schema, which
// shows a role only the objects that it owns or has a privilege on.

func defineStandard[T any](name string, r relation[T]) {
	define(catalog.InformationSchema.Name+"."+name, r)
}

func databaseName[T any](c *Context, _ T) any { return c.Name }

// fullName makes the columns prefix_catalog, prefix_schema and prefix_name. All are NULL if the name is empty.
func fullName[T any](prefix string, nameOf func(*Context, T) (schema, name string)) columns {
	part := func(pick func(c *Context, schema, name string) string) func(*Context, T) any {
		return func(c *Context, row T) any {
			schema, name := nameOf(c, row)
			return choose[any](name == "", nil, pick(c, schema, name))
		}
	}
	return columns{
		prefix + "_catalog": part(func(c *Context, _, _ string) string { return c.Name }),
		prefix + "_schema":  part(func(_ *Context, schema, _ string) string { return schema }),
		prefix + "_name":    part(func(_ *Context, _, name string) string { return name }),
	}
}

func nameOfClass(_ *Context, r class) (schema, name string) { return r.Schema, r.name() }

var standardKeys = classKeys{name: "table_name", schema: "table_schema"}

// holds reports whether the role owns a table or a view, or has one of some privileges on it or on any of its columns.
func (c *Context) holds(r class, privileges catalog.Privilege) bool {
	if !r.isStandard() || c.isOthers(r.Schema) {
		return false
	} else if c.Actor().Owns(&r.Ownership) || c.Actor().Has(&r.Ownership, catalog.TableACL, privileges) {
		return true
	}
	return len(where(liveAttributes(r), func(a attribute) bool { return c.holdsColumn(a, privileges) })) > 0
}

func (c *Context) holdsColumn(a attribute, privileges catalog.Privilege) bool {
	actor := c.Actor()
	privileges &= catalog.ColumnPrivileges
	return actor.Owns(&a.of.Ownership) || actor.Has(&a.of.Ownership, catalog.TableACL, privileges) ||
		actor.Has(&catalog.Ownership{OwnerRole: a.of.OwnerRole, ACL: a.ACL}, catalog.ColumnACL, privileges)
}

func (c *Context) showsTable(r class) bool { return c.holds(r, catalog.TableACL.All()) }

func (c *Context) showsSequence(r class) bool {
	return isSequence(r) && !r.Sequence.Owner.Identity && !c.isOthers(r.Schema) &&
		(c.Actor().Owns(&r.Ownership) || c.Actor().Has(&r.Ownership, catalog.SequenceACL, catalog.SequenceACL.All()))
}

func (c *Context) shownSchemas() []*catalog.Schema {
	return where(c.schemas(), func(s *catalog.Schema) bool {
		return c.Actor().Owns(&s.Ownership) || c.Actor().Has(&s.Ownership, catalog.SchemaACL, catalog.SchemaACL.All())
	})
}

func init() {
	defineStandard("information_schema_catalog_name", relation[Row]{all: func(c *Context) []Row { return []Row{{"catalog_name": c.Name}} }})
	defineStandard("character_sets", relation[Row]{all: func(c *Context) []Row {
		return []Row{{"character_set_name": "UTF8", "character_repertoire": "UCS", "form_of_use": "UTF8", "default_collate_catalog": c.Name}}
	}})
	collations := func(c *Context) (rows []Row) {
		for _, o := range c.listed(collationListing) {
			rows = append(rows, Row{"collation_catalog": c.Name, "collation_schema": catalog.PgCatalog.Name, "collation_name": o.name,
				"pad_attribute": "NO PAD", "character_set_name": "UTF8"})
		}
		return rows
	}
	defineStandard("collations", relation[Row]{all: collations})
	defineStandard("collation_character_set_applicability", relation[Row]{all: collations})
	defineStandard("schemata", relation[*catalog.Schema]{all: (*Context).shownSchemas, columns: columns{
		"catalog_name": databaseName[*catalog.Schema],
		"schema_name":  func(s *catalog.Schema) any { return s.Name },
		"schema_owner": func(c *Context, s *catalog.Schema) any { return c.roleName(s.OwnerRole) },
	}})
	defineStandard("tables", overClasses(func(c *Context, r class) []class { return optional(r, c.showsTable(r)) }, standardKeys, size{systemRelationCount, 1},
		fullName("table", nameOfClass), columns{
			"table_type": func(r class) any {
				return choose(r.IsTemporary(), "LOCAL TEMPORARY", choose(r.isTable(), "BASE TABLE", "VIEW"))
			},
			"is_insertable_into": func(c *Context, r class) any { return c.changesAllowed(r.Table, 0)&inserts != 0 },
			"is_typed":           false,
		}))
	defineStandard("sequences", overClasses(func(c *Context, r class) []class { return optional(r, c.showsSequence(r)) },
		classKeys{name: "sequence_name", schema: "sequence_schema"}, size{0, 0.5}, fullName("sequence", nameOfClass), columns{
			"data_type":               func(r class) any { return r.Sequence.Type.SQLName },
			"numeric_precision":       func(r class) any { return 8 * r.Sequence.Type.Size },
			"numeric_precision_radix": 2,
			"numeric_scale":           0,
			"start_value":             func(r class) any { return r.Sequence.Start },
			"minimum_value":           func(r class) any { return r.Sequence.Min },
			"maximum_value":           func(r class) any { return r.Sequence.Max },
			"increment":               func(r class) any { return r.Sequence.Increment },
			"cycle_option":            func(r class) any { return r.Sequence.Cycle },
		}))
}
