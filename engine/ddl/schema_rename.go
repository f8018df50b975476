package ddl

import (
	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/catalog"
	"pimento/engine/lock"
	"pimento/engine/txn"
	"pimento/sql/pgerror"
)

func (c *Context) renameSchema(statement *pg_query.RenameStmt) error {
	m, err := c.Scope.Open(c.Scope.Database)
	if err != nil {
		return err
	}
	schema := m.Schema(statement.Subname)
	switch {
	case schema == nil:
		return catalog.NoSuchSchema(statement.Subname)
	case schema.IsSystem() || schema.IsTemporary():
		return pgerror.New(pgerror.InsufficientPrivilege, `permission denied: "%s" is a system schema`, schema.Name)
	case m.Schema(statement.Newname) != nil:
		return duplicateSchema(statement.Newname)
	}
	if err := checkSchemaName(statement.Newname); err != nil {
		return err
	}
	renamed := *schema
	renamed.Name = statement.Newname
	requests := []txn.Request{txn.Object(schema.OID, lock.AccessExclusive)}
	for child := range m.Catalog.Children(schema.OID) {
		if table, ok := child.(*catalog.Table); ok && !m.Shows(table) {
			return hidesTables("rename", schema)
		} else if ok && table.Dataset != nil {
			return table.CheckNotDataset()
		}
		oid, _ := child.Identity()
		requests = append(requests, txn.Object(oid, lock.ShareUpdateExclusive))
	}
	if err := c.lock(m.Name, requests...); err != nil {
		return err
	} else if err := c.create(m.Name, &renamed); err != nil {
		return err
	}
	// An object takes its schema's name when its record is read, so each is stored again.
	for child := range m.Catalog.Children(schema.OID) {
		if err := c.Txn.SetAccess(m.Name, child); err != nil {
			return err
		}
	}
	return nil
}
