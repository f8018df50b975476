package system

import (
	"slices"

	"pimento/catalog"
)

// The kinds of dependency on a role.
const ownedBy, grantedTo = "o", "a"

// roleUses collects the rows of pg_shdepend for one database, or with 0 for shared objects.
type roleUses struct {
	database catalog.OID
	rows     []Row
}

// add notes an object's owner, unless it is a column, and the other roles in its ACL. As in PostgreSQL, built-in roles are left out.
func (u *roleUses) add(object address, owner catalog.OID, acl catalog.ACL) {
	var seen []catalog.OID
	note := func(role catalog.OID, kind string) {
		if role >= catalog.FirstOID && !slices.Contains(seen, role) && (kind == grantedTo || object.column == 0) {
			u.rows = append(u.rows, Row{"dbid": u.database, "classid": object.class, "objid": object.object, "objsubid": object.column,
				"refclassid": roleClass, "refobjid": role, "deptype": kind})
		}
		seen = append(seen, role)
	}
	note(owner, ownedBy)
	for _, item := range acl {
		note(item.Grantee, grantedTo)
		note(item.Grantor, grantedTo)
	}
}

func (u *roleUses) addDefaults(defaults []catalog.DefaultACL) {
	for _, d := range defaults {
		u.add(address{class: defaultACLClass, object: d.OID}, d.Role, d.ACL)
	}
}

// addContents adds what a database or a schema holds.
func (u *roleUses) addContents(m catalog.Mount, parent catalog.OID) {
	for child := range m.Catalog.Children(parent) {
		oid, _ := child.Identity()
		self, access := address{class: relationClass, object: oid}, child.(catalog.Owned).Access()
		switch child := child.(type) {
		case *catalog.Schema:
			self.class = namespaceClass
			u.addDefaults(child.DefaultACLs)
			u.addContents(m, oid)
		case *catalog.Extension:
			self.class = extensionClass
		case *catalog.Statistics:
			self.class = statisticsClass
		case *catalog.Routine:
			self.class = functionClass
		case *catalog.Type:
			self.class = typeClass
		case *catalog.Table:
			for _, column := range child.Columns {
				u.add(address{relationClass, oid, column.ID}, access.OwnerRole, column.ACL)
			}
		}
		u.add(self, access.OwnerRole, access.ACL)
	}
}

const defaultACLClass catalog.OID = 826

func init() {
	DefineRows("pg_shdepend", func(c *Context) []Row {
		var uses roleUses
		for _, m := range c.Session.Databases() {
			uses.database = 0
			uses.add(address{class: databaseClass, object: m.OID}, m.OwnerRole, m.ACL)
			uses.database = m.OID
			uses.addDefaults(m.DefaultACLs)
			uses.addContents(m, m.OID)
		}
		return uses.rows
	})
}
