package ddl

import (
	"slices"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/catalog"
	"pimento/engine/lock"
	"pimento/engine/txn"
	"pimento/planner/bind"
	"pimento/sql/parse"
	"pimento/sql/pgerror"
)

// sequenceCommand returns nil unless a statement says SEQUENCE.
func sequenceCommand(node *pg_query.Node) *Command {
	const sequence = pg_query.ObjectType_OBJECT_SEQUENCE
	alter := func(relation *pg_query.RangeVar, ifExists bool, edit func(*Context, *catalog.Sequence) error) *Command {
		return &Command{Tag: "ALTER SEQUENCE", Run: func(c *Context) error {
			s, err := c.sequenceToAlter(relation, ifExists)
			if s == nil {
				return err
			}
			return edit(c, s)
		}}
	}
	switch options, actions, rename, move := node.GetAlterSeqStmt(), node.GetAlterTableStmt(), node.GetRenameStmt(), node.GetAlterObjectSchemaStmt(); {
	case node.GetCreateSeqStmt() != nil:
		return command("CREATE SEQUENCE", (*Context).createSequence, node.GetCreateSeqStmt())
	case node.GetDropStmt().GetRemoveType() == sequence:
		return command("DROP SEQUENCE", (*Context).dropSequences, node.GetDropStmt())
	case options != nil:
		return alter(options.Sequence, options.MissingOk, func(c *Context, s *catalog.Sequence) error { return c.alterSequence(s, options.Options) })
	case actions.GetObjtype() == sequence:
		return alter(actions.Relation, actions.MissingOk, func(c *Context, s *catalog.Sequence) error { return c.runSequenceActions(s, actions.Cmds) })
	case rename.GetRenameType() == sequence:
		return alter(rename.Relation, rename.MissingOk, func(c *Context, s *catalog.Sequence) error { return c.renameSequence(s, rename.Newname) })
	case move.GetObjectType() == sequence:
		return alter(move.Relation, move.MissingOk, func(c *Context, s *catalog.Sequence) error { return c.moveSequence(s, move.Newschema) })
	}
	return nil
}

// sequenceToAlter returns nil if IF EXISTS finds no relation.
func (c *Context) sequenceToAlter(relation *pg_query.RangeVar, ifExists bool) (*catalog.Sequence, error) {
	if s := c.Scope.Sequence(bind.TableName(relation)); s != nil {
		return s, nil
	}
	if table, err := c.relationToAlter(relation, ifExists); table == nil {
		return nil, err
	}
	return nil, catalog.NotSequence(relation.Relname)
}

func (c *Context) createSequence(statement *pg_query.CreateSeqStmt) error {
	place, err := c.startTable(&pg_query.IntoClause{Rel: statement.Sequence}, statement.IfNotExists)
	if place == nil {
		return pgerror.Unplaced(err)
	}
	if err := place.checkRowTypeName(); err != nil {
		return err
	}
	if err := place.newSequence(place.OID, place.Name).apply(statement.Options); err != nil {
		return err
	}
	if place.missingSchema != nil {
		if err := c.lockSequenceNames(); err != nil {
			return err
		}
		if err := c.create(place.Database, place.missingSchema); err != nil {
			return err
		}
	}
	return c.save()
}

func (c *Context) alterSequence(old *catalog.Sequence, options []*pg_query.Node) error {
	s, err := c.editSequence(old, lock.ShareRowExclusive)
	if err != nil {
		return err
	}
	if err := s.apply(options); err != nil {
		return err
	}
	return c.save()
}

// apply takes the options of CREATE or ALTER SEQUENCE.
func (s *sequenceDraft) apply(nodes []*pg_query.Node) error {
	options, err := ReadOptions(nodes)
	if err == nil {
		err = s.configure(options, nil)
	}
	if ownedBy := options["owned_by"]; err == nil && ownedBy != nil {
		return s.setOwner(parse.Names(ownedBy.Arg.GetList().Items))
	}
	return err
}

func (s *sequenceDraft) setOwner(parts []string) (err error) {
	var owner catalog.Owner
	if len(parts) > 1 {
		if owner, err = s.findOwner(parts[:len(parts)-1], parts[len(parts)-1]); err != nil {
			return err
		}
	} else if parts[0] != "none" {
		return pgerror.New(pgerror.SyntaxError, "invalid OWNED BY option").WithHint("Specify OWNED BY table.column or OWNED BY NONE.")
	}
	if s.Owner.Identity {
		return s.refuseAsOwned("cannot change ownership of identity sequence")
	}
	s.Owner = owner
	return nil
}

func (s *sequenceDraft) findOwner(tableName []string, columnName string) (none catalog.Owner, _ error) {
	name, err := catalog.NameOf(tableName)
	if err != nil {
		return none, err
	}
	cannotOwn := pgerror.New(pgerror.WrongObjectType, `sequence cannot be owned by relation "%s"`, name.Object)
	table, err := s.findRelation(name, "relation")
	switch {
	case pgerror.Is(err, pgerror.WrongObjectType):
		return none, cannotOwn.WithDetail("This operation is not supported for sequences.")
	case err != nil:
		return none, err
	case table.Name != name.Object:
		return none, cannotOwn.WithDetail("This operation is not supported for indexes.")
	case table.OwnerRole != s.OwnerRole:
		return none, pgerror.New(pgerror.ObjectNotInPrerequisiteState, "sequence must have same owner as table it is linked to")
	case table.Namespace != s.Namespace:
		return none, pgerror.New(pgerror.ObjectNotInPrerequisiteState, "sequence must be in same schema as table it is linked to")
	case table.Column(columnName) == nil:
		return none, pgerror.New(pgerror.UndefinedColumn, `column "%s" of relation "%s" does not exist`, columnName, table.Name)
	}
	return catalog.Owner{Table: table.OID, Column: table.Column(columnName).ID}, s.lock(table.Database, txn.Object(table.OID, lock.AccessShare))
}

func (s *sequenceDraft) owningTable() (*catalog.Table, error) {
	m, err := s.Scope.Open(s.Database)
	if err != nil {
		return nil, err
	}
	return m.Catalog.Object(s.Owner.Table).(*catalog.Table), nil
}

func (s *sequenceDraft) refuseAsOwned(message string) error {
	table, err := s.owningTable()
	if err != nil {
		return err
	}
	return pgerror.New(pgerror.FeatureNotSupported, "%s", message).WithDetail(`Sequence "%s" is linked to table "%s".`, s.Name, table.Name)
}

// runSequenceActions runs the actions of ALTER TABLE that apply to a sequence.
func (c *Context) runSequenceActions(s *catalog.Sequence, actions []*pg_query.Node) error {
	for _, node := range actions {
		switch cmd := node.GetAlterTableCmd(); cmd.Subtype {
		case pg_query.AlterTableType_AT_SetLogged, pg_query.AlterTableType_AT_SetUnLogged:
			if err := c.setSequenceLogging(s, cmd.Subtype == pg_query.AlterTableType_AT_SetUnLogged); err != nil {
				return err
			}
		case pg_query.AlterTableType_AT_ChangeOwner:
			if err := c.changeSequenceOwner(s, cmd.Newowner); err != nil {
				return err
			}
		default:
			return actionNotFor("sequences", s.Name, cmd)
		}
	}
	return c.save()
}

func (c *Context) renameSequence(old *catalog.Sequence, name string) error {
	s, err := c.editSequence(old, lock.AccessExclusive)
	if err != nil {
		return err
	}
	m, err := c.Scope.Open(s.Database)
	if err != nil {
		return err
	}
	if s.Name = name; m.Catalog.Holder(catalog.Key{Parent: s.Namespace, Name: name}) != nil {
		return duplicateRelation(name)
	}
	return c.save()
}

func (c *Context) moveSequence(old *catalog.Sequence, schema string) error {
	s, err := c.editSequence(old, lock.AccessExclusive)
	if err != nil {
		return err
	} else if s.Owner.Table != 0 {
		return s.refuseAsOwned("cannot move an owned sequence into another schema")
	}
	if err := s.setSchema(schema); err != nil {
		return err
	}
	return c.save()
}

func (s *sequenceDraft) setSchema(name string) error {
	if err := checkMove(s.Schema, name); err != nil {
		return err
	}
	m, err := s.Scope.Open(s.Database)
	if err != nil {
		return err
	}
	switch schema := m.Schema(name); {
	case schema == nil:
		return catalog.NoSuchSchema(name)
	case schema.IsSystem():
		return systemSchemaDenied(schema, s.Name)
	case schema.OID != s.Namespace && m.Catalog.Holder(catalog.Key{Parent: schema.OID, Name: s.Name}) != nil:
		return pgerror.New(pgerror.DuplicateTable, `relation "%s" already exists in schema "%s"`, s.Name, name)
	default:
		s.Namespace, s.Schema = schema.OID, name
		return nil
	}
}

func (c *Context) dropSequences(statement *pg_query.DropStmt) error {
	var sequences []*sequenceDraft
	for _, node := range statement.Objects {
		switch s, err := c.sequenceToDrop(parse.Names(node.GetList().Items)); {
		case err != nil:
			if err := c.skipMissing(err, statement.MissingOk); err != nil {
				return err
			}
		case !slices.Contains(sequences, s):
			sequences = append(sequences, s)
		}
	}
	var gone removal
	for _, s := range slices.Backward(sequences) { // PostgreSQL's order in messages
		if s.Owner.Identity {
			return s.refuseAsIdentity()
		}
		gone.objects = append(gone.objects, s.describe())
		if err := s.remove(&gone); err != nil {
			return err
		}
	}
	if err := c.permit(gone, statement.Behavior == pg_query.DropBehavior_DROP_CASCADE); err != nil {
		return err
	}
	return c.save()
}

func (c *Context) sequenceToDrop(parts []string) (*sequenceDraft, error) {
	name, err := catalog.NameOf(parts)
	if err != nil {
		return nil, err
	} else if s := c.Scope.Sequence(name); s != nil {
		return c.editSequence(s, lock.AccessExclusive)
	}
	if _, err := c.findRelation(name, "sequence"); err != nil {
		return nil, err
	}
	return nil, c.checkKindToDrop(name, "sequence")
}

func (s *sequenceDraft) refuseAsIdentity() error {
	table, err := s.owningTable()
	if err != nil {
		return err
	}
	column := "column " + table.Columns[table.Position(s.Owner.Column)].Name + " of table " + s.Context.describe(table)
	return requiredBy(s.describe(), column)
}
