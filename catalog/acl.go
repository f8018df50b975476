package catalog

import (
	"reflect"
	"slices"
)

// Privilege is a set of privileges. The bits are in the order of aclitem's letters, arwdDxtXUCTcsA.
type Privilege uint16

// The privileges.
const (
	Insert Privilege = 1 << iota
	Select
	Update
	Delete
	Truncate
	References
	AddTriggers
	Execute
	Usage
	Create
	Temporary
	Connect
	Set
	AlterSystem

	// ColumnPrivileges can be granted on single columns.
	ColumnPrivileges = Insert | Select | Update | References
)

// ACLClass is a kind of object that has privileges, in acldefault's letters.
type ACLClass string

// The classes. Views are in that of tables.
const (
	ColumnACL   ACLClass = "c"
	TableACL    ACLClass = "r"
	SequenceACL ACLClass = "s"
	DatabaseACL ACLClass = "d"
	SchemaACL   ACLClass = "n"
	TypeACL     ACLClass = "T"
	FunctionACL ACLClass = "f"
)

// All returns every privilege that an object of the class has.
func (c ACLClass) All() Privilege {
	switch c {
	case ColumnACL:
		return ColumnPrivileges
	case TableACL:
		return ColumnPrivileges | Delete | Truncate | AddTriggers
	case SequenceACL:
		return Select | Update | Usage
	case DatabaseACL:
		return Create | Temporary | Connect
	case SchemaACL:
		return Usage | Create
	case FunctionACL:
		return Execute
	}
	return Usage
}

// Default returns the ACL that an object has until something is granted or revoked.
func (c ACLClass) Default(owner OID) ACL {
	own := ACLItem{Grantee: owner, Grantor: owner, Privileges: c.All()}
	switch c {
	case ColumnACL:
		return ACL{}
	case DatabaseACL:
		return ACL{{Grantee: Public, Grantor: owner, Privileges: Temporary | Connect}, own}
	case TypeACL, FunctionACL:
		return ACL{{Grantee: Public, Grantor: owner, Privileges: c.All()}, own}
	}
	return ACL{own}
}

// Public is the grantee that stands for every role.
const Public OID = 0

// ACLItem is what one role has granted to another. Grantable is a subset of Privileges.
type ACLItem struct {
	Grantee    OID       `json:"grantee"`
	Grantor    OID       `json:"grantor"`
	Privileges Privilege `json:"privileges"`
	Grantable  Privilege `json:"grantable,omitempty"`
}

// ACL is the grants on an object, oldest first. It is immutable. Nil stands for
// the default of the object's class, and an empty list grants nothing.
type ACL []ACLItem

// Ownership is embedded in each object that has an owner and privileges. Its record then holds them.
type Ownership struct {
	OwnerRole OID `json:"owner"`
	ACL       ACL `json:"acl,omitzero"`
}

// Access implements Owned.
func (o *Ownership) Access() *Ownership { return o }

// Effective returns the ACL in force.
func (o *Ownership) Effective(class ACLClass) ACL {
	if o.ACL == nil {
		return class.Default(o.OwnerRole)
	}
	return o.ACL
}

// Owned is an object that embeds Ownership.
type Owned interface {
	Object
	Access() *Ownership
}

// WithOwnership returns a copy of an object that has another owner or ACL.
func WithOwnership[T Owned](object T, ownership Ownership) T {
	original := reflect.ValueOf(object).Elem()
	duplicate := reflect.New(original.Type())
	duplicate.Elem().Set(original)
	changed := duplicate.Interface().(T)
	*changed.Access() = ownership
	return changed
}

// DefaultACL is what ALTER DEFAULT PRIVILEGES has set for the new objects of a role. A
// database's replaces the class's default, and a schema's adds to that.
type DefaultACL struct {
	OID   OID      `json:"oid"`
	Role  OID      `json:"role"`
	Class ACLClass `json:"class"`
	ACL   ACL      `json:"acl"`
}

// FindDefaultACL returns the place of a role's entry for a class, or -1.
func FindDefaultACL(defaults []DefaultACL, role OID, class ACLClass) int {
	return slices.IndexFunc(defaults, func(d DefaultACL) bool { return d.Role == role && d.Class == class })
}

// SharedSchema returns the ownership of a schema that everyone may use.
func SharedSchema(owner OID) Ownership {
	return Ownership{owner, append(SchemaACL.Default(owner), ACLItem{Grantee: Public, Grantor: owner, Privileges: Usage})}
}
