package ddl

import (
	"slices"
	"strings"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/catalog"
	"pimento/engine/lock"
	"pimento/planner/bind"
	"pimento/sql/pgerror"
	"pimento/sql/types"
)

func reindexCommand(statement *pg_query.ReindexStmt) *Command {
	c := command("REINDEX", (*Context).reindex, statement)
	if slices.ContainsFunc(statement.Params, func(n *pg_query.Node) bool {
		with, _ := types.ParseBool(OptionText(n.GetDefElem()))
		return with && n.GetDefElem().Defname == "concurrently"
	}) {
		return c.concurrently(true)
	}
	if statement.Relation == nil {
		c.Alone, c.Name = true, "REINDEX "+strings.TrimPrefix(statement.Kind.String(), "REINDEX_OBJECT_")
	}
	return c
}

// reindex writes tables anew, since an index is stored with each file of rows.
func (c *Context) reindex(statement *pg_query.ReindexStmt) error {
	for _, node := range statement.Params {
		switch option := node.GetDefElem(); option.Defname {
		case "concurrently", "verbose":
		case "tablespace":
			if err := checkTablespace(OptionText(option)); err != nil {
				return err
			}
		default:
			return pgerror.New(pgerror.SyntaxError, `unrecognized REINDEX option "%s"`, option.Defname).At(option.Location)
		}
	}
	tables, err := c.tablesToReindex(statement)
	if err != nil {
		return err
	}
	for _, table := range tables {
		if len(table.Indexes) > 0 {
			t, err := c.edit(table, lock.AccessExclusive)
			if err != nil {
				return err
			}
			t.rewrites = true
		} else if statement.Relation != nil {
			c.notify(pgerror.Notice(pgerror.SuccessfulCompletion, `table "%s" has no indexes to reindex`, table.Name))
		}
	}
	return c.save()
}

func (c *Context) tablesToReindex(statement *pg_query.ReindexStmt) (tables []*catalog.Table, _ error) {
	if statement.Relation != nil {
		name := bind.TableName(statement.Relation)
		table, err := c.findRelation(name, "relation")
		switch wantsIndex := statement.Kind == pg_query.ReindexObjectType_REINDEX_OBJECT_INDEX; {
		case err != nil:
			return nil, err
		case wantsIndex && table.Name == name.Object:
			return nil, notIndex(name.Object)
		case !wantsIndex && (table.Name != name.Object || table.IsView()):
			return nil, pgerror.New(pgerror.WrongObjectType, `"%s" is not a table or materialized view`, name.Object)
		}
		return c.withPartitions([]*catalog.Table{table})
	}
	m, err := c.Scope.Open(c.Scope.Database)
	if err != nil {
		return nil, err
	}
	var parent catalog.Object = m.Database
	switch {
	case statement.Kind == pg_query.ReindexObjectType_REINDEX_OBJECT_SCHEMA:
		if m.Schema(statement.Name) == nil {
			return nil, catalog.NoSuchSchema(statement.Name)
		}
		parent = m.Schema(statement.Name)
	case statement.Name != "" && statement.Name != m.Name:
		return nil, pgerror.New(pgerror.FeatureNotSupported, "can only reindex the currently open database")
	case statement.Kind == pg_query.ReindexObjectType_REINDEX_OBJECT_SYSTEM:
		return nil, nil
	}
	for _, object := range withDescendants(m.Catalog, parent) {
		if table, ok := object.(*catalog.Table); ok && m.Shows(table) && !table.IsView() {
			tables = append(tables, table)
		}
	}
	return tables, nil
}
