package access

import (
	"slices"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/catalog"
	"pimento/sql/pgerror"
)

func (c *change) alterDefaults(statement *pg_query.AlterDefaultPrivilegesStmt) error {
	options, err := readOptions(statement.Options)
	if err != nil {
		return err
	}
	request, err := c.readGrant(statement.Action, 0)
	if err != nil {
		return err
	} else if len(request.columns) > 0 {
		return invalidGrant("default privileges cannot be set for columns")
	} else if request.all {
		request.privileges = request.class.All()
	}
	roles := []*catalog.Role{c.actor.Role}
	if options["roles"] != nil {
		if roles, err = c.roles(options.list("roles")); err != nil {
			return err
		}
	}
	places, err := c.defaultPlaces(options.list("schemas"), request.class)
	if err != nil {
		return err
	}
	for _, role := range roles {
		if !c.actor.HasPrivilegesOf(role.OID) {
			return pgerror.New(pgerror.InsufficientPrivilege, "permission denied to change default privileges")
		} else if err := c.HoldRoles(role.OID); err != nil {
			return err
		}
		for _, place := range places {
			if err := c.alterDefault(place, role.OID, request); err != nil {
				return err
			}
		}
	}
	return nil
}

// defaultPlaces returns the schemas that are named, or else the database.
func (c *change) defaultPlaces(schemas []*pg_query.Node, class catalog.ACLClass) (places []target, _ error) {
	if len(schemas) == 0 {
		m, err := c.Scope.Open(c.Scope.Database)
		return []target{{m, m.Database}}, err
	}
	for _, name := range schemas {
		place, err := c.find(pg_query.ObjectType_OBJECT_SCHEMA, name)
		if err != nil {
			return nil, err
		} else if class == catalog.SchemaACL {
			return nil, invalidGrant("cannot use IN SCHEMA clause when using GRANT/REVOKE ON SCHEMAS")
		}
		places = append(places, place)
	}
	return places, nil
}

func (c *change) alterDefault(place target, role catalog.OID, r *grantRequest) error {
	return c.editDefaults(place, func(defaults []catalog.DefaultACL) (_ []catalog.DefaultACL, err error) {
		entry := catalog.DefaultACL{Role: role, Class: r.class, ACL: plainDefault(place, role, r.class)}
		if i := catalog.FindDefaultACL(defaults, role, r.class); i >= 0 {
			entry = defaults[i]
			defaults = slices.Delete(defaults, i, i+1)
		} else if entry.OID, err = c.Txn.NewOID(); err != nil {
			return nil, err
		}
		entry.ACL, err = r.apply(c.actor, catalog.Ownership{OwnerRole: role, ACL: entry.ACL}, r.class, role, r.privileges)
		entry.ACL = entry.ACL.Sorted()
		return append(defaults, entry), err
	})
}

// plainDefault returns the entry that changes nothing, and so is not kept.
func plainDefault(place target, role catalog.OID, class catalog.ACLClass) catalog.ACL {
	if _, ok := place.object.(*catalog.Schema); ok {
		return catalog.ACL{}
	}
	return class.Default(role)
}

// defaultsOf returns where a database or a schema keeps its default privileges, and nil for other objects.
func defaultsOf(object catalog.Owned) *[]catalog.DefaultACL {
	switch object := object.(type) {
	case *catalog.Database:
		return &object.DefaultACLs
	case *catalog.Schema:
		return &object.DefaultACLs
	}
	return nil
}

// editDefaults gives apply a copy of the default privileges of a database or a schema.
func (c *change) editDefaults(place target, apply func([]catalog.DefaultACL) ([]catalog.DefaultACL, error)) error {
	object, err := locked(c, place.Name, place.object)
	if err != nil {
		return err
	}
	changed := catalog.WithOwnership(object, *object.Access())
	defaults, err := apply(slices.Clone(*defaultsOf(object)))
	*defaultsOf(changed) = slices.DeleteFunc(defaults, func(d catalog.DefaultACL) bool { return slices.Equal(d.ACL, plainDefault(place, d.Role, d.Class)) })
	c.put(edit{database: place.Name, object: changed})
	return err
}
