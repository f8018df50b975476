package ddl

import (
	"cmp"
	"slices"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/catalog"
	"pimento/engine/lock"
	"pimento/engine/txn"
	"pimento/planner/bind"
	"pimento/sql/pgerror"
)

func (c *Context) truncate(statement *pg_query.TruncateStmt) error {
	var tables []*catalog.Table
	for _, node := range statement.Relations {
		name := bind.TableName(node.GetRangeVar())
		table, err := c.findRelation(name, "relation")
		if err != nil {
			return err
		} else if table.Name != name.Object || table.View != nil {
			return notTable(name)
		} else if table.Dataset != nil && table.Dataset.Writable && !c.Txn.Maintains() {
			return pgerror.Unsupported("TRUNCATE of a dataset").WithHint("Use DELETE.")
		} else if table.IsPartitioned() && !node.GetRangeVar().Inh {
			return wrongObject("cannot truncate only a partitioned table").
				WithHint("Do not specify the ONLY keyword, or use TRUNCATE ONLY on the partitions directly.")
		}
		tables = append(tables, table)
	}
	tables, err := c.lockToTruncate(tables, statement.Behavior == pg_query.DropBehavior_DROP_CASCADE)
	if err != nil {
		return err
	}
	for i := 0; i < len(tables) && statement.RestartSeqs; i++ {
		if err := c.editOwned(tables[i], anyOwner, func(s *sequenceDraft) error { return cmp.Or(c.CheckOwner("sequence", s.old), s.restart()) }); err != nil {
			return err
		}
	}
	if err := c.fireTruncating(tables, true); err != nil {
		return err
	}
	emptied := map[*catalog.Table]bool{}
	for _, table := range tables {
		if !emptied[table] {
			emptied[table] = true
			if err := c.Txn.Truncate(table); err != nil {
				return err
			}
		}
	}
	if err := c.storeSequences(); err != nil {
		return err
	}
	return c.fireTruncating(tables, false)
}

// lockToTruncate locks and returns the tables that TRUNCATE must empty, given those that it names.
func (c *Context) lockToTruncate(tables []*catalog.Table, cascade bool) ([]*catalog.Table, error) {
	tables, err := c.truncatable(tables)
	for i := 0; i < len(tables) && err == nil; i++ {
		if err := c.lock(tables[i].Database, txn.Object(tables[i].OID, lock.AccessExclusive)); err != nil {
			return nil, err
		}
		if err := c.checkIdle("TRUNCATE", tables[i]); err != nil {
			return nil, err
		}
		children, err := c.referencing(tables[i], func(child *catalog.Table) bool { return slices.Contains(tables, child) })
		if err == nil && cascade {
			children, err = c.truncatable(children)
		}
		if err != nil {
			return nil, err
		}
		for _, child := range children {
			if !cascade {
				return nil, pgerror.New(pgerror.FeatureNotSupported, "cannot truncate a table referenced in a foreign key constraint").
					WithDetail(`Table "%s" references "%s".`, child.Name, tables[i].Name).
					WithHint(`Truncate table "%s" at the same time, or use TRUNCATE ... CASCADE.`, child.Name)
			}
			c.notify(pgerror.Notice(pgerror.SuccessfulCompletion, `truncate cascades to table "%s"`, child.Name))
		}
		tables = append(tables, children...)
	}
	return tables, err
}

// truncatable checks the privilege to truncate some tables, and returns them with their partitions, which need none.
func (c *Context) truncatable(tables []*catalog.Table) ([]*catalog.Table, error) {
	for _, table := range tables {
		if err := c.checkColumns(table, catalog.Truncate, nil); err != nil {
			return nil, err
		}
	}
	return c.withPartitions(tables)
}

// fireTruncating runs the TRUNCATE triggers of some tables that come before, or else after.
func (c *Context) fireTruncating(tables []*catalog.Table, before bool) (err error) {
	for i := 0; i < len(tables) && err == nil; i++ {
		if len(tables[i].Triggers) > 0 && !slices.Contains(tables[:i], tables[i]) {
			err = c.Keys.Triggers().Truncating(tables[i], before)
		}
	}
	return err
}
