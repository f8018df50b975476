package system

import "pimento/catalog"

// pg_dump leaves out the grants that pg_init_privs lists, as every server has them.
func init() {
	DefineRows("pg_init_privs", func(c *Context) []Row {
		row := func(object, class catalog.OID, acl catalog.ACL) Row {
			return Row{"objoid": object, "classoid": class, "privtype": "i", "initprivs": aclItems(acl)}
		}
		rows := []Row{row(catalog.PgCatalog.OID, namespaceClass, catalog.PgCatalog.ACL)}
		for _, r := range c.classesIn(catalog.PgCatalog) {
			if r.ACL != nil {
				rows = append(rows, row(r.OID, relationClass, r.ACL))
			}
			for _, column := range r.Columns {
				if column.ACL != nil {
					rows = append(rows, row(r.OID, relationClass, column.ACL))
					rows[len(rows)-1]["objsubid"] = column.ID
				}
			}
		}
		return rows
	})
}
