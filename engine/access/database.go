package access

import (
	"slices"
	"strings"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/catalog"
	"pimento/engine/ddl"
	"pimento/engine/lock"
	"pimento/engine/settings"
	"pimento/engine/txn"
	"pimento/sql/pgerror"
)

// ownDatabase locks a database that the user owns, and returns it with a copy to edit.
func (c *change) ownDatabase(name string) (catalog.Mount, *catalog.Database, error) {
	m, err := c.Scope.Open(name)
	if err == nil {
		err = c.CheckOwner("database", m.Database)
	}
	if err != nil {
		return m, nil, err
	}
	database, err := locked(c, m.Name, m.Database)
	return m, new(*database), err
}

func (c *change) alterDatabase(statement *pg_query.AlterDatabaseStmt) error {
	if _, err := readOptions(statement.Options); err != nil {
		return err
	}
	m, database, err := c.ownDatabase(statement.Dbname)
	if err != nil {
		return err
	}
	for _, node := range statement.Options {
		option := node.GetDefElem()
		switch known, err := ddl.SetDatabaseOption(&database.DatabaseOptions, option); {
		case err != nil:
			return err
		case known, option.Defname == "tablespace" && ddl.OptionText(option) == "pg_default":
		case option.Defname == "tablespace":
			return pgerror.Unsupported("TABLESPACE").At(option.Location)
		default:
			return pgerror.New(pgerror.SyntaxError, `option "%s" not recognized`, option.Defname).At(option.Location)
		}
	}
	if database.RefusesConnections && m.Name == c.Scope.Database {
		return pgerror.New(pgerror.InvalidParameterValue, "cannot disallow connections for current database")
	}
	c.put(edit{database: m.Name, object: database})
	return nil
}

func (c *change) renameDatabase(statement *pg_query.RenameStmt) error {
	m, database, err := c.ownDatabase(statement.Subname)
	switch {
	case err != nil:
		return err
	case !c.actor.Superuser && !c.actor.CreateDB:
		return pgerror.New(pgerror.InsufficientPrivilege, "permission denied to rename database")
	}
	if err := c.ClaimDatabaseName(statement.Newname); err != nil {
		return err
	}
	if m.Name == c.Scope.Database {
		return pgerror.New(pgerror.FeatureNotSupported, "current database cannot be renamed")
	} else if m.Name == catalog.DefaultDatabase || m.Declaration != nil {
		return pgerror.Unsupported("renaming the default database or a spicepod's catalog")
	}
	if err := c.Vacate(m); err != nil {
		return err
	}
	database.Name = statement.Newname
	c.put(edit{database: m.Name, object: database})
	// An object takes its database's name when its record is read, so each is stored again.
	requests := []txn.Request{txn.Object(m.OID, lock.AccessExclusive)}
	for _, object := range contentsOf(m) {
		oid, _ := object.Identity()
		requests = append(requests, txn.Object(oid, lock.AccessExclusive))
		c.put(edit{database: m.Name, object: object})
	}
	return c.lock(m.Name, requests...)
}

// alterRoleSet sets or resets what sessions start with. The statement may lack its role, its database or both.
func (c *change) alterRoleSet(statement *pg_query.AlterRoleSetStmt) error {
	holder, place, err := c.settingsPlace(statement)
	if err != nil {
		return err
	}
	name, value, isSet, err := c.Settings.ToStore(statement.Setstmt)
	if err != nil {
		return err
	}
	return c.editRole(holder, func(role *catalog.Role) {
		if i := slices.IndexFunc(role.Settings, func(s catalog.Settings) bool { return s.Database == place.Database && s.AllRoles == place.AllRoles }); i >= 0 {
			place.Values, role.Settings = slices.Clone(role.Settings[i].Values), slices.Delete(role.Settings, i, i+1)
		}
		named := func(pair [2]string) bool {
			return strings.EqualFold(pair[0], name) || name == "" && (c.actor.Superuser || !settings.NeedsSuperuser(pair[0]))
		}
		if i := slices.IndexFunc(place.Values, named); !isSet {
			place.Values = slices.DeleteFunc(place.Values, named)
		} else if i >= 0 {
			place.Values[i][1] = value
		} else {
			place.Values = append(place.Values, [2]string{name, value})
		}
		if len(place.Values) > 0 {
			role.Settings = append(role.Settings, place)
		}
	})
}

// settingsPlace returns the role that keeps a statement's settings, and an empty entry for them.
func (c *change) settingsPlace(statement *pg_query.AlterRoleSetStmt) (holder catalog.OID, place catalog.Settings, _ error) {
	holder, place.AllRoles = catalog.BootstrapRole, statement.Role == nil
	if !place.AllRoles {
		role, err := c.alterable(statement.Role)
		if err == nil && role.OID != c.actor.OID {
			err = c.checkManages("alter", role)
		}
		if err != nil {
			return 0, place, err
		}
		holder = role.OID
	}
	if statement.Database == "" {
		if place.AllRoles && !c.actor.Superuser {
			return 0, place, denied("alter setting", "Only roles with the SUPERUSER attribute may alter settings globally.")
		}
		return holder, place, nil
	}
	m, err := c.Scope.Open(statement.Database)
	if err == nil && place.AllRoles {
		err = c.CheckOwner("database", m.Database)
	}
	if err != nil {
		return 0, place, err
	}
	place.Database = m.OID
	return holder, place, c.lock(m.Name, txn.Object(m.OID, lock.AccessShare))
}
