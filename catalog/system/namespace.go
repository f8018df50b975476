package system

import (
	"cmp"
	"slices"

	"pimento/catalog"
	"pimento/sql/lists"
	"pimento/sql/types"
)

func init() {
	define("pg_namespace", relation[*catalog.Schema]{all: (*Context).schemas,
		keys: []key[*catalog.Schema]{byOID("oid", (*Context).schemasWithOID), byName("nspname", (*Context).schemasNamed)},
		columns: columns{
			"oid":      func(s *catalog.Schema) any { return s.OID },
			"nspname":  func(s *catalog.Schema) any { return s.Name },
			"nspowner": func(s *catalog.Schema) any { return s.OwnerRole },
			"nspacl":   func(s *catalog.Schema) any { return aclItems(s.ACL) },
		}})
	Declare("current_schemas", types.Name.Array, func(c *Context, args Args) any {
		path := c.Scope.Path(c.Mount)
		if args.Bool(0) {
			path = c.path()
		}
		return lists.Map(path, func(s *catalog.Schema) string { return s.Name })
	}, types.Bool)
	Declare("pg_my_temp_schema", types.OID, func(c *Context, _ Args) any {
		if schema := c.TemporarySchema(); schema != nil {
			return schema.OID
		}
		return 0
	})
	Declare("pg_is_other_temp_schema", types.Bool, func(c *Context, a Args) any {
		schema, ok := c.Catalog.Object(a.OID(0)).(*catalog.Schema)
		return ok && c.IsOthers(schema)
	}, types.OID)
}

// schemas returns the database's schemas, oldest first.
func (c *Context) schemas() []*catalog.Schema {
	if c.schemaList == nil {
		c.schemaList = []*catalog.Schema{catalog.PgCatalog, catalog.InformationSchema}
		for child := range c.Catalog.Children(c.OID) {
			if schema, ok := child.(*catalog.Schema); ok {
				c.schemaList = append(c.schemaList, schema)
			}
		}
		slices.SortFunc(c.schemaList, func(a, b *catalog.Schema) int { return cmp.Compare(a.OID, b.OID) })
	}
	return c.schemaList
}

// schema returns a schema of the database, or nil.
func (c *Context) schema(oid catalog.OID) *catalog.Schema {
	list := c.schemas()
	if i, found := slices.BinarySearchFunc(list, oid, func(s *catalog.Schema, oid catalog.OID) int { return cmp.Compare(s.OID, oid) }); found {
		return list[i]
	}
	return nil
}

func (c *Context) schemasWithOID(oid catalog.OID) []*catalog.Schema {
	schema := c.schema(oid)
	return optional(schema, schema != nil)
}

func (c *Context) schemasNamed(name string) []*catalog.Schema {
	schema := c.Schema(name)
	return optional(schema, schema != nil && schema.Name == name)
}

// path returns the schemas in which a name is looked for, the implicit ones included.
func (c *Context) path() []*catalog.Schema {
	if c.searchPath == nil {
		c.searchPath = c.Scope.FullPath(c.Mount)
	}
	return c.searchPath
}

// isOthers reports whether a schema is another session's temporary one.
func (c *Context) isOthers(schema string) bool {
	return catalog.IsTemporarySchema(schema) && schema != c.Temporary
}
