package system

import (
	"slices"

	"pimento/catalog"
)

// grant is one privilege on one object: a row of information_schema's views of privileges.
type grant struct {
	grantor, grantee     catalog.OID
	privilege            catalog.Privilege
	grantable            bool
	schema, name, column string
}

// grants spreads an ACL over rows like model, for the wanted privileges that the user has given or holds.
// What PUBLIC holds is listed if withPublic.
func (c *Context) grants(model grant, owner catalog.OID, acl catalog.ACL, wanted catalog.Privilege, withPublic bool) (list []grant) {
	actor := c.Actor()
	for _, item := range acl {
		if actor.HasPrivilegesOf(item.Grantor) || choose(item.Grantee == catalog.Public, withPublic, actor.HasPrivilegesOf(item.Grantee)) {
			asOwner := actor.As(item.Grantee).HasPrivilegesOf(owner)
			for _, privilege := range (item.Privileges & wanted).Each() {
				model.grantor, model.grantee, model.privilege, model.grantable = item.Grantor, item.Grantee, privilege, asOwner || item.Grantable&privilege != 0
				list = append(list, model)
			}
		}
	}
	return list
}

func (c *Context) classGrants(r class, acl catalog.ACL, wanted catalog.Privilege, withPublic bool) []grant {
	return c.grants(grant{schema: r.Schema, name: r.Name}, r.OwnerRole, acl, wanted, withPublic)
}

func (c *Context) columnGrants(r class, withPublic bool) (list []grant) {
	onTable := c.classGrants(r, r.Effective(catalog.TableACL), catalog.ColumnPrivileges, withPublic)
	for _, column := range r.Columns {
		own := where(c.classGrants(r, column.ACL, catalog.ColumnPrivileges, withPublic), func(g grant) bool { return !slices.Contains(onTable, g) })
		for _, g := range slices.Concat(onTable, own) {
			g.column = column.Name
			list = append(list, g)
		}
	}
	return list
}

// grantColumns takes the prefix of the columns that name the object.
func grantColumns(prefix string) columns {
	return columns{
		"grantor": func(c *Context, g grant) any { return c.roleName(g.grantor) },
		"grantee": func(c *Context, g grant) any {
			return choose(g.grantee == catalog.Public, "PUBLIC", c.roleName(g.grantee))
		},
		"privilege_type":    func(g grant) any { return g.privilege.Name() },
		"is_grantable":      func(g grant) any { return g.grantable },
		prefix + "_catalog": func(c *Context, _ grant) any { return c.Name },
		prefix + "_schema":  func(g grant) any { return g.schema },
		prefix + "_name":    func(g grant) any { return g.name },
	}
}

func init() {
	// Each view of privileges has a twin without what the user holds only through PUBLIC.
	for _, withPublic := range []bool{true, false} {
		name := func(kind string) string {
			return "information_schema." + choose(withPublic, kind+"_privileges", "role_"+kind+"_grants")
		}
		defineGrants := func(kind, prefix string, has func(class) bool, list func(*Context, class) []grant, more columns) {
			rowsOf := func(c *Context, r class) []grant {
				if !has(r) {
					return nil
				}
				return list(c, r)
			}
			define(name(kind), overClasses(rowsOf, classKeys{name: prefix + "_name", schema: prefix + "_schema"}, size{1000, 7}, grantColumns(prefix), more))
		}
		defineGrants("table", "table", class.isStandard, func(c *Context, r class) []grant {
			return c.classGrants(r, r.Effective(catalog.TableACL), catalog.TableACL.All(), withPublic)
		}, columns{"with_hierarchy": func(g grant) any { return g.privilege == catalog.Select }})
		defineGrants("column", "table", class.isStandard, func(c *Context, r class) []grant { return c.columnGrants(r, withPublic) },
			columns{"column_name": func(g grant) any { return g.column }})
		defineGrants("usage", "object", isSequence, func(c *Context, r class) []grant {
			return c.classGrants(r, r.Effective(catalog.SequenceACL), catalog.Usage, withPublic)
		}, columns{"object_type": "SEQUENCE"})
		defineGrants("udt", "udt", class.hasRowType, func(c *Context, r class) []grant {
			return c.classGrants(r, catalog.TypeACL.Default(r.OwnerRole), catalog.Usage, withPublic)
		}, columns{"privilege_type": "TYPE USAGE"})

		define(name("routine"), relation[grant]{size: size{builtin: 5000}, all: func(c *Context) []grant {
			return flatMap(c.allRoutines(), func(f *routine) []grant {
				model := grant{schema: f.schema.Name, name: f.name, column: f.specificName()}
				return c.grants(model, f.definition().OwnerRole, f.definition().Effective(catalog.FunctionACL), catalog.Execute, withPublic)
			})
		}, columns: merge(grantColumns("routine"), grantColumns("specific"), columns{"specific_name": func(g grant) any { return g.column }})})
	}
}
