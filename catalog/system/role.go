package system

import (
	"cmp"
	"slices"

	"pimento/catalog"
	"pimento/sql/lists"
	"pimento/sql/vector"
)

const hiddenPassword = "********"

// roles returns the server's roles, oldest first.
func (c *Context) roles() []*catalog.Role {
	return slices.SortedFunc(c.Actor().Roles.Roles(), func(a, b *catalog.Role) int { return cmp.Compare(a.OID, b.OID) })
}

func (c *Context) users() []*catalog.Role {
	return where(c.roles(), func(r *catalog.Role) bool { return r.Login })
}

func (c *Context) rolesWithOID(oid catalog.OID) []*catalog.Role {
	role := c.Actor().Roles.RoleByOID(oid)
	return optional(role, role != nil)
}

func roleOID(r *catalog.Role) any  { return r.OID }
func roleName(r *catalog.Role) any { return r.Name }

// password is shown to superusers alone, even if pg_read_all_data lets another role read the table.
func password(c *Context, r *catalog.Role) any {
	return orNull(choose(c.Actor().Superuser || r.Password == "", r.Password, hiddenPassword))
}

func validUntil(r *catalog.Role) any {
	if r.ValidUntil == nil {
		return nil
	}
	return vector.ValueOf(vector.Int64, *r.ValidUntil)
}

func assignments(values [][2]string) any {
	return choose[any](values == nil, nil, lists.Map(values, func(pair [2]string) string { return pair[0] + "=" + pair[1] }))
}

func roleConfig(r *catalog.Role) any { return assignments(r.SettingsIn(0, false)) }

func init() {
	superuser, createDB := func(r *catalog.Role) any { return r.Superuser }, func(r *catalog.Role) any { return r.CreateDB }
	replication, bypassRLS := func(r *catalog.Role) any { return r.Replication }, func(r *catalog.Role) any { return r.BypassRLS }
	ofRole := columns{
		"oid": roleOID, "rolname": roleName, "rolsuper": superuser, "rolcreatedb": createDB, "rolreplication": replication, "rolbypassrls": bypassRLS,
		"rolinherit":    func(r *catalog.Role) any { return r.Inherit },
		"rolcreaterole": func(r *catalog.Role) any { return r.CreateRole },
		"rolcanlogin":   func(r *catalog.Role) any { return r.Login },
		"rolconnlimit":  func(r *catalog.Role) any { return r.ConnectionLimit },
		"rolvaliduntil": validUntil, "rolpassword": password,
	}
	keys := []key[*catalog.Role]{byOID("oid", (*Context).rolesWithOID)}
	define("pg_authid", relation[*catalog.Role]{all: (*Context).roles, keys: keys, columns: ofRole})
	define("pg_roles", relation[*catalog.Role]{all: (*Context).roles, keys: keys,
		columns: merge(ofRole, columns{"rolpassword": hiddenPassword, "rolconfig": roleConfig})})
	ofUser := columns{"usename": roleName, "usesysid": roleOID, "usecreatedb": createDB, "usesuper": superuser, "userepl": replication,
		"usebypassrls": bypassRLS, "passwd": password, "valuntil": validUntil, "useconfig": roleConfig}
	define("pg_shadow", relation[*catalog.Role]{all: (*Context).users, columns: ofUser})
	define("pg_user", relation[*catalog.Role]{all: (*Context).users, columns: merge(ofUser, columns{"passwd": hiddenPassword})})

	DefineRows("pg_group", func(c *Context) (rows []Row) {
		all := c.memberships()
		for _, group := range where(c.roles(), func(r *catalog.Role) bool { return !r.Login }) {
			members := lists.Map(where(all, func(m membership) bool { return m.Role == group.OID }), func(m membership) catalog.OID { return m.member })
			rows = append(rows, Row{"groname": group.Name, "grosysid": group.OID, "grolist": members})
		}
		return rows
	})
	DefineRows("pg_auth_members", func(c *Context) []Row {
		return lists.Map(c.memberships(), func(m membership) Row {
			return Row{"oid": m.OID, "roleid": m.Role, "member": m.member, "grantor": m.Grantor,
				"admin_option": m.Admin, "inherit_option": m.Inherit, "set_option": m.Set}
		})
	})
	DefineRows("pg_db_role_setting", func(c *Context) []Row {
		return flatMap(c.roles(), func(r *catalog.Role) []Row {
			return lists.Map(r.Settings, func(s catalog.Settings) Row {
				return Row{"setdatabase": s.Database, "setrole": choose(s.AllRoles, 0, r.OID), "setconfig": assignments(s.Values)}
			})
		})
	})
	DefineRows("pg_default_acl", func(c *Context) []Row {
		rowsOf := func(schema catalog.OID, defaults []catalog.DefaultACL) []Row {
			return lists.Map(defaults, func(d catalog.DefaultACL) Row {
				return Row{"oid": d.OID, "defaclrole": d.Role, "defaclnamespace": schema,
					"defaclobjtype": choose(d.Class == catalog.SequenceACL, "S", d.Class), "defaclacl": aclItems(append(catalog.ACL{}, d.ACL...))}
			})
		}
		return append(rowsOf(0, c.DefaultACLs), flatMap(c.schemas(), func(s *catalog.Schema) []Row { return rowsOf(s.OID, s.DefaultACLs) })...)
	})

	DefineRows("information_schema.enabled_roles", func(c *Context) []Row {
		return lists.Map(where(c.roles(), func(r *catalog.Role) bool { return c.Actor().HasPrivilegesOf(r.OID) }),
			func(r *catalog.Role) Row { return Row{"role_name": r.Name} })
	})
	DefineRows("information_schema.applicable_roles", func(c *Context) []Row { return c.applicableRoles(false) })
	DefineRows("information_schema.administrable_role_authorizations", func(c *Context) []Row { return c.applicableRoles(true) })
}

type membership struct {
	catalog.Membership
	member catalog.OID
}

func (c *Context) memberships() []membership {
	list := flatMap(c.roles(), func(r *catalog.Role) []membership {
		return lists.Map(r.MemberOf, func(m catalog.Membership) membership { return membership{m, r.OID} })
	})
	slices.SortFunc(list, func(a, b membership) int { return cmp.Compare(a.OID, b.OID) })
	return list
}

func (c *Context) applicableRoles(onlyAdmin bool) (rows []Row) {
	seen := map[membership]bool{}
	for _, m := range append(c.memberships(), membership{catalog.Membership{Role: catalog.DatabaseOwnerRole}, c.OwnerRole}) {
		shown := membership{catalog.Membership{Role: m.Role, Admin: m.Admin}, m.member}
		if !seen[shown] && c.Actor().HasPrivilegesOf(m.member) && (m.Admin || !onlyAdmin) {
			rows = append(rows, Row{"grantee": c.roleName(m.member), "role_name": c.roleName(m.Role), "is_grantable": m.Admin})
		}
		seen[shown] = true
	}
	return rows
}
