package ddl

import (
	"cmp"
	"slices"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/catalog"
	"pimento/engine/lock"
	"pimento/engine/txn"
	"pimento/sql/parse"
	"pimento/sql/types"
)

// withDescendants lists an object and all that it holds, parents first.
func withDescendants(c *catalog.Catalog, object catalog.Object) []catalog.Object {
	oid, _ := object.Identity()
	objects := []catalog.Object{object}
	for child := range c.Children(oid) {
		objects = append(objects, withDescendants(c, child)...)
	}
	return objects
}

// drop locks objects, which are listed parents first, and removes them from a database.
func (c *Context) drop(database string, objects []catalog.Object) error {
	requests := make([]txn.Request, len(objects))
	for i, object := range objects {
		oid, _ := object.Identity()
		requests[i] = txn.Object(oid, lock.AccessExclusive)
	}
	if err := c.lock(database, requests...); err != nil {
		return err
	}
	for _, object := range slices.Backward(objects) {
		if err := c.Txn.Drop(database, object); err != nil {
			return err
		}
	}
	return nil
}

func (c *Context) dropTables(statement *pg_query.DropStmt) error {
	var tables []*catalog.Table
	kind := cmp.Or(viewKinds[statement.RemoveType], "table")
	for _, node := range statement.Objects {
		name, err := catalog.NameOf(parse.Names(node.GetList().Items))
		if err != nil {
			return err
		}
		if err := c.checkKindToDrop(name, kind); err != nil {
			return err
		}
		switch table, err := c.findRelation(name, kind); {
		case err != nil:
			if err := c.skipMissing(err, statement.MissingOk); err != nil {
				return err
			}
		case !slices.Contains(tables, table):
			tables = append(tables, table)
		}
	}
	if err := c.doom(tables...); err != nil {
		return err
	}
	var gone removal
	for _, table := range tables {
		var own removal
		if err := c.removeDependents(&own, table); err != nil {
			return err
		}
		gone.objects = append(gone.objects, c.describeRelation(table))
		gone.dependents = append(own.dependents, gone.dependents...) // PostgreSQL's order in messages
	}
	if err := c.permit(gone, statement.Behavior == pg_query.DropBehavior_DROP_CASCADE); err != nil {
		return err
	}
	return c.save()
}

// doom locks tables for save to drop. What they hold then keeps nothing else from being dropped.
func (c *Context) doom(tables ...*catalog.Table) error {
	if c.doomed == nil {
		c.doomed = map[catalog.OID]*catalog.Table{}
	}
	for _, table := range tables {
		if table.Bound != nil { // the parent's writers hold a list of its partitions
			if err := c.lock(table.Database, txn.Object(table.Bound.Parent, lock.AccessExclusive)); err != nil {
				return err
			}
		}
		if err := c.lock(table.Database, txn.Object(table.OID, lock.AccessExclusive)); err != nil {
			return err
		}
		if err := c.checkIdle("DROP TABLE", table); err != nil {
			return err
		}
		c.doomed[table.OID] = table
		if err := c.doom(c.partitionsOf(table)...); err != nil {
			return err
		}
	}
	return nil
}

// removeDependents takes out all that needs a doomed table.
func (c *Context) removeDependents(gone *removal, table *catalog.Table) error {
	if err := c.removeOwned(gone, table, anyOwner); err != nil {
		return err
	}
	if err := c.removeReferencesTo(table, gone); err != nil {
		return err
	}
	for _, partition := range c.partitionsOf(table) {
		if err := c.removeDependents(gone, partition); err != nil {
			return err
		}
	}
	if err := c.removeNaming(gone, table.Database, table.OID, c.describeRelation(table)); err != nil {
		return err
	}
	row := table.RowType()
	return c.removeTypeUsers(gone, table.Database, []*types.Type{row, row.Array})
}

func (c *Context) dropDoomed() error {
	for _, table := range c.doomed {
		if err := c.Txn.Drop(table.Database, table); err != nil {
			return err
		}
	}
	return nil
}
