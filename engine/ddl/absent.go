package ddl

import (
	"strings"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/catalog"
	"pimento/engine/lock"
	"pimento/planner/bind"
	"pimento/sql/pgerror"
)

// absentAction is actionOf for the clauses that undo or tune what no table can have here.
func absentAction(cmd *pg_query.AlterTableCmd) action {
	refuse := func(fault func(*draft) error) action {
		return action{passLast, lock.AccessExclusive, func(t *draft, _ *pg_query.AlterTableCmd) error { return fault(t) }}
	}
	switch cmd.Subtype {
	case pg_query.AlterTableType_AT_DisableRowSecurity, pg_query.AlterTableType_AT_NoForceRowSecurity:
		return action{passLast, lock.AccessExclusive, (*draft).alreadySo}
	case pg_query.AlterTableType_AT_EnableRule, pg_query.AlterTableType_AT_EnableAlwaysRule,
		pg_query.AlterTableType_AT_EnableReplicaRule, pg_query.AlterTableType_AT_DisableRule:
		return refuse(func(t *draft) error { return noSuchPart("rule", cmd.Name, "relation", t.Name) })
	case pg_query.AlterTableType_AT_DropOf:
		return refuse(func(t *draft) error { return pgerror.New(pgerror.WrongObjectType, `"%s" is not a typed table`, t.Name) })
	case pg_query.AlterTableType_AT_GenericOptions, pg_query.AlterTableType_AT_AlterColumnGenericOptions:
		return refuse(func(t *draft) error { return wrongAction(t.Table, cmd) })
	case pg_query.AlterTableType_AT_DropInherit:
		return refuse(func(t *draft) error {
			parent, err := t.findRelation(bind.TableName(cmd.Def.GetRangeVar()), "relation")
			if err != nil {
				return err
			}
			return pgerror.New(pgerror.UndefinedTable, `relation "%s" is not a parent of relation "%s"`, parent.Name, t.Name)
		})
	}
	return action{}
}

func noSuchPart(kind, name, holder, table string) *pgerror.Error {
	return pgerror.New(pgerror.UndefinedObject, `%s "%s" for %s "%s" does not exist`, kind, name, holder, table)
}

// dropAbsent is DROP POLICY and DROP RULE, of which none can be created.
func (c *Context) dropAbsent(statement *pg_query.DropStmt) error {
	parts := names(statement.Objects[0].GetList().Items)
	relation, part := parts[:len(parts)-1], parts[len(parts)-1]
	name, err := catalog.NameOf(relation)
	if err != nil {
		return err
	}
	table, err := c.findRelation(name, "relation")
	if err != nil {
		return c.skipMissing(err, statement.MissingOk)
	}
	kind, holder := "rule", "relation"
	if statement.RemoveType == pg_query.ObjectType_OBJECT_POLICY {
		kind, holder = "policy", "table"
	}
	switch view := c.describeRelation(table); {
	case kind == "rule" && part == "_RETURN" && table.View != nil:
		return pgerror.New(pgerror.DependentObjectsStillExist, "cannot drop rule _RETURN on %s because %s requires it", view, view).
			WithHint("You can drop %s instead.", view)
	case statement.MissingOk:
		return c.skipAbsent(noSuchPart(kind, part, "relation", strings.Join(relation, ".")), true)
	}
	return noSuchPart(kind, part, holder, table.Name)
}
