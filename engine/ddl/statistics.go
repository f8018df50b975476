package ddl

import (
	"cmp"
	"slices"
	"strings"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/catalog"
	"pimento/catalog/system"
	"pimento/engine/lock"
	"pimento/engine/txn"
	"pimento/planner/bind"
	"pimento/sql/expr"
	"pimento/sql/parse"
	"pimento/sql/pgerror"
)

// maxStatisticsColumns is PostgreSQL's limit.
const maxStatisticsColumns = 8

// statisticsCommand returns nil unless the statement is about a statistics object.
func statisticsCommand(node *pg_query.Node) *Command {
	const kind = pg_query.ObjectType_OBJECT_STATISTIC_EXT
	alter := func(tag string, name []*pg_query.Node, ifExists bool, edit func(*Context, catalog.Mount, *catalog.Statistics) error) *Command {
		return &Command{Tag: tag, Run: func(c *Context) error { return c.alterStatistics(name, ifExists, edit) }}
	}
	switch rename, move, owner, comment := node.GetRenameStmt(), node.GetAlterObjectSchemaStmt(), node.GetAlterOwnerStmt(), node.GetCommentStmt(); {
	case node.GetCreateStatsStmt() != nil:
		return command("CREATE STATISTICS", (*Context).createStatistics, node.GetCreateStatsStmt())
	case node.GetDropStmt().GetRemoveType() == kind:
		return command("DROP STATISTICS", (*Context).dropStatistics, node.GetDropStmt())
	case node.GetAlterStatsStmt() != nil:
		statement := node.GetAlterStatsStmt()
		return alter("ALTER STATISTICS", statement.Defnames, statement.MissingOk, func(c *Context, _ catalog.Mount, s *catalog.Statistics) (err error) {
			s.Target, err = c.statisticsTarget(statement.Stxstattarget)
			return err
		})
	case rename.GetRenameType() == kind:
		return alter("ALTER STATISTICS", rename.Object.GetList().Items, false, func(c *Context, m catalog.Mount, s *catalog.Statistics) error {
			s.Name = rename.Newname
			return c.checkStatisticsPlace(m, s, m.Catalog.Object(s.Namespace).(*catalog.Schema))
		})
	case move.GetObjectType() == kind:
		return alter("ALTER STATISTICS", move.Object.GetList().Items, false, func(c *Context, m catalog.Mount, s *catalog.Statistics) error {
			schema := m.Schema(move.Newschema)
			if schema == nil {
				return catalog.NoSuchSchema(move.Newschema)
			} else if schema.OID == s.Namespace {
				return nil
			} else if err := checkMove(s.Schema, move.Newschema); err != nil {
				return err
			}
			s.Namespace, s.Schema = schema.OID, schema.Name
			return c.checkStatisticsPlace(m, s, schema)
		})
	case owner.GetObjectType() == kind:
		return alter("ALTER STATISTICS", owner.Object.GetList().Items, false, func(c *Context, m catalog.Mount, s *catalog.Statistics) error {
			role, err := c.Role(c.RoleName(owner.Newowner))
			if err != nil || role.OID == s.OwnerRole {
				return err
			}
			s.Transfer(role.OID)
			return c.CheckTransfer(m, s.Namespace, role)
		})
	case comment.GetObjtype() == kind:
		return alter("COMMENT", comment.Object.GetList().Items, false, func(_ *Context, _ catalog.Mount, s *catalog.Statistics) error {
			s.Comment = comment.Comment
			return nil
		})
	}
	return nil
}

func (c *Context) checkStatisticsPlace(m catalog.Mount, s *catalog.Statistics, schema *catalog.Schema) error {
	if schema.IsSystem() {
		return systemSchemaDenied(schema, s.Name)
	} else if m.Catalog.Holder(catalog.StatisticsKey(schema.OID, s.Name)) != nil {
		return pgerror.New(pgerror.DuplicateObject, `statistics object "%s" already exists in schema "%s"`, s.Name, schema.Name)
	}
	return c.ActorFor(schema).Check(schema, catalog.Create)
}

// findStatistics returns nil if IF EXISTS finds none.
func (c *Context) findStatistics(parts []*pg_query.Node, ifExists bool) (*catalog.Statistics, catalog.Mount, error) {
	name, err := catalog.NameOf(parse.Names(parts))
	if err != nil {
		return nil, catalog.Mount{}, err
	}
	s, m, err := c.Scope.Statistics(name)
	if err != nil {
		return nil, m, c.skipMissing(err, ifExists)
	} else if s == nil {
		return nil, m, c.skipAbsent(pgerror.New(pgerror.UndefinedObject, `statistics object "%s" does not exist`, strings.Join(parse.Names(parts), ".")), ifExists)
	}
	return s, m, nil
}

func (c *Context) alterStatistics(name []*pg_query.Node, ifExists bool, edit func(*Context, catalog.Mount, *catalog.Statistics) error) error {
	old, m, err := c.findStatistics(name, ifExists)
	if old == nil {
		return err
	} else if err := c.CheckOwner("statistics object", old); err != nil {
		return err
	} else if err := c.lock(m.Name, txn.Object(old.OID, lock.AccessExclusive)); err != nil {
		return err
	}
	s := *old
	if err := edit(c, m, &s); err != nil {
		return err
	}
	return c.create(m.Name, &s)
}

func (c *Context) dropStatistics(statement *pg_query.DropStmt) error {
	for _, node := range statement.Objects {
		s, m, err := c.findStatistics(node.GetList().Items, statement.MissingOk)
		if s != nil && !c.ownsSchemaOf(s) {
			err = c.CheckOwner("statistics object", s)
		}
		if s != nil && err == nil {
			err = c.removeObject(&removal{}, m.Name, s, "")
		}
		if err != nil {
			return err
		}
	}
	return c.save()
}

func (c *Context) createStatistics(statement *pg_query.CreateStatsStmt) error {
	relation := statement.Relations[0].GetRangeVar()
	if len(statement.Relations) > 1 || relation == nil {
		return pgerror.New(pgerror.FeatureNotSupported, "only a single relation is allowed in CREATE STATISTICS")
	}
	table, err := c.findRelation(bind.TableName(relation), "relation")
	if err != nil {
		return err
	} else if kind := kindOfHolder(table, relation.Relname); kind == "indexes" || kind == "views" {
		return pgerror.New(pgerror.WrongObjectType, `cannot define statistics for relation "%s"`, relation.Relname).
			WithDetail("This operation is not supported for %s.", kind)
	} else if err := c.CheckOwner(table.Kind(), table); err != nil {
		return err
	}
	t, err := c.edit(table, lock.ShareUpdateExclusive)
	if err != nil {
		return err
	}
	s, schema := &catalog.Statistics{}, t.mount.Catalog.Object(t.Namespace).(*catalog.Schema)
	if len(statement.Defnames) > 0 {
		name, err := catalog.NameOf(parse.Names(statement.Defnames))
		if err != nil {
			return err
		}
		if s.Name = name.Object; !t.IsTemporary() { // it must go with a temporary table
			if schema, err = t.chooseSchema(name); err != nil {
				return err
			} else if t.missingSchema != nil {
				return catalog.NoSuchSchema(name.Schema)
			}
		}
		if t.mount.Catalog.Holder(catalog.StatisticsKey(schema.OID, s.Name)) != nil {
			return c.skipExisting(pgerror.New(pgerror.DuplicateObject, `statistics object "%s" already exists`, s.Name), statement.IfNotExists)
		}
	}
	var subject []string
	for _, node := range statement.Exprs {
		subject = append(subject, cmp.Or(node.GetStatsElem().Name, "expr"))
	}
	if s.StatisticsDefinition, err = t.declaredStatistics(statement); err != nil {
		return err
	} else if err := t.placeStatistics(s, schema, subject); err != nil {
		return err
	}
	var needed []txn.Request
	for _, need := range s.Needs {
		needed = append(needed, txn.Object(need.OID, lock.AccessShare))
	}
	if err := c.lock(t.Database, needed...); err != nil {
		return err
	}
	return c.create(t.Database, s)
}

// placeStatistics gives a new object its OID and owner, and a name after its subject if it has none.
func (t *draft) placeStatistics(s *catalog.Statistics, schema *catalog.Schema, subject []string) (err error) {
	if s.Name == "" {
		s.Name = t.chooseName(subject, "stat", func(name string) bool {
			return t.mount.Catalog.Holder(catalog.StatisticsKey(schema.OID, name)) == nil &&
				!slices.ContainsFunc(t.companions, func(other catalog.Object) bool { return other.(*catalog.Statistics).Name == name })
		})
	}
	s.Namespace, s.Schema, s.OwnerRole = schema.OID, schema.Name, t.Scope.Actor.OID
	if err := t.checkStatisticsPlace(t.mount, s, schema); err != nil {
		return err
	} else if s.OID, err = t.Txn.NewOID(); err != nil {
		return err
	}
	return t.HoldRoles(s.OwnerRole)
}

func (t *draft) declaredStatistics(statement *pg_query.CreateStatsStmt) (d catalog.StatisticsDefinition, err error) {
	if len(statement.Exprs) > maxStatisticsColumns {
		return d, pgerror.New(pgerror.TooManyColumns, "cannot have more than %d columns in statistics", maxStatisticsColumns)
	}
	d.Table = t.OID
	for _, node := range statement.Exprs {
		if err := t.addStatisticsElement(&d, node.GetStatsElem()); err != nil {
			return d, err
		}
	}
	slices.Sort(d.Columns)
	if !slices.ContainsFunc(d.Needs, func(need catalog.Reference) bool { return need.OID == t.OID }) {
		d.Needs = append(d.Needs, catalog.Reference{Class: catalog.RelationClass, OID: t.OID})
	}
	asked, isSingle := parse.Names(statement.StatTypes), len(statement.Exprs) == 1
	if isSingle && len(d.Expressions) == 0 {
		return d, pgerror.New(pgerror.InvalidObjectDefinition, "extended statistics require at least 2 columns")
	} else if isSingle && len(asked) > 0 {
		return d, pgerror.New(pgerror.FeatureNotSupported, "when building statistics on a single expression, statistics kinds may not be specified")
	}
	for _, kind := range asked {
		if !slices.Contains(system.StatisticsKinds, kind) {
			return d, pgerror.New(pgerror.SyntaxError, `unrecognized statistics kind "%s"`, kind)
		}
	}
	for i, kind := range system.StatisticsKinds {
		if !isSingle && (len(asked) == 0 || slices.Contains(asked, kind)) {
			d.Kinds += system.StatisticsLetters[i : i+1]
		}
	}
	if len(d.Expressions) > 0 {
		d.Kinds += "e"
	}
	return d, nil
}

func (t *draft) addStatisticsElement(d *catalog.StatisticsDefinition, element *pg_query.StatsElem) (err error) {
	var key catalog.IndexExpr
	switch column := t.Column(element.Name); {
	case element.Expr != nil:
		if key, err = bind.StatisticsKey(t.Env, element.Expr, t.Table); err != nil {
			return err
		}
	case slices.Contains(systemColumns, element.Name):
		return pgerror.New(pgerror.FeatureNotSupported, "statistics creation on system columns is not supported")
	case column == nil:
		return pgerror.New(pgerror.UndefinedColumn, `column "%s" does not exist`, element.Name)
	default:
		key = catalog.IndexExpr{Name: column.Name, Value: expr.Column(column.ID, column.Type)}
	}
	switch e := key.Value; {
	case e.Op != expr.OpColumn && slices.ContainsFunc(d.Expressions, func(other catalog.IndexExpr) bool { return other.Value.Equal(e) }):
		return pgerror.New(pgerror.DuplicateColumn, "duplicate expression in statistics definition")
	case e.Op != expr.OpColumn:
		d.Expressions = append(d.Expressions, key)
	case e.Type.Unordered:
		return pgerror.New(pgerror.FeatureNotSupported, `column "%s" cannot be used in statistics because its type %s has no default btree operator class`, key.Name, e.Type)
	case slices.Contains(d.Columns, e.Column):
		return pgerror.New(pgerror.DuplicateColumn, "duplicate column name in statistics definition")
	default:
		d.Columns = append(d.Columns, e.Column)
	}
	for _, id := range key.Value.Columns().List() {
		d.Needs = append(d.Needs, catalog.Reference{Class: catalog.RelationClass, OID: t.OID, Column: id})
	}
	for _, used := range catalog.TypesOf(key.Value) {
		d.Needs = append(d.Needs, catalog.Reference{Class: catalog.TypeClass, OID: used})
	}
	for _, named := range catalog.NamedBy(key.Value) {
		d.Needs = append(d.Needs, catalog.Reference{Class: catalog.RelationClass, OID: named})
	}
	return nil
}

// copyStatistics is LIKE's INCLUDING STATISTICS.
func (t *draft) copyStatistics(c copier, comment func(string) string) error {
	m, err := t.Scope.Open(c.source.Database)
	if err != nil {
		return err
	}
	for _, original := range m.Catalog.StatisticsOn(c.source.OID) {
		s := &catalog.Statistics{Comment: comment(original.Comment), StatisticsDefinition: original.StatisticsDefinition}
		s.Table, s.Columns, s.Expressions, s.Needs, s.Target = t.OID, c.ids(s.Columns), slices.Clone(s.Expressions), slices.Clone(s.Needs), nil
		for i := range s.Expressions {
			s.Expressions[i].Form = s.Expressions[i].Form.WithColumns(c.id)
		}
		for i, need := range s.Needs {
			if need.OID == c.source.OID {
				s.Needs[i].OID, s.Needs[i].Column = t.OID, c.id(need.Column)
			}
		}
		schema := t.missingSchema
		if schema == nil {
			schema = t.mount.Catalog.Object(t.Namespace).(*catalog.Schema)
		}
		subject := append(t.columnNames(s.Columns), slices.Repeat([]string{"expr"}, len(s.Expressions))...)
		if err := t.placeStatistics(s, schema, subject); err != nil {
			return err
		}
		t.companions = append(t.companions, s)
	}
	return nil
}
