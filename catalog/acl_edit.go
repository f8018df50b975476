package catalog

import (
	"cmp"
	"math/bits"
	"slices"
	"strings"
)

// privilegeNames is in the order of the bits.
var privilegeNames = []string{"INSERT", "SELECT", "UPDATE", "DELETE", "TRUNCATE", "REFERENCES", "TRIGGER",
	"EXECUTE", "USAGE", "CREATE", "TEMPORARY", "CONNECT", "SET", "ALTER SYSTEM"}

// PrivilegeNamed returns the privilege of a name in any case, or 0.
func PrivilegeNamed(name string) Privilege {
	if name = strings.ToUpper(name); name == "TEMP" {
		return Temporary
	} else if i := slices.Index(privilegeNames, name); i >= 0 {
		return 1 << i
	}
	return 0
}

// Each returns the privileges of the set one by one.
func (p Privilege) Each() (list []Privilege) {
	for ; p != 0; p &= p - 1 {
		list = append(list, p&-p)
	}
	return list
}

// Name returns the keyword of the first privilege in the set.
func (p Privilege) Name() string { return privilegeNames[bits.TrailingZeros16(uint16(p))] }

func (acl ACL) find(item ACLItem) int {
	return slices.IndexFunc(acl, func(held ACLItem) bool { return held.Grantee == item.Grantee && held.Grantor == item.Grantor })
}

// Plus returns the ACL with more grants.
func (acl ACL) Plus(items ...ACLItem) ACL {
	sum := append(ACL{}, acl...)
	for _, item := range items {
		if i := sum.find(item); i >= 0 {
			sum[i].Privileges, sum[i].Grantable = sum[i].Privileges|item.Privileges, sum[i].Grantable|item.Grantable
		} else if item.Privileges != 0 {
			sum = append(sum, item)
		}
	}
	return sum
}

// Minus returns the ACL without what an item grants, and the grant options that were there and have gone.
func (acl ACL) Minus(item ACLItem) (rest ACL, lost Privilege) {
	i := acl.find(item)
	if i < 0 {
		return acl, 0
	}
	rest, lost = slices.Clone(acl), acl[i].Grantable&(item.Privileges|item.Grantable)
	if rest[i].Privileges, rest[i].Grantable = rest[i].Privileges&^item.Privileges, rest[i].Grantable&^lost; rest[i].Privileges == 0 {
		rest = slices.Delete(rest, i, i+1)
	}
	return rest, lost
}

// Sorted returns the ACL in the order of its grantees.
func (acl ACL) Sorted() ACL {
	sorted := append(ACL{}, acl...)
	slices.SortStableFunc(sorted, func(a, b ACLItem) int { return cmp.Compare(a.Grantee, b.Grantee) })
	return sorted
}

// Mentions reports whether a role is a grantee or a grantor.
func (acl ACL) Mentions(role OID) bool {
	return slices.ContainsFunc(acl, func(item ACLItem) bool { return item.Grantee == role || item.Grantor == role })
}

// transferred returns the ACL with one role in the place of another.
func (acl ACL) transferred(from, to OID) (moved ACL) {
	if len(acl) == 0 {
		return acl
	}
	for _, item := range acl {
		for _, role := range [...]*OID{&item.Grantee, &item.Grantor} {
			if *role == from {
				*role = to
			}
		}
		moved = moved.Plus(item)
	}
	return moved
}

// Transfer gives the object, with its former owner's grants, to a role.
func (o *Ownership) Transfer(owner OID) { *o = Ownership{owner, o.ACL.transferred(o.OwnerRole, owner)} }

// Transfer is that of Ownership, for the columns too. The table must be a Clone.
func (t *Table) Transfer(owner OID) {
	for i := range t.Columns {
		t.Columns[i].ACL = t.Columns[i].ACL.transferred(t.OwnerRole, owner)
	}
	t.Ownership.Transfer(owner)
}

// NewOwnership returns that of a role's new object, under the default privileges of a database and a schema.
func NewOwnership(owner OID, class ACLClass, ofDatabase, ofSchema []DefaultACL) Ownership {
	o := Ownership{OwnerRole: owner}
	if i := FindDefaultACL(ofDatabase, owner, class); i >= 0 {
		o.ACL = ofDatabase[i].ACL
	}
	if i := FindDefaultACL(ofSchema, owner, class); i >= 0 {
		if o.ACL = o.Effective(class).Plus(ofSchema[i].ACL...).Sorted(); slices.Equal(o.ACL, class.Default(owner)) {
			o.ACL = nil
		}
	}
	return o
}

// Classify returns the class of an object's privileges, what messages call its kind, and its own name.
func Classify(object Owned) (class ACLClass, kind, name string) {
	_, key := object.Identity()
	switch object := object.(type) {
	case *Database:
		return DatabaseACL, "database", key.Name
	case *Schema:
		return SchemaACL, "schema", key.Name
	case *Statistics:
		return TypeACL, "statistics object", object.Name
	case *Extension:
		return TypeACL, "extension", object.Members.Name
	case *Routine:
		return FunctionACL, object.Kind.Noun(), object.Name
	case *Sequence:
		return SequenceACL, "sequence", key.Name
	case *Table:
		if object.Sequence != nil {
			return SequenceACL, "sequence", key.Name
		} else if object.System != nil && object.System.IsView {
			return TableACL, "view", key.Name
		}
		return TableACL, object.Kind(), key.Name
	}
	return TypeACL, "type", key.Identifier()
}
