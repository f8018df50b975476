package ddl

import (
	"cmp"
	"slices"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/catalog"
	"pimento/engine/lock"
	"pimento/engine/txn"
	"pimento/sql/pgerror"
	"pimento/sql/types"
)

func (c *Context) createDatabase(statement *pg_query.CreatedbStmt) error {
	database, options := catalog.Database{Name: statement.Dbname}, databaseOptions{}
	for _, node := range statement.Options {
		option := node.GetDefElem()
		if options[option.Defname] != nil {
			return redundantOption(option)
		}
		options[option.Defname] = option
		known, err := SetDatabaseOption(&database.DatabaseOptions, option)
		if !known {
			err = checkDatabaseOption(option)
		}
		if err != nil {
			return err
		}
	}
	role, err := c.Role(cmp.Or(options.text("owner"), c.Scope.User))
	if err != nil {
		return err
	} else if actor := c.Scope.Actor; !actor.Superuser && !actor.CreateDB {
		return pgerror.New(pgerror.InsufficientPrivilege, "permission denied to create database")
	} else if err := actor.CheckSetRole(role); err != nil {
		return err
	}
	database.OwnerRole = role.OID
	name := cmp.Or(options.text("template"), txn.DefaultTemplate)
	template, err := c.template(name)
	if err != nil {
		return err
	}
	if database.Locale, err = options.locale(template.Locale); err != nil {
		return err
	}
	if err := c.ClaimDatabaseName(database.Name); err != nil {
		return err
	}
	if others, err := c.Txn.AwaitSolitude(c.Env.Context, template.Database); err != nil || others > 0 {
		return cmp.Or(err, errInUse("source database", name, others))
	}
	// The lock also brings in what the last sessions there committed.
	if err := c.lock(template.Name, txn.Object(template.OID, lock.AccessShare)); err != nil {
		return err
	}
	c.noteOrder(database.Locale)
	return c.copyDatabase(database, template)
}

// SetDatabaseOption applies an option of CREATE or ALTER DATABASE, if it is one that can be altered.
func SetDatabaseOption(options *catalog.DatabaseOptions, option *pg_query.DefElem) (known bool, _ error) {
	on, isBool := types.ParseBool(OptionText(option))
	switch option.Defname {
	case "connection_limit":
		limit := option.Arg.GetInteger()
		if options.ConnectionLimit = nil; option.Arg != nil && limit == nil {
			return true, pgerror.New(pgerror.SyntaxError, "%s requires an integer value", option.Defname)
		} else if limit.GetIval() < catalog.NoLimit {
			return true, pgerror.New(pgerror.InvalidParameterValue, "invalid connection limit: %d", limit.Ival)
		} else if limit != nil && limit.Ival != catalog.NoLimit {
			options.ConnectionLimit = new(limit.Ival)
		}
		return true, nil
	case "allow_connections":
		options.RefusesConnections = !on
	case "is_template":
		options.IsTemplate = on && option.Arg != nil
	default:
		return false, nil
	}
	if !isBool {
		return true, pgerror.New(pgerror.SyntaxError, "%s requires a Boolean value", option.Defname)
	}
	return true, nil
}

// ClaimDatabaseName locks a name that no database has.
func (c *Context) ClaimDatabaseName(name string) error {
	if err := c.lock(catalog.DefaultDatabase, txn.Name(catalog.Key{Name: name})...); err != nil {
		return err
	}
	if _, err := c.Scope.Open(name); err == nil {
		return pgerror.New(pgerror.DuplicateDatabase, `database "%s" already exists`, name)
	} else if !pgerror.Is(err, pgerror.InvalidCatalogName) {
		return err
	}
	return nil
}

func (c *Context) dropDatabase(statement *pg_query.DropdbStmt) error {
	m, err := c.Scope.Open(statement.Dbname)
	switch {
	case err != nil:
		return c.skipMissing(err, statement.MissingOk)
	case !c.ActorFor(m.Database).Owns(&m.Ownership):
		return catalog.NotOwner("database", m.Name)
	case m.IsTemplate:
		return pgerror.New(pgerror.WrongObjectType, "cannot drop a template database")
	case m.Name == c.Scope.Database:
		return pgerror.New(pgerror.ObjectInUse, "cannot drop the currently open database")
	case m.Name == catalog.DefaultDatabase:
		return pgerror.New(pgerror.WrongObjectType, "cannot drop the default database")
	case m.Declaration != nil:
		return pgerror.New(pgerror.WrongObjectType, `cannot drop catalog "%s", which the spicepod declares`, m.Name).
			WithHint("Remove it from the spicepod.")
	}
	if len(statement.Options) > 0 { // FORCE is the only one
		if err := c.EndSessions(m.OID); err != nil {
			return err
		}
	}
	if err := c.Vacate(m); err != nil {
		return err
	}
	var holders []*catalog.Role // of settings for the database
	isHere := func(s catalog.Settings) bool { return s.Database == m.OID }
	for role := range c.Scope.Actor.Roles.Roles() {
		if slices.ContainsFunc(role.Settings, isHere) {
			if err := c.lock(m.Name, txn.Object(role.OID, lock.ShareUpdateExclusive)); err != nil {
				return err
			}
			holders = append(holders, role.Clone())
		}
	}
	err = c.drop(m.Name, withDescendants(m.Catalog, m.Database))
	for i := 0; err == nil && i < len(holders); i++ {
		holders[i].Settings = slices.DeleteFunc(holders[i].Settings, isHere)
		err = c.Txn.SetAccess(catalog.DefaultDatabase, holders[i])
	}
	return err
}

// Vacate keeps sessions out of a database, and fails if some stay in it.
func (c *Context) Vacate(m catalog.Mount) error {
	if others, err := c.Txn.ExcludeConnections(c.Env.Context, m.Database); err != nil || others > 0 {
		return cmp.Or(err, errInUse("database", m.Name, others))
	}
	return nil
}

func errInUse(kind, name string, others int) error {
	err := pgerror.New(pgerror.ObjectInUse, `%s "%s" is being accessed by other users`, kind, name)
	if others == 1 {
		return err.WithDetail("There is 1 other session using the database.")
	}
	return err.WithDetail("There are %d other sessions using the database.", others)
}
