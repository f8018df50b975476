package ddl

import (
	"regexp"
	"strings"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/catalog"
	"pimento/engine/ddl/parameter"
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
	if _, ok := firings[cmd.Subtype]; ok {
		return action{passLast, lock.ShareRowExclusive, (*draft).setFiring}
	}
	switch cmd.Subtype {
	case pg_query.AlterTableType_AT_AddColumn:
		return action{passAddColumn, lock.AccessExclusive, (*draft).alterAddColumn}
	case pg_query.AlterTableType_AT_DropColumn:
		return action{passDrop, lock.AccessExclusive, (*draft).dropColumn}
	case pg_query.AlterTableType_AT_AlterColumnType:
		return action{passAlterType, lock.AccessExclusive, (*draft).alterType}
	case pg_query.AlterTableType_AT_SetNotNull:
		return action{passColumnAttributes, lock.AccessExclusive, (*draft).setNotNull}
	case pg_query.AlterTableType_AT_DropNotNull:
		return action{passDrop, lock.AccessExclusive, (*draft).dropNotNull}
	case pg_query.AlterTableType_AT_ColumnDefault:
		if cmd.Def == nil {
			return action{passDrop, lock.AccessExclusive, (*draft).alterDefault}
		}
		return action{passOtherConstraints, lock.AccessExclusive, (*draft).alterDefault}
	case pg_query.AlterTableType_AT_AddIdentity:
		return action{passOtherConstraints, lock.AccessExclusive, (*draft).addIdentity}
	case pg_query.AlterTableType_AT_SetIdentity:
		return action{passLast, lock.AccessExclusive, (*draft).setIdentity}
	case pg_query.AlterTableType_AT_DropIdentity:
		return action{passDrop, lock.AccessExclusive, (*draft).dropIdentity}
	case pg_query.AlterTableType_AT_DropExpression:
		return action{passDrop, lock.AccessExclusive, (*draft).dropExpression}
	case pg_query.AlterTableType_AT_DropConstraint:
		return action{passDrop, lock.AccessExclusive, (*draft).dropConstraint}
	case pg_query.AlterTableType_AT_ValidateConstraint:
		return action{passLast, lock.ShareUpdateExclusive, (*draft).validateConstraint}
	case pg_query.AlterTableType_AT_AlterConstraint:
		return action{passLast, lock.AccessExclusive, (*draft).alterConstraint}
	case pg_query.AlterTableType_AT_SetRelOptions:
		return action{passLast, lock.ShareUpdateExclusive, (*draft).setParameters}
	case pg_query.AlterTableType_AT_ResetRelOptions:
		return action{passLast, lock.ShareUpdateExclusive, (*draft).resetParameters}
	case pg_query.AlterTableType_AT_SetLogged, pg_query.AlterTableType_AT_SetUnLogged:
		return action{passLast, lock.AccessExclusive, (*draft).setLogging}
	case pg_query.AlterTableType_AT_DropOids:
		return action{passLast, lock.AccessExclusive, (*draft).alreadySo}
	case pg_query.AlterTableType_AT_AddConstraint:
		if cmd.Def.GetConstraint().Contype == pg_query.ConstrType_CONSTR_FOREIGN {
			return action{passAddConstraint, lock.ShareRowExclusive, (*draft).alterAddConstraint}
		}
		return action{passAddConstraint, lock.AccessExclusive, (*draft).alterAddConstraint}
	case pg_query.AlterTableType_AT_AttachPartition:
		return action{passLast, lock.AccessExclusive, (*draft).attachPartition}
	case pg_query.AlterTableType_AT_DetachPartition, pg_query.AlterTableType_AT_DetachPartitionFinalize:
		return action{passLast, lock.AccessExclusive, (*draft).detachPartition}
	case pg_query.AlterTableType_AT_ChangeOwner:
		return action{passLast, lock.AccessExclusive, (*draft).changeOwner}
	}
	return hintAction(cmd)
}

var wordStart = regexp.MustCompile(`\B[A-Z]`)

func actionName(cmd *pg_query.AlterTableCmd) string {
	name := strings.NewReplacer("AT_", "", "Trig", "Trigger", "RowSecurity", "RowLevelSecurity").Replace(cmd.Subtype.String())
	return strings.ToUpper(wordStart.ReplaceAllString(name, " $0"))
}

func unsupportedAction(kind string, cmd *pg_query.AlterTableCmd) error {
	return pgerror.Unsupported("ALTER %s ... %s", kind, actionName(cmd))
}

func (c *Context) alterTable(statement *pg_query.AlterTableStmt) error {
	if s := c.Scope.Sequence(bind.TableName(statement.Relation)); s != nil {
		return c.runSequenceActions(s, statement.Cmds)
	}
	table, err := c.relationToAlter(statement.Relation, statement.MissingOk)
	if table == nil {
		return err
	} else if table.Name != statement.Relation.Relname {
		return c.alterIndex(statement)
	}
	var mode lock.Mode
	for _, node := range statement.Cmds {
		a, err := actionOn(table, node.GetAlterTableCmd())
		if err != nil {
			return err
		} else if a.run == nil {
			return unsupportedAction("TABLE", node.GetAlterTableCmd())
		}
		mode = max(mode, a.mode)
	}
	if err := c.checkIdle("ALTER TABLE", table); err != nil {
		return err
	}
	t, err := c.edit(table, mode)
	if err != nil {
		return err
	}
	t.isOnly = !statement.Relation.Inh
	for _, node := range statement.Cmds {
		cmd := node.GetAlterTableCmd()
		a, _ := actionOn(table, cmd)
		t.during(a.pass, func() error { return a.run(t, cmd) })
	}
	return c.save()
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

func (t *draft) setParameters(cmd *pg_query.AlterTableCmd) (err error) {
	if err := t.checkKeepsIncremental(cmd); err != nil {
		return err
	}
	t.Parameters, err = parameter.Set(t.Parameters, parameter.Table, parametersOf(cmd.Def.GetList().Items))
	return err
}

func (t *draft) resetParameters(cmd *pg_query.AlterTableCmd) error {
	t.Parameters = parameter.Reset(t.Parameters, parametersOf(cmd.Def.GetList().Items))
	return t.checkKeepsIncremental(cmd)
}

// alreadySo is an action that asks for what holds for every table.
func (t *draft) alreadySo(*pg_query.AlterTableCmd) error { return nil }
