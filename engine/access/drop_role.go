package access

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/catalog"
	"pimento/engine/lock"
	"pimento/engine/txn"
	"pimento/sql/pgerror"
)

func (c *change) dropRoles(statement *pg_query.DropRoleStmt) error {
	if !c.managesRoles() {
		return denied("drop role", "Only roles with the CREATEROLE attribute and the ADMIN option on the target roles may drop roles.")
	}
	var doomed []*catalog.Role
	for _, node := range statement.Roles {
		spec := node.GetRoleSpec()
		switch role := c.actor.Roles.Role(spec.Rolename); {
		case spec.Roletype != pg_query.RoleSpecType_ROLESPEC_CSTRING:
			return pgerror.New(pgerror.InvalidParameterValue, "cannot use special role specifier in DROP ROLE")
		case role == nil && !statement.MissingOk:
			return catalog.NoSuchRole(spec.Rolename)
		case role == nil:
			c.notify(pgerror.Notice(pgerror.SuccessfulCompletion, `role "%s" does not exist, skipping`, spec.Rolename))
		default:
			if err := c.lockToDrop(role); err != nil {
				return err
			}
			doomed = append(doomed, role)
		}
	}
	isDoomed := func(oid catalog.OID) bool {
		return slices.ContainsFunc(doomed, func(r *catalog.Role) bool { return r.OID == oid })
	}
	for role := range c.actor.Roles.Roles() {
		goes := func(m catalog.Membership) bool { return isDoomed(m.Role) || isDoomed(role.OID) }
		if slices.ContainsFunc(role.MemberOf, goes) {
			if err := c.editRole(role.OID, func(r *catalog.Role) { r.MemberOf = slices.DeleteFunc(r.MemberOf, goes) }); err != nil {
				return err
			}
		}
	}
	for _, role := range doomed {
		if err := c.checkUnused(role); err != nil {
			return err
		}
		c.put(edit{database: catalog.DefaultDatabase, object: role, dropped: true})
	}
	return nil
}

func (c *change) lockToDrop(role *catalog.Role) error {
	if role.OID == c.actor.OID {
		return pgerror.New(pgerror.ObjectInUse, "current user cannot be dropped")
	} else if role.Name == c.Env.Session.SessionUser() {
		return pgerror.New(pgerror.ObjectInUse, "session user cannot be dropped")
	}
	if err := c.checkManages("drop", role); err != nil {
		return err
	} else if role.OID < catalog.FirstOID {
		return pgerror.New(pgerror.DependentObjectsStillExist, "cannot drop role %s because it is required by the database system", role.Name)
	}
	return c.lock(catalog.DefaultDatabase, txn.Object(role.OID, lock.AccessExclusive))
}

// use is one way in which an object depends on a role.
type use struct {
	oid  catalog.OID
	text string
}

// maxListedUses is the most objects that the error of DROP ROLE names.
const maxListedUses = 100

// checkUnused looks at the latest state of every database, in whichever store.
func (c *change) checkUnused(role *catalog.Role) error {
	var uses []use
	var elsewhere []string
	for _, m := range c.Txn.CurrentMounts() {
		uses = append(uses, c.ownUses(m, m.Database, role.OID)...)
		inside := defaultUses(m.DefaultACLs, "", role.OID, c.nameOf)
		for _, object := range contentsOf(m) {
			inside = append(inside, c.ownUses(m, object, role.OID)...)
			if schema, ok := object.(*catalog.Schema); ok {
				inside = append(inside, defaultUses(schema.DefaultACLs, " in schema "+schema.Name, role.OID, c.nameOf)...)
			}
		}
		switch {
		case m.Name == c.Scope.Database:
			uses = append(uses, inside...)
		case len(inside) == 1:
			elsewhere = append(elsewhere, "1 object in database "+m.Name)
		case len(inside) > 1:
			elsewhere = append(elsewhere, fmt.Sprintf("%d objects in database %s", len(inside), m.Name))
		}
	}
	for member := range c.actor.Roles.Roles() {
		for _, m := range member.MemberOf {
			if m.Grantor == role.OID {
				uses = append(uses, use{m.OID, "privileges for membership of role " + member.Name + " in role " + c.nameOf(m.Role)})
			}
		}
	}
	if len(uses)+len(elsewhere) == 0 {
		return nil
	}
	slices.SortStableFunc(uses, func(a, b use) int { return cmp.Compare(a.oid, b.oid) })
	var lines []string
	for _, u := range uses[:min(len(uses), maxListedUses)] {
		lines = append(lines, u.text)
	}
	if rest := len(uses) - len(lines); rest > 0 {
		lines = append(lines, fmt.Sprintf("and %d more", rest))
	}
	return pgerror.New(pgerror.DependentObjectsStillExist, `role "%s" cannot be dropped because some objects depend on it`, role.Name).
		WithDetail("%s", strings.Join(append(lines, elsewhere...), "\n"))
}

// contentsOf returns the schemas of a database, each followed by what it holds.
func contentsOf(m catalog.Mount) (objects []catalog.Owned) {
	for schema := range m.Catalog.Children(m.OID) {
		objects = append(objects, schema.(catalog.Owned))
		oid, _ := schema.Identity()
		for child := range m.Catalog.Children(oid) {
			if owned, ok := child.(catalog.Owned); ok {
				objects = append(objects, owned)
			}
		}
	}
	return objects
}

func (c *change) ownUses(m catalog.Mount, object catalog.Owned, role catalog.OID) (uses []use) {
	oid, _ := object.Identity()
	if s, ok := object.(*catalog.Sequence); ok && s.Owner.Table != 0 {
		oid = s.Owner.Table - 1 // PostgreSQL makes it before its table, and lists it so
	}
	if object.Access().OwnerRole == role {
		return []use{{oid, "owner of " + c.describe(m, object)}}
	} else if object.Access().ACL.Mentions(role) {
		uses = []use{{oid, "privileges for " + c.describe(m, object)}}
	}
	if table, ok := object.(*catalog.Table); ok {
		for _, column := range table.Columns {
			if column.ACL.Mentions(role) {
				uses = append(uses, use{oid, "privileges for column " + column.Name + " of " + c.describe(m, table)})
			}
		}
	}
	return uses
}

var classPlurals = map[catalog.ACLClass]string{catalog.TableACL: "relations", catalog.SequenceACL: "sequences",
	catalog.FunctionACL: "functions", catalog.TypeACL: "types", catalog.SchemaACL: "schemas"}

func defaultUses(defaults []catalog.DefaultACL, place string, role catalog.OID, nameOf func(catalog.OID) string) (uses []use) {
	for _, d := range defaults {
		what := "default privileges on new " + classPlurals[d.Class] + " belonging to role " + nameOf(d.Role) + place
		if d.Role == role {
			uses = append(uses, use{d.OID, "owner of " + what})
		} else if d.ACL.Mentions(role) {
			uses = append(uses, use{d.OID, "privileges for " + what})
		}
	}
	return uses
}

// describe gives an object's kind and name, with its schema unless the search path has that.
func (c *change) describe(m catalog.Mount, object catalog.Owned) string {
	if r, ok := object.(*catalog.Routine); ok {
		return "function " + c.Scope.RoutineSignature(r)
	}
	_, kind, name := catalog.Classify(object)
	_, key := object.Identity()
	schema, ok := m.Catalog.Object(key.Parent).(*catalog.Schema)
	if !ok {
		return kind + " " + name
	}
	full := catalog.Name{Schema: schema.Name, Object: name}
	for _, searched := range c.Scope.FullPath(m) {
		if holder := m.Catalog.Holder(catalog.Key{Parent: searched.OID, Name: key.Name}); holder != nil {
			if searched == schema {
				full.Schema = ""
			}
			break
		}
	}
	return kind + " " + full.Quoted()
}
