package ddl

import (
	"strings"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/catalog"
	"pimento/engine/lock"
	"pimento/engine/txn"
	"pimento/sql/parse"
	"pimento/sql/pgerror"
)

// commentMode keeps other DDL off an object, and lets its rows be read and written.
const commentMode = lock.ShareUpdateExclusive

// comment sets an object's comment. NULL and the empty string both remove it.
func (c *Context) comment(statement *pg_query.CommentStmt) error {
	text, word, parts := statement.Comment, statement.Object.GetString_().GetSval(), parse.Names(statement.Object.GetList().GetItems())
	switch statement.Objtype {
	case pg_query.ObjectType_OBJECT_TABLE:
		return c.commentOnRelation(parts, "a table", text)
	case pg_query.ObjectType_OBJECT_VIEW:
		return c.commentOnRelation(parts, "a view", text)
	case pg_query.ObjectType_OBJECT_INDEX:
		return c.commentOnRelation(parts, "an index", text)
	case pg_query.ObjectType_OBJECT_SEQUENCE:
		return c.commentOnRelation(parts, "a sequence", text)
	case pg_query.ObjectType_OBJECT_MATVIEW:
		return c.commentOnRelation(parts, "a materialized view", text)
	case pg_query.ObjectType_OBJECT_FOREIGN_TABLE:
		return c.commentOnRelation(parts, "a foreign table", text)
	case pg_query.ObjectType_OBJECT_COLUMN:
		return c.commentOnColumn(parts, text)
	case pg_query.ObjectType_OBJECT_TABCONSTRAINT:
		return c.commentOnConstraint(parts, text)
	case pg_query.ObjectType_OBJECT_DOMCONSTRAINT:
		return c.commentOnDomainCheck(statement.Object.GetList().Items, text)
	case pg_query.ObjectType_OBJECT_TYPE, pg_query.ObjectType_OBJECT_DOMAIN:
		return c.commentOnType(statement.Objtype, statement.Object.GetTypeName(), text)
	case pg_query.ObjectType_OBJECT_SCHEMA:
		return c.commentOnSchema(word, text)
	case pg_query.ObjectType_OBJECT_EXTENSION:
		return c.commentOnExtension(word, text)
	case pg_query.ObjectType_OBJECT_DATABASE:
		return c.commentOnDatabase(word, text)
	case pg_query.ObjectType_OBJECT_ROLE:
		return c.commentOnRole(word, text)
	}
	return pgerror.Unsupported("COMMENT ON %s", strings.NewReplacer("OBJECT_", "", "_", " ").Replace(statement.Objtype.String()))
}

// commentTarget finds a relation, and says with an article what kind it is. A sequence comes as its table.
func (c *Context) commentTarget(parts []string) (_ *catalog.Table, kind string, err error) {
	name, err := catalog.NameOf(parts)
	if err != nil {
		return nil, "", err
	} else if s := c.Scope.Sequence(name); s != nil {
		return s.AsTable(), "a sequence", c.CheckOwner("sequence", s)
	}
	table, err := c.findRelation(name, "relation")
	switch {
	case err != nil:
		return nil, "", err
	case table.Name == name.Object:
		return table, "a " + table.Kind(), c.CheckOwner(table.Kind(), table)
	case c.CheckOwner("index", table) != nil:
		return nil, "", catalog.NotOwner("index", name.Object)
	}
	return table, "an index", nil
}

func (c *Context) commentOnRelation(parts []string, wanted, text string) error {
	table, kind, err := c.commentTarget(parts)
	name := parts[len(parts)-1]
	switch {
	case err != nil:
		return err
	case kind != wanted:
		return pgerror.New(pgerror.WrongObjectType, `"%s" is not %s`, name, wanted)
	case table.Sequence != nil:
		s, err := c.editSequence(table.Sequence, commentMode)
		if err != nil {
			return err
		}
		s.Comment = text
		return c.save()
	case table.Name == name && !table.IsView() && strings.HasPrefix(text, catalog.LayoutMark+" "):
		return c.restoreLayout(table, text)
	}
	return c.commentInTable(table, text, func(t *draft) *string {
		if index := t.Index(name); index != nil {
			return &index.Comment
		}
		return &t.Comment
	})
}

func (c *Context) commentOnColumn(parts []string, text string) error {
	relation, column := parts[:len(parts)-1], parts[len(parts)-1]
	if len(relation) == 0 {
		return pgerror.New(pgerror.SyntaxError, "column name must be qualified")
	} else if name, err := catalog.NameOf(relation); err == nil && c.compositeNamed(name) != nil {
		return c.commentOnAttribute(name, column, text)
	}
	table, kind, err := c.commentTarget(relation)
	switch name := relation[len(relation)-1]; {
	case err != nil:
		return err
	case table.Column(column) == nil || table.Name != name && !table.Index(name).Covers(table.Column(column).ID):
		return pgerror.New(pgerror.UndefinedColumn, `column "%s" of relation "%s" does not exist`, column, strings.Join(relation, "."))
	case kind != "a "+table.Kind():
		return pgerror.New(pgerror.WrongObjectType, `cannot set comment on relation "%s"`, name).
			WithDetail("This operation is not supported for %s.", map[string]string{"an index": "indexes", "a sequence": "sequences"}[kind])
	}
	return c.commentInTable(table, text, func(t *draft) *string { return &t.Column(column).Comment })
}

func (c *Context) commentOnConstraint(parts []string, text string) error {
	relation, name := parts[:len(parts)-1], parts[len(parts)-1]
	table, kind, err := c.commentTarget(relation)
	if err != nil {
		return err
	} else if kind != "a table" || !table.HasConstraint(name) {
		return pgerror.New(pgerror.UndefinedObject, `constraint "%s" for table "%s" does not exist`, name, relation[len(relation)-1])
	}
	return c.commentInTable(table, text, func(t *draft) *string {
		if check := t.Check(name); check != nil {
			return &check.Comment
		} else if key := t.ForeignKey(name); key != nil {
			return &key.Comment
		}
		return &t.Index(name).ConstraintComment
	})
}

func (c *Context) commentInTable(table *catalog.Table, text string, field func(*draft) *string) error {
	t, err := c.edit(table, commentMode)
	if err != nil {
		return err
	}
	*field(t) = text
	return c.save()
}

func (c *Context) commentOnType(kind pg_query.ObjectType, name *pg_query.TypeName, text string) error {
	found, err := c.findType(name.Names, len(name.ArrayBounds) > 0)
	switch {
	case err != nil:
		return err
	case kind == pg_query.ObjectType_OBJECT_DOMAIN && catalog.DomainOf(found.sql) == nil:
		return pgerror.New(pgerror.WrongObjectType, `"%s" is not a domain`, writtenType(name))
	case found.table != nil || found.defined != nil && found.sql != found.defined.SQL:
		return pgerror.Unsupported("COMMENT ON a row type, an array type or a multirange type")
	}
	t, err := c.editType(found)
	if err != nil {
		return err
	}
	t.Comment = text
	return c.Txn.Create(t.Database, t)
}

func (c *Context) commentOnSchema(name, text string) error {
	m, err := c.Scope.Mount(catalog.Name{})
	if err != nil {
		return err
	}
	schema := m.Schema(name)
	if schema == nil {
		return catalog.NoSuchSchema(name)
	} else if err := c.CheckOwner("schema", schema); err != nil {
		return err
	} else if schema.IsSystem() {
		return pgerror.New(pgerror.InsufficientPrivilege, `permission denied: "%s" is a system schema`, name)
	}
	changed := *schema
	return c.storeComment(m.Name, &changed, text)
}

func (c *Context) commentOnDatabase(name, text string) error {
	m, err := c.Scope.Open(name)
	if pgerror.Is(err, pgerror.InvalidCatalogName) { // a dump may name the database that it came from
		c.notify(pgerror.Warning(pgerror.InvalidCatalogName, "%s", pgerror.From(err).Message))
		return nil
	} else if err != nil {
		return err
	} else if err := c.CheckOwner("database", m.Database); err != nil {
		return err
	}
	changed := *m.Database
	return c.storeComment(m.Name, &changed, text)
}

func (c *Context) commentOnRole(name, text string) error {
	actor := c.Scope.Actor
	role := actor.Roles.Role(name)
	denied := pgerror.New(pgerror.InsufficientPrivilege, "permission denied")
	switch {
	case role == nil:
		return catalog.NoSuchRole(name)
	case actor.Superuser:
	case role.Superuser:
		return denied.WithDetail("The current user must have the SUPERUSER attribute.")
	case !actor.CreateRole:
		return denied.WithDetail("The current user must have the CREATEROLE attribute.")
	case !actor.IsAdminOf(role.OID):
		return denied.WithDetail(`The current user must have the ADMIN option on role "%s".`, name)
	}
	return c.storeComment(catalog.DefaultDatabase, role.Clone(), text)
}

// storeComment puts a copy of an object, with a new comment, in its place.
func (c *Context) storeComment(database string, object catalog.Commented, text string) error {
	oid, _ := object.Identity()
	if err := c.lock(database, txn.Object(oid, commentMode)); err != nil {
		return err
	}
	*object.CommentField() = text
	return c.Txn.Create(database, object)
}
