package system

import (
	"pimento/catalog"
	"pimento/sql/types"
)

func init() {
	Declare("pg_table_is_visible", types.Bool, func(c *Context, args Args) any {
		if r, found := c.class(args.OID(0)); found {
			return c.isClassVisible(r)
		}
		return nil
	}, types.OID)
	Declare("pg_type_is_visible", types.Bool, func(c *Context, args Args) any {
		if t := c.typeRow(args.OID(0)); t != nil {
			return c.isTypeVisible(t)
		}
		return nil
	}, types.OID)
	Declare("pg_function_is_visible", types.Bool, ofRoutine(func(c *Context, f *routine) any { return c.isRoutineVisible(f) }), types.OID)
	// These objects are all in pg_catalog, which every path has.
	for kind, l := range map[string]listing{"collation": collationListing, "ts_config": listings[types.SearchConfigurations],
		"ts_dict": listings[types.SearchDictionaries], "operator": {relation: "pg_operator", nameColumn: "oprname"},
		"opclass": {relation: "pg_opclass", nameColumn: "opcname"}, "opfamily": {relation: "pg_opfamily", nameColumn: "opfname"},
		"conversion": {}, "ts_parser": {}, "ts_template": {}} {
		Declare("pg_"+kind+"_is_visible", types.Bool, func(c *Context, args Args) any {
			_, found := c.listedName(l, args.OID(0))
			return orNull(found)
		}, types.OID)
	}

	Declare("pg_get_userbyid", types.Name, func(c *Context, args Args) any { return c.roleName(args.OID(0)) }, types.OID)
	Declare("pg_relation_is_publishable", types.Bool, ofClass(func(_ *Context, r class) any {
		return isStoredTable(r) && !r.IsMaterialized() && r.Persistence() == "p"
	}), types.Regclass)
	Declare("pg_get_replica_identity_index", types.Regclass, ofClass(func(_ *Context, r class) any {
		for _, index := range r.Indexes {
			if r.index == nil && (index.IsReplicaIdentity || index.Primary && !index.Deferrable && r.ReplicaIdentity == "") {
				return index.OID
			}
		}
		return nil
	}), types.Regclass)
}

func (c *Context) isClassVisible(r class) bool {
	for _, schema := range c.path() {
		if schema.OID == r.Namespace {
			return true
		} else if _, hides := c.classIn(schema, r.name()); hides {
			return false
		}
	}
	return false
}

func (c *Context) roleName(oid catalog.OID) string { return c.Actor().Roles.RoleName(oid) }
