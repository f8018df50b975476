package access

import (
	"slices"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/catalog"
	"pimento/sql/pgerror"
)

func (c *change) alterOwner(statement *pg_query.AlterOwnerStmt) error {
	owner, err := c.role(statement.Newowner)
	if err != nil {
		return err
	}
	t, err := c.find(statement.ObjectType, statement.Object)
	if err != nil {
		return err
	}
	return c.transfer(t, owner)
}

func (c *change) transfer(t target, owner *catalog.Role) error {
	if t.object.Access().OwnerRole == owner.OID {
		return nil
	}
	if err := c.checkTransfer(t, owner); err != nil {
		return err
	}
	object, err := locked(c, t.Name, t.object)
	if err != nil {
		return err
	}
	if table, ok := object.(*catalog.Table); ok {
		table = table.Clone()
		table.Transfer(owner.OID)
		object = table
	} else {
		object = catalog.WithOwnership(object, *object.Access())
		object.Access().Transfer(owner.OID)
	}
	c.put(edit{database: t.Name, object: object})
	return nil
}

func (c *change) checkTransfer(t target, owner *catalog.Role) error {
	class, kind, _ := catalog.Classify(t.object)
	if err := c.CheckOwner(kind, t.object); err != nil {
		return err
	}
	if class != catalog.DatabaseACL && class != catalog.SchemaACL {
		_, key := t.object.Identity()
		return c.CheckTransfer(t.Mount, key.Parent, owner)
	}
	switch err := c.actor.CheckSetRole(owner); {
	case err != nil:
		return err
	case class == catalog.SchemaACL:
		return c.actor.Check(t.Database, catalog.Create)
	case !c.actor.Superuser && !c.actor.CreateDB:
		return pgerror.New(pgerror.InsufficientPrivilege, "permission denied to change owner of database")
	}
	return nil
}

// formerOwners resolves the roles of REASSIGN OWNED or DROP OWNED.
func (c *change) formerOwners(specs []*pg_query.Node, action string) (oids []catalog.OID, _ error) {
	roles, err := c.roles(specs)
	for _, role := range roles {
		if !c.actor.HasPrivilegesOf(role.OID) {
			return nil, denied(action+" objects", `Only roles with privileges of role "%s" may %s objects owned by it.`, role.Name, action)
		} else if role.OID < catalog.FirstOID {
			what := map[string]string{"reassign": "reassign ownership of", "drop": "drop"}[action]
			return nil, pgerror.New(pgerror.DependentObjectsStillExist,
				"cannot %s objects owned by role %s because they are required by the database system", what, role.Name)
		}
		oids = append(oids, role.OID)
	}
	return oids, err
}

// reachable returns every database, and what the current one holds.
func (c *change) reachable() (targets []target, _ error) {
	for _, current := range c.Txn.CurrentMounts() {
		m, err := c.Scope.Open(current.Name)
		if pgerror.Is(err, pgerror.InvalidCatalogName) { // it is newer than the snapshot
			continue
		} else if err != nil {
			return nil, err
		}
		if targets = append(targets, target{m, m.Database}); m.Name == c.Scope.Database {
			for _, object := range contentsOf(m) {
				targets = append(targets, target{m, object})
			}
		}
	}
	return targets, nil
}

func (c *change) reassignOwned(statement *pg_query.ReassignOwnedStmt) error {
	former, err := c.formerOwners(statement.Roles, "reassign")
	if err != nil {
		return err
	}
	owner, err := c.role(statement.Newrole)
	if err != nil {
		return err
	} else if !c.actor.HasPrivilegesOf(owner.OID) {
		return denied("reassign objects", `Only roles with privileges of role "%s" may reassign objects to it.`, owner.Name)
	}
	targets, err := c.reachable()
	for i := 0; err == nil && i < len(targets); i++ {
		if t := targets[i]; slices.Contains(former, t.object.Access().OwnerRole) && !catalog.IsTemporary(t.object) {
			err = c.reassign(t, owner)
		}
	}
	return err
}

// reassign is transfer, under the new owner of a schema that changes hands in the same statement.
func (c *change) reassign(t target, owner *catalog.Role) error {
	_, key := t.object.Identity()
	if i, ok := c.places[key.Parent]; ok {
		var err error
		if t.Catalog, err = t.Catalog.With(c.edits[i].object); err != nil {
			return err
		}
	}
	return c.transfer(t, owner)
}

// dropOwned stores its drops before it has all its locks. That is safe, as another attempt finds less to do.
func (c *change) dropOwned(statement *pg_query.DropOwnedStmt) error {
	former, err := c.formerOwners(statement.Roles, "drop")
	if err != nil {
		return err
	}
	if err := c.dropObjectsOf(former, statement.Behavior == pg_query.DropBehavior_DROP_CASCADE); err != nil {
		return err
	}
	targets, err := c.reachable()
	for i := 0; err == nil && i < len(targets); i++ {
		err = c.revokeAll(targets[i], former)
	}
	if err != nil {
		return err
	}
	for member := range c.actor.Roles.Roles() {
		granted := func(m catalog.Membership) bool { return slices.Contains(former, m.Grantor) }
		if slices.ContainsFunc(member.MemberOf, granted) {
			if err := c.editRole(member.OID, func(r *catalog.Role) { r.MemberOf = slices.DeleteFunc(r.MemberOf, granted) }); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *change) dropObjectsOf(owners []catalog.OID, cascade bool) error {
	m, err := c.Scope.Open(c.Scope.Database)
	if err != nil {
		return err
	}
	var objects []catalog.Object
	for _, object := range contentsOf(m) {
		_, key := object.Identity()
		schema, inSchema := m.Catalog.Object(key.Parent).(*catalog.Schema)
		if slices.Contains(owners, object.Access().OwnerRole) && (!inSchema || !m.IsOthers(schema)) {
			objects = append(objects, object)
		}
	}
	scope := *c.Scope
	scope.Actor = catalog.System
	inner := *c.Context // which has no drafts
	inner.Scope = &scope
	err = inner.DropTogether(m, objects, cascade)
	c.Notices = inner.Notices
	return err
}

// revokeAll takes from some roles what has been granted to them on an object, and their default privileges in it.
func (c *change) revokeAll(t target, roles []catalog.OID) error {
	actor, owner := c.actor.In(t.Database), t.object.Access().OwnerRole
	// As with REVOKE, a user undoes only the grants that it could have made.
	toFormer := func(item catalog.ACLItem) bool {
		return slices.Contains(roles, item.Grantee) && item.Grantee != owner && actor.HasPrivilegesOf(item.Grantor)
	}
	without := func(acl catalog.ACL, class catalog.ACLClass) catalog.ACL {
		e := aclEditor{actor, catalog.Ownership{OwnerRole: owner, ACL: acl}, class}
		e.revokeAll(toFormer)
		return e.ACL
	}
	class, _, _ := catalog.Classify(t.object)
	changed := catalog.WithOwnership(t.object, catalog.Ownership{OwnerRole: owner, ACL: without(t.object.Access().ACL, class)})
	differs := slices.ContainsFunc(t.object.Access().ACL, toFormer)
	if table, ok := changed.(*catalog.Table); ok {
		table.Columns = slices.Clone(table.Columns)
		for i, column := range table.Columns {
			differs = differs || slices.ContainsFunc(column.ACL, toFormer)
			table.Columns[i].ACL = append(catalog.ACL(nil), without(column.ACL, catalog.ColumnACL)...)
		}
	}
	if differs {
		if _, err := locked(c, t.Name, t.object); err != nil {
			return err
		}
		c.put(edit{database: t.Name, object: changed})
	}
	return c.forgetDefaults(t, roles)
}

func (c *change) forgetDefaults(t target, roles []catalog.OID) error {
	involves := func(d catalog.DefaultACL) bool {
		return slices.Contains(roles, d.Role) || slices.ContainsFunc(roles, d.ACL.Mentions)
	}
	if defaults := defaultsOf(t.object); defaults == nil || t.Name != c.Scope.Database || !slices.ContainsFunc(*defaults, involves) {
		return nil
	}
	return c.editDefaults(t, func(defaults []catalog.DefaultACL) ([]catalog.DefaultACL, error) {
		for i, d := range defaults {
			defaults[i].ACL = slices.DeleteFunc(slices.Clone(d.ACL), func(item catalog.ACLItem) bool { return slices.Contains(roles, item.Grantee) })
		}
		return slices.DeleteFunc(defaults, involves), nil
	})
}
