package catalog

import (
	"slices"

	"pimento/sql/pgerror"
)

// Actor is a role together with what its memberships give it, in one database
// and at one version of the roles. It is immutable.
type Actor struct {
	*Role
	// Roles is the catalog that holds the roles.
	Roles *Catalog
	// databaseOwner is the one member of pg_database_owner.
	databaseOwner OID
	// inherited holds the role and each one whose privileges it has, nearest first.
	inherited []OID
}

// System is the actor for the server's own work, which no privilege limits.
var System = NewWithRoles().Actor(BootstrapRole, BootstrapRole)

// Actor returns a role as it acts in a database that has a given owner. A role that does not exist has only what PUBLIC has.
func (c *Catalog) Actor(role, databaseOwner OID) *Actor {
	a := &Actor{Role: c.RoleByOID(role), Roles: c, databaseOwner: databaseOwner}
	if a.Role == nil {
		a.Role = &Role{OID: role}
	}
	a.inherited = a.reach(func(m Membership) bool { return m.Inherit })
	return a
}

// As returns another role as it acts in the same database.
func (a *Actor) As(role OID) *Actor {
	if role == a.OID {
		return a
	}
	return a.Roles.Actor(role, a.databaseOwner)
}

// Under returns the same role with another version of the roles.
func (a *Actor) Under(roles *Catalog) *Actor { return roles.Actor(a.OID, a.databaseOwner) }

// reach returns the role and those that a chain of wanted memberships leads to, nearest first.
func (a *Actor) reach(wanted func(Membership) bool) []OID {
	found := []OID{a.OID}
	add := func(oid OID) {
		if !slices.Contains(found, oid) {
			found = append(found, oid)
		}
	}
	for i := 0; i < len(found); i++ {
		if role := a.Roles.RoleByOID(found[i]); role != nil {
			for _, m := range role.MemberOf {
				if wanted(m) {
					add(m.Role)
				}
			}
			if role.OID == a.databaseOwner {
				add(DatabaseOwnerRole)
			}
		}
	}
	return found
}

// Inherited returns the role and each one whose privileges it has, nearest first.
func (a *Actor) Inherited() []OID { return a.inherited }

// Groups returns the role and each one of which it is a member, directly or not.
func (a *Actor) Groups() []OID { return a.reach(func(Membership) bool { return true }) }

// HasPrivilegesOf reports whether the actor can use a role's privileges without SET ROLE.
func (a *Actor) HasPrivilegesOf(role OID) bool {
	return a.Superuser || slices.Contains(a.inherited, role)
}

// IsMemberOf reports whether the actor is in a role, whatever that lets it do.
func (a *Actor) IsMemberOf(role OID) bool { return a.Superuser || slices.Contains(a.Groups(), role) }

// CanSetRole reports whether the actor may become a role.
func (a *Actor) CanSetRole(role OID) bool {
	return a.Superuser || slices.Contains(a.reach(func(m Membership) bool { return m.Set }), role)
}

// IsAdminOf reports whether the actor, or a role that it is in, has ADMIN OPTION on a role.
func (a *Actor) IsAdminOf(role OID) bool {
	return a.Superuser || a.AdminAmong(a.Groups(), role) != 0
}

// AdminAmong returns the first of some roles that has ADMIN OPTION on a role, or 0.
func (a *Actor) AdminAmong(candidates []OID, role OID) OID {
	for _, oid := range candidates {
		if member := a.Roles.RoleByOID(oid); member != nil && a.OID != role &&
			slices.ContainsFunc(member.MemberOf, func(m Membership) bool { return m.Role == role && m.Admin }) {
			return oid
		}
	}
	return 0
}

// Owns reports whether the actor may act as an object's owner.
func (a *Actor) Owns(o *Ownership) bool { return a.HasPrivilegesOf(o.OwnerRole) }

// Held returns the privileges that the actor has on an object, and those that it may grant.
func (a *Actor) Held(o *Ownership, class ACLClass) (privileges, grantable Privilege) {
	if a.Superuser || o.ACL == nil && o.OwnerRole == a.OID && class != ColumnACL {
		return class.All(), class.All()
	}
	if a.Owns(o) {
		grantable = class.All()
	}
	for _, item := range o.Effective(class) {
		if item.Grantee == Public || slices.Contains(a.inherited, item.Grantee) {
			privileges, grantable = privileges|item.Privileges, grantable|item.Grantable
		}
	}
	return privileges | a.predefined(class), grantable
}

// predefined returns what pg_read_all_data and pg_write_all_data give the actor on every object of a class.
func (a *Actor) predefined(class ACLClass) (privileges Privilege) {
	if class != TableACL && class != SequenceACL && class != SchemaACL {
		return 0
	}
	if slices.Contains(a.inherited, ReadAllDataRole) {
		privileges |= Select
	}
	if slices.Contains(a.inherited, WriteAllDataRole) {
		privileges |= Insert | Update | Delete
	}
	if class == SchemaACL && privileges != 0 {
		return Usage
	}
	return privileges & class.All()
}

// Has reports whether the actor has any of some privileges on an object.
func (a *Actor) Has(o *Ownership, class ACLClass, privileges Privilege) bool {
	held, _ := a.Held(o, class)
	return held&privileges != 0
}

// NoSuchRole is the error for a role that does not exist.
func NoSuchRole(name string) *pgerror.Error {
	return pgerror.New(pgerror.UndefinedObject, `role "%s" does not exist`, name)
}

// Denied is the error for a missing privilege on an object, whose kind is a word such as "table".
func Denied(kind, name string) *pgerror.Error {
	return pgerror.New(pgerror.InsufficientPrivilege, "permission denied for %s %s", kind, name)
}

// NotOwner is the error for a change that only an object's owner may make.
func NotOwner(kind, name string) *pgerror.Error {
	return pgerror.New(pgerror.InsufficientPrivilege, "must be owner of %s %s", kind, name)
}
