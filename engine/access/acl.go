package access

import (
	"math/bits"
	"slices"

	"pimento/catalog"
)

// aclChange is what a GRANT or a REVOKE does to each of its objects.
type aclChange struct {
	isGrant, withOption, cascade bool
	grantees                     []catalog.OID
}

// apply returns an object's ACL after a grantor has granted or revoked privileges. actor only resolves memberships.
func (change aclChange) apply(actor *catalog.Actor, o catalog.Ownership, class catalog.ACLClass, grantor catalog.OID, privileges catalog.Privilege) (_ catalog.ACL, err error) {
	e := aclEditor{actor, catalog.Ownership{OwnerRole: o.OwnerRole, ACL: o.Effective(class)}, class}
	for _, grantee := range change.grantees {
		item := catalog.ACLItem{Grantee: grantee, Grantor: grantor}
		if change.withOption {
			item.Grantable = privileges
		}
		if change.isGrant || !change.withOption {
			item.Privileges = privileges
		}
		if change.isGrant {
			err = e.grant(item)
		} else {
			err = e.revoke(item, change.cascade)
		}
		if err != nil {
			return nil, err
		}
	}
	return e.ACL, nil
}

// aclEditor keeps each grant in an ACL resting on a grant option that leads back to the owner.
type aclEditor struct {
	actor *catalog.Actor
	catalog.Ownership
	class catalog.ACLClass
}

func (e *aclEditor) grantableBy(role catalog.OID) catalog.Privilege {
	_, grantable := e.actor.As(role).Held(&e.Ownership, e.class)
	return grantable
}

func (e *aclEditor) grant(item catalog.ACLItem) error {
	if item.Grantable != 0 && item.Grantee == catalog.Public {
		return invalidGrant("grant options can only be granted to roles")
	}
	if item.Grantable != 0 && item.Grantor != e.OwnerRole {
		trial := *e
		trial.revokeAll(func(held catalog.ACLItem) bool { return held.Grantee == item.Grantee && held.Grantable != 0 })
		if item.Grantable&^trial.grantableBy(item.Grantor) != 0 {
			return invalidGrant("grant options cannot be granted back to your own grantor")
		}
	}
	e.ACL = e.ACL.Plus(item)
	return nil
}

// revokeAll removes some grants, and those that rest on them.
func (e *aclEditor) revokeAll(wanted func(catalog.ACLItem) bool) {
	for _, item := range e.ACL {
		if wanted(item) {
			_ = e.revoke(item, true) // with CASCADE it cannot fail
		}
	}
}

func (e *aclEditor) revoke(item catalog.ACLItem, cascade bool) error {
	var lost catalog.Privilege
	if e.ACL, lost = e.ACL.Minus(item); lost == 0 {
		return nil
	}
	lost &^= e.grantableBy(item.Grantee)
	for {
		i := slices.IndexFunc(e.ACL, func(made catalog.ACLItem) bool { return made.Grantor == item.Grantee && made.Privileges&lost != 0 })
		if i < 0 {
			return nil
		} else if !cascade {
			return errDependentPrivileges()
		}
		if err := e.revoke(catalog.ACLItem{Grantee: e.ACL[i].Grantee, Grantor: item.Grantee, Privileges: lost}, true); err != nil {
			return err
		}
	}
}

// bestGrantor returns the role, of those whose privileges the actor has, that can grant the most of some privileges.
func bestGrantor(actor *catalog.Actor, owner catalog.OID, acl catalog.ACL, wanted catalog.Privilege) (grantor catalog.OID, grantable catalog.Privilege) {
	if actor.Superuser {
		return owner, wanted
	}
	grantor = actor.OID
	for _, role := range actor.Inherited() {
		var own catalog.Privilege
		for _, item := range acl {
			if item.Grantee == role {
				own |= item.Grantable & wanted
			}
		}
		if role == owner {
			own = wanted
		}
		if bits.OnesCount16(uint16(own)) > bits.OnesCount16(uint16(grantable)) {
			grantor, grantable = role, own
		}
	}
	return grantor, grantable
}
