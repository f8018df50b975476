package system

import (
	"pimento/catalog"
	"pimento/sql/collation"
)

func init() {
	locale := func(provider collation.Provider) func(*collation.Collation) any {
		return func(c *collation.Collation) any { return choose[any](c.Provider == provider, c.Locale, nil) }
	}
	define("pg_collation", relation[*collation.Collation]{
		all:  func(*Context) []*collation.Collation { return collation.All() },
		size: size{builtin: 500},
		columns: columns{
			"oid":                 func(c *collation.Collation) any { return catalog.OID(c.OID) },
			"collname":            func(c *collation.Collation) any { return c.Name },
			"collnamespace":       catalog.PgCatalog.OID,
			"collowner":           catalog.BootstrapRole,
			"collprovider":        func(c *collation.Collation) any { return string(rune(c.Provider)) },
			"collisdeterministic": true,
			"collencoding": func(c *collation.Collation) any {
				return choose(c.Provider == collation.Libc && c.Name != "C" && c.Name != "POSIX", utf8Encoding, anyEncoding)
			},
			"collcollate":   locale(collation.Libc),
			"collctype":     locale(collation.Libc),
			"colliculocale": locale(collation.ICU),
		},
	})
}

const anyEncoding = -1

// collationOr returns the OID of a collation that a definition names, or otherwise if it names none.
func collationOr(name string, otherwise catalog.OID) catalog.OID {
	if c := collation.Named(name); c != nil {
		return catalog.OID(c.OID)
	}
	return otherwise
}
