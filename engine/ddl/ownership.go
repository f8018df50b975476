package ddl

import (
	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/catalog"
	"pimento/engine/lock"
	"pimento/engine/txn"
	"pimento/sql/expr"
	"pimento/sql/pgerror"
)

// NewOwnership checks that the user may create objects in a schema, and returns
// the owner and the privileges of a new one. It takes locks.
func (c *Context) NewOwnership(m catalog.Mount, schema *catalog.Schema, class catalog.ACLClass) (catalog.Ownership, error) {
	actor := c.Scope.Actor.In(m.Database)
	if err := actor.Check(schema, catalog.Create); err != nil {
		return catalog.Ownership{}, err
	}
	return catalog.NewOwnership(actor.OID, class, m.DefaultACLs, schema.DefaultACLs), c.HoldRoles(actor.OID)
}

// CheckOwner fails unless the user may act as an object's owner. kind is the
// word for it in the error, such as "table", "view" or "type".
func (c *Context) CheckOwner(kind string, object catalog.Owned) error {
	if c.ActorFor(object).Owns(object.Access()) {
		return nil
	}
	_, _, name := catalog.Classify(object)
	return catalog.NotOwner(kind, name)
}

// ownsSchemaOf reports whether the user owns the schema that holds an object, and so may drop it.
func (c *Context) ownsSchemaOf(object catalog.Object) bool {
	_, key := object.Identity()
	m, found := c.Txn.MountOf(object)
	return found && c.CheckOwner("schema", m.Catalog.Object(key.Parent).(*catalog.Schema)) == nil
}

// ActorFor returns the user as it acts in the database of an object.
func (c *Context) ActorFor(object catalog.Object) *catalog.Actor {
	if !c.Scope.Actor.Superuser {
		if m, found := c.Txn.MountOf(object); found {
			return c.Scope.Actor.In(m.Database)
		}
	}
	return c.Scope.Actor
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

// RoleName returns the name that a role specification stands for.
func (c *Context) RoleName(spec *pg_query.RoleSpec) string {
	switch spec.Roletype {
	case pg_query.RoleSpecType_ROLESPEC_CSTRING:
		return spec.Rolename
	case pg_query.RoleSpecType_ROLESPEC_PUBLIC:
		return "public"
	case pg_query.RoleSpecType_ROLESPEC_SESSION_USER:
		return c.Env.Session.SessionUser()
	}
	return c.Scope.User
}

// Role finds a role by name, and holds it.
func (c *Context) Role(name string) (*catalog.Role, error) {
	role := c.Scope.Actor.Roles.Role(name)
	if role == nil {
		return nil, catalog.NoSuchRole(name)
	}
	return role, c.HoldRoles(role.OID)
}

// CheckTransfer fails unless the user may give an object of a schema, which it owns, to another role.
func (c *Context) CheckTransfer(m catalog.Mount, schema catalog.OID, owner *catalog.Role) error {
	actor := c.Scope.Actor.In(m.Database)
	if err := actor.CheckSetRole(owner); err != nil || actor.Superuser {
		return err
	}
	return actor.As(owner.OID).Check(m.Catalog.Object(schema).(*catalog.Schema), catalog.Create)
}

func (t *draft) changeOwner(cmd *pg_query.AlterTableCmd) error {
	owner, err := t.Role(t.RoleName(cmd.Newowner))
	if err != nil || owner.OID == t.OwnerRole {
		return err
	}
	if err := t.CheckTransfer(t.mount, t.Namespace, owner); err != nil {
		return err
	}
	t.Transfer(owner.OID)
	if err := t.editOwned(t.old, anyOwner, func(*sequenceDraft) error { return nil }); err != nil {
		return err
	}
	for _, s := range t.sequences { // with those that the statement's other actions have added
		if s.Owner.Table == t.OID {
			s.Transfer(owner.OID)
		}
	}
	return nil
}

func (c *Context) changeSequenceOwner(old *catalog.Sequence, spec *pg_query.RoleSpec) error {
	owner, err := c.Role(c.RoleName(spec))
	if err != nil || owner.OID == old.OwnerRole {
		return err
	}
	s, err := c.editSequence(old, lock.AccessExclusive)
	if err != nil {
		return err
	} else if s.Owner.Table != 0 {
		return s.refuseAsOwned(`cannot change owner of sequence "` + s.Name + `"`)
	}
	m, err := c.Scope.Open(s.Database)
	if err != nil {
		return err
	}
	s.Transfer(owner.OID)
	return c.CheckTransfer(m, s.Namespace, owner)
}

// keepIndexOwner answers OWNER TO on an index, which always has its table's owner.
func (c *Context) keepIndexOwner(table *catalog.Table, index string, spec *pg_query.RoleSpec) error {
	owner, err := c.Role(c.RoleName(spec))
	if err == nil && owner.OID != table.OwnerRole {
		c.notify(pgerror.Warning(pgerror.WrongObjectType, `cannot change owner of index "%s"`, index).
			WithHint("Change the ownership of the index's table instead."))
	}
	return err
}

// sequenceOwnership returns that of a new sequence beside the table.
func (t *draft) sequenceOwnership() catalog.Ownership {
	var ofSchema []catalog.DefaultACL
	if schema := t.mount.Schema(t.Schema); schema != nil {
		ofSchema = schema.DefaultACLs
	}
	return catalog.NewOwnership(t.OwnerRole, catalog.SequenceACL, t.mount.DefaultACLs, ofSchema)
}

// checkColumns fails unless the user has a privilege on each of some columns or, if none is given, on the table.
func (c *Context) checkColumns(table *catalog.Table, privilege catalog.Privilege, columns []expr.ColumnID) error {
	if actor := c.ActorFor(table); len(columns) == 0 || !actor.HasOnColumns(table, privilege, columns) {
		return actor.Check(table, privilege)
	}
	return nil
}
