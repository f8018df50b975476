package ddl

import (
	"slices"
	"strings"

	"pimento/catalog"
	"pimento/catalog/form"
	"pimento/planner/bind"
	"pimento/sql/parse"
	"pimento/sql/pgerror"
)

// declareCheck takes a CHECK constraint. A new table's are named before its indexes.
func (t *draft) declareCheck(c constraint) {
	p := passOtherConstraints
	if t.old == nil {
		p = passColumnAttributes
	}
	t.during(p, func() error {
		condition, shown, err := bind.Check(t.Env, c.RawExpr, t.Table)
		if err != nil && t.old != nil {
			return pgerror.Unplaced(err)
		} else if err != nil {
			return err
		}
		if t.old == nil && t.Check(c.Conname) != nil {
			return pgerror.New(pgerror.DuplicateObject, `check constraint "%s" already exists`, c.Conname)
		}
		return t.addCheck(catalog.Check{Name: c.Conname, Condition: condition, Form: shown, NotValid: c.SkipValidation && t.old != nil, NoInherit: c.IsNoInherit})
	})
}

// rebindCheck chooses a check's operators and functions again, for columns that
// have other types. As in PostgreSQL, it reads the text that shows the check.
func (t *draft) rebindCheck(check *catalog.Check) error {
	node, err := parse.Expr(t.Scope.Show(t.Env, check.Form, t.Table, form.Style{}))
	if err == nil {
		check.Condition, check.Form, err = bind.Check(t.Env, node, t.Table)
	}
	return pgerror.Unplaced(err)
}

// addCheck gives a check its OID, and a name if it has none.
func (t *draft) addCheck(check catalog.Check) (err error) {
	var subject []string
	if read := check.Condition.Columns().List(); len(read) == 1 {
		subject = t.columnNames(read)
	}
	if check.Name, err = t.constraintName(check.Name, subject, "check"); err != nil {
		return err
	}
	if check.OID, err = t.Txn.NewOID(); err != nil {
		return err
	}
	t.Checks = append(t.Checks, check)
	sortChecks(t.Table)
	return nil
}

func sortChecks(t *catalog.Table) {
	slices.SortFunc(t.Checks, func(a, b catalog.Check) int { return strings.Compare(a.Name, b.Name) })
}
