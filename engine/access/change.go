package access

import (
	"slices"
	"strings"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/catalog"
	"pimento/engine/ddl"
	"pimento/engine/lock"
	"pimento/engine/txn"
	"pimento/sql/pgerror"
)

// change is one attempt at a statement, with the edits that it has yet to store.
type change struct {
	*ddl.Context
	// actor is the current user, under the roles as edited so far.
	actor *catalog.Actor
	// edits is in the order of the first edit of each object, and places finds one by OID.
	edits  []edit
	places map[catalog.OID]int
}

type edit struct {
	database string
	object   catalog.Object
	dropped  bool
}

// Find returns the command for a statement, or nil if it is not one of this package's.
func Find(node *pg_query.Node) *ddl.Command {
	switch n := node.Node.(type) {
	case *pg_query.Node_CreateRoleStmt:
		return command("CREATE ROLE", (*change).createRole, n.CreateRoleStmt)
	case *pg_query.Node_AlterRoleStmt:
		return command("ALTER ROLE", (*change).alterRole, n.AlterRoleStmt)
	case *pg_query.Node_AlterRoleSetStmt:
		return command("ALTER ROLE", (*change).alterRoleSet, n.AlterRoleSetStmt)
	case *pg_query.Node_DropRoleStmt:
		return command("DROP ROLE", (*change).dropRoles, n.DropRoleStmt)
	case *pg_query.Node_GrantRoleStmt:
		return command(verb(n.GrantRoleStmt.IsGrant)+" ROLE", (*change).grantRoles, n.GrantRoleStmt)
	case *pg_query.Node_GrantStmt:
		return command(verb(n.GrantStmt.IsGrant), (*change).grant, n.GrantStmt)
	case *pg_query.Node_AlterDefaultPrivilegesStmt:
		return command("ALTER DEFAULT PRIVILEGES", (*change).alterDefaults, n.AlterDefaultPrivilegesStmt)
	case *pg_query.Node_ReassignOwnedStmt:
		return command("REASSIGN OWNED", (*change).reassignOwned, n.ReassignOwnedStmt)
	case *pg_query.Node_DropOwnedStmt:
		return command("DROP OWNED", (*change).dropOwned, n.DropOwnedStmt)
	case *pg_query.Node_AlterDatabaseStmt:
		return command("ALTER DATABASE", (*change).alterDatabase, n.AlterDatabaseStmt)
	case *pg_query.Node_AlterDatabaseSetStmt:
		return command("ALTER DATABASE", (*change).alterRoleSet, &pg_query.AlterRoleSetStmt{Database: n.AlterDatabaseSetStmt.Dbname, Setstmt: n.AlterDatabaseSetStmt.Setstmt})
	case *pg_query.Node_AlterOwnerStmt:
		switch kind := n.AlterOwnerStmt.ObjectType; kind {
		case pg_query.ObjectType_OBJECT_DATABASE, pg_query.ObjectType_OBJECT_SCHEMA, pg_query.ObjectType_OBJECT_TYPE, pg_query.ObjectType_OBJECT_DOMAIN:
			return command("ALTER "+keyword(kind), (*change).alterOwner, n.AlterOwnerStmt)
		}
	case *pg_query.Node_RenameStmt:
		switch n.RenameStmt.RenameType {
		case pg_query.ObjectType_OBJECT_ROLE:
			return command("ALTER ROLE", (*change).renameRole, n.RenameStmt)
		case pg_query.ObjectType_OBJECT_DATABASE:
			return command("ALTER DATABASE", (*change).renameDatabase, n.RenameStmt)
		}
	}
	return nil
}

func verb(isGrant bool) string {
	if isGrant {
		return "GRANT"
	}
	return "REVOKE"
}

func keyword(kind pg_query.ObjectType) string {
	return strings.ReplaceAll(strings.TrimPrefix(kind.String(), "OBJECT_"), "_", " ")
}

func command[S any](tag string, run func(*change, S) error, statement S) *ddl.Command {
	return &ddl.Command{Tag: tag, Run: func(context *ddl.Context) error {
		c := &change{Context: context, actor: context.Scope.Actor, places: map[catalog.OID]int{}}
		if err := run(c, statement); err != nil {
			return err
		}
		return c.save()
	}}
}

func (c *change) notify(notice *pgerror.Error) { c.Notices = append(c.Notices, notice) }

func (c *change) lock(database string, requests ...txn.Request) error {
	return c.Txn.Lock(c.Env.Context, database, requests...)
}

// locked locks an object for an edit, and returns it with the statement's earlier edits.
func locked[T catalog.Object](c *change, database string, object T) (T, error) {
	oid, _ := object.Identity()
	if i, ok := c.places[oid]; ok {
		return c.edits[i].object.(T), nil
	}
	return object, c.lock(database, txn.Object(oid, lock.ShareUpdateExclusive))
}

// put notes the new form of an object that is new or locked.
func (c *change) put(e edit) {
	oid, _ := e.object.Identity()
	if i, ok := c.places[oid]; ok {
		c.edits[i] = e
	} else {
		c.places[oid], c.edits = len(c.edits), append(c.edits, e)
	}
}

func (c *change) save() (err error) {
	for _, e := range c.edits {
		if e.dropped {
			err = c.Txn.Drop(e.database, e.object)
		} else {
			err = c.Txn.SetAccess(e.database, e.object)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// editRole locks a role and applies an edit to a copy of it.
func (c *change) editRole(oid catalog.OID, apply func(*catalog.Role)) error {
	role, err := locked(c, catalog.DefaultDatabase, c.actor.Roles.RoleByOID(oid))
	if err != nil {
		return err
	}
	role = role.Clone()
	apply(role)
	return c.putRole(role)
}

func (c *change) putRole(role *catalog.Role) error {
	roles, err := c.actor.Roles.With(role)
	if err == nil {
		c.actor = c.actor.Under(roles)
		c.put(edit{database: catalog.DefaultDatabase, object: role})
	}
	return err
}

func (c *change) role(spec *pg_query.RoleSpec) (*catalog.Role, error) {
	return c.Role(c.RoleName(spec))
}

func (c *change) roles(specs []*pg_query.Node) (roles []*catalog.Role, _ error) {
	for _, spec := range specs {
		role, err := c.role(spec.GetRoleSpec())
		if err != nil {
			return nil, err
		}
		roles = append(roles, role)
	}
	return roles, nil
}

// optionSet holds a statement's options by name.
type optionSet map[string]*pg_query.DefElem

func readOptions(nodes []*pg_query.Node) (optionSet, error) { return ddl.ReadOptions(nodes) }

func (o optionSet) hasAny(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return o[name] != nil })
}

func (o optionSet) list(name string) []*pg_query.Node { return o[name].GetArg().GetList().GetItems() }

// denied is the error for something that the user may not do, with the rule that says so.
func denied(action, rule string, args ...any) error {
	return pgerror.New(pgerror.InsufficientPrivilege, "permission denied to %s", action).WithDetail(rule, args...)
}

func invalidGrant(format string, args ...any) *pgerror.Error {
	return pgerror.New(pgerror.InvalidGrantOperation, format, args...)
}

func errDependentPrivileges() error {
	return pgerror.New(pgerror.DependentObjectsStillExist, "dependent privileges exist").WithHint("Use CASCADE to revoke them too.")
}
