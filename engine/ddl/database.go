package ddl

import (
	"strings"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/catalog"
	"pimento/engine/settings"
	"pimento/engine/txn"
	"pimento/sql/charset"
	"pimento/sql/pgerror"
)

func (c *Context) createDatabase(statement *pg_query.CreatedbStmt) error {
	name, seen := statement.Dbname, map[string]bool{}
	for _, node := range statement.Options {
		option := node.GetDefElem()
		if seen[option.Defname] {
			return pgerror.New(pgerror.SyntaxError, "conflicting or redundant options").At(option.Location)
		}
		seen[option.Defname] = true
		if err := checkDatabaseOption(option); err != nil {
			return err
		}
	}
	if err := c.lock(catalog.DefaultDatabase, txn.Name(catalog.Key{Name: name})...); err != nil {
		return err
	}
	if _, err := c.Scope.Open(name); err == nil {
		return pgerror.New(pgerror.DuplicateDatabase, `database "%s" already exists`, name)
	} else if !pgerror.Is(err, pgerror.InvalidCatalogName) {
		return err
	}
	return c.Txn.CreateDatabase(name)
}

// checkDatabaseOption accepts the options that ask for what every database has.
func checkDatabaseOption(option *pg_query.DefElem) error {
	value, holds := OptionText(option), option.Arg == nil // DEFAULT
	switch option.Defname {
	case "owner":
		if !holds {
			return checkRole(value)
		}
	case "template":
		holds = holds || value == "template0" || value == "template1"
	case "encoding":
		encoding, err := charset.Find(value)
		if !holds && encoding == nil && err == nil {
			return pgerror.New(pgerror.UndefinedObject, "%s is not a valid encoding name", value).At(option.Location)
		}
		holds = holds || encoding == charset.UTF8
	case "locale", "lc_collate", "lc_ctype":
		holds = holds || settings.IsCLocale(value)
	case "locale_provider":
		holds = holds || strings.EqualFold(value, "libc")
	case "connection_limit":
		holds = holds || value == "-1"
	case "tablespace":
		holds = holds || value == "pg_default"
	case "is_template":
		holds = holds || value == "false"
	case "allow_connections":
		holds = holds || value == "true"
	case "strategy", "icu_locale", "icu_rules", "collation_version", "oid", "location":
	default:
		return pgerror.New(pgerror.SyntaxError, `option "%s" not recognized`, option.Defname).At(option.Location)
	}
	if !holds {
		return pgerror.Unsupported("CREATE DATABASE with %s %s", strings.ToUpper(option.Defname), value).At(option.Location)
	}
	return nil
}

func (c *Context) dropDatabase(statement *pg_query.DropdbStmt) error {
	m, err := c.Scope.Open(statement.Dbname)
	switch {
	case err != nil:
		return c.skipMissing(err, statement.MissingOk)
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
	switch others, err := c.Txn.ExcludeConnections(c.Env.Context, m.Database); {
	case err != nil:
		return err
	case others > 0:
		err := pgerror.New(pgerror.ObjectInUse, `database "%s" is being accessed by other users`, m.Name)
		if others == 1 {
			return err.WithDetail("There is 1 other session using the database.")
		}
		return err.WithDetail("There are %d other sessions using the database.", others)
	}
	return c.drop(m.Name, withDescendants(m.Catalog, m.Database))
}
