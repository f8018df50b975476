package ddl

import (
	"cmp"
	"slices"
	"strings"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/catalog"
	"pimento/engine/ddl/parameter"
	"pimento/engine/lock"
	"pimento/planner/bind"
	"pimento/sql/parse"
	"pimento/sql/pgerror"
	"pimento/sql/types"
)

const notForViews = "This operation is not supported for views."

// viewKinds has what messages call the kinds of view.
var viewKinds = map[pg_query.ObjectType]string{pg_query.ObjectType_OBJECT_VIEW: "view", pg_query.ObjectType_OBJECT_MATVIEW: "materialized view"}

// viewCommand returns nil unless the statement names VIEW or MATERIALIZED VIEW as its kind of object.
func viewCommand(statement *parse.Statement) *Command {
	node := statement.Node
	if node.GetViewStmt() != nil {
		return &Command{Tag: "CREATE VIEW", Run: func(c *Context) error { return c.createView(node.GetViewStmt(), statement) }}
	} else if kind := viewKinds[node.GetDropStmt().GetRemoveType()]; kind != "" {
		return command("DROP "+strings.ToUpper(kind), (*Context).dropTables, node.GetDropStmt())
	} else if kind := viewKinds[node.GetAlterTableStmt().GetObjtype()]; kind != "" {
		return alterViewCommand(kind, (*Context).alterTable, node.GetAlterTableStmt())
	} else if kind := cmp.Or(viewKinds[node.GetRenameStmt().GetRenameType()], viewKinds[node.GetRenameStmt().GetRelationType()]); kind != "" {
		return alterViewCommand(kind, (*Context).rename, node.GetRenameStmt())
	} else if kind := viewKinds[node.GetAlterObjectSchemaStmt().GetObjectType()]; kind != "" {
		return alterViewCommand(kind, (*Context).setSchema, node.GetAlterObjectSchemaStmt())
	}
	return nil
}

// alterViewCommand is a form of ALTER TABLE that takes only one kind of view.
func alterViewCommand[S interface{ GetRelation() *pg_query.RangeVar }](kind string, run func(*Context, S) error, statement S) *Command {
	return &Command{Tag: "ALTER " + strings.ToUpper(kind), Run: func(c *Context) error {
		name := bind.TableName(statement.GetRelation())
		holder, _ := c.Scope.Holder(name) // run reports a name that cannot be resolved
		if table, ok := holder.(*catalog.Table); holder != nil && (!ok || table.Name != name.Object || table.Kind() != kind && table.System == nil) {
			return pgerror.New(pgerror.WrongObjectType, `"%s" is not a %s`, name.Object, kind)
		}
		return run(c, statement)
	}}
}

// createView runs a CREATE VIEW that is, or is a part of, the statement source.
func (c *Context) createView(statement *pg_query.ViewStmt, source *parse.Statement) error {
	name := bind.TableName(statement.View)
	m, err := c.Scope.Mount(name)
	if err != nil {
		return err
	}
	query, columns, err := c.viewQuery(m, parse.Names(statement.Aliases), statement.View, source)
	if err != nil {
		return err
	}
	definition := &catalog.ViewDefinition{ViewQuery: query}
	options := statement.Options
	if level := checkOptionLevels[statement.WithCheckOption]; level != "" {
		options = append(slices.Clip(options), pg_query.MakeSimpleDefElemNode(catalog.CheckOption, pg_query.MakeStrNode(level), -1))
	}
	if err := setViewOptions(definition, options); err != nil {
		return err
	}
	place, err := c.placeOfView(statement.View, m, query)
	if err != nil {
		return err
	}
	if statement.Replace {
		if schema, _ := (&draft{Context: c, mount: m}).schemaFor(name, place.Relpersistence); schema != nil {
			if holder := m.Catalog.Holder(catalog.Key{Parent: schema.OID, Name: name.Object}); holder != nil {
				return c.replaceView(holder, name.Object, definition, columns)
			}
		}
	}
	t, err := c.startTable(&pg_query.IntoClause{Rel: place}, false)
	if err != nil {
		return pgerror.Unplaced(err)
	}
	return t.finishView(definition, columns)
}

// viewQuery binds the query that the statement source gives the view of a name.
func (c *Context) viewQuery(m catalog.Mount, aliases []string, name *pg_query.RangeVar, source *parse.Statement) (*catalog.ViewQuery, []catalog.Column, error) {
	// The pins go by places in the statement's own text.
	own := &catalog.ViewQuery{Source: source.Text, At: name.Location - int32(source.Start)}
	node, err := own.Select()
	if err != nil {
		return nil, nil, err
	}
	query, columns, err := bind.ViewQuery(bind.Config{Catalog: c.Exec.Catalog, Env: c.Env}, m.Name, node, aliases)
	if err != nil {
		return nil, nil, placedIn(source, err)
	}
	query.Source, query.At = own.Source, own.At
	return query, columns, nil
}

func readsTemporary(m catalog.Mount, query *catalog.ViewQuery) bool {
	return slices.ContainsFunc(query.Needs, func(r catalog.Reference) bool { return catalog.IsTemporary(m.Catalog.Object(r.OID)) })
}

func (t *draft) finishView(definition *catalog.ViewDefinition, columns []catalog.Column) (err error) {
	if definition.Rule, err = t.Txn.NewOID(); err != nil {
		return err
	}
	t.View = definition
	for _, column := range columns {
		if err := t.addColumn(column); err != nil {
			return err
		}
	}
	return t.finish(parse.TableClauses{})
}

var checkOptionLevels = map[pg_query.ViewCheckOption]string{
	pg_query.ViewCheckOption_LOCAL_CHECK_OPTION: "local", pg_query.ViewCheckOption_CASCADED_CHECK_OPTION: "cascaded",
}

// placeOfView returns a view's name with its persistence. It cannot outlast what it reads.
func (c *Context) placeOfView(name *pg_query.RangeVar, m catalog.Mount, query *catalog.ViewQuery) (*pg_query.RangeVar, error) {
	switch {
	case name.Relpersistence == unlogged:
		return nil, pgerror.New(pgerror.SyntaxError, "views cannot be unlogged because they do not have storage")
	case name.Relpersistence == temporary:
	case readsTemporary(m, query):
		c.notify(pgerror.Notice(pgerror.SuccessfulCompletion, `view "%s" will be a temporary view`, name.Relname))
		return &pg_query.RangeVar{Catalogname: name.Catalogname, Schemaname: name.Schemaname, Relname: name.Relname, Relpersistence: temporary}, nil
	}
	return name, nil
}

// replaceView gives a view another query, which may only add columns.
func (c *Context) replaceView(holder catalog.Object, name string, definition *catalog.ViewDefinition, columns []catalog.Column) error {
	old, ok := holder.(*catalog.Table)
	if !ok || !old.IsView() {
		return pgerror.New(pgerror.WrongObjectType, `"%s" is not a view`, name)
	} else if err := c.CheckOwner("view", old); err != nil {
		return err
	}
	t, err := c.edit(old, lock.AccessExclusive)
	if err != nil {
		return err
	} else if len(columns) < len(old.Columns) {
		return pgerror.New(pgerror.InvalidTableDefinition, "cannot drop columns from view")
	}
	for i, was := range old.Columns {
		switch column := columns[i]; {
		case column.Name != was.Name:
			return pgerror.New(pgerror.InvalidTableDefinition, `cannot change name of view column "%s" to "%s"`, was.Name, column.Name).
				WithHint("Use ALTER VIEW ... RENAME COLUMN ... to change name of view column instead.")
		case column.DeclaredType().OID != was.DeclaredType().OID || column.Mod != was.Mod:
			return pgerror.New(pgerror.InvalidTableDefinition, `cannot change data type of view column "%s" from %s to %s`,
				was.Name, was.Type.Format(was.Mod), column.Type.Format(column.Mod))
		case column.Collation != was.Collation:
			return pgerror.New(pgerror.InvalidTableDefinition, `cannot change collation of view column "%s" from "%s" to "%s"`,
				was.Name, cmp.Or(was.Collation, "default"), cmp.Or(column.Collation, "default"))
		}
	}
	for _, column := range columns[len(old.Columns):] {
		if t.Column(column.Name) != nil {
			return t.duplicateColumn(column.Name)
		} else if err := t.addColumn(column); err != nil {
			return err
		}
	}
	t.View, definition.Rule = definition, old.View.Rule
	return c.save()
}

// setViewOptions checks options and adds them to a definition, in place of any of the same names.
func setViewOptions(view *catalog.ViewDefinition, options []*pg_query.Node) error {
	invalid := func(format string, args ...any) *pgerror.Error {
		return pgerror.New(pgerror.InvalidParameterValue, format, args...)
	}
	view.Options = parameter.Reset(view.Options, parametersOf(options))
	for _, node := range options {
		option := node.GetDefElem()
		name, value := option.Defname, OptionText(option)
		_, isBool := types.ParseBool(value)
		switch {
		case option.Defnamespace != "":
			return invalid(`unrecognized parameter namespace "%s"`, option.Defnamespace)
		case name != catalog.CheckOption && name != catalog.SecurityBarrier && name != catalog.SecurityInvoker:
			return invalid(`unrecognized parameter "%s"`, name)
		case view.Option(name) != "":
			return invalid(`parameter "%s" specified more than once`, name)
		case name == catalog.CheckOption && !strings.EqualFold(value, "local") && !strings.EqualFold(value, "cascaded"):
			return invalid(`invalid value for enum option "%s": %s`, name, value).WithDetail(`Valid values are "local" and "cascaded".`)
		case name != catalog.CheckOption && (!isBool || value != strings.TrimSpace(value)):
			return invalid(`invalid value for boolean option "%s": %s`, name, value)
		}
		view.Options = append(view.Options, name+"="+value)
	}
	if reason := view.WhyReadOnly(true); reason != "" && view.Option(catalog.CheckOption) != "" {
		return pgerror.New(pgerror.FeatureNotSupported, "WITH CHECK OPTION is supported only on automatically updatable views").WithHint("%s", reason)
	}
	return nil
}
