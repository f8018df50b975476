package access

import (
	"slices"
	"strings"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/catalog"
	"pimento/engine/ddl"
	"pimento/engine/txn"
	"pimento/sql/pgerror"
	"pimento/sql/types"
)

// memberChange is a grant or a revoke of membership.
type memberChange struct {
	isGrant, cascade bool
	// options holds those of admin, inherit and set that are given. A revoke that has one takes only that away.
	options map[string]bool
	// grantor is nil unless it is given.
	grantor *catalog.Role
}

func (change memberChange) applyTo(m catalog.Membership) catalog.Membership {
	for name, field := range map[string]*bool{"admin": &m.Admin, "inherit": &m.Inherit, "set": &m.Set} {
		if value, given := change.options[name]; given {
			*field = value
		}
	}
	return m
}

func (c *change) grantRoles(statement *pg_query.GrantRoleStmt) (err error) {
	change := memberChange{isGrant: statement.IsGrant, cascade: statement.Behavior == pg_query.DropBehavior_DROP_CASCADE, options: map[string]bool{}}
	for _, node := range statement.Opt {
		option := node.GetDefElem()
		if !slices.Contains([]string{"admin", "inherit", "set"}, option.Defname) {
			return pgerror.New(pgerror.SyntaxError, `unrecognized role option "%s"`, option.Defname).At(option.Location)
		}
		change.options[option.Defname], _ = types.ParseBool(ddl.OptionText(option)) // the grammar allows only Booleans
	}
	if statement.Grantor != nil {
		if change.grantor, err = c.role(statement.Grantor); err != nil {
			return err
		}
	}
	for _, node := range statement.GrantedRoles {
		if len(node.GetAccessPriv().Cols) > 0 {
			return invalidGrant("column names cannot be included in GRANT/REVOKE ROLE")
		}
		group, err := c.Role(node.GetAccessPriv().PrivName)
		if err == nil {
			err = c.checkAdministers(group, change.isGrant)
		}
		if err == nil {
			err = c.changeMembers(group, statement.GranteeRoles, change)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *change) checkAdministers(group *catalog.Role, isGrant bool) error {
	action := strings.ToLower(verb(isGrant))
	switch what := action + ` role "` + group.Name + `"`; {
	case isGrant && group.OID == catalog.DatabaseOwnerRole:
		return pgerror.New(pgerror.FeatureNotSupported, `role "%s" cannot have explicit members`, group.Name)
	case group.Superuser && !c.actor.Superuser:
		return denied(what, "Only roles with the SUPERUSER attribute may %s roles with the SUPERUSER attribute.", action)
	case !c.actor.IsAdminOf(group.OID):
		return denied(what, `Only roles with the ADMIN option on role "%s" may %s this role.`, group.Name, action)
	}
	return nil
}

// joinNewRole makes the memberships of CREATE ROLE. A creator that is no superuser gets ADMIN on the role.
func (c *change) joinNewRole(role *catalog.Role, options optionSet) error {
	groups, err := c.roles(options.list("addroleto"))
	if err != nil {
		return err
	}
	for _, group := range groups {
		if err := c.checkAdministers(group, true); err != nil {
			return err
		}
		if err := c.changeMembership(group, role.OID, memberChange{isGrant: true}); err != nil {
			return err
		}
	}
	if !c.actor.Superuser {
		if err := c.addMember(role, c.actor.OID, catalog.BootstrapRole, memberChange{options: map[string]bool{"admin": true, "inherit": false, "set": false}}); err != nil {
			return err
		}
		wanted, _ := c.Env.Session.Setting("createrole_self_grant") // it always exists
		wanted = strings.ToLower(wanted)
		if own := map[string]bool{"inherit": strings.Contains(wanted, "inherit"), "set": strings.Contains(wanted, "set")}; own["inherit"] || own["set"] {
			if err := c.addMember(role, c.actor.OID, c.actor.OID, memberChange{options: own}); err != nil {
				return err
			}
		}
	}
	if err := c.changeMembers(role, options.list("rolemembers"), memberChange{isGrant: true}); err != nil {
		return err
	}
	return c.changeMembers(role, options.list("adminmembers"), memberChange{isGrant: true, options: map[string]bool{"admin": true}})
}

func (c *change) changeMembers(group *catalog.Role, specs []*pg_query.Node, change memberChange) error {
	members, err := c.roles(specs)
	for i := 0; err == nil && i < len(members); i++ {
		err = c.changeMembership(group, members[i].OID, change)
	}
	return err
}

func (c *change) changeMembership(group *catalog.Role, member catalog.OID, change memberChange) error {
	// Memberships change in one transaction at a time, or two could close a loop between them.
	if err := c.lock(catalog.DefaultDatabase, txn.Name(catalog.RoleKey(""))...); err != nil {
		return err
	}
	grantor, err := c.grantorOf(group, change)
	if err != nil {
		return err
	} else if change.isGrant {
		return c.addMember(group, member, grantor, change)
	}
	return c.removeMember(group, member, grantor, change)
}

func (c *change) grantorOf(group *catalog.Role, change memberChange) (catalog.OID, error) {
	switch given := change.grantor; {
	case given == nil && c.actor.Superuser:
		return catalog.BootstrapRole, nil
	case given == nil:
		if admin := c.actor.AdminAmong(c.actor.Inherited(), group.OID); admin != 0 {
			return admin, nil
		}
		return 0, denied(`change the members of role "`+group.Name+`"`, "The current user does not inherit the ADMIN option on it.")
	case !c.actor.HasPrivilegesOf(given.OID) && change.isGrant:
		return 0, denied(`grant privileges as role "`+given.Name+`"`, `Only roles with privileges of role "%s" may grant privileges as this role.`, given.Name)
	case !c.actor.HasPrivilegesOf(given.OID):
		return 0, denied(`revoke privileges granted by role "`+given.Name+`"`,
			`Only roles with privileges of role "%s" may revoke privileges granted by this role.`, given.Name)
	case change.isGrant && given.OID != catalog.BootstrapRole && !c.isDirectAdmin(given.OID, group.OID):
		return 0, denied(`grant privileges as role "`+given.Name+`"`, `The grantor must have the ADMIN option on role "%s".`, group.Name)
	default:
		return given.OID, nil
	}
}

func (c *change) isDirectAdmin(member, group catalog.OID) bool {
	return c.actor.As(member).AdminAmong([]catalog.OID{member}, group) != 0
}

func findMembership(member *catalog.Role, group, grantor catalog.OID) int {
	return slices.IndexFunc(member.MemberOf, func(m catalog.Membership) bool { return m.Role == group && m.Grantor == grantor })
}

func (c *change) nameOf(role catalog.OID) string { return c.actor.Roles.RoleName(role) }

func (c *change) addMember(group *catalog.Role, oid, grantor catalog.OID, change memberChange) error {
	member := c.actor.Roles.RoleByOID(oid)
	switch {
	case oid == catalog.DatabaseOwnerRole:
		return pgerror.New(pgerror.FeatureNotSupported, `role "%s" cannot be a member of any role`, member.Name)
	case slices.Contains(c.actor.As(group.OID).Groups(), oid):
		return invalidGrant(`role "%s" is a member of role "%s"`, group.Name, member.Name)
	case change.options["admin"] && !c.isAdminWithout(group.OID, grantor, []catalog.OID{oid}):
		return invalidGrant("ADMIN option cannot be granted back to your own grantor")
	}
	if i := findMembership(member, group.OID, grantor); i >= 0 {
		changed := change.applyTo(member.MemberOf[i])
		if changed == member.MemberOf[i] {
			c.notify(pgerror.Notice(pgerror.SuccessfulCompletion, `role "%s" has already been granted membership in role "%s" by role "%s"`,
				member.Name, group.Name, c.nameOf(grantor)))
			return nil
		}
		return c.editRole(oid, func(r *catalog.Role) { r.MemberOf[i] = changed })
	}
	id, err := c.Txn.NewOID()
	if err != nil {
		return err
	}
	added := change.applyTo(catalog.Membership{OID: id, Role: group.OID, Grantor: grantor, Inherit: member.Inherit, Set: true})
	return c.editRole(oid, func(r *catalog.Role) { r.MemberOf = append(r.MemberOf, added) })
}

// isAdminWithout reports whether a role's ADMIN option on a group comes from the bootstrap role by a way that avoids some roles.
func (c *change) isAdminWithout(group, role catalog.OID, avoided []catalog.OID) bool {
	for reached := []catalog.OID{role}; len(reached) > 0; reached = reached[1:] {
		if reached[0] == catalog.BootstrapRole {
			return true
		} else if slices.Contains(avoided, reached[0]) {
			continue
		}
		avoided = append(avoided, reached[0])
		for _, m := range c.actor.As(reached[0]).MemberOf {
			if m.Role == group && m.Admin {
				reached = append(reached, m.Grantor)
			}
		}
	}
	return false
}

func (c *change) removeMember(group *catalog.Role, oid, grantor catalog.OID, change memberChange) error {
	member := c.actor.Roles.RoleByOID(oid)
	i := findMembership(member, group.OID, grantor)
	if i < 0 {
		c.notify(pgerror.Warning(pgerror.WarningCode, `role "%s" has not been granted membership in role "%s" by role "%s"`,
			member.Name, group.Name, c.nameOf(grantor)))
		return nil
	}
	err := c.editRole(oid, func(r *catalog.Role) {
		if r.MemberOf[i] = change.applyTo(r.MemberOf[i]); len(change.options) == 0 {
			r.MemberOf = slices.Delete(r.MemberOf, i, i+1)
		}
	})
	if err != nil || !member.MemberOf[i].Admin || c.isDirectAdmin(oid, group.OID) || oid == catalog.BootstrapRole {
		return err
	}
	for other := range c.actor.Roles.Roles() {
		if findMembership(c.actor.Roles.RoleByOID(other.OID), group.OID, oid) < 0 {
			continue
		} else if !change.cascade {
			return errDependentPrivileges()
		}
		if err := c.removeMember(group, other.OID, oid, memberChange{cascade: true}); err != nil {
			return err
		}
	}
	return nil
}
