package access

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/catalog"
	"pimento/sql/pgerror"
)

// grantRequest is a GRANT or a REVOKE without its objects.
type grantRequest struct {
	aclChange
	class catalog.ACLClass
	// all is ALL PRIVILEGES. Otherwise privileges are on whole objects, and columns holds those on single ones.
	all        bool
	privileges catalog.Privilege
	columns    map[string]catalog.Privilege
}

var grantClasses = map[pg_query.ObjectType]catalog.ACLClass{
	pg_query.ObjectType_OBJECT_TABLE: catalog.TableACL, pg_query.ObjectType_OBJECT_SEQUENCE: catalog.SequenceACL,
	pg_query.ObjectType_OBJECT_DATABASE: catalog.DatabaseACL, pg_query.ObjectType_OBJECT_SCHEMA: catalog.SchemaACL,
	pg_query.ObjectType_OBJECT_DOMAIN: catalog.TypeACL, pg_query.ObjectType_OBJECT_TYPE: catalog.TypeACL, pg_query.ObjectType_OBJECT_FUNCTION: catalog.FunctionACL,
	pg_query.ObjectType_OBJECT_PROCEDURE: catalog.FunctionACL, pg_query.ObjectType_OBJECT_ROUTINE: catalog.FunctionACL,
}

// readGrant takes the privileges that the statement's class has, and also those in extra.
func (c *change) readGrant(statement *pg_query.GrantStmt, extra catalog.Privilege) (*grantRequest, error) {
	r := &grantRequest{class: grantClasses[statement.Objtype], all: len(statement.Privileges) == 0, columns: map[string]catalog.Privilege{},
		aclChange: aclChange{isGrant: statement.IsGrant, withOption: statement.GrantOption, cascade: statement.Behavior == pg_query.DropBehavior_DROP_CASCADE}}
	for _, node := range statement.Grantees {
		grantee := catalog.Public
		if spec := node.GetRoleSpec(); spec.Roletype != pg_query.RoleSpecType_ROLESPEC_PUBLIC {
			role, err := c.role(spec)
			if err != nil {
				return nil, err
			}
			grantee = role.OID
		}
		r.grantees = append(r.grantees, grantee)
	}
	kind := strings.Replace(strings.ToLower(keyword(statement.Objtype)), "table", "relation", 1)
	for _, node := range statement.Privileges {
		named := node.GetAccessPriv()
		privilege := catalog.PrivilegeNamed(named.PrivName)
		switch {
		case len(named.Cols) > 0 && r.class != catalog.TableACL:
			return nil, invalidGrant("column privileges are only valid for relations")
		case named.PrivName == "":
			privilege = catalog.ColumnPrivileges
		case privilege == 0 && named.PrivName != "rule": // an obsolete one
			return nil, pgerror.New(pgerror.SyntaxError, `unrecognized privilege type "%s"`, named.PrivName)
		case len(named.Cols) > 0 && privilege&^catalog.ColumnPrivileges != 0:
			return nil, invalidPrivilege(privilege, "column")
		case privilege&^(r.class.All()|extra) != 0:
			return nil, invalidPrivilege(privilege, kind)
		}
		for _, column := range named.Cols {
			r.columns[column.GetString_().Sval] |= privilege
		}
		if len(named.Cols) == 0 {
			r.privileges |= privilege
		}
	}
	return r, nil
}

func invalidPrivilege(privilege catalog.Privilege, kind string) error {
	return invalidGrant("invalid privilege type %s for %s", strings.TrimSuffix(privilege.Name(), "ORARY"), kind)
}

func (c *change) grant(statement *pg_query.GrantStmt) error {
	if statement.Grantor != nil {
		if grantor, err := c.role(statement.Grantor); err != nil {
			return err
		} else if grantor.OID != c.actor.OID {
			return pgerror.New(pgerror.FeatureNotSupported, "grantor must be current user")
		}
	}
	targets, fixed, err := c.grantTargets(statement)
	if err != nil {
		return err
	}
	var extra catalog.Privilege
	if statement.Objtype == pg_query.ObjectType_OBJECT_TABLE { // it may name sequences too
		extra = catalog.Usage
	}
	request, err := c.readGrant(statement, extra)
	if err == nil {
		err = c.grantOnBuiltins(fixed, request)
	}
	for i := 0; err == nil && i < len(targets); i++ {
		err = c.grantOn(targets[i], request)
	}
	return err
}

func (c *change) grantOn(t target, r *grantRequest) error {
	object, err := locked(c, t.Name, t.object)
	if err != nil {
		return err
	}
	class, kind, name := catalog.Classify(object)
	actor, ownership, privileges := c.actor.In(t.Database), *object.Access(), r.privileges
	switch {
	case r.all:
		privileges = class.All()
	case class == catalog.SequenceACL && privileges&^class.All() != 0:
		c.notify(pgerror.Warning(pgerror.InvalidGrantOperation, `sequence "%s" only supports USAGE, SELECT, and UPDATE privileges`, name))
		privileges &= class.All()
	case privileges&^class.All() != 0:
		return invalidPrivilege(catalog.Usage, "table")
	}
	if privileges != 0 {
		grantor, grantable := bestGrantor(actor, ownership.OwnerRole, ownership.Effective(class), privileges)
		if grantable == 0 && !actor.Has(&ownership, class, class.All()) {
			return catalog.Denied(strings.Replace(kind, "view", "table", 1), name)
		}
		c.warnIfShort(r, privileges, grantable, r.all, `"`+name+`"`)
		if ownership.ACL, err = r.apply(actor, ownership, class, grantor, grantable); err != nil {
			return err
		}
	}
	changed := catalog.WithOwnership(object, ownership)
	if table, ok := changed.(*catalog.Table); ok {
		table.Columns = slices.Clone(table.Columns)
		err = c.grantOnColumns(actor, table, object.Access().Effective(class), r, privileges)
	} else if len(r.columns) > 0 {
		err = pgerror.Unsupported("a privilege on a column of a sequence")
	}
	c.put(edit{database: t.Name, object: changed})
	return err
}

// grantOnColumns edits a copy of a table, whose own ACL was tableACL. What is revoked on the table goes from each column too.
func (c *change) grantOnColumns(actor *catalog.Actor, table *catalog.Table, tableACL catalog.ACL, r *grantRequest, onTable catalog.Privilege) (err error) {
	for _, name := range slices.Sorted(maps.Keys(r.columns)) {
		if table.Column(name) == nil {
			return pgerror.New(pgerror.UndefinedColumn, `column "%s" of relation "%s" does not exist`, name, table.Name)
		}
	}
	for i := range table.Columns {
		column := &table.Columns[i]
		privileges := r.columns[column.Name]
		if !r.isGrant && column.ACL != nil {
			privileges |= onTable & catalog.ColumnPrivileges
		}
		if privileges == 0 {
			continue
		}
		what := fmt.Sprintf(`column "%s" of relation "%s"`, column.Name, table.Name)
		grantor, grantable := bestGrantor(actor, table.OwnerRole, slices.Concat(tableACL, column.ACL), privileges)
		if held, _ := actor.HeldOnColumn(table, column); grantable == 0 && held&catalog.ColumnPrivileges == 0 {
			return pgerror.New(pgerror.InsufficientPrivilege, "permission denied for %s", what)
		}
		c.warnIfShort(r, privileges, grantable, privileges == catalog.ColumnPrivileges, what)
		if column.ACL, err = r.apply(actor, catalog.Ownership{OwnerRole: table.OwnerRole, ACL: column.ACL}, catalog.ColumnACL, grantor, grantable); err != nil {
			return err
		} else if len(column.ACL) == 0 {
			column.ACL = nil
		}
	}
	return nil
}

func (c *change) warnIfShort(r *grantRequest, asked, grantable catalog.Privilege, askedAll bool, what string) {
	code, outcome := pgerror.PrivilegeNotRevoked, "could be revoked"
	if r.isGrant {
		code, outcome = pgerror.PrivilegeNotGranted, "were granted"
	}
	if grantable == 0 {
		c.notify(pgerror.Warning(code, "no privileges %s for %s", outcome, what))
	} else if grantable != asked && !askedAll {
		c.notify(pgerror.Warning(code, "not all privileges %s for %s", outcome, what))
	}
}
