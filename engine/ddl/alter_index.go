package ddl

import (
	"slices"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/catalog"
	"pimento/engine/ddl/parameter"
	"pimento/engine/lock"
	"pimento/sql/parse"
	"pimento/sql/pgerror"
)

func (c *Context) dropIndexes(statement *pg_query.DropStmt) error {
	cascade := statement.Behavior == pg_query.DropBehavior_DROP_CASCADE
	if statement.Concurrent && len(statement.Objects) > 1 {
		return pgerror.New(pgerror.FeatureNotSupported, "DROP INDEX CONCURRENTLY does not support dropping multiple objects")
	} else if statement.Concurrent && cascade {
		return pgerror.New(pgerror.FeatureNotSupported, "DROP INDEX CONCURRENTLY does not support CASCADE")
	}
	var gone removal
	for _, node := range statement.Objects {
		name, err := catalog.NameOf(parse.Names(node.GetList().Items))
		if err != nil {
			return err
		}
		if err := c.checkKindToDrop(name, "index"); err != nil {
			return err
		}
		switch table, err := c.findRelation(name, "index"); {
		case err != nil:
			if err := c.skipMissing(err, statement.MissingOk); pgerror.Is(err, pgerror.UndefinedTable) {
				return pgerror.New(pgerror.UndefinedObject, `index "%s" does not exist`, name.Object)
			} else if err != nil {
				return err
			}
		case statement.Concurrent && table.IsPartitioned():
			return pgerror.New(pgerror.FeatureNotSupported, `cannot drop partitioned index "%s" concurrently`, name.Object)
		default:
			if err := c.dropIndex(table, table.Index(name.Object), &gone); err != nil {
				return err
			}
		}
	}
	if err := c.permit(gone, cascade); err != nil {
		return err
	}
	return c.save()
}

func (c *Context) dropIndex(table *catalog.Table, index *catalog.Index, gone *removal) error {
	object := c.describeIndex(table, index)
	if index.IsConstraint() {
		owner := c.describeConstraint(table, index.Name)
		return requiredBy(object, owner)
	}
	t, err := c.edit(table, lock.AccessExclusive)
	if err != nil {
		return err
	}
	gone.objects = append(gone.objects, object)
	return t.removeIndex(*index, gone)
}

// removeIndex takes an index out, with the foreign keys that rest on it.
func (t *draft) removeIndex(index catalog.Index, gone *removal) error {
	t.Indexes = slices.DeleteFunc(t.Indexes, func(i catalog.Index) bool { return i.OID == index.OID })
	if err := t.removeNeeding(gone, t.Database, index.Constraint, 0, t.describeConstraint(t.old, index.Name)); err != nil {
		return err
	} else if err := t.removeNaming(gone, t.Database, index.OID, t.describeIndex(t.old, &index)); err != nil {
		return err
	}
	return t.removeReferences(gone, t.describeIndex(t.old, &index), func(key *catalog.ForeignKey) bool { return key.Index == index.OID })
}

func (c *Context) describeIndex(table *catalog.Table, index *catalog.Index) string {
	if found, err := c.Scope.Relation(catalog.Name{Object: index.Name}); err == nil && found == table {
		return "index " + parse.QuoteIdentifier(index.Name)
	}
	return "index " + parse.QuoteIdentifier(table.Schema) + "." + parse.QuoteIdentifier(index.Name)
}

// alterIndex takes the storage parameters of an index, which are hints.
func (c *Context) alterIndex(statement *pg_query.AlterTableStmt) error {
	table, err := c.relationToAlter(statement.Relation, statement.MissingOk)
	if table == nil {
		return err
	} else if table.Name == statement.Relation.Relname {
		return notIndex(table.Name)
	}
	for _, node := range statement.Cmds {
		switch cmd := node.GetAlterTableCmd(); cmd.Subtype {
		case pg_query.AlterTableType_AT_SetRelOptions, pg_query.AlterTableType_AT_ResetRelOptions:
			if err := c.alterIndexParameters(table, statement.Relation.Relname, cmd); err != nil {
				return err
			}
		case pg_query.AlterTableType_AT_AttachPartition:
			if err := c.attachIndex(table, statement.Relation.Relname, cmd); err != nil {
				return err
			}
		case pg_query.AlterTableType_AT_ChangeOwner:
			if err := c.keepIndexOwner(table, statement.Relation.Relname, cmd.Newowner); err != nil {
				return err
			}
		case pg_query.AlterTableType_AT_SetStatistics:
			if err := c.setIndexStatistics(table, statement.Relation.Relname, cmd); err != nil {
				return err
			}
		case pg_query.AlterTableType_AT_SetTableSpace:
			if err := checkTablespace(cmd.Name); err != nil {
				return err
			}
		default:
			return actionNotFor("indexes", statement.Relation.Relname, cmd)
		}
	}
	return c.save()
}

func (c *Context) alterIndexParameters(table *catalog.Table, name string, cmd *pg_query.AlterTableCmd) error {
	t, err := c.edit(table, lock.ShareUpdateExclusive)
	if err != nil {
		return err
	}
	index, options := t.Index(name), cmd.Def.GetList().Items
	if index == nil {
		return notIndex(name)
	} else if cmd.Subtype == pg_query.AlterTableType_AT_SetRelOptions {
		return setIndexParameters(index, options)
	}
	index.Parameters = parameter.Reset(index.Parameters, parametersOf(options))
	return nil
}
