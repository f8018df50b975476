package ddl

import (
	"strings"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/catalog"
	"pimento/engine/lock"
	"pimento/planner/bind"
	"pimento/sql/collation"
	"pimento/sql/parse"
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
	parts := parse.Names(statement.Objects[0].GetList().Items)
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
		return requiredBy("rule _RETURN on "+view, view)
	case statement.MissingOk:
		return c.skipAbsent(noSuchPart(kind, part, "relation", strings.Join(relation, ".")), true)
	}
	return noSuchPart(kind, part, holder, table.Name)
}

// absentKind is a kind of object that cannot be created, so that DROP finds none or a built-in one.
type absentKind struct {
	noun string
	// isBuiltin is nil if pg_catalog has none.
	isBuiltin func(name string) bool
}

var absentKinds = map[pg_query.ObjectType]absentKind{
	pg_query.ObjectType_OBJECT_FOREIGN_TABLE:  {noun: "foreign table"},
	pg_query.ObjectType_OBJECT_FOREIGN_SERVER: {noun: "server"},
	pg_query.ObjectType_OBJECT_FDW:            {noun: "foreign-data wrapper"},
	pg_query.ObjectType_OBJECT_PUBLICATION:    {noun: "publication"},
	pg_query.ObjectType_OBJECT_EVENT_TRIGGER:  {noun: "event trigger"},
	pg_query.ObjectType_OBJECT_COLLATION:      {"collation", func(name string) bool { return collation.Named(name) != nil }},
}

func (k absentKind) tag() string {
	return "DROP " + strings.ToUpper(strings.ReplaceAll(k.noun, "-", " "))
}

// dropOfAbsentKind lets a script clear away, with IF EXISTS, what it never had here.
func (c *Context) dropOfAbsentKind(kind absentKind, statement *pg_query.DropStmt) error {
	for _, node := range statement.Objects {
		parts := []string{node.GetString_().GetSval()}
		if list := node.GetList(); list != nil {
			parts = parse.Names(list.Items)
		}
		name, err := catalog.NameOf(parts)
		if err != nil {
			return err
		}
		m, err := c.Scope.Mount(name)
		if err != nil {
			return err
		}
		missing := pgerror.New(pgerror.UndefinedObject, `%s "%s" does not exist`, kind.noun, name)
		switch {
		case name.Schema != "" && m.Schema(name.Schema) == nil:
			missing = pgerror.From(catalog.NoSuchSchema(name.Schema))
		case statement.RemoveType == pg_query.ObjectType_OBJECT_FOREIGN_TABLE:
			if err := c.checkKindToDrop(name, kind.noun); err != nil {
				return err
			}
		case kind.isBuiltin != nil && (name.Schema == "" || name.Schema == "pg_catalog") && kind.isBuiltin(name.Object):
			return pgerror.Unsupported("dropping a built-in %s", kind.noun)
		}
		if err := c.skipAbsent(missing, statement.MissingOk); err != nil {
			return err
		}
	}
	return nil
}
