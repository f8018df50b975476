package system

import (
	"cmp"
	"slices"

	"pimento/catalog"
	"pimento/sql/lists"
	"pimento/sql/types"
)

// databases returns the server's databases, oldest first.
func (c *Context) databases() []*catalog.Database {
	list := lists.Map(c.Session.Databases(), func(m catalog.Mount) *catalog.Database { return m.Database })
	slices.SortFunc(list, func(a, b *catalog.Database) int { return cmp.Compare(a.OID, b.OID) })
	return list
}

const (
	utf8Encoding = 6
	locale       = "C.UTF-8"
)

func init() {
	define("pg_database", relation[*catalog.Database]{all: (*Context).databases, columns: columns{
		"oid":            func(d *catalog.Database) any { return d.OID },
		"datname":        func(d *catalog.Database) any { return d.Name },
		"datdba":         func(d *catalog.Database) any { return d.OwnerRole },
		"encoding":       utf8Encoding,
		"datlocprovider": func(d *catalog.Database) any { return choose(d.Locale.ICU == "", "c", "i") },
		"datcollate":     func(d *catalog.Database) any { return cmp.Or(d.Locale.Collate, locale) },
		"datctype":       func(d *catalog.Database) any { return cmp.Or(d.Locale.CType, locale) },
		"daticulocale":   func(d *catalog.Database) any { return choose[any](d.Locale.ICU == "", nil, d.Locale.ICU) },
		"daticurules":    func(d *catalog.Database) any { return choose[any](d.Locale.ICURules == "", nil, d.Locale.ICURules) },
		"datistemplate":  func(d *catalog.Database) any { return d.IsTemplate },
		"datallowconn":   func(d *catalog.Database) any { return !d.RefusesConnections },
		"datconnlimit": func(d *catalog.Database) any {
			if d.ConnectionLimit == nil {
				return catalog.NoLimit
			}
			return *d.ConnectionLimit
		},
		"dattablespace": defaultTablespace,
		"datacl":        func(d *catalog.Database) any { return aclItems(d.ACL) },
	}})
	DefineRows("pg_tablespace", func(*Context) []Row {
		return []Row{
			{"oid": defaultTablespace, "spcname": "pg_default", "spcowner": catalog.BootstrapRole},
			{"oid": globalTablespace, "spcname": "pg_global", "spcowner": catalog.BootstrapRole},
		}
	})
	Declare("pg_tablespace_location", types.Text, func(_ *Context, args Args) any {
		if oid := args.OID(0); oid != 0 && oid != defaultTablespace && oid != globalTablespace {
			return noSuchTablespace(oid)
		}
		return "" // as for any tablespace in the data directory
	}, types.OID)
}
