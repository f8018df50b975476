package ddl

import (
	"slices"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/catalog"
	"pimento/engine/lock"
	"pimento/sql/pgerror"
)

// The values of a RangeVar's Relpersistence, apart from permanent.
const (
	temporary = "t"
	unlogged  = "u"
)

var onCommitActions = map[pg_query.OnCommitAction]catalog.OnCommit{
	pg_query.OnCommitAction_ONCOMMIT_DELETE_ROWS: catalog.DeleteRows,
	pg_query.OnCommitAction_ONCOMMIT_DROP:        catalog.DropTable,
}

// schemaFor returns the schema of a new relation, which its persistence must suit.
func (t *draft) schemaFor(name catalog.Name, persistence string) (schema *catalog.Schema, err error) {
	if name.Schema == catalog.TemporaryAlias || name.Schema == "" && (persistence == temporary || t.Scope.StartsWithTemporary(t.mount)) {
		schema, err = t.temporarySchema()
	} else {
		schema, err = t.chooseSchema(name)
	}
	invalid := func(message string) error { return pgerror.New(pgerror.InvalidTableDefinition, "%s", message) }
	switch {
	case err != nil:
		return nil, err
	case t.mount.IsOthers(schema):
		return nil, invalid("cannot create relations in temporary schemas of other sessions")
	case persistence == temporary && !schema.IsTemporary():
		return nil, invalid("cannot create temporary relation in non-temporary schema")
	case persistence == unlogged && schema.IsTemporary():
		return nil, invalid("only temporary relations may be created in temporary schemas")
	}
	return schema, nil
}

// temporarySchema returns the session's temporary schema, which the statement creates if it is missing.
func (t *draft) temporarySchema() (*catalog.Schema, error) {
	name, ok := t.Txn.UseTemporary(t.mount.Name)
	if !ok {
		return nil, pgerror.Unsupported("a temporary relation in another database")
	}
	if !t.Scope.Actor.Has(&t.mount.Ownership, catalog.DatabaseACL, catalog.Temporary) {
		return nil, pgerror.New(pgerror.InsufficientPrivilege, `permission denied to create temporary tables in database "%s"`, t.mount.Name)
	}
	t.mount.Temporary = name
	if schema := t.mount.TemporarySchema(); schema != nil {
		return schema, nil
	}
	oid, err := t.Txn.NewOID()
	// Whichever role the session takes may use the schema, and no other session can reach it.
	open := catalog.ACLItem{Grantee: catalog.Public, Grantor: catalog.BootstrapRole, Privileges: catalog.Usage | catalog.Create}
	t.missingSchema = &catalog.Schema{OID: oid, Database: t.mount.OID, Name: name,
		Ownership: catalog.Ownership{OwnerRole: catalog.BootstrapRole, ACL: catalog.ACL{open}}}
	return t.missingSchema, err
}

func (t *draft) takePersistence(into *pg_query.IntoClause) error {
	if into.OnCommit > pg_query.OnCommitAction_ONCOMMIT_NOOP && !t.IsTemporary() {
		return pgerror.New(pgerror.InvalidTableDefinition, "ON COMMIT can only be used on temporary tables")
	}
	t.Unlogged, t.OnCommit = into.Rel.Relpersistence == unlogged, onCommitActions[into.OnCommit]
	return nil
}

// checkReferencedPersistence keeps a foreign key from outliving the rows that it refers to.
func (t *draft) checkReferencedPersistence(parent *catalog.Table) error {
	allowed := ""
	switch own, other := t.Persistence(), parent.Persistence(); {
	case own == other:
	case own == temporary:
		allowed = "temporary tables may reference only temporary"
	case own != unlogged:
		allowed = "permanent tables may reference only permanent"
	case other == temporary:
		allowed = "unlogged tables may reference only permanent or unlogged"
	}
	if allowed != "" {
		return pgerror.New(pgerror.InvalidTableDefinition, "constraints on %s tables", allowed)
	}
	if parent.OnCommit == catalog.DeleteRows && t.OnCommit == "" {
		return pgerror.New(pgerror.FeatureNotSupported, "unsupported ON COMMIT and foreign key combination").
			WithDetail(`Table "%s" references "%s", but they do not have the same ON COMMIT setting.`, t.Name, parent.Name)
	}
	return nil
}

// checkMove refuses SET SCHEMA where it would change how long a relation lasts.
func checkMove(from, to string) error {
	if catalog.IsTemporarySchema(from) || catalog.IsTemporarySchema(to) || to == catalog.TemporaryAlias {
		return pgerror.New(pgerror.FeatureNotSupported, "cannot move objects into or out of temporary schemas")
	}
	return nil
}

// setLogging runs SET LOGGED or SET UNLOGGED.
func (t *draft) setLogging(cmd *pg_query.AlterTableCmd) error {
	if t.IsTemporary() {
		return pgerror.New(pgerror.InvalidTableDefinition, `cannot change logged status of table "%s" because it is temporary`, t.Name)
	}
	t.Unlogged = cmd.Subtype == pg_query.AlterTableType_AT_SetUnLogged
	for _, other := range t.mount.Catalog.Referencing(t.OID) {
		if t.Unlogged && other.OID != t.OID && !other.Unlogged {
			return pgerror.New(pgerror.InvalidTableDefinition, `could not change table "%s" to unlogged because it references logged table "%s"`, t.Name, other.Name)
		}
	}
	for _, key := range t.ForeignKeys {
		if other, _ := t.mount.Catalog.Object(key.Table).(*catalog.Table); !t.Unlogged && key.Table != t.OID && other.Unlogged {
			return pgerror.New(pgerror.InvalidTableDefinition, `could not change table "%s" to logged because it references unlogged table "%s"`, t.Name, other.Name)
		}
	}
	return t.editOwned(t.old, anyOwner, func(s *sequenceDraft) error {
		s.Unlogged = t.Unlogged
		return nil
	})
}

func (c *Context) setSequenceLogging(old *catalog.Sequence, isUnlogged bool) error {
	if old.IsTemporary() {
		return pgerror.New(pgerror.InvalidTableDefinition, `cannot change logged status of table "%s" because it is temporary`, old.Name)
	}
	s, err := c.editSequence(old, lock.AccessExclusive)
	if err == nil {
		s.Unlogged = isUnlogged
	}
	return err
}

// DropTemporary drops the session's temporary objects, and their schema unless it is to be kept.
func (c *Context) DropTemporary(keepSchema bool) error {
	m, err := c.Scope.Open(c.Scope.Database)
	if err != nil || m.TemporarySchema() == nil {
		return err
	}
	schema := m.TemporarySchema()
	err = c.dropSchemas(&pg_query.DropStmt{Objects: []*pg_query.Node{pg_query.MakeStrNode(schema.Name)},
		RemoveType: pg_query.ObjectType_OBJECT_SCHEMA, Behavior: pg_query.DropBehavior_DROP_CASCADE})
	if c.Notices = nil; err != nil || !keepSchema {
		return err
	}
	return c.Txn.Create(m.Name, schema)
}

// RunOnCommit empties and drops the temporary tables that ask for it.
func (c *Context) RunOnCommit() error {
	m, err := c.Scope.Open(c.Scope.Database)
	if err != nil || m.TemporarySchema() == nil {
		return err
	}
	drop := &pg_query.DropStmt{RemoveType: pg_query.ObjectType_OBJECT_TABLE, Behavior: pg_query.DropBehavior_DROP_CASCADE}
	for _, object := range slices.Collect(m.Catalog.Children(m.TemporarySchema().OID)) {
		switch table, _ := object.(*catalog.Table); {
		case table == nil:
		case table.OnCommit == catalog.DropTable:
			drop.Objects = append(drop.Objects, pg_query.MakeListNode([]*pg_query.Node{pg_query.MakeStrNode(table.Schema), pg_query.MakeStrNode(table.Name)}))
		case table.OnCommit == catalog.DeleteRows:
			if err := c.Txn.Truncate(table); err != nil {
				return err
			}
		}
	}
	if len(drop.Objects) > 0 {
		err = c.dropTables(drop)
	}
	c.Notices = nil
	return err
}
