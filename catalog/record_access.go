package catalog

import "cmp"

// accessRecord is the part of a record that says who may use the object.
type accessRecord struct {
	// Ownership is left out if the bootstrap role owns the object and has granted nothing.
	Ownership   Ownership       `json:"access,omitzero"`
	DefaultACLs []DefaultACL    `json:"default_acls,omitempty"`
	Database    DatabaseOptions `json:"database,omitzero"`
	Role        *RoleOptions    `json:"role,omitempty"`
}

func (r *accessRecord) putAccess(object Object) {
	if owned, ok := object.(Owned); ok && (owned.Access().OwnerRole != BootstrapRole || owned.Access().ACL != nil) {
		r.Ownership = *owned.Access()
	}
	switch object := object.(type) {
	case *Role:
		r.Role = &object.RoleOptions
	case *Database:
		r.Database, r.DefaultACLs = object.DatabaseOptions, object.DefaultACLs
	case *Schema:
		r.DefaultACLs = object.DefaultACLs
	}
}

// fillAccess completes an object that has just been read.
func (r *accessRecord) fillAccess(object Object) {
	if owned, ok := object.(Owned); ok {
		*owned.Access() = Ownership{cmp.Or(r.Ownership.OwnerRole, BootstrapRole), r.Ownership.ACL}
	}
	switch object := object.(type) {
	case *Database:
		object.DatabaseOptions, object.DefaultACLs = r.Database, r.DefaultACLs
	case *Schema:
		object.DefaultACLs = r.DefaultACLs
	}
}

// lastAccessOID returns the greatest OID of an object's memberships and default privileges.
func lastAccessOID(object Object) (last OID) {
	var r accessRecord
	r.putAccess(object)
	for _, d := range r.DefaultACLs {
		last = max(last, d.OID)
	}
	if r.Role != nil {
		for _, m := range r.Role.MemberOf {
			last = max(last, m.OID)
		}
	}
	return last
}
