package ddl

import (
	"cmp"
	"slices"
	"strings"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/catalog"
	"pimento/engine/lock"
	"pimento/planner/bind"
	"pimento/sql/expr"
	"pimento/sql/parse"
	"pimento/sql/pgerror"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// notForDomains names the constraints that only tables can have.
var notForDomains = map[pg_query.ConstrType]string{
	pg_query.ConstrType_CONSTR_UNIQUE: "unique", pg_query.ConstrType_CONSTR_PRIMARY: "primary key",
	pg_query.ConstrType_CONSTR_EXCLUSION: "exclusion", pg_query.ConstrType_CONSTR_FOREIGN: "foreign key",
	pg_query.ConstrType_CONSTR_IDENTITY: "identity", pg_query.ConstrType_CONSTR_GENERATED: "generation",
}

func (c *Context) createDomain(statement *pg_query.CreateDomainStmt) error {
	return pgerror.Unplaced(c.createType(statement.Domainname, func(t *catalog.Type) error {
		value := catalog.Column{ID: 1, Name: "value"}
		if err := c.declareType(&value, statement.TypeName); err != nil {
			return err
		} else if checkColumnType(&value) != nil {
			return pgerror.New(pgerror.DatatypeMismatch, `"%s" is not a valid base type for a domain`, strings.Join(parse.Names(statement.TypeName.Names), "."))
		} else if err := collate(&value, statement.CollClause); err != nil {
			return err
		}
		if parent := catalog.DomainOf(value.Domain); parent != nil {
			value.Default, value.Form = parent.Value().Default, parent.Value().Form
		}
		t.Kind, t.Body = catalog.DomainKind, &catalog.Table{Columns: []catalog.Column{value}, LastColumn: value.ID}
		return c.constrainDomain(t, statement.Constraints)
	}))
}

func (c *Context) constrainDomain(t *catalog.Type, constraints []*pg_query.Node) (err error) {
	var sawNullability, sawDefault bool
	for _, node := range constraints {
		switch k := node.GetConstraint(); k.Contype {
		case pg_query.ConstrType_CONSTR_DEFAULT:
			if sawDefault {
				return pgerror.New(pgerror.SyntaxError, "multiple default expressions")
			}
			sawDefault, err = true, c.setDomainDefault(t, k.RawExpr)
		case pg_query.ConstrType_CONSTR_NULL, pg_query.ConstrType_CONSTR_NOTNULL:
			notNull := k.Contype == pg_query.ConstrType_CONSTR_NOTNULL
			if sawNullability && notNull != t.Value().NotNull {
				return pgerror.New(pgerror.SyntaxError, "conflicting NULL/NOT NULL constraints")
			}
			t.Value().NotNull, sawNullability = notNull, true
		default:
			_, err = c.addDomainCheck(t, k)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *Context) setDomainDefault(t *catalog.Type, node *pg_query.Node) (err error) {
	value := t.Value()
	if value.Default = nil; node == nil || node.GetAConst().GetIsnull() {
		return nil
	}
	named := *value
	named.Name = t.Name
	value.Default, value.Form, err = bind.Default(c.Env, node, &named)
	return err
}

func (c *Context) addDomainCheck(t *catalog.Type, k *pg_query.Constraint) (check catalog.Check, err error) {
	switch kind, isForTables := notForDomains[k.Contype]; {
	case isForTables:
		return check, pgerror.New(pgerror.SyntaxError, "%s constraints not possible for domains", kind)
	case k.Contype != pg_query.ConstrType_CONSTR_CHECK:
		return check, pgerror.New(pgerror.FeatureNotSupported, "specifying constraint deferrability not supported for domains")
	case k.IsNoInherit:
		return check, pgerror.New(pgerror.InvalidObjectDefinition, "check constraints for domains cannot be marked NO INHERIT")
	case t.Body.Check(k.Conname) != nil:
		return check, pgerror.New(pgerror.DuplicateObject, `constraint "%s" for domain "%s" already exists`, k.Conname, t.Name)
	}
	members := &draft{Context: c, Table: t.Members()}
	if members.mount, err = c.Scope.Open(t.Database); err != nil {
		return check, err
	}
	check = catalog.Check{Name: cmp.Or(k.Conname, members.chooseName(nil, "check", members.isFreeForConstraint)), NotValid: k.SkipValidation}
	if check.Condition, check.Form, err = bind.DomainCheck(c.Env, k.RawExpr, members.Table); err != nil {
		return check, err
	}
	check.OID, err = c.Txn.NewOID()
	t.Body.Checks = append(t.Body.Checks, check)
	sortChecks(t.Body)
	return check, err
}

func (c *Context) editDomain(name []*pg_query.Node) (*catalog.Type, error) {
	found, err := c.findType(name, false)
	if err != nil {
		return nil, err
	} else if catalog.DomainOf(found.sql) == nil {
		return nil, pgerror.New(pgerror.WrongObjectType, "%s is not a domain", found.name)
	}
	return c.editType(found)
}

func noSuchDomainCheck(t *catalog.Type, name string) *pgerror.Error {
	return pgerror.New(pgerror.UndefinedObject, `constraint "%s" of domain "%s" does not exist`, name, t.Name)
}

func (c *Context) alterDomain(statement *pg_query.AlterDomainStmt) error {
	t, err := c.editDomain(statement.TypeName)
	if err != nil {
		return err
	}
	switch named := t.Body.Check(statement.Name); statement.Subtype {
	case "T":
		err = c.setDomainDefault(t, statement.Def)
	case "N":
		t.Value().NotNull = false
	case "O":
		if !t.Value().NotNull {
			t.Value().NotNull, err = true, c.validateDomain(t, nil)
		}
	case "C":
		var check catalog.Check
		if check, err = c.addDomainCheck(t, statement.Def.GetConstraint()); err == nil && !check.NotValid {
			err = c.validateDomain(t, &check)
		}
	case "X":
		if named == nil {
			return c.skipAbsent(noSuchDomainCheck(t, statement.Name), statement.MissingOk)
		}
		t.Body.Checks = slices.DeleteFunc(t.Body.Checks, func(check catalog.Check) bool { return check.Name == statement.Name })
	case "V":
		if named == nil {
			return noSuchDomainCheck(t, statement.Name)
		}
		named.NotValid, err = false, c.validateDomain(t, named)
	}
	if err != nil {
		return pgerror.Unplaced(err)
	}
	return c.storeType(t)
}

func (c *Context) renameDomainCheck(statement *pg_query.RenameStmt) error {
	t, err := c.editDomain(statement.Object.GetList().Items)
	if err != nil {
		return err
	}
	check, err := domainCheck(t, statement.Subname)
	if err != nil {
		return err
	} else if t.Body.Check(statement.Newname) != nil {
		return pgerror.New(pgerror.DuplicateObject, `constraint "%s" for domain %s already exists`, statement.Newname, c.Scope.TypeName(t.SQL, types.NoMod))
	}
	check.Name = statement.Newname
	sortChecks(t.Body)
	return c.storeType(t)
}

func domainCheck(t *catalog.Type, name string) (*catalog.Check, error) {
	if check := t.Body.Check(name); check != nil {
		return check, nil
	}
	return nil, pgerror.New(pgerror.UndefinedObject, `constraint "%s" for domain %s does not exist`, name, t.SQL)
}

func (c *Context) commentOnDomainCheck(domainAndName []*pg_query.Node, text string) error {
	t, err := c.editDomain(domainAndName[0].GetTypeName().GetNames())
	if err != nil {
		return err
	}
	check, err := domainCheck(t, domainAndName[1].GetString_().GetSval())
	if err != nil {
		return err
	}
	check.Comment = text
	return c.storeType(t)
}

// validateDomain tests the stored values of a domain against a check or, if that is nil, for NULL.
func (c *Context) validateDomain(t *catalog.Type, check *catalog.Check) error {
	columns, err := c.storedColumnsOf(t.Database, t.OID, lock.Share)
	if err != nil {
		return err
	}
	for _, stored := range columns {
		domain := catalog.DomainOf(stored.Domain)
		for domain != nil && domain.OID != t.OID {
			domain = catalog.DomainOf(domain.Value().Domain)
		}
		if domain == nil {
			return stored.refuse("type", t.Name)
		}
	}
	value := expr.Column(t.Value().ID, t.Value().Type)
	breaks, code, problem := expr.IsNull(value), pgerror.NotNullViolation, "null values"
	if check != nil {
		breaks, code, problem = expr.Not(check.Condition), pgerror.CheckViolation, "values that violate the new constraint"
	}
	program := expr.Compile(breaks, &expr.Scope{Env: c.Env, Columns: t.Body.ColumnIDs()})
	for _, stored := range columns {
		rows, err := c.Txn.Latest(stored.table)
		if err != nil {
			return err
		}
		wanted := &catalog.Table{Columns: []catalog.Column{{ID: stored.ID, Name: stored.Name, Type: stored.Type, Mod: stored.Mod}}}
		if err := (&draft{Context: c}).scan(stored.table, rows, wanted, func(batch *vector.Batch) error {
			if broken, err := program.Select(batch); err != nil || len(broken) == 0 {
				return err
			}
			e := pgerror.New(code, `column "%s" of table "%s" contains %s`, stored.Name, stored.table.Name, problem)
			e.Schema, e.Table, e.Column = stored.table.Schema, stored.table.Name, stored.Name
			return e
		}); err != nil {
			return err
		}
	}
	return nil
}
