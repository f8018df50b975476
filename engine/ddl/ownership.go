package ddl

import (
	"cmp"
	"slices"

	"pimento/catalog"
	"pimento/engine/lock"
	"pimento/engine/txn"
	"pimento/sql/pgerror"
)

// NewOwnership checks that the user may create objects in a schema, and returns
// the owner and the privileges of a new one. It takes locks.
func (c *Context) NewOwnership(m catalog.Mount, schema *catalog.Schema, class catalog.ACLClass) (catalog.Ownership, error) {
	if !c.Scope.Actor.Has(&schema.Ownership, catalog.SchemaACL, catalog.Create) {
		return catalog.Ownership{}, catalog.Denied("schema", schema.Name)
	}
	return c.ownershipFor(c.Scope.Actor.OID, class, m.DefaultACLs, schema.DefaultACLs)
}

// CheckOwner fails unless the user may act as an object's owner. kind is the
// word for it in the error, such as "table", "view" or "type".
func (c *Context) CheckOwner(kind string, object catalog.Owned) error {
	if c.Scope.Actor.Owns(object.Access()) {
		return nil
	}
	_, key := object.Identity()
	return catalog.NotOwner(kind, key.Identifier())
}

// ownershipFor applies the default privileges of a database and of a schema to a role's new object.
func (c *Context) ownershipFor(owner catalog.OID, class catalog.ACLClass, ofDatabase, ofSchema []catalog.DefaultACL) (catalog.Ownership, error) {
	ownership := catalog.Ownership{OwnerRole: owner}
	if i := catalog.FindDefaultACL(ofDatabase, owner, class); i >= 0 {
		ownership.ACL = ofDatabase[i].ACL
	}
	if i := catalog.FindDefaultACL(ofSchema, owner, class); i >= 0 {
		acl := slices.Clone(ownership.Effective(class))
		for _, item := range ofSchema[i].ACL {
			if j := slices.IndexFunc(acl, func(held catalog.ACLItem) bool { return held.Grantee == item.Grantee }); j >= 0 {
				acl[j].Privileges, acl[j].Grantable = acl[j].Privileges|item.Privileges, acl[j].Grantable|item.Grantable
			} else {
				acl = append(acl, item)
			}
		}
		slices.SortFunc(acl, func(a, b catalog.ACLItem) int { return cmp.Compare(a.Grantee, b.Grantee) })
		if ownership.ACL = acl; slices.Equal(acl, class.Default(owner)) {
			ownership.ACL = nil
		}
	}
	roles := []catalog.OID{owner}
	for _, item := range ownership.ACL {
		roles = append(roles, item.Grantee)
	}
	return ownership, c.HoldRoles(roles...)
}

// HoldRoles keeps roles from being dropped while the transaction makes something depend on them.
func (c *Context) HoldRoles(roles ...catalog.OID) error {
	for _, role := range roles {
		if role < catalog.FirstOID {
			continue
		}
		if err := c.lock(catalog.DefaultDatabase, txn.Object(role, lock.AccessShare)); err != nil {
			return err
		}
		if c.Scope.Actor.Roles.RoleByOID(role) == nil {
			return pgerror.New(pgerror.UndefinedObject, "role %d was concurrently dropped", role)
		}
	}
	return nil
}
