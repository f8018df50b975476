package ddl

import (
	"regexp"
	"strings"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/catalog"
	"pimento/engine/lock"
	"pimento/planner/bind"
	"pimento/sql/pgerror"
)

// action is one clause of ALTER TABLE: when it runs, and under which lock.
type action struct {
	pass pass
	mode lock.Mode
	run  func(*draft, *pg_query.AlterTableCmd) error
}

// actionOf returns an action without run for a clause that is not built.
func actionOf(cmd *pg_query.AlterTableCmd) action {
	switch cmd.Subtype {
	case pg_query.AlterTableType_AT_AddConstraint:
		if cmd.Def.GetConstraint().Contype == pg_query.ConstrType_CONSTR_FOREIGN {
			return action{passAddConstraint, lock.ShareRowExclusive, (*draft).alterAddConstraint}
		}
		return action{passAddConstraint, lock.AccessExclusive, (*draft).alterAddConstraint}
	case pg_query.AlterTableType_AT_ChangeOwner:
		return action{passLast, lock.AccessExclusive, (*draft).changeOwner}
	}
	return action{}
}

var wordStart = regexp.MustCompile(`\B[A-Z]`)

func unsupportedAction(cmd *pg_query.AlterTableCmd) error {
	words := wordStart.ReplaceAllString(strings.TrimPrefix(cmd.Subtype.String(), "AT_"), " $0")
	return pgerror.Unsupported("ALTER TABLE ... %s", strings.ToUpper(words))
}

func (c *Context) alterTable(statement *pg_query.AlterTableStmt) error {
	table, err := c.relationToAlter(statement.Relation, statement.MissingOk)
	if table == nil {
		return err
	} else if table.Name != statement.Relation.Relname {
		return notTable(bind.TableName(statement.Relation))
	}
	var mode lock.Mode
	for _, node := range statement.Cmds {
		a := actionOf(node.GetAlterTableCmd())
		if a.run == nil {
			return unsupportedAction(node.GetAlterTableCmd())
		}
		mode = max(mode, a.mode)
	}
	t, err := c.edit(table, mode)
	if err != nil {
		return err
	}
	for _, node := range statement.Cmds {
		cmd := node.GetAlterTableCmd()
		a := actionOf(cmd)
		t.during(a.pass, func() error { return a.run(t, cmd) })
	}
	return t.save()
}

// relationToAlter returns the table that holds a name, as its own or an index's. It is nil if IF EXISTS finds none.
func (c *Context) relationToAlter(relation *pg_query.RangeVar, ifExists bool) (*catalog.Table, error) {
	table, err := c.findRelation(bind.TableName(relation), "relation")
	if ifExists && (pgerror.Is(err, pgerror.UndefinedTable) || pgerror.Is(err, pgerror.InvalidSchemaName)) {
		c.notify(pgerror.Notice(pgerror.SuccessfulCompletion, `relation "%s" does not exist, skipping`, relation.Relname))
		return nil, nil
	}
	return table, err
}

func (t *draft) alterAddConstraint(cmd *pg_query.AlterTableCmd) error {
	return t.addConstraint(tableConstraint(cmd.Def.GetConstraint()))
}

func (t *draft) changeOwner(cmd *pg_query.AlterTableCmd) error {
	switch cmd.Newowner.Roletype {
	case pg_query.RoleSpecType_ROLESPEC_CSTRING:
		return checkRole(cmd.Newowner.Rolename)
	case pg_query.RoleSpecType_ROLESPEC_PUBLIC:
		return checkRole("public")
	}
	return nil
}
