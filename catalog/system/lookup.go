package system

import (
	"slices"

	"pimento/catalog"
	"pimento/sql/types"
	"pimento/sql/vector"
)

func init() {
	declare("pg_table_is_visible", types.Bool, func(c *Context, args Args) any {
		if r, found := c.class(args.OID(0)); found {
			return c.isClassVisible(r)
		}
		return nil
	}, types.OID)
	declare("pg_type_is_visible", types.Bool, func(c *Context, args Args) any {
		if t := c.typeRow(args.OID(0)); t != nil {
			return c.isTypeVisible(t)
		}
		return nil
	}, types.OID)
	declare("pg_function_is_visible", types.Bool, ofRoutine(func(c *Context, f *routine) any { return slices.Contains(c.path(), f.schema) }), types.OID)
	// These objects are all in pg_catalog, which every path has.
	for kind, l := range map[string]listing{"collation": collationListing, "ts_config": listings[types.SearchConfigurations],
		"ts_dict": listings[types.SearchDictionaries], "operator": {relation: "pg_operator", nameColumn: "oprname"},
		"opclass": {relation: "pg_opclass", nameColumn: "opcname"}, "opfamily": {relation: "pg_opfamily", nameColumn: "opfname"},
		"conversion": {}, "ts_parser": {}, "ts_template": {}} {
		declare("pg_"+kind+"_is_visible", types.Bool, func(c *Context, args Args) any {
			_, found := c.listedName(l, args.OID(0))
			return orNull(found)
		}, types.OID)
	}

	declare("pg_get_userbyid", types.Name, func(c *Context, args Args) any { return c.roleName(args.OID(0)) }, types.OID)
	declare("pg_relation_is_publishable", types.Bool, ofClass(func(_ *Context, r class) any {
		return isStoredTable(r) && !r.IsMaterialized() && r.Persistence() == "p"
	}), types.Regclass)
	declare("pg_get_replica_identity_index", types.Regclass, ofClass(func(_ *Context, r class) any {
		for _, index := range r.Indexes {
			if r.index == nil && (index.IsReplicaIdentity || index.Primary && !index.Deferrable && r.ReplicaIdentity == "") {
				return index.OID
			}
		}
		return nil
	}), types.Regclass)

	// There are no SQL function bodies or declarative partitions, and an OID of none gives NULL.
	none := func(*Context, Args) any { return nil }
	for _, name := range []string{"pg_get_function_sqlbody",
		"pg_get_partkeydef", "pg_get_partition_constraintdef"} {
		declare(name, types.Text, none, types.OID)
	}
	declare("pg_partition_root", types.Regclass, none, types.Regclass)
	noRows := func(*Context, []vector.Value) []Row { return nil }
	declareRows("pg_partition_ancestors", types.Regclass, noRows, types.Regclass).WithArgNames("partitionid").ResultName = "relid"
	declareRows("pg_partition_tree", fields("relid", types.Regclass, "parentrelid", types.Regclass, "isleaf", types.Bool, "level", types.Int4),
		noRows, types.Regclass).WithArgNames("rootrelid")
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

func (c *Context) roleName(oid catalog.OID) string { return c.actor().Roles.RoleName(oid) }
