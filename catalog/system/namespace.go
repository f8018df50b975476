package system

import "pimento/catalog"

func init() {
	define("pg_namespace", relation[*catalog.Schema]{all: (*Context).schemas, columns: columns{
		"oid":      func(s *catalog.Schema) any { return s.OID },
		"nspname":  func(s *catalog.Schema) any { return s.Name },
		"nspowner": 10,
	}})
}

// schemas returns the database's schemas, the system's first.
func (c *Context) schemas() []*catalog.Schema {
	list := []*catalog.Schema{catalog.PgCatalog, catalog.InformationSchema}
	for child := range c.Catalog.Children(c.OID) {
		if schema, ok := child.(*catalog.Schema); ok {
			list = append(list, schema)
		}
	}
	return list
}
